core_sources += files('accept.c', 'details.c', 'escape.c', 'followers.c', 'lifetime.c', 'pressure.c',
                      'results.c',
                      'sample.c', 'speculate.c', 'step.c', 'workspace.c')
