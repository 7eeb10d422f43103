#include "spans/scan.h"

#include "base/bits.h"
#include "spans/chat_formats.h"

/* One token on its way through the matchers. */
typedef struct token_scan {
    const smp_markers *markers;
    smp_span_state *state;
    bool is_output;
    size_t spelled; /* the token's bytes */
    size_t offset;  /* how many of them have been read */
    smp_span_step step;
} token_scan;

static void probe_from(token_scan *scan, size_t mode, uint32_t node) {
    smp_span_state *state = scan->state;
    const smp_match_node *nodes = scan->markers->symbols[mode].nodes;
    state->is_probing = nodes != NULL && nodes[node].child_count > 0;
    state->is_adrift = false;
    state->probe_mode = (uint8_t)mode;
    state->probe_node = node;
}

static void end_thought(token_scan *scan) {
    struct smp_turn_state *turn = &scan->state->turn;
    if (scan->state->in_thought && scan->is_output) {
        turn->last_thought_end = scan->state->length;
        turn->first_thought_end =
            turn->first_thought_end > 0 ? turn->first_thought_end : scan->state->length;
        turn->lacks_answer = true;
    }
    scan->state->in_thought = false;
}

/* The mode that a marker leads to. */
static size_t obey_marker(token_scan *scan, const smp_marker *marker) {
    smp_span_state *state = scan->state;
    switch (marker->kind) {
    case SMP_MARKER_THOUGHT_START:
        state->in_thought = true;
        state->thought_format = marker->format;
        return SAMPLER_SPAN_REASONING;
    case SMP_MARKER_CALL_START:
        if (marker->format == 0 ||
            !smp_chat_format_at(marker->format - 1U)->calls_lie_in_thoughts) {
            end_thought(scan);
        }
        state->call_format = marker->format;
        state->turn.lacks_answer = false;
        return SAMPLER_SPAN_TOOL_CALL;
    case SMP_MARKER_CALL_END:
        return state->in_thought ? SAMPLER_SPAN_REASONING : SAMPLER_SPAN_ANSWER;
    default:
        end_thought(scan);
        if (marker->kind >= SMP_MARKER_TURN && !scan->is_output) {
            state->role = (uint8_t)(marker->kind - SMP_MARKER_TURN);
            state->writes_text_markers = false;
        }
        return marker->opens_header ? SMP_MODE_HEADER : SAMPLER_SPAN_ANSWER;
    }
}

/* Notes which of the token's bytes are text, now that a marker ends in it. */
static void split_token(token_scan *scan, size_t next_mode) {
    const smp_span_state *state = scan->state;
    smp_span_step *step = &scan->step;
    if (state->mode == SAMPLER_SPAN_REASONING && next_mode != SAMPLER_SPAN_REASONING) {
        step->outside_thoughts = (smp_byte_range){scan->offset, SIZE_MAX};
    } else if (state->mode != SAMPLER_SPAN_REASONING && next_mode == SAMPLER_SPAN_REASONING) {
        step->outside_thoughts.to = scan->offset;
    }
    if (scan->offset < scan->spelled) {
        step->text = (smp_byte_range){scan->offset, scan->spelled};
        step->span = next_mode < SMP_SPAN_COUNT ? (sampler_span)next_mode : SAMPLER_SPAN_ANSWER;
    } else {
        const size_t marker = state->marker_start.length < state->length
                                  ? scan->spelled
                                  : smp_min_size(state->marker_start.before, scan->spelled);
        step->text.to = smp_max_size(step->text.from, scan->spelled - marker);
    }
}

static void take_marker(token_scan *scan, const smp_marker *marker) {
    smp_span_state *state = scan->state;
    if (state->mode == SAMPLER_SPAN_REASONING && marker->kind == SMP_MARKER_THOUGHT_START &&
        scan->is_output) {
        /* The tokens since the last marker were the rest of its longer form, and no thought yet. */
        const uint32_t count =
            state->length - (uint32_t)smp_max_size(state->marker_end.length, state->turn.start);
        state->turn.tokens[SAMPLER_SPAN_REASONING] -= count;
        state->turn.tokens[SAMPLER_SPAN_ANSWER] += count;
    }
    const smp_point end = {state->length, (uint32_t)(scan->spelled - scan->offset)};
    state->marker_start = state->mode == SMP_MODE_HEADER ? state->marker_end
                          : marker->is_run
                              ? (smp_point){end.length - (uint32_t)marker->length, 0}
                              : (smp_point){end.length, end.before + (uint32_t)marker->spelled};
    state->marker_end = end;
    state->turn.markers += scan->is_output;
    state->is_tentative = false;

    const size_t mode = obey_marker(scan, marker);
    split_token(scan, mode);
    state->mode = (uint8_t)mode;
    state->symbol_node = state->run_node = 0;
    state->header_length = 0;
    state->is_probing = false;
    if (mode == SAMPLER_SPAN_ANSWER &&
        (marker->kind == SMP_MARKER_THOUGHT_END || marker->kind == SMP_MARKER_CALL_END ||
         marker->kind == SMP_MARKER_TURN + (int)SAMPLER_ROLE_ASSISTANT)) {
        probe_from(scan, SMP_MODE_OPENING, 0);
    }
}

