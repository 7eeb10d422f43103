#include "spans/markers.h"

#include "base/memory.h"
#include "settings/store.h"
#include "spans/chat_formats.h"
#include "spans/thought.h"
#include "vocab/check.h"

/* The markers of every kind, given or known, with those of one kind side by side. */
typedef struct marker_list {
    smp_list_entry *entries;
    size_t firsts[SMP_MARKER_KINDS + 1];
} marker_list;

static smp_setting marker_setting(size_t kind) {
    return (smp_setting)(SMP_SET_REASONING_START + kind);
}

static size_t marker_count(const marker_list *list, size_t kind) {
    return list->firsts[kind + 1] - list->firsts[kind];
}

static bool has_budget(const sampler_settings *resolved) {
    return smp_settings_integer(resolved, SMP_SET_REASONING_BUDGET) >= 0;
}

static bool wants_known_markers(const sampler_settings *resolved) {
    if (smp_settings_has(resolved, SMP_SET_SPANS)) {
        return smp_settings_integer(resolved, SMP_SET_SPANS) != 0;
    }
    const bool has_reasoning = smp_settings_has(resolved, SMP_SET_REASONING_START) &&
                               smp_settings_has(resolved, SMP_SET_REASONING_END);
    return (!has_reasoning &&
            (has_budget(resolved) || smp_settings_has(resolved, SMP_SET_IN_REASONING))) ||
           (!smp_settings_has(resolved, SMP_SET_TOOL_CALL_START) &&
            smp_settings_has(resolved, SMP_SET_IN_TOOL_CALL));
}

/* Leaves `entries` null if there are no markers at all. */
static sampler_status list_markers(const sampler_settings *resolved, const sampler_vocab *vocab,
                                   marker_list *list, sampler_error *error) {
    const uint32_t known = wants_known_markers(resolved) ? smp_known_markers_in(vocab) : 0;
    size_t most = known != 0 ? SMP_MOST_KNOWN_MARKERS : 0;
    for (size_t kind = 0; kind < SMP_MARKER_HEADER; kind++) {
        SMP_TRY(smp_check_setting(vocab, resolved, marker_setting(kind), error));
        most += smp_settings_list_length(resolved, marker_setting(kind));
    }
    if (most == 0) {
        return SAMPLER_OK;
    }
    list->entries = smp_allocate(&vocab->allocator, most, sizeof *list->entries);
    if (list->entries == NULL) {
        return smp_out_of_memory(error, "the markers");
    }
    size_t count = 0;
    for (size_t kind = 0; kind < SMP_MARKER_KINDS; kind++) {
        if (kind < SMP_MARKER_HEADER && smp_settings_has(resolved, marker_setting(kind))) {
            for (size_t at = 0; at < smp_settings_list_length(resolved, marker_setting(kind));
                 at++) {
                list->entries[count++] =
                    smp_settings_list_entry(resolved, marker_setting(kind), at);
            }
        } else {
            count += smp_known_markers(known, (smp_marker_kind)kind, list->entries + count);
        }
        list->firsts[kind + 1] = count;
    }
    return SAMPLER_OK;
}

/* `kinds` has a bit for each kind of marker that counts in the span. */
static bool build_exits(smp_span_exits *exits, const marker_list *list, unsigned kinds,
                        const sampler_allocator *allocator) {
    static const uint8_t opens[SMP_MARKER_KINDS] = {
        [SMP_MARKER_REASONING_START] = SAMPLER_SPAN_REASONING,
        [SMP_MARKER_TOOL_CALL_START] = SAMPLER_SPAN_TOOL_CALL,
        [SMP_MARKER_NEXT_CALL] = SAMPLER_SPAN_TOOL_CALL,
    };
    const size_t most = list->firsts[SMP_MARKER_KINDS];
    smp_list_entry *chosen = smp_allocate(allocator, most, sizeof *chosen);
    exits->spans = smp_allocate(allocator, most, 1);
    bool built = chosen != NULL && exits->spans != NULL;
    smp_patterns patterns = {.fixed = chosen};
    for (size_t kind = 0; built && kind < SMP_MARKER_KINDS; kind++) {
        for (size_t at = list->firsts[kind]; (kinds >> kind & 1) && at < list->firsts[kind + 1];
             at++) {
            exits->spans[patterns.count] = opens[kind];
            chosen[patterns.count++] = list->entries[at];
        }
    }
    built = built && smp_matcher_build(&exits->runs, allocator, &patterns);
    patterns.takes_bytes = true;
    built = built && smp_matcher_build(&exits->strings, allocator, &patterns);
    smp_release(allocator, chosen);
    return built;
}

