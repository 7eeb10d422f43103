core_sources += files('chat_formats.c', 'markers.c', 'span_text.c', 'spans.c', 'thought.c')
