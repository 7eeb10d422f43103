/* src/detect/detect.h: the detector behind `auto`, for its two adapters: tokens (guard/) and text.
 *
 * The reply comes in *pieces*: a token's bytes, a chunk of text, or an id that has no bytes. A
 * *position* counts the reply's bytes, plus the width that the caller gives each id. */
#ifndef SMP_DETECT_H
#define SMP_DETECT_H

#include "base/linkage.h"
#include "libsampler/text_detector.h"

typedef struct smp_detect smp_detect;

typedef struct smp_detect_config {
    sampler_patience patience;
    bool finds_loops;
    bool finds_stuck;
} smp_detect_config;

/* Null if there is no memory. The allocator is copied. */
SMP_INTERNAL smp_detect *smp_detect_create(const smp_detect_config *config,
                                           const sampler_allocator *allocator);
SMP_INTERNAL void smp_detect_destroy(smp_detect *detect);

/* Makes `to`, which has the same config, equal to `from`, by copying memory. It allocates only if
 * `to` has less room. If that fails, `to` is as it was. */
SMP_INTERNAL bool smp_detect_copy(smp_detect *to, const smp_detect *from);

/* Forgets the prompt and the reply, and keeps the room. */
SMP_INTERNAL void smp_detect_reset(smp_detect *detect);

/* ---- The prompt. Each of these discards the reply. ---- */

/* Text before the first message is a user's. */
SMP_INTERNAL void smp_detect_begin_message(smp_detect *detect, sampler_role role);

/* These may allocate. After false, reset and give the earlier prompt again, which cannot fail. A
 * word may go on in the next call, until the span or the message changes or the reply begins. */
SMP_INTERNAL bool smp_detect_prompt_bytes(smp_detect *detect, sampler_span span,
                                          const uint8_t *bytes, size_t length);
SMP_INTERNAL bool smp_detect_prompt_id(smp_detect *detect, sampler_token id);

/* Room for a prompt of so many different words and phrases: about one for each token. */
SMP_INTERNAL bool smp_detect_reserve_prompt(smp_detect *detect, size_t count);

/* As sampler_text_detector_stuck_at and sampler_text_detector_is_stuck. */
SMP_INTERNAL size_t smp_detect_stuck_at(const smp_detect *detect);
SMP_INTERNAL bool smp_detect_is_stuck(const smp_detect *detect);

/* ---- The reply. Only smp_detect_reserve allocates. ---- */

/* Room for a reply of so many pieces, none longer than `longest_piece` bytes, that can be rewound
 * to any of them. It returns at once if the room is there. On failure nothing changes. */
SMP_INTERNAL bool smp_detect_reserve(smp_detect *detect, size_t pieces, size_t longest_piece);

/* Each reads one piece, and returns whether a loop was found in it: smp_detect_loop then has it.
 * A loop is found once, and the next only after the text has recovered, or after a restart. */
SMP_INTERNAL bool smp_detect_push(smp_detect *detect, sampler_span span, const uint8_t *bytes,
                                  size_t length);
SMP_INTERNAL bool smp_detect_push_id(smp_detect *detect, sampler_span span, sampler_token id,
                                     size_t width);

/* Judges what follows afresh, as at a thought's end, and releases what is held. Constant time. */
SMP_INTERNAL void smp_detect_restart(smp_detect *detect);

/* Goes back to a checkpoint at or before `pieces`, and returns how many pieces that leaves, fewer
 * than 64 less as a rule. The caller pushes the rest again, with the restarts that came after them
 * (a restart at exactly the returned count is undone too). The time is in proportion to what is
 * taken back. If `pieces` is all that it has read, it may return that and do nothing. */
SMP_INTERNAL size_t smp_detect_rewind(smp_detect *detect, size_t pieces);

/* A loop, in positions. For a kind other than a repeat, period and count are 0 and keep = start. */
typedef struct smp_detect_report {
    uint64_t start;     /* where the first copy, or the failure, begins */
    uint64_t period;    /* of the latest copy */
    uint64_t keep;      /* the end of the first copy */
    uint64_t found_at;  /* just past the byte at which it was found */
    uint64_t hide_from; /* where text was held from at that byte; `found_at` if none was */
    size_t count;
    sampler_loop_kind kind;
    sampler_span span;
    uint32_t evidence;
    int32_t score;
    bool exact;
} smp_detect_report;

/* The loop that the latest push to return true found. Read it before the next rewind. */
SMP_INTERNAL const smp_detect_report *smp_detect_loop(const smp_detect *detect);

/* Whether the reply is still in the loop that was last found. */
SMP_INTERNAL bool smp_detect_in_loop(const smp_detect *detect);

/* The position from which text may be a loop's repeats, at the end of a line or sentence if the
 * repeat has one; all that was read if there is no such text. Only a rewind makes it fall. It also
 * moves on when new words come after a loop was found. It may lie inside a piece. */
SMP_INTERNAL uint64_t smp_detect_held_from(const smp_detect *detect);

/* For a reply that is cut here: whether the held text is four or more copies that the prompt does
 * not account for. If so, it fills `report`. */
SMP_INTERNAL bool smp_detect_holds_loop(const smp_detect *detect, smp_detect_report *report);

/* Likewise, but it also counts a repeat that nothing excuses and that is halfway to being a loop.
 */
SMP_INTERNAL bool smp_detect_suspects_loop(const smp_detect *detect, smp_detect_report *report);

SMP_INTERNAL int32_t smp_detect_score(const smp_detect *detect);
SMP_INTERNAL uint32_t smp_detect_evidence(const smp_detect *detect);

#endif
