core_sources += files('assignments.c', 'decimal.c', 'format.c', 'lists.c', 'names.c',
                      'scalars.c', 'settings.c', 'slice.c', 'spelled_lists.c', 'store.c',
                      'table.c', 'warnings.c', 'writer.c')