static sampler_status build_markers(const sampler_settings *resolved, const sampler_vocab *vocab,
                                    const marker_list *list, smp_markers **markers,
                                    sampler_error *error) {
    /* Where tool calls have no end marker, the next call ends one. */
    const bool calls_end = marker_count(list, SMP_MARKER_TOOL_CALL_END) > 0;
    const unsigned kinds[SMP_SPAN_COUNT] = {
        [SAMPLER_SPAN_ANSWER] = 1U << SMP_MARKER_REASONING_START |
                                1U << SMP_MARKER_TOOL_CALL_START | 1U << SMP_MARKER_HEADER,
        [SAMPLER_SPAN_REASONING] = 1U << SMP_MARKER_REASONING_END,
        [SAMPLER_SPAN_TOOL_CALL] =
            1U << SMP_MARKER_NEXT_CALL |
            1U << (calls_end ? SMP_MARKER_TOOL_CALL_END : SMP_MARKER_TOOL_CALL_START),
    };
    smp_markers *made = *markers = smp_allocate_zeroed(&vocab->allocator, 1, sizeof *made);
    for (size_t span = 0; span < SMP_SPAN_COUNT; span++) {
        if (made == NULL ||
            !build_exits(&made->exits[span], list, kinds[span], &vocab->allocator)) {
            return smp_out_of_memory(error, "the markers");
        }
    }
    made->budget =
        has_budget(resolved) ? smp_settings_count(resolved, SMP_SET_REASONING_BUDGET) : SIZE_MAX;
    if (marker_count(list, SMP_MARKER_REASONING_END) == 0) {
        return SAMPLER_OK;
    }
    return smp_thought_prepare(made, list->entries[list->firsts[SMP_MARKER_REASONING_END]],
                               resolved, vocab, error);
}

static sampler_status warn_if_idle(sampler_settings *resolved, smp_setting setting, bool is_idle,
                                   const char *lacking, sampler_error *error) {
    if (is_idle && smp_settings_has(resolved, setting)) {
        SMP_WARN(resolved, error, "%s has no effect without %s",
                 smp_settings_shown(resolved, setting).text, lacking);
    }
    return SAMPLER_OK;
}

static sampler_status warn_of_missing_markers(sampler_settings *resolved, const marker_list *list,
                                              const smp_markers *markers, sampler_error *error) {
    static const char thoughts[] =
        "reasoning_start and reasoning_end, given or found in the vocabulary";
    static const char calls[] = "tool_call_start, given or found in the vocabulary";
    const bool lacks_thoughts = marker_count(list, SMP_MARKER_REASONING_START) == 0;
    const bool lacks_calls = marker_count(list, SMP_MARKER_TOOL_CALL_START) == 0;
    const bool cannot_close = lacks_thoughts || markers == NULL || !markers->can_close;
    SMP_TRY(warn_if_idle(resolved, SMP_SET_REASONING_BUDGET, cannot_close && has_budget(resolved),
                         thoughts, error));
    SMP_TRY(warn_if_idle(resolved, SMP_SET_IN_REASONING, lacks_thoughts, thoughts, error));
    SMP_TRY(warn_if_idle(resolved, SMP_SET_IN_TOOL_CALL, lacks_calls, calls, error));
    SMP_TRY(
        warn_if_idle(resolved, SMP_SET_REASONING_END, lacks_thoughts, "reasoning_start", error));
    SMP_TRY(warn_if_idle(resolved, SMP_SET_TOOL_CALL_END, lacks_calls, "tool_call_start", error));
    return warn_if_idle(resolved, SMP_SET_SPANS, markers == NULL && wants_known_markers(resolved),
                        "the tokens of a known chat format in the vocabulary", error);
}

sampler_status smp_markers_create(sampler_settings *resolved, const sampler_vocab *vocab,
                                  smp_markers **markers, sampler_error *error) {
    *markers = NULL;
    marker_list list = {NULL, {0}};
    sampler_status status = list_markers(resolved, vocab, &list, error);
    if (status == SAMPLER_OK && list.entries != NULL) {
        status = build_markers(resolved, vocab, &list, markers, error);
    }
    if (status == SAMPLER_OK) {
        status = warn_of_missing_markers(resolved, &list, *markers, error);
    }
    smp_release(&vocab->allocator, list.entries);
    if (status != SAMPLER_OK) {
        smp_markers_destroy(*markers, &vocab->allocator);
        *markers = NULL;
    }
    return status;
}

void smp_markers_destroy(smp_markers *markers, const sampler_allocator *allocator) {
    if (markers == NULL) {
        return;
    }
    for (size_t span = 0; span < SMP_SPAN_COUNT; span++) {
        smp_release(allocator, markers->exits[span].strings.nodes);
        smp_release(allocator, markers->exits[span].runs.nodes);
        smp_release(allocator, markers->exits[span].spans);
    }
    smp_release(allocator, markers->message.tokens);
    smp_release(allocator, markers->end_marker.tokens);
    smp_release(allocator, markers->end_marker_prefix.nodes);
    smp_release(allocator, markers);
}
