core_sources += files('check.c', 'piece_format.c', 'vocab.c')
