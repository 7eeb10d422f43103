#include "support/likeness.h"

#include "support/rig.h"
#include "support/rows.h"

static bool same_text(const sampler_state *a, const sampler_state *b) {
    const size_t length = sampler_text_length(a);
    char *texts = must_allocate(2, length + 4);
    const bool same = sampler_text_length(b) == length &&
                      sampler_read_text(a, 0, texts, length + 4) == length &&
                      sampler_read_text(b, 0, texts + length, length + 4) == length &&
                      memcmp(texts, texts + length, length) == 0;
    free(texts);
    return same;
}

static bool same_loop(const sampler_loop *a, const sampler_loop *b) {
    if (a == NULL || b == NULL) {
        return a == b;
    }
    return a->start == b->start && a->period == b->period && a->count == b->count &&
           a->keep == b->keep && a->found_at == b->found_at && a->rule == b->rule &&
           a->exact == b->exact;
}

static bool same_escapes(const sampler_state *a, const sampler_state *b) {
    bool same = sampler_escape_count(a) == sampler_escape_count(b);
    for (size_t i = 0; same && i < sampler_escape_count(a); i++) {
        same = same_loop(sampler_escape_at(a, i), sampler_escape_at(b, i)) &&
               sampler_escape_at(a, i)->resumed_at == sampler_escape_at(b, i)->resumed_at;
    }
    return same;
}

static bool same_loop_list(const sampler_state *a, const sampler_state *b) {
    bool same = sampler_loop_count(a) == sampler_loop_count(b);
    for (size_t i = 0; same && i < sampler_loop_count(a); i++) {
        const sampler_loop *first = sampler_loop_at(a, i);
        const sampler_loop *second = sampler_loop_at(b, i);
        same = same_loop(first, second) && first->start_byte == second->start_byte &&
               first->keep_byte == second->keep_byte && first->found_byte == second->found_byte &&
               first->evidence == second->evidence && first->score == second->score;
    }
    return same;
}

static bool same_spans(const sampler_state *a, const sampler_state *b) {
    bool same = sampler_open_span(a) == sampler_open_span(b) &&
                sampler_safe_tokens(a) == sampler_safe_tokens(b) &&
                sampler_span_count(a) == sampler_span_count(b) &&
                sampler_span_tokens(a, SAMPLER_SPAN_REASONING) ==
                    sampler_span_tokens(b, SAMPLER_SPAN_REASONING);
    for (size_t i = 0; same && i < sampler_span_count(a); i++) {
        char texts[2][256];
        const size_t length = sampler_read_span(a, i, 0, texts[0], sizeof texts[0]);
        same = sampler_span_at(a, i) == sampler_span_at(b, i) &&
               sampler_read_span(b, i, 0, texts[1], sizeof texts[1]) == length &&
               memcmp(texts[0], texts[1], length) == 0;
    }
    return same;
}

static bool same_draw(sampler_state *const samplers[2], size_t size) {
    float *logits = must_allocate(3 * size, sizeof *logits);
    fill_row(logits, size, ROW_UNIFORM, sampler_history_length(samplers[0]));
    const sampler_row row = sampler_row_f32(logits, size);
    sampler_status statuses[2];
    sampler_token tokens[2] = {-1, -1};
    for (size_t i = 0; i < 2; i++) {
        sampler_details details = sampler_details_init();
        details.probabilities = logits + (i + 1) * size;
        details.probability_count = size;
        statuses[i] = sampler_sample_details(samplers[i], &row, &details, &tokens[i], NULL);
    }
    bool same = statuses[0] == statuses[1] && tokens[0] == tokens[1];
    for (size_t id = 0; id < size; id++) {
        same &= logits[size + id] == logits[2 * size + id];
    }
    free(logits);
    return same;
}

const char *first_difference(sampler_state *a, sampler_state *b, size_t vocab_size) {
    const size_t length = sampler_history_length(a);
    if (length != sampler_history_length(b) ||
        (length > 0 &&
         memcmp(sampler_history(a), sampler_history(b), length * sizeof(sampler_token)) != 0)) {
        return "history";
    }
    if (sampler_output_length(a) != sampler_output_length(b)) {
        return "output length";
    }
    if (sampler_finish_reason(a) != sampler_finish_reason(b)) {
        return "finish";
    }
    if (!same_text(a, b)) {
        return "text";
    }
    if (!same_loop(sampler_loop_report(a), sampler_loop_report(b))) {
        return "loop report";
    }
    if (!same_escapes(a, b)) {
        return "escapes";
    }
    if (!same_loop_list(a, b)) {
        return "list of loops";
    }
    if (!same_spans(a, b)) {
        return "spans";
    }
    sampler_state *const both[2] = {a, b};
    return same_draw(both, vocab_size) ? NULL : "distribution or token";
}

void assert_alike(sampler_state *a, sampler_state *b, size_t vocab_size) {
    const char *difference = first_difference(a, b, vocab_size);
    require(difference == NULL, "the samplers differ in their %s", difference);
}
