core_sources += files('boundary.c', 'decoder.c', 'stop_strings.c', 'text.c')
