core_sources += files('error.c', 'id_set.c', 'math.c', 'memory.c', 'sort.c', 'utf8.c',
                      'version.c')
