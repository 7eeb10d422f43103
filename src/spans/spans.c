#include "spans/spans.h"

#include "base/memory.h"

/* One token on its way through the matchers. */
typedef struct span_scan {
    smp_span_mark mark;
    size_t length;    /* the history's, with the token */
    smp_switch found; /* the latest switch */
    smp_byte_range outside_thoughts;
} span_scan;

static void switch_span(span_scan *scan, smp_switch found, size_t offset) {
    smp_span_mark *mark = &scan->mark;
    if (mark->span == SAMPLER_SPAN_REASONING) {
        mark->thought_end = (uint32_t)scan->length;
        scan->outside_thoughts = (smp_byte_range){offset, SIZE_MAX};
    } else if (found.span == SAMPLER_SPAN_REASONING) {
        scan->outside_thoughts.to = offset;
    }
    mark->span = (uint8_t)found.span;
    mark->string_node = 0;
    mark->run_node = 0;
    mark->switches++;
    mark->switched_at = (uint32_t)scan->length;
    scan->found = found;
}

/* Returns the node if a marker ends at this symbol, and else null. */
static const smp_match_node *step_to_marker(const smp_matcher *matcher, uint32_t *node,
                                            uint32_t symbol) {
    if (matcher->nodes == NULL) {
        return NULL;
    }
    *node = smp_matcher_step(matcher, *node, symbol);
    return matcher->nodes[*node].matched > 0 ? &matcher->nodes[*node] : NULL;
}

/* Scans tokens[length - 1], and stops early once the switch numbered `last` has been made. */
static span_scan scan_for_markers(const smp_spans *spans, const sampler_token *tokens,
                                  size_t length, size_t last) {
    span_scan scan = {.mark = spans->marks[length - 1], .length = length};
    smp_span_mark *mark = &scan.mark;
    const sampler_token token = tokens[length - 1];
    const smp_piece spelling = smp_vocab_spelling(spans->vocab, token);
    scan.outside_thoughts.to = mark->span == SAMPLER_SPAN_REASONING ? 0 : SIZE_MAX;
    mark->tokens[mark->span]++;

    const smp_span_exits *exits = &spans->markers->exits[mark->span];
    const smp_match_node *match = step_to_marker(&exits->runs, &mark->run_node, (uint32_t)token);
    if (match != NULL) {
        switch_span(&scan,
                    (smp_switch){(sampler_span)exits->spans[match->pattern], match->matched, 0, 0},
                    spelling.length);
        return scan;
    }
    for (size_t at = 0; at < spelling.length && mark->switches != last; at++) {
        exits = &spans->markers->exits[mark->span];
        match = step_to_marker(&exits->strings, &mark->string_node, spelling.bytes[at]);
        if (match != NULL) {
            const size_t rest = spelling.length - 1 - at;
            switch_span(&scan,
                        (smp_switch){(sampler_span)exits->spans[match->pattern], 0,
                                     rest + match->matched, rest},
                        at + 1);
        }
    }
    if (mark->switches != last && mark->span != SAMPLER_SPAN_ANSWER &&
        smp_id_set_has(spans->end_tokens, token)) {
        switch_span(&scan, (smp_switch){SAMPLER_SPAN_ANSWER, 1, 0, 0}, spelling.length);
    }
    return scan;
}

bool smp_spans_reserve(smp_spans *spans, size_t length, size_t capacity) {
    if (spans->markers == NULL) {
        return true;
    }
    if (!smp_grow(&spans->vocab->allocator, &spans->marks, &spans->capacity,
                  spans->marks != NULL ? length + 1 : 0, capacity + 1, sizeof *spans->marks)) {
        return false;
    }
    spans->marks[0] = (smp_span_mark){0};
    return true;
}

smp_byte_range smp_spans_push(smp_spans *spans, const sampler_token *tokens, size_t length) {
    const span_scan scan = scan_for_markers(spans, tokens, length, SIZE_MAX);
    spans->marks[length] = scan.mark;
    spans->marks[length].closing = (smp_closing){0};
    return scan.outside_thoughts;
}

smp_switch smp_spans_switch(const smp_spans *spans, const sampler_token *tokens, size_t length,
                            size_t number) {
    return scan_for_markers(spans, tokens, length, number).found;
}

const char *sampler_span_name(sampler_span span) {
    static const char names[SMP_SPAN_COUNT][10] = {"answer", "reasoning", "tool_call"};
    return (unsigned)span < SMP_SPAN_COUNT ? names[span] : NULL;
}
