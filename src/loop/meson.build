core_sources += files('config.c', 'pattern.c', 'repeat.c', 'watch.c')
