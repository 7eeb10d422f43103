core_sources += files('assignments.c', 'decimal.c', 'format.c', 'lists.c', 'names.c',
                      'quoted_list.c', 'scalars.c', 'settings.c', 'slice.c', 'store.c',
                      'table.c', 'warnings.c', 'writer.c')
