/* Which span each token of the history lies in. A mark for each position holds all that is known
 * there, so a rewind needs no call. */
#ifndef SMP_SPANS_H
#define SMP_SPANS_H

#include "spans/markers.h"
#include "text/text.h"

/* How far the closing of a thought has come. */
typedef struct smp_closing {
    uint16_t message_said; /* bytes */
    uint16_t marker_said;  /* how much of the first end marker the history ends with */
    uint8_t overdue;       /* tokens accepted since the thought was due to close, up to a few */
} smp_closing;

/* The state after some number of tokens. Positions and counts are over the whole history. */
typedef struct smp_span_mark {
    uint32_t string_node; /* in the open span's matchers */
    uint32_t run_node;
    uint32_t switches;    /* how many markers have been met */
    uint32_t switched_at; /* the history's length after the latest */
    uint32_t thought_end; /* the history's length after the latest that ended a thought */
    uint32_t tokens[SMP_SPAN_COUNT];
    smp_closing closing;
    uint8_t span;
} smp_span_mark;

typedef struct smp_spans {
    const sampler_vocab *vocab;
    const smp_markers *markers; /* null if there are none, and then so is `marks` */
    smp_ids end_tokens;
    smp_span_mark *marks;
    size_t capacity;
} smp_spans;

/* The marker behind one switch of span, by its distance from the end of the token that completes
 * it. */
typedef struct smp_switch {
    sampler_span span; /* the one that it opens */
    size_t
        run_length; /* if the marker is a run of ids; else the two below count bytes of spelling */
    size_t start;
    size_t end;
} smp_switch;

/* Makes room for `capacity` tokens, keeping the first `length`. If it fails, nothing changes. */
SMP_INTERNAL bool smp_spans_reserve(smp_spans *spans, size_t length, size_t capacity);

/* Takes in tokens[length - 1]. Returns the part of its spelling that lies outside thoughts. */
SMP_INTERNAL smp_byte_range smp_spans_push(smp_spans *spans, const sampler_token *tokens,
                                           size_t length);

/* The switch that has this number, counting from 1, and that tokens[length - 1] made. */
SMP_INTERNAL smp_switch smp_spans_switch(const smp_spans *spans, const sampler_token *tokens,
                                         size_t length, size_t number);

static inline sampler_span smp_spans_open(const smp_spans *spans, size_t length) {
    return spans->marks != NULL ? (sampler_span)spans->marks[length].span : SAMPLER_SPAN_ANSWER;
}

#endif
