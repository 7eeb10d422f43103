core_sources += files('chain.c')
