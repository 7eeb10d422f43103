core_sources += files('check.c', 'vocab.c')
