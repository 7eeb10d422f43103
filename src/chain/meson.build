core_sources += files('chain.c', 'compile.c', 'detector_settings.c', 'dialect.c', 'explain.c',
                      'order.c', 'plan.c', 'resolve.c')
