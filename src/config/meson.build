core_sources += files('guard_config.c', 'span_config.c')
