core_sources += files('auto.c', 'config.c', 'detector.c', 'detectors.c', 'features.c', 'matches.c',
                      'pattern.c', 'repeat.c', 'score.c')
