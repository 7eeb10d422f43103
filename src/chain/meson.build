core_sources += files('chain.c', 'compile.c', 'compose.c', 'explain.c', 'row_rules.c')
