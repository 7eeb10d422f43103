core_sources += files('bytes.c', 'old_formats.c', 'saved_chain.c', 'saved_sampler.c',
                      'saved_transcript.c', 'snapshot.c')
