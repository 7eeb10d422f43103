core_sources += files('counts.c', 'drafts.c', 'matcher.c', 'repeats.c')
