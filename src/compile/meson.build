core_sources += files('compile.c', 'detectors.c', 'dialect.c', 'explain.c', 'order.c', 'plan.c',
                      'resolve.c')
