core_sources += files('boundary.c', 'text.c')
