core_sources += files('accept.c', 'copy.c', 'details.c', 'detector.c', 'edits.c', 'footprint.c',
                      'from_string.c', 'indexes.c', 'lifetime.c', 'next.c', 'propose.c',
                      'results.c', 'rewind.c',
                      'safe_text.c', 'sample.c', 'speculate.c', 'step.c', 'workspace.c')
