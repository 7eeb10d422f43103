core_sources += files('accept.c', 'details.c', 'followers.c', 'lifetime.c', 'results.c',
                      'sample.c', 'speculate.c', 'step.c', 'workspace.c')
