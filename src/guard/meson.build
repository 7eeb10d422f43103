core_sources += files('control.c', 'counter.c', 'escape.c', 'escape_bans.c', 'events.c', 'hold.c', 'names.c',
                      'stopping.c', 'tracker.c')
