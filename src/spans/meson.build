core_sources += files('chat_formats.c', 'marker_list.c', 'markers.c', 'named_tokens.c', 'scan.c',
                      'script.c', 'span_text.c', 'spans.c', 'thought.c')
