core_sources += files('decimal.c', 'format.c', 'lists.c', 'names.c', 'scalars.c', 'settings.c',
                      'store.c', 'table.c', 'words.c', 'writer.c')
