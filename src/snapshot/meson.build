core_sources += files('bytes.c', 'saved_chain.c', 'saved_events.c', 'saved_record.c', 'snapshot.c')
