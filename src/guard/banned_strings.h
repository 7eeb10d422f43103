/* Banned strings, for a host that can rewind. Banning only the token that completes one leaves half
 * a phrase, which the model then bends. So the string is let through, unseen, and taken back:
 *
 *     output     It is | a | testament | to           "a testament to" is banned
 *     shown      It is |<----- held ------->
 *     then       It is | anything but " a"
 *
 * Text that has been shown is never taken back. If a match starts in it, or if its first token was
 * banned there and came anyway, the rewind goes to a later token of the match. */
#ifndef SMP_BANNED_STRINGS_H
#define SMP_BANNED_STRINGS_H

#include "guard/guard.h"

/* The most that a turn takes back, since each needs an event. */
enum { SMP_MAX_STRING_REWINDS = 1024 };

/* The strings that the next token may complete, to be taken back. Null if there are none, or if the
 * turn's rewinds are used up, and then the completing tokens are to be banned. */
SMP_INTERNAL const smp_banned *smp_strings_to_rewind(const smp_guard *guard);

/* The first token of the text that may be a string's start, or the output's length. */
SMP_INTERNAL size_t smp_strings_held_from(const smp_guard *guard);

/* If the last token has completed one of `banned`, logs the rewind and returns true. `shown` tokens
 * had been shown before it. */
SMP_INTERNAL bool smp_strings_catch(smp_guard *guard, const smp_banned *banned, size_t shown);

#endif
