core_sources += files('other_keys.c', 'read.c', 'tree.c', 'values.c')
