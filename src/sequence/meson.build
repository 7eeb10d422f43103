core_sources += files('accept.c', 'derived.c', 'details.c', 'lifetime.c', 'results.c', 'rewind.c',
                      'safe_text.c', 'sample.c', 'speculate.c', 'step.c', 'workspace.c')
