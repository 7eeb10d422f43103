#include "spans/spans.h"

#include "base/bits.h"
#include "base/memory.h"
#include "spans/thought.h"

#include <string.h>

enum { CHECKPOINT_EVERY = 32 };

/* A label's low bits are the token's span and role. */
enum {
    LABEL_ROLE_SHIFT = 2,
    LABEL_IS_OUTPUT = 1 << 4,
    LABEL_CLOSE_REQUESTED = 1 << 5,
    LABEL_IS_MARKER = 1 << 6,
    LABEL_ENDS_SPAN = 1 << 7
};

#ifdef SAMPLER_DEBUG
static bool span_state_is_sound(const smp_span_state *state) {
    const struct smp_turn_state *turn = &state->turn;
    return state->mode < SMP_MODE_OPENING &&
           (state->mode != SAMPLER_SPAN_REASONING || state->in_thought) &&
           (!state->in_thought || smp_span_of(state) != SAMPLER_SPAN_ANSWER) &&
           (!state->is_tentative || (state->in_thought && state->length == turn->start)) &&
           turn->start + turn->tokens[0] + turn->tokens[1] + turn->tokens[2] == state->length &&
           turn->first_thought_end <= turn->last_thought_end &&
           turn->last_thought_end <= state->marker_end.length &&
           state->marker_start.length <= state->marker_end.length &&
           state->marker_end.length <= state->length;
}
#endif

static size_t checkpoint_count(const smp_spans *spans) {
    return ((size_t)spans->now.length + CHECKPOINT_EVERY - 1) / CHECKPOINT_EVERY;
}

bool smp_spans_reserve(smp_spans *spans, size_t capacity) {
    if (spans->markers == NULL) {
        return true;
    }
    const sampler_allocator *allocator = spans->allocator;
    return smp_grow(allocator, &spans->labels, &spans->label_capacity, spans->now.length, capacity,
                    1) &&
           smp_grow(allocator, &spans->checkpoints, &spans->checkpoint_capacity,
                    checkpoint_count(spans), capacity / CHECKPOINT_EVERY + 1,
                    sizeof *spans->checkpoints);
}

void smp_spans_release(smp_spans *spans) {
    if (spans->markers != NULL) {
        smp_release(spans->allocator, spans->labels);
        smp_release(spans->allocator, spans->checkpoints);
    }
}

void smp_spans_copy(smp_spans *to, const smp_spans *from) {
    to->now = from->now;
    if (from->now.length > 0) {
        memcpy(to->labels, from->labels, from->now.length);
        memcpy(to->checkpoints, from->checkpoints,
               checkpoint_count(from) * sizeof *to->checkpoints);
    }
}

/* Moves `state` over the next of `tokens`, whose label has its two inputs. */
static smp_span_step advance_state(const smp_markers *markers, smp_span_state *state,
                                   const sampler_token *tokens, unsigned label,
                                   size_t last_marker) {
    const bool is_output = label & LABEL_IS_OUTPUT;
    const bool is_forced =
        is_output && smp_thought_follow(markers, state, tokens, label & LABEL_CLOSE_REQUESTED);
    const smp_span_step step =
        smp_scan_token(markers, state, tokens[state->length], is_output, last_marker);
    /* What follows the end marker is forced only if the marker was. */
    if (state->mode != SAMPLER_SPAN_REASONING) {
        state->turn.overdue = 0;
        state->turn.script_at = is_forced ? state->turn.script_at : 0;
    }
    SMP_ASSERT(span_state_is_sound(state));
    return step;
}

smp_span_step smp_spans_push(smp_spans *spans, const smp_history *history, bool close_requested) {
    if (spans->markers == NULL) {
        return (smp_span_step){{0, SIZE_MAX}, {0, SIZE_MAX}, SAMPLER_SPAN_ANSWER};
    }
    smp_span_state *state = &spans->now;
    const size_t position = state->length;
    SMP_ASSERT(position + 1 == history->length && position < spans->label_capacity);
    if (position % CHECKPOINT_EVERY == 0) {
        spans->checkpoints[position / CHECKPOINT_EVERY] = *state;
    }
    const bool was_answer = smp_span_of(state) == SAMPLER_SPAN_ANSWER;
    unsigned label = (position >= history->output_start ? LABEL_IS_OUTPUT : 0U) |
                     (close_requested ? LABEL_CLOSE_REQUESTED : 0U);
    const smp_span_step step =
        advance_state(spans->markers, state, history->tokens, label, SIZE_MAX);
    label |= (unsigned)state->role << LABEL_ROLE_SHIFT;
    label |= state->role == SAMPLER_ROLE_ASSISTANT ? (unsigned)step.span : 0U;
    if (step.text.from == step.text.to &&
        (state->marker_end.length == state->length || state->mode == SMP_MODE_HEADER)) {
        label |= LABEL_IS_MARKER;
    }
    label |= !was_answer && smp_span_of(state) == SAMPLER_SPAN_ANSWER ? LABEL_ENDS_SPAN : 0U;
    spans->labels[position] = (uint8_t)label;
    return step;
}

smp_span_state smp_spans_state_at(const smp_spans *spans, const sampler_token *tokens,
                                  size_t length, size_t output_start, size_t marker) {
    if (length == spans->now.length && (length == 0 || marker > spans->now.turn.markers)) {
        return spans->now;
    }
    /* Find the last checkpoint before both. One is only written once a token follows it. */
    size_t high = smp_min_size(length, spans->now.length - 1U) / CHECKPOINT_EVERY;
    size_t low = marker == SIZE_MAX ? high : smp_min_size(output_start / CHECKPOINT_EVERY, high);
    while (low < high) {
        const size_t middle = high - (high - low) / 2;
        if (spans->checkpoints[middle].turn.markers < marker) {
            low = middle;
        } else {
            high = middle - 1;
        }
    }
    smp_span_state state = spans->checkpoints[low];
    while (state.length < length && (state.length < output_start || state.turn.markers < marker)) {
        advance_state(spans->markers, &state, tokens, spans->labels[state.length],
                      state.length < output_start ? SIZE_MAX : marker);
    }
    return state;
}

void smp_spans_rewind(smp_spans *spans, const sampler_token *tokens, size_t length) {
    if (length < spans->now.length) {
        spans->now = smp_spans_state_at(spans, tokens, length, 0, SIZE_MAX);
    }
}

smp_token_label smp_spans_label(const smp_spans *spans, size_t position) {
    const unsigned label = position < spans->now.length ? spans->labels[position] : 0;
    return (smp_token_label){(sampler_role)(label >> LABEL_ROLE_SHIFT & 3),
                             (sampler_span)(label & 3), label & LABEL_IS_MARKER,
                             label & LABEL_ENDS_SPAN};
}

const char *sampler_span_name(sampler_span span) {
    static const char names[SMP_SPAN_COUNT][10] = {"answer", "reasoning", "tool_call"};
    return (unsigned)span < SMP_SPAN_COUNT ? names[span] : NULL;
}
