core_sources += files('accept.c', 'banned_strings.c',
                      'detectors.c', 'edits.c', 'escape.c', 'escape_bans.c', 'events.c',
                      'follow.c', 'guard.c', 'hold.c', 'loops.c', 'names.c', 'pattern.c', 'repeat.c',
                      'shown.c', 'transcript.c')
