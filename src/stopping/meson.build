core_sources += files('stopping.c', 'text.c')
