core_sources += files('detector.c')
