core_sources += files('counts.c', 'matcher.c', 'repeats.c')
