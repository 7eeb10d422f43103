core_sources += files('boundary.c', 'chat_formats.c', 'control.c', 'counter.c', 'escape.c',
                      'escape_bans.c', 'events.c', 'hold.c', 'markers.c', 'span_text.c', 'spans.c',
                      'thought.c', 'tracker.c')
