#include "spans/thought.h"

#include "base/bits.h"
#include "text/boundary.h"

/* A loop's tokens may each end inside a character, so a whole one is not awaited for ever. */
enum { LONGEST_WAIT_FOR_CHARACTER = 8 };

#define SMP_NOT_FORCED SIZE_MAX

/* The text that closes the latest thought, or null if the vocabulary cannot spell one. */
static const smp_closing *closing_of(const smp_markers *markers, const smp_span_state *state) {
    const smp_script *script = &markers->script;
    size_t at = script->closing_count;
    while (at > 1 && script->closings[at - 1].format != state->thought_format) {
        at--;
    }
    return at > 0 && script->closings[at - 1].token_count > 0 ? &script->closings[at - 1] : NULL;
}

static smp_boundary boundary_after(const smp_markers *markers, const smp_span_state *state,
                                   const sampler_token *tokens) {
    const smp_history history = {(sampler_token *)tokens, state->length, state->turn.start};
    return smp_text_boundary(markers->vocab, &history, history.length, -1);
}

/* The next token is not known yet, so a point after a digit may be that of "3.14". */
static bool ends_sentence_or_line(const smp_markers *markers, const smp_span_state *state,
                                  const sampler_token *tokens) {
    if (boundary_after(markers, state, tokens) < SMP_BOUNDARY_SENTENCE) {
        return false;
    }
    const smp_piece last = smp_vocab_piece(markers->vocab, tokens[state->length - 1]);
    if (last.length == 0 || last.bytes[last.length - 1] != '.') {
        return true;
    }
    const smp_piece before = last.length > 1 || state->length < 2
                                 ? (smp_piece){last.bytes, last.length - 1}
                                 : smp_vocab_piece(markers->vocab, tokens[state->length - 2]);
    return before.length == 0 || (unsigned)(before.bytes[before.length - 1] - '0') > 9;
}

/* Whether `count` more tokens would leave the answer less than answer_tokens. */
static bool crowds_answer(const smp_markers *markers, const smp_span_state *state, size_t count) {
    const smp_thought_limits *limits = &markers->limits;
    return limits->answer_tokens > 0 && limits->max_tokens > 0 &&
           (uint64_t)(state->length - state->turn.start) + count + limits->answer_tokens >
               limits->max_tokens;
}

/* Whether one more token of thought would overrun the budget, or the room for the answer. */
static bool is_spent(const smp_markers *markers, const smp_span_state *state,
                     const smp_closing *closing) {
    return state->turn.tokens[SAMPLER_SPAN_REASONING] >= markers->limits.budget ||
           crowds_answer(markers, state, 1 + markers->script.message_tokens + closing->token_count);
}

static bool is_softly_spent(const smp_markers *markers, const smp_span_state *state) {
    return state->turn.tokens[SAMPLER_SPAN_REASONING] >= markers->limits.soft_budget;
}

static bool is_due_at(const smp_markers *markers, const smp_span_state *state,
                      const sampler_token *tokens, bool close_requested) {
    const smp_closing *closing =
        state->mode == SAMPLER_SPAN_REASONING ? closing_of(markers, state) : NULL;
    if (closing == NULL || close_requested || state->turn.overdue > 0) {
        return closing != NULL;
    }
    /* The first thought may finish its start marker, as Gemma's "<|channel>thought\n" does. */
    return (!state->is_probing || state->turn.first_thought_end > 0) &&
           (is_spent(markers, state, closing) ||
            (is_softly_spent(markers, state) && ends_sentence_or_line(markers, state, tokens)));
}

/* The step that goes on with the end marker, if the output ends with its beginning. */
static size_t rest_of_marker(const smp_markers *markers, const smp_span_state *state,
                             const smp_closing *closing) {
    const smp_matcher *matcher =
        &(closing->is_run ? markers->runs : markers->symbols)[SAMPLER_SPAN_REASONING];
    const uint32_t reached = closing->is_run ? state->run_node : state->symbol_node;
    const smp_script_step *marker = markers->script.steps + closing->marker_at;
    uint32_t node = 0;
    for (size_t at = 1; reached > 0 && at < closing->marker_length; at++) {
        node = smp_matcher_step(matcher, node, (uint32_t)marker[at - 1].symbol);
        if (node == reached && marker[at].token >= 0) {
            return closing->marker_at + at;
        }
    }
    return SMP_NOT_FORCED;
}

static bool awaits_character(const smp_markers *markers, const smp_span_state *state,
                             const sampler_token *tokens) {
    return state->turn.overdue < LONGEST_WAIT_FOR_CHARACTER &&
           boundary_after(markers, state, tokens) == SMP_BOUNDARY_NONE;
}

