/* A chain's markers: the strings and runs of ids that open and close a thought or a tool call, and
 * the tokens that close a thought by force. */
#ifndef SMP_MARKERS_H
#define SMP_MARKERS_H

#include "history/matcher.h"
#include "vocab/vocab.h"

enum { SMP_SPAN_COUNT = 3 };

/* The first four are in the order of their settings. */
typedef enum smp_marker_kind {
    SMP_MARKER_REASONING_START,
    SMP_MARKER_REASONING_END,
    SMP_MARKER_TOOL_CALL_START,
    SMP_MARKER_TOOL_CALL_END,
    SMP_MARKER_HEADER,    /* framing within the answer, which is no part of its text */
    SMP_MARKER_NEXT_CALL, /* ends one tool call and starts another */
    SMP_MARKER_KINDS
} smp_marker_kind;

/* The markers that count while one span is open. */
typedef struct smp_span_exits {
    smp_matcher strings;
    smp_matcher runs;
    uint8_t *spans; /* the span that each leads to, by its index as a pattern */
} smp_span_exits;

/* Bytes or ids to be forced, token by token, from any point on. */
typedef struct smp_forced_text {
    smp_list_entry entry;
    sampler_token
        *tokens; /* for each offset, the token to go on with, or -1 if there is no way on */
} smp_forced_text;

typedef struct smp_markers {
    smp_span_exits exits[SMP_SPAN_COUNT];
    size_t budget; /* SIZE_MAX is none */
    bool can_close;
    smp_forced_text message;
    smp_forced_text end_marker;
    smp_matcher end_marker_prefix; /* for `end_marker` alone, so a node's number is its depth */
} smp_markers;

/* Sets `markers` to null if there are none. It adds warnings to `resolved`, and points into it. */
SMP_INTERNAL sampler_status smp_markers_create(sampler_settings *resolved,
                                               const sampler_vocab *vocab, smp_markers **markers,
                                               sampler_error *error);
SMP_INTERNAL void smp_markers_destroy(smp_markers *markers, const sampler_allocator *allocator);

#endif
