#include "spans/thought.h"

#include "base/bits.h"
#include "base/error.h"
#include "base/memory.h"
#include "text/boundary.h"

#include <string.h>

/* A loop's tokens may each end inside a character, so a whole one is not awaited for ever. */
enum { LONGEST_WAIT_FOR_CHARACTER = 8 };

/* A message is a user's text, so it is never spelt with a token that has a meaning of its own. */
static bool is_plain_token(const sampler_vocab *vocab, sampler_token token) {
    return !smp_vocab_is_special(vocab, token) &&
           !smp_id_set_has((smp_ids){vocab->end_tokens, vocab->end_token_count}, token);
}

/* Finds the longest piece at each offset, in one pass over the vocabulary. Of equal pieces the
 * highest id wins, since byte-fallback tokens come first. `later` is scratch, one for each byte. */
static void find_longest_pieces(smp_forced_text *text, const sampler_vocab *vocab, bool only_plain,
                                uint16_t *later) {
    const smp_list_entry entry = text->entry;
    uint16_t firsts[256] = {0}; /* each byte's first offset plus 1, from which `later` links on */
    for (size_t at = entry.length; at-- > 0;) {
        text->tokens[at] = -1;
        later[at] = firsts[entry.bytes[at]];
        firsts[entry.bytes[at]] = (uint16_t)(at + 1);
    }
    for (sampler_token id = 0; (size_t)id < vocab->piece_count; id++) {
        const smp_piece piece = smp_vocab_spelling(vocab, id);
        for (size_t link = piece.length > 0 ? firsts[piece.bytes[0]] : 0; link > 0;
             link = later[link - 1]) {
            const size_t at = link - 1;
            if (piece.length <= entry.length - at &&
                piece.bytes[piece.length - 1] == entry.bytes[at + piece.length - 1] &&
                memcmp(piece.bytes, entry.bytes + at, piece.length) == 0 &&
                (text->tokens[at] < 0 ||
                 piece.length >= smp_vocab_spelling(vocab, text->tokens[at]).length) &&
                (!only_plain || is_plain_token(vocab, id))) {
                text->tokens[at] = id;
            }
        }
    }
}

/* False if there is no memory. An offset from which the end cannot be reached gets -1. */
static bool spell_forced_text(smp_forced_text *text, smp_list_entry entry,
                              const sampler_vocab *vocab, bool only_plain) {
    text->entry = entry;
    if (entry.ids != NULL) {
        text->tokens = smp_duplicate(&vocab->allocator, entry.ids, entry.length, sizeof *entry.ids);
        return text->tokens != NULL;
    }
    text->tokens =
        smp_allocate(&vocab->allocator, entry.length, sizeof *text->tokens + sizeof(uint16_t));
    if (text->tokens == NULL) {
        return false;
    }
    find_longest_pieces(text, vocab, only_plain, (uint16_t *)(text->tokens + entry.length));
    for (size_t at = entry.length; at-- > 0;) {
        const size_t next = at + smp_vocab_spelling(vocab, text->tokens[at]).length;
        if (next < entry.length && text->tokens[next] < 0) {
            text->tokens[at] = -1;
        }
    }
    return true;
}

sampler_status smp_thought_prepare(smp_markers *markers, smp_list_entry end_marker,
                                   const sampler_settings *resolved, const sampler_vocab *vocab,
                                   sampler_error *error) {
    const char *text = smp_settings_string(resolved, SMP_SET_REASONING_BUDGET_MESSAGE);
    const smp_list_entry message = {(const uint8_t *)text, NULL, strlen(text)};
    const smp_patterns prefix = {
        .fixed = &end_marker, .count = 1, .takes_bytes = end_marker.ids == NULL};
    if (!spell_forced_text(&markers->end_marker, end_marker, vocab, false) ||
        (message.length > 0 && !spell_forced_text(&markers->message, message, vocab, true)) ||
        !smp_matcher_build(&markers->end_marker_prefix, &vocab->allocator, &prefix)) {
        return smp_out_of_memory(error, "the markers");
    }
    if (message.length > 0 && markers->message.tokens[0] < 0) {
        return SMP_FAIL(error, SAMPLER_ERROR_SETTING,
                        "%s \"%.80s\" cannot be spelt with the vocabulary's pieces",
                        smp_settings_key(resolved, SMP_SET_REASONING_BUDGET_MESSAGE), text);
    }
    markers->can_close = markers->end_marker.tokens[0] >= 0;
    return SAMPLER_OK;
}

