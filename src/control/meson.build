core_sources += files('control.c', 'escape.c', 'escape_bans.c', 'events.c')
