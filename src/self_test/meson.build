core_sources += files('self_test.c')
