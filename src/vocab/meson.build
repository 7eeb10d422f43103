core_sources += files('piece_format.c', 'vocab.c')
