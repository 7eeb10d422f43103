core_sources += files('ceilings.c', 'chain.c', 'compile.c', 'detector_settings.c', 'dialect.c',
                      'explain.c', 'mistakes.c', 'order.c', 'plan.c', 'ranges.c', 'resolve.c',
                      'row_rules.c')