/* The step of the script whose token must come next. The thought is due, or closing has begun. */
static size_t forced_step(const smp_markers *markers, const smp_span_state *state,
                          const sampler_token *tokens) {
    const smp_closing *closing = closing_of(markers, state);
    const size_t at = state->turn.script_at;
    if (at > 0 && (at != closing->start || state->mode != SAMPLER_SPAN_REASONING)) {
        return at;
    }
    const size_t rest = rest_of_marker(markers, state, closing);
    if (rest != SMP_NOT_FORCED || (at == 0 && awaits_character(markers, state, tokens))) {
        return rest;
    }
    const size_t message = markers->script.message_tokens;
    const bool has_message = at == 0 && message > 0 &&
                             !(markers->message_is_default &&
                               crowds_answer(markers, state, message + closing->token_count));
    return has_message ? 0 : closing->start;
}

/* The step after `at`, or 0 if that was the last. The closing text follows the message. */
static uint32_t step_after(const smp_markers *markers, const smp_span_state *state, size_t at) {
    const smp_script_step *steps = markers->script.steps;
    const uint32_t start = closing_of(markers, state)->start;
    return steps[steps[at].next].token >= 0 ? steps[at].next : at < start ? start : 0;
}

bool smp_thought_follow(const smp_markers *markers, smp_span_state *state,
                        const sampler_token *tokens, bool close_requested) {
    struct smp_turn_state *turn = &state->turn;
    const bool is_due = is_due_at(markers, state, tokens, close_requested);
    if (!is_due && turn->script_at == 0) {
        return false;
    }
    const size_t at = forced_step(markers, state, tokens);
    const bool is_forced =
        at != SMP_NOT_FORCED && markers->script.steps[at].token == tokens[state->length];
    turn->overdue = (uint8_t)smp_min_size(turn->overdue + 1U, LONGEST_WAIT_FOR_CHARACTER);
    if (is_forced) {
        turn->script_at = step_after(markers, state, at);
    } else if (is_due) {
        /* After another token the message goes on, and the closing text starts again. */
        turn->script_at =
            (uint32_t)smp_min_size(turn->script_at, closing_of(markers, state)->start);
    } else {
        turn->script_at = 0;
    }
    return is_forced;
}

bool smp_thought_can_close(const smp_spans *spans) {
    return spans->now.mode == SAMPLER_SPAN_REASONING &&
           closing_of(spans->markers, &spans->now) != NULL;
}

bool smp_thought_is_due(const smp_spans *spans, const smp_history *history, bool close_requested) {
    return is_due_at(spans->markers, &spans->now, history->tokens, close_requested);
}

size_t smp_thought_forced(const smp_spans *spans, const smp_history *history, bool close_requested,
                          sampler_token *tokens, size_t capacity) {
    if (!smp_thought_is_closing(spans) && !smp_thought_is_due(spans, history, close_requested)) {
        return 0;
    }
    size_t count = 0;
    size_t at = forced_step(spans->markers, &spans->now, history->tokens);
    while (count < capacity && at != SMP_NOT_FORCED && (at > 0 || count == 0)) {
        tokens[count++] = spans->markers->script.steps[at].token;
        at = step_after(spans->markers, &spans->now, at);
    }
    return count;
}

static bool opens_thought(const smp_markers *markers, const smp_span_state *now,
                          smp_thought_opener opener) {
    if (!opener.is_whole && now->symbol_node == 0 && now->run_node == 0 && !now->is_probing) {
        return false;
    }
    smp_span_state state = *now;
    smp_scan_token(markers, &state, opener.token, true, SIZE_MAX);
    if (opener.then >= 0) {
        smp_scan_token(markers, &state, opener.then, true, SIZE_MAX);
    }
    return state.in_thought;
}

/* A host may list a thought's end marker among its end tokens, and then it cannot be banned. */
static bool closes_with(const smp_markers *markers, const smp_closing *closing,
                        sampler_token token) {
    return markers->script.steps[closing->marker_at].token == token;
}

sampler_token smp_thought_next_ban(const smp_spans *spans, size_t *cursor) {
    const smp_markers *markers = spans->markers;
    const smp_span_state *state = &spans->now;
    const bool is_thinking = state->mode == SAMPLER_SPAN_REASONING;
    const smp_closing *closing =
        is_thinking || state->turn.first_thought_end > 0 ? closing_of(markers, state) : NULL;
    if (closing == NULL) {
        return -1;
    }
    const smp_ids ends = markers->end_tokens;
    if (markers->limits.answer_tokens > 0 && (is_thinking || state->turn.lacks_answer)) {
        while (*cursor < ends.count) {
            const sampler_token token = ends.ids[(*cursor)++];
            if (!closes_with(markers, closing, token)) {
                return token;
            }
        }
    }
    if (smp_span_of(state) == SAMPLER_SPAN_ANSWER &&
        (is_spent(markers, state, closing) || is_softly_spent(markers, state))) {
        for (*cursor = smp_max_size(*cursor, ends.count);
             *cursor < ends.count + markers->opener_count;) {
            const smp_thought_opener opener = markers->openers[(*cursor)++ - ends.count];
            if (opens_thought(markers, state, opener)) {
                return opener.token;
            }
        }
    }
    return -1;
}
