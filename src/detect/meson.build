core_sources += files('conversation.c', 'count_words.c', 'detect.c', 'gibberish.c', 'hold.c',
                      'key_table.c', 'prompt.c', 'recent.c', 'reply.c', 'request.c', 'runs.c',
                      'scorer.c', 'signs.c', 'stuck.c', 'text_detector.c', 'text_queue.c',
                      'verdict.c')
