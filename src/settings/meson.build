core_sources += files('assignments.c', 'check.c',
                      'decimal.c', 'format.c', 'lists.c', 'names.c', 'nearest.c',
                      'quoted_list.c', 'scalars.c', 'settings.c', 'store.c', 'table.c',
                      'warnings.c', 'words.c', 'writer.c')
