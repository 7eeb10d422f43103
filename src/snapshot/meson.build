core_sources += files('bytes.c', 'saved_chain.c', 'saved_record.c', 'snapshot.c')
