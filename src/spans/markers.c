#include "spans/markers.h"

#include "base/bits.h"
#include "base/memory.h"
#include "spans/chat_formats.h"

#include <string.h>

/* Every step after a spent budget may try each opener, and finding them reads the vocabulary once
 * for each marker. A thought that opens past these bounds is closed at once. */
enum { MOST_OPENERS = 4096, MOST_MARKERS_WITH_OPENERS = 8 };

static bool has_call_end(const smp_marker_list *list, const smp_marker *start) {
    return start->format > 0 && !list->found[SMP_MARKER_CALL_END]
               ? smp_chat_format_at(start->format - 1U)->call_end != NULL
               : list->found[SMP_MARKER_CALL_END];
}

static bool counts_in_mode(const smp_marker_list *list, const smp_marker *marker, size_t mode) {
    if (marker->place == SMP_NOWHERE ||
        (marker->place == SMP_AT_OPENING) != (mode == SMP_MODE_OPENING) ||
        (marker->place == SMP_IN_HEADER && mode != SMP_MODE_HEADER)) {
        return false;
    }
    switch (marker->kind) {
    case SMP_MARKER_THOUGHT_START:
    case SMP_MARKER_FRAMING:
        return mode != SAMPLER_SPAN_REASONING && mode != SAMPLER_SPAN_TOOL_CALL;
    case SMP_MARKER_THOUGHT_END:
        return mode == SAMPLER_SPAN_REASONING;
    case SMP_MARKER_CALL_START:
        return mode != SAMPLER_SPAN_TOOL_CALL || !has_call_end(list, marker);
    case SMP_MARKER_CALL_END:
        return mode == SAMPLER_SPAN_TOOL_CALL;
    default:
        return true;
    }
}

static bool build_matchers(smp_markers *markers) {
    const smp_marker_list *list = &markers->list;
    const sampler_allocator *allocator = &markers->vocab->allocator;
    smp_list_entry *entries = smp_allocate(allocator, list->count, sizeof *entries);
    const smp_patterns patterns = {.fixed = entries, .count = list->count};
    bool built = entries != NULL;
    for (size_t index = 0; built && index < 2 * (size_t)SMP_MODE_COUNT; index++) {
        const size_t mode = index / 2;
        const bool of_runs = index % 2;
        for (size_t at = 0; at < list->count; at++) {
            const smp_marker *marker = &list->markers[at];
            const bool counts = marker->is_run == of_runs && counts_in_mode(list, marker, mode);
            if (counts && list->symbols[marker->at] < SMP_FIRST_ID_SYMBOL) {
                markers->begins_marker[list->symbols[marker->at]] = true;
            }
            entries[at] =
                (smp_list_entry){NULL, list->symbols + marker->at, counts ? marker->length : 0};
        }
        built = smp_matcher_build(of_runs ? &markers->runs[mode] : &markers->symbols[mode],
                                  allocator, &patterns);
    }
    smp_release(allocator, entries);
    return built;
}

/* The most of `words` that lies in `piece`, if they can end there after any earlier tokens. */
static size_t words_ending_in(smp_piece piece, const smp_symbol *words, size_t length) {
    size_t most = 0;
    for (size_t end = 1; end <= piece.length; end++) {
        const size_t overlap = smp_min_size(end, length);
        size_t same = 0;
        while (same < overlap && piece.bytes[end - 1 - same] == words[length - 1 - same]) {
            same++;
        }
        most = same == overlap ? overlap : most;
    }
    return most;
}

static bool add_opener(smp_markers *markers, size_t *room, smp_thought_opener opener) {
    if (markers->opener_count == MOST_OPENERS) {
        return true;
    }
    if (!smp_grow(&markers->vocab->allocator, &markers->openers, room, markers->opener_count,
                  markers->opener_count + 1, sizeof opener)) {
        return false;
    }
    markers->openers[markers->opener_count++] = opener;
    return true;
}

/* Of "<|channel|>analysis<|message|>" the opener is "analysis": by the last token it is too late
 * for the model to do anything else. */
