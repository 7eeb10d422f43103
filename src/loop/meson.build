core_sources += files('auto/auto.c', 'auto/counts.c', 'auto/extent.c', 'auto/features.c',
                      'auto/matches.c', 'auto/purse.c', 'auto/rules.c', 'auto/score.c',
                      'auto/units.c', 'detector.c', 'detectors.c', 'pattern.c', 'repeat.c')
