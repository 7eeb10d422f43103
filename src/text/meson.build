core_sources += files('banned.c', 'banned_index.c', 'boundary.c', 'decoder.c', 'stop_strings.c',
                      'text.c', 'words.c')