static bool add_openers_of(smp_markers *markers, size_t *room, const smp_marker *start) {
    const smp_symbol *symbols = markers->list.symbols + start->at;
    size_t length = start->length;
    const sampler_token last = symbols[length - 1] - SMP_FIRST_ID_SYMBOL;
    if (last >= 0 && (length == 1 || symbols[length - 2] >= SMP_FIRST_ID_SYMBOL)) {
        return add_opener(markers, room, (smp_thought_opener){last, -1, length == 1});
    }
    length -= last >= 0;
    for (sampler_token id = 0; (size_t)id < markers->vocab->piece_count; id++) {
        const size_t most =
            words_ending_in(smp_vocab_spelling(markers->vocab, id), symbols, length);
        if (most > 0 &&
            !add_opener(markers, room,
                        (smp_thought_opener){id, last >= 0 ? last : -1, most == length})) {
            return false;
        }
    }
    return true;
}

static bool find_openers(smp_markers *markers) {
    const smp_marker_list *list = &markers->list;
    const smp_marker *previous = NULL;
    size_t room = 0;
    for (size_t at = 0, count = 0; at < list->count && count < MOST_MARKERS_WITH_OPENERS; at++) {
        const smp_marker *start = &list->markers[at];
        /* A longer form of a one-token marker needs no opener of its own. */
        if (start->kind == SMP_MARKER_THOUGHT_START && start->place != SMP_NOWHERE &&
            (previous == NULL || previous->length > 1 ||
             list->symbols[previous->at] != list->symbols[start->at])) {
            if (!add_openers_of(markers, &room, start)) {
                return false;
            }
            previous = start;
            count++;
        }
    }
    return true;
}

static bool prepare_closing(smp_markers *markers, const smp_marker_config *config) {
    smp_marker_list *list = &markers->list;
    if (list->closing_count == 0) {
        return true;
    }
    for (size_t at = 0; config->closes_bare && at < list->closing_count; at++) {
        smp_closing_text *text = &list->closings[at];
        if (text->format > 0) {
            *text = (smp_closing_text){text->end.at, text->end.length, text->end, text->format};
        }
    }
    /* A given end that has words before its marker is a message already. */
    const smp_closing_text *first = &list->closings[0];
    const bool has_own_words = first->format == 0 && first->end.at > first->at + 1;
    const char *message = config->message_is_default && has_own_words ? "" : config->message;
    const smp_thought_limits limits = config->limits;
    const bool bans_openers =
        !config->closes_bare &&
        (limits.budget < SIZE_MAX || limits.soft_budget < SIZE_MAX || limits.answer_tokens > 0);
    return smp_script_create(&markers->script, markers->vocab, list,
                             (smp_piece){(const uint8_t *)message, strlen(message)},
                             config->end_tokens) &&
           (!bans_openers || find_openers(markers));
}

bool smp_markers_compile(const smp_marker_config *config, const sampler_vocab *vocab,
                         smp_markers **markers) {
    smp_markers *made = smp_allocate(&vocab->allocator, 1, sizeof *made);
    *markers = NULL;
    if (made == NULL) {
        return false;
    }
    *made = (smp_markers){.vocab = vocab,
                          .end_tokens = config->end_tokens,
                          .limits = config->limits,
                          .message_is_default = config->message_is_default};
    const bool compiled =
        smp_marker_list_create(&made->list, vocab, config->given, config->finds_formats) &&
        build_matchers(made) && prepare_closing(made, config);
    if (!compiled || made->list.count == 0) {
        smp_markers_destroy(made);
        return compiled;
    }
    made->has_spans = config->finds_formats || smp_markers_found(made);
    *markers = made;
    return true;
}

void smp_markers_destroy(smp_markers *markers) {
    if (markers == NULL) {
        return;
    }
    const sampler_allocator *allocator = &markers->vocab->allocator;
    for (size_t mode = 0; mode < SMP_MODE_COUNT; mode++) {
        smp_release(allocator, markers->symbols[mode].nodes);
        smp_release(allocator, markers->runs[mode].nodes);
    }
    smp_marker_list_release(&markers->list, allocator);
    smp_release(allocator, markers->script.steps);
    smp_release(allocator, markers->script.closings);
    smp_release(allocator, markers->openers);
    smp_release(allocator, markers);
}

bool smp_markers_found(const smp_markers *markers) {
    bool found = false;
    for (size_t kind = 0; markers != NULL && kind < SMP_GIVEN_KINDS; kind++) {
        found |= markers->list.found[kind];
    }
    return found;
}
