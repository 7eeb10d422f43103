core_sources += files('vocab.c')
