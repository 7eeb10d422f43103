core_sources += files('config.c', 'copies.c', 'evidence.c', 'pattern.c', 'repeat.c', 'runaway.c',
                      'spelling.c', 'watch.c')