bool smp_thought_is_due(const smp_control *control) {
    if (!smp_thought_can_close(control)) {
        return false;
    }
    const smp_spans *spans = &control->tracker->spans;
    const smp_history *history = control->history;
    const smp_span_mark *mark = &spans->marks[history->length];
    const size_t spent = mark->tokens[SAMPLER_SPAN_REASONING] -
                         spans->marks[history->output_start].tokens[SAMPLER_SPAN_REASONING];
    bool is_due = mark->closing.overdue > 0 || spent >= spans->markers->budget;
    const smp_event *events = control->log->events;
    for (size_t at = control->log->count;
         at > 0 && events[at - 1].history_length == history->length; at--) {
        is_due |= smp_event_closes_thought(&events[at - 1]);
    }
    return is_due;
}

sampler_token smp_thought_forced_token(const smp_control *control) {
    if (!smp_thought_is_due(control)) {
        return -1;
    }
    const smp_markers *markers = control->tracker->spans.markers;
    const smp_closing closing = control->tracker->spans.marks[control->history->length].closing;
    if (closing.message_said == 0) {
        if (closing.marker_said > 0 && markers->end_marker.tokens[closing.marker_said] >= 0) {
            return markers->end_marker.tokens[closing.marker_said];
        }
        if (closing.overdue < LONGEST_WAIT_FOR_CHARACTER &&
            smp_boundary_at(control, control->history->length, -1) == SMP_BOUNDARY_NONE) {
            return -1;
        }
    }
    if (closing.message_said < markers->message.entry.length) {
        return markers->message.tokens[closing.message_said];
    }
    const sampler_token rest = markers->end_marker.tokens[closing.marker_said];
    return rest >= 0 ? rest : markers->end_marker.tokens[0];
}

static uint16_t marker_said_after(const smp_markers *markers, const sampler_vocab *vocab,
                                  uint32_t node, sampler_token token) {
    const smp_list_entry marker = markers->end_marker.entry;
    const smp_piece spelling = smp_vocab_spelling(vocab, token);
    for (size_t at = 0; at < (marker.ids != NULL ? 1 : spelling.length); at++) {
        node = smp_matcher_step(&markers->end_marker_prefix, node,
                                marker.ids != NULL ? (uint32_t)token : spelling.bytes[at]);
    }
    return node < marker.length ? (uint16_t)node : 0;
}

smp_closing smp_thought_advance(const smp_control *control, sampler_token token) {
    if (!smp_thought_can_close(control)) {
        return (smp_closing){0};
    }
    const smp_spans *spans = &control->tracker->spans;
    const smp_forced_text *message = &spans->markers->message;
    smp_closing closing = spans->marks[control->history->length].closing;
    if (smp_thought_is_due(control)) {
        if (closing.message_said < message->entry.length &&
            token == message->tokens[closing.message_said] &&
            token == smp_thought_forced_token(control)) {
            closing.message_said =
                (uint16_t)(closing.message_said + smp_vocab_spelling(spans->vocab, token).length);
        }
        closing.overdue = (uint8_t)smp_min_size(closing.overdue + 1U, LONGEST_WAIT_FOR_CHARACTER);
    }
    closing.marker_said =
        marker_said_after(spans->markers, spans->vocab, closing.marker_said, token);
    return closing;
}
