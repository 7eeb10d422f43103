core_sources += files('pattern.c', 'repeat.c', 'watch.c')
