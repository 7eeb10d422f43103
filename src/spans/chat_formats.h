/* The known chat formats, one record each. docs/thoughts.md has the recipe for adding one.
 *
 * A field of markers is a list with ", " between them, in this notation:
 *
 *     {<think>}     one token, matched and forced by its id. If the vocabulary lacks it, the marker
 *                   is left out; in an end marker, its letters count instead
 *     {<think:*>}   the token that begins with "<think:"
 *     analysis      text, in any split into tokens
 *     ^<think>      counts only where a reply begins: see "openings" in scan.h
 *     {<|ch|>}*     opens a header, whose words are dropped when the next marker ends it
 *     * to=         counts only in a header
 */
#ifndef SMP_CHAT_FORMATS_H
#define SMP_CHAT_FORMATS_H

#include "base/linkage.h"

#include <stdbool.h>
#include <stddef.h>

typedef struct smp_chat_format {
    /* The record applies if the vocabulary has all of these tokens. Null if its markers' own tokens
     * are enough to tell it apart. */
    const char *needs;

    const char *thought_start;
    const char *thought_end; /* the first is the one to force */
    const char *before_end;  /* what the template writes around that one */
    const char *after_end;
    const char *call_start;
    const char *call_end; /* without one, a call lasts until the next or the turn's end */
    const char *framing;  /* lies around an answer, and is no part of its text */

    const char *turn; /* opens a turn, and the role's name follows */
    const char *user; /* these four open a turn of one role */
    const char *assistant;
    const char *system;
    const char *tool;

    bool calls_lie_in_thoughts; /* otherwise a call ends the thought that it opens in */
    bool is_fallback; /* its thoughts, or its calls, count only if no tokens for those were found */
} smp_chat_format;

/* Null past the last. Every record that fits a vocabulary applies, and where two have the same
 * marker, the earlier one decides how a thought is closed. */
SMP_INTERNAL const smp_chat_format *smp_chat_format_at(size_t index);

#endif
