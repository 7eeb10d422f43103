core_sources += files('error.c', 'id_set.c', 'memory.c', 'utf8.c')
