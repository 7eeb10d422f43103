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
    return a->start == b->start && a->period == b->period && a->count == b->count &&
           a->keep == b->keep && a->found_at == b->found_at && a->rule == b->rule &&
           a->exact == b->exact && a->kind == b->kind && a->span == b->span &&
           a->action == b->action && a->resumed_at == b->resumed_at &&
           a->start_byte == b->start_byte && a->keep_byte == b->keep_byte &&
           a->found_byte == b->found_byte && a->evidence == b->evidence && a->score == b->score;
}

static bool same_loop_list(const sampler_state *a, const sampler_state *b) {
    bool same = sampler_loop_count(a) == sampler_loop_count(b);
    for (size_t i = 0; same && i < sampler_loop_count(a); i++) {
        same = same_loop(sampler_loop_at(a, i), sampler_loop_at(b, i));
    }
    return same;
}

static bool same_draft(sampler_state *a, sampler_state *b) {
    sampler_token tokens[2][8] = {{0}};
    size_t counts[2] = {0, 0};
    return sampler_propose(a, -1, tokens[0], 8, &counts[0], NULL) ==
               sampler_propose(b, -1, tokens[1], 8, &counts[1], NULL) &&
           counts[0] == counts[1] &&
           memcmp(tokens[0], tokens[1], counts[0] * sizeof(sampler_token)) == 0;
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
    if (!same_draft(a, b)) {
        return "draft";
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
