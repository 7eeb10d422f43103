core_sources += files('accept.c', 'copy.c', 'derived.c', 'details.c', 'edits.c', 'footprint.c',
                      'from_string.c', 'lifetime.c', 'next.c', 'results.c', 'rewind.c', 'safe_text.c', 'sample.c',
                      'speculate.c', 'step.c', 'workspace.c')
