/* The state machine that finds markers in a stream of tokens. Its state is a small value, and the
 * next state follows from that and one token alone.
 *
 *               thought start                      call start
 *       +-----------------------> REASONING ----------------------+
 *       |  +------------------------+                             v
 *       |  v    thought end                    call start
 *      ANSWER <=============================================> TOOL_CALL
 *       |  ^                                   call end
 *       v  |  any marker, which takes the header's words with it
 *      HEADER
 *
 * A turn opener or an end token leads from every mode to ANSWER. A header is part of the answer's
 * span; one that runs on past a line or SMP_LONGEST_HEADER symbols was text after all.
 *
 * Each mode's matcher finds its markers anywhere. Beside it runs a probe, which follows one path
 * down a matcher's trie from a fixed start, and has two uses:
 *
 *  - Longer forms. A marker takes effect as soon as it matches. If another one begins with it, as
 *    "<|im_start|>user" does with "<|im_start|>", the probe goes on, and that one takes effect too.
 *  - Openings. Markers that are ordinary text count only where a reply begins: at the first output
 *    token, or after the assistant's turn opener, a thought or a call, with only blanks between. So
 *    an answer can speak of <think>. There are two exceptions, for which the probe is "adrift" and
 *    starts at every symbol. A prompt may end with a thought's start, and once such a thought has
 *    shown that the model writes this format, its calls count anywhere. */
#ifndef SMP_SCAN_H
#define SMP_SCAN_H

#include "spans/markers.h"
#include "text/text.h"

enum { SMP_LONGEST_HEADER = 96 };

/* The point that lies `before` bytes of spelling before the end of the first `length` tokens. */
typedef struct smp_point {
    uint32_t length;
    uint32_t before;
} smp_point;

/* All zero is the state before any token. Lengths count the whole history. */
typedef struct smp_span_state {
    uint32_t length;
    smp_point marker_start; /* of the latest marker */
    smp_point marker_end;

    /* The cursors: in the mode's two matchers, and the probe's. */
    uint32_t symbol_node;
    uint32_t run_node;
    uint32_t probe_node;
    uint8_t probe_mode;
    bool is_probing;
    bool is_adrift;

    uint8_t mode;
    uint8_t role;
    uint8_t header_length;
    uint16_t thought_format; /* whose marker opened the latest thought, and the latest call */
    uint16_t call_format;
    bool in_thought;   /* also in a call that lies within one */
    bool is_tentative; /* the thought is open only if the prompt ends here */
    bool writes_text_markers;

    /* What belongs to this turn's output. A prompt token clears it. */
    struct smp_turn_state {
        uint32_t start;
        uint32_t markers;
        uint32_t tokens[SMP_SPAN_COUNT];
        uint32_t first_thought_end; /* 0 if none has ended */
        uint32_t last_thought_end;
        uint32_t script_at; /* thought.c's: the next forced step, or 0 before the first */
        uint8_t overdue;   /* thought.c's: tokens since the thought was due to close, up to a few */
        bool lacks_answer; /* a thought has ended, and no call or visible text has followed */
    } turn;
} smp_span_state;

/* What one token did, by offsets in its spelling. */
typedef struct smp_span_step {
    smp_byte_range outside_thoughts; /* where stop strings count */
    smp_byte_range text;             /* in no header, and in no marker that is complete by now */
    sampler_span span;               /* that text's */
} smp_span_step;

/* Moves `state` over one token, or only until the turn has had `last_marker` markers. */
SMP_INTERNAL smp_span_step smp_scan_token(const smp_markers *markers, smp_span_state *state,
                                          sampler_token token, bool is_output, size_t last_marker);

/* How many of the last symbols may yet turn out to be part of a marker, outside a header. */
SMP_INTERNAL size_t smp_scan_partial_symbols(const smp_markers *markers,
                                             const smp_span_state *state);

static inline sampler_span smp_span_of(const smp_span_state *state) {
    return state->mode < SMP_SPAN_COUNT ? (sampler_span)state->mode : SAMPLER_SPAN_ANSWER;
}

#endif
