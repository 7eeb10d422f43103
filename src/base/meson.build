error_sources = files('error.c', 'utf8.c')
core_sources += error_sources
core_sources += files('id_set.c', 'math.c', 'memory.c', 'sized_struct.c', 'sort.c', 'version.c')