/* An end token, or a prompt that goes on after a tentative thought's start, closes what is open. */
static void return_to_answer(token_scan *scan, size_t tokens) {
    take_marker(scan, &(smp_marker){.length = tokens, .kind = SMP_MARKER_FRAMING, .is_run = true});
    scan->state->writes_text_markers = false;
}

static bool marker_counts(const token_scan *scan, const smp_marker *marker, bool is_adrift) {
    const smp_span_state *state = scan->state;
    if (is_adrift) {
        return scan->is_output != (marker->kind == SMP_MARKER_THOUGHT_START);
    }
    /* One format's end marker does not close another's span. */
    const size_t opened_by = marker->kind == SMP_MARKER_THOUGHT_END ? state->thought_format
                             : marker->kind == SMP_MARKER_CALL_END  ? state->call_format
                                                                    : 0;
    return (opened_by == 0 || marker->format == 0 || marker->format == opened_by) &&
           (marker->place != SMP_IN_PROMPT || !scan->is_output);
}

/* Takes the marker that ends at this node of a mode's matcher, if there is one and it counts. */
static bool try_marker(token_scan *scan, size_t mode, uint32_t node, bool is_adrift) {
    const smp_match_node *match = &scan->markers->symbols[mode].nodes[node];
    const smp_marker *marker = &scan->markers->list.markers[match->pattern];
    if (match->matched == 0 || !marker_counts(scan, marker, is_adrift)) {
        return false;
    }
    take_marker(scan, marker);
    if (marker->kind == SMP_MARKER_THOUGHT_START && marker->spelled == marker->length) {
        scan->state->writes_text_markers = mode == SMP_MODE_OPENING;
        /* A marker that the host has named opens a thought anywhere in a prompt. */
        scan->state->is_tentative = is_adrift && !marker->is_also_given;
    }
    if (match->child_count > 0 && match->partial == match->matched) {
        probe_from(scan, mode, node);
    }
    return true;
}

/* Moves the probe down its trie, or stops it. Returns whether it moved. */
static bool follow_probe(token_scan *scan, smp_symbol symbol) {
    smp_span_state *state = scan->state;
    const smp_matcher *matcher = &scan->markers->symbols[state->probe_mode];
    const smp_match_node *from = &matcher->nodes[state->probe_node];
    const uint32_t node = smp_matcher_step(matcher, state->probe_node, (uint32_t)symbol);
    if (node - from->first_child < from->child_count) {
        state->probe_node = node;
        return true;
    }
    state->is_probing = state->probe_node == 0 && !state->is_adrift && symbol <= ' ';
    return false;
}

static bool probe_for_marker(token_scan *scan, smp_symbol symbol) {
    smp_span_state *state = scan->state;
    bool has_moved = state->is_probing && follow_probe(scan, symbol);
    if (!state->is_probing && state->mode == SAMPLER_SPAN_ANSWER &&
        (!scan->is_output || state->writes_text_markers)) {
        probe_from(scan, SMP_MODE_OPENING, 0);
        state->is_adrift = true;
        has_moved = state->is_probing && follow_probe(scan, symbol);
    }
    return has_moved && try_marker(scan, state->probe_mode, state->probe_node, state->is_adrift);
}

size_t smp_scan_partial_symbols(const smp_markers *markers, const smp_span_state *state) {
    const smp_match_node *nodes = markers->symbols[state->mode].nodes;
    return smp_max_size(nodes != NULL ? nodes[state->symbol_node].partial : 0,
                        state->is_probing
                            ? markers->symbols[state->probe_mode].nodes[state->probe_node].partial
                            : 0);
}

static void take_symbol(token_scan *scan, smp_symbol symbol, bool is_special) {
    smp_span_state *state = scan->state;
    if (state->is_tentative && symbol > ' ') {
        return_to_answer(scan, 0);
    }
    if (probe_for_marker(scan, symbol)) {
        return;
    }
    const smp_matcher *matcher = &scan->markers->symbols[state->mode];
    if (matcher->nodes != NULL) {
        state->symbol_node = smp_matcher_step(matcher, state->symbol_node, (uint32_t)symbol);
        if (try_marker(scan, state->mode, state->symbol_node, false)) {
            return;
        }
    }
    if (state->mode == SMP_MODE_HEADER &&
        (symbol == '\n' || ++state->header_length > SMP_LONGEST_HEADER)) {
        state->mode = SAMPLER_SPAN_ANSWER;
        state->symbol_node = state->run_node = 0;
    }
    if (state->turn.lacks_answer && state->mode == SAMPLER_SPAN_ANSWER && symbol > ' ' &&
        !is_special && smp_scan_partial_symbols(scan->markers, state) == 0) {
        state->turn.lacks_answer = false;
    }
}

static bool scan_runs(token_scan *scan, sampler_token token) {
    smp_span_state *state = scan->state;
    const smp_matcher *matcher = &scan->markers->runs[state->mode];
    if (matcher->nodes == NULL) {
        return false;
    }
    state->run_node = smp_matcher_step(matcher, state->run_node, (uint32_t)smp_id_symbol(token));
    const smp_match_node *match = &matcher->nodes[state->run_node];
    if (match->matched > 0) {
        scan->offset = scan->spelled;
        take_marker(scan, &scan->markers->list.markers[match->pattern]);
    }
    return match->matched > 0;
}

/* Whether a byte that begins no marker would leave the state as it is. Most bytes are passed so. */
static bool is_at_rest(const smp_span_state *state) {
    return state->symbol_node == 0 && !state->is_probing && state->mode != SMP_MODE_HEADER &&
           !state->is_tentative && !state->turn.lacks_answer;
}

static void scan_spelling(token_scan *scan, sampler_token token, size_t last_marker) {
    const smp_markers *markers = scan->markers;
    smp_span_state *state = scan->state;
    const uint8_t *bytes = smp_vocab_spelling(markers->vocab, token).bytes;
    const bool is_special = smp_vocab_is_special(markers->vocab, token);
    if (smp_goes_by_id(markers, token)) {
        scan->offset = scan->spelled;
        take_symbol(scan, smp_id_symbol(token), is_special);
    }
    bool may_skip = is_at_rest(state);
    for (size_t at = scan->offset; at < scan->spelled && state->turn.markers != last_marker; at++) {
        if (!may_skip || markers->begins_marker[bytes[at]]) {
            scan->offset = at + 1;
            take_symbol(scan, bytes[at], is_special);
            may_skip = is_at_rest(state);
        }
    }
    if (scan->spelled == 0 && !is_special && state->run_node == 0) {
        state->turn.lacks_answer = false; /* a token without bytes may stand for anything */
    }
    if (state->turn.markers != last_marker && smp_span_of(state) != SAMPLER_SPAN_ANSWER &&
        smp_id_set_has(markers->end_tokens, token)) {
        scan->offset = scan->spelled;
        return_to_answer(scan, 1);
    }
}

/* Crosses from the prompt to the output, or from the output to the next turn's prompt. */
static void follow_turn(token_scan *scan) {
    smp_span_state *state = scan->state;
    const bool had_output = state->length > state->turn.start;
    if (!scan->is_output) {
        if (had_output && state->mode == SAMPLER_SPAN_ANSWER) {
            state->role = SAMPLER_ROLE_USER;
        }
        state->turn = (struct smp_turn_state){.start = state->length + 1};
    } else if (!had_output) {
        state->role = SAMPLER_ROLE_ASSISTANT;
        state->is_tentative = false;
        if (state->mode == SAMPLER_SPAN_ANSWER && (!state->is_probing || state->is_adrift)) {
            probe_from(scan, SMP_MODE_OPENING, 0);
        }
    }
}

smp_span_step smp_scan_token(const smp_markers *markers, smp_span_state *state, sampler_token token,
                             bool is_output, size_t last_marker) {
    const size_t spelled = smp_vocab_spelling(markers->vocab, token).length;
    const sampler_span span = smp_span_of(state);
    token_scan scan = {
        markers, state, is_output,
        spelled, 0,     {{0, span == SAMPLER_SPAN_REASONING ? 0 : SIZE_MAX}, {0, spelled}, span}};
    follow_turn(&scan);
    state->length++;
    state->turn.tokens[span] += is_output;
    if ((markers->has_spans || !is_output) && !scan_runs(&scan, token)) {
        scan_spelling(&scan, token, last_marker);
    }
    if (state->mode == SMP_MODE_HEADER) {
        scan.step.text.to = scan.step.text.from;
    }
    return scan.step;
}
