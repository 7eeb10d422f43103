#include "guard/tracker.h"

#include "base/memory.h"
#include "spans/thought.h"

static smp_loop_view watched_view(const smp_tracker *tracker, const smp_history *history) {
    const size_t from = smp_watched_from(tracker, history);
    return (smp_loop_view){
        history->tokens, history->output_start, history->tokens + from, history->length - from,
        smp_spans_open(&tracker->spans, history->length) == SAMPLER_SPAN_REASONING};
}

/* The detectors have watched `before`, and go back to its first `length` tokens. */
static void rewind_detectors(smp_tracker *tracker, const smp_history *before, size_t length) {
    smp_loop_view view = watched_view(tracker, before);
    const size_t dropped = smp_min_size(before->length - length, view.length);
    if (tracker->detectors != NULL && dropped > 0) {
        view.length -= dropped;
        smp_detectors_rewind(tracker->detectors, &view);
    }
}

bool smp_tracker_init(smp_tracker *tracker, const sampler_vocab *vocab, const smp_stopping *rules,
                      const smp_markers *markers) {
    *tracker = (smp_tracker){.vocab = vocab,
                             .rules = rules,
                             .spans = {vocab, markers, rules->end_tokens, NULL, 0},
                             .text = {vocab, NULL, 0},
                             .stops = {&rules->stop_strings, NULL, 0}};
    if (rules->hides_loops) {
        tracker->hold = smp_hold_for(&rules->loops);
    }
    if (!smp_loop_config_is_on(&rules->loops)) {
        return true;
    }
    tracker->detectors = smp_detectors_create(&rules->loops, vocab);
    return tracker->detectors != NULL;
}

void smp_tracker_release(smp_tracker *tracker) {
    const sampler_allocator *allocator = &tracker->vocab->allocator;
    smp_detectors_destroy(tracker->detectors);
    smp_hold_release(&tracker->hold, allocator);
    smp_release(allocator, tracker->spans.marks);
    smp_release(allocator, tracker->text.ends);
    smp_release(allocator, tracker->stops.nodes);
    smp_release(allocator, tracker->in_loop);
}

bool smp_tracker_reserve(smp_tracker *tracker, const smp_history *history, size_t capacity) {
    const sampler_allocator *allocator = &tracker->vocab->allocator;
    const size_t length = smp_output_length(history);
    if (!smp_spans_reserve(&tracker->spans, history->length, capacity) ||
        !smp_text_reserve(&tracker->text, length, capacity) ||
        !smp_stop_search_reserve(&tracker->stops, allocator, length, capacity) ||
        !smp_hold_reserve(&tracker->hold, allocator, length, capacity)) {
        return false;
    }
    const smp_loop_view view = watched_view(tracker, history);
    return tracker->detectors == NULL ||
           (smp_detectors_reserve(tracker->detectors, &view, capacity) &&
            (tracker->rules->loop_action != SMP_LOOP_ACTION_REPORT ||
             smp_grow(allocator, &tracker->in_loop, &tracker->in_loop_capacity, length, capacity,
                      sizeof *tracker->in_loop)));
}

void smp_tracker_take_prompt(smp_tracker *tracker, const smp_history *before,
                             const smp_history *history) {
    rewind_detectors(tracker, before, before->output_start);
    if (smp_output_length(before) > 0) {
        smp_hold_rewind(&tracker->hold, smp_output(before), 0);
    }
    for (size_t length = before->length + 1;
         tracker->spans.marks != NULL && length <= history->length; length++) {
        smp_spans_push(&tracker->spans, history->tokens, length);
    }
}

/* Returns the part of the token's spelling in which stop strings count. */
static smp_byte_range push_span(smp_tracker *tracker, const smp_history *history,
                                const smp_event_log *log) {
    const smp_byte_range whole = {0, SIZE_MAX};
    if (tracker->spans.marks == NULL) {
        return whole;
    }
    const smp_history before = {history->tokens, history->length - 1, history->output_start};
    const smp_closing closing =
        smp_thought_advance(&(smp_control){&before, log, tracker}, history->tokens[before.length]);
    const smp_byte_range outside_thoughts =
        smp_spans_push(&tracker->spans, history->tokens, history->length);
    smp_span_mark *mark = &tracker->spans.marks[history->length];
    if (mark->thought_end == history->length) {
        rewind_detectors(tracker, &before, history->output_start);
    } else {
        mark->closing = closing;
    }
    return tracker->rules->stops_in_reasoning ? whole : outside_thoughts;
}

smp_signs smp_tracker_take_output(smp_tracker *tracker, const smp_history *history,
                                  const smp_event_log *log) {
    const size_t length = smp_output_length(history);
    const smp_byte_range searched = push_span(tracker, history, log);
    smp_text_show(&tracker->text, smp_output(history), length - 1, length);
    const size_t stop = smp_stop_search_push(
        &tracker->stops, length,
        smp_vocab_spelling(tracker->vocab, history->tokens[history->length - 1]), searched);
    smp_signs signs = {
        stop == SMP_NO_STOP_STRING
            ? UINT64_MAX
            : smp_text_offset_before(&tracker->text, smp_output(history), length, stop),
        false};
    if (tracker->detectors == NULL) {
        return signs;
    }
    const smp_loop_view view = watched_view(tracker, history);
    signs.loop = view.length > 0 && smp_detectors_push(tracker->detectors, &view);
    if (tracker->in_loop != NULL) {
        tracker->in_loop[length - 1] = signs.loop;
    }
    if (tracker->hold.is_on) {
        smp_hold_push(&tracker->hold, &(smp_control){history, log, tracker},
                      signs.loop || smp_detectors_suspect(tracker->detectors));
    }
    return signs;
}

void smp_tracker_replay(smp_tracker *tracker, const smp_history *history, const smp_event_log *log,
                        size_t from) {
    smp_event_log earlier = *log;
    earlier.count = smp_events_of_turn(log, history);
    size_t hiding = earlier.count; /* the first event whose hidden tokens are not all behind */
    for (smp_history part = {history->tokens, from + 1, history->output_start};
         part.length <= history->length; part.length++) {
        while (earlier.count < log->count &&
               log->events[earlier.count].history_length < part.length) {
            earlier.count++;
        }
        smp_tracker_take_output(tracker, &part, &earlier);
        while (hiding < log->count &&
               (!log->events[hiding].hides || log->events[hiding].hidden_to < part.length)) {
            hiding++;
        }
        if (hiding < log->count && log->events[hiding].cut < part.length) {
            smp_text_hide(&tracker->text, smp_output_length(&part) - 1, smp_output_length(&part));
        }
    }
}

void smp_tracker_rewind(smp_tracker *tracker, const smp_history *before, const smp_history *history,
                        const smp_event_log *log, size_t shown_from) {
    /* The state is exact up to the first token whose text comes back, unless the detectors must
     * return to a turn or a thought that they had left. */
    smp_history kept = *history;
    kept.length = smp_max_size(shown_from, history->output_start);
    const bool same_turn = history->output_start == before->output_start;
    if (!same_turn) {
        kept.length = history->output_start;
    } else if (tracker->detectors != NULL && smp_watched_from(tracker, before) > kept.length) {
        kept.length = smp_watched_from(tracker, &kept);
    }
    rewind_detectors(tracker, before, same_turn ? kept.length : before->output_start);
    smp_hold_rewind(&tracker->hold, smp_output(&kept), smp_output_length(&kept));
    smp_tracker_replay(tracker, history, log, kept.length);
}

sampler_loop smp_tracker_describe(const smp_tracker *tracker, const smp_history *history) {
    const smp_loop_view view = watched_view(tracker, history);
    sampler_loop details = smp_detectors_describe(tracker->detectors, &view);
    const size_t unwatched = smp_output_length(history) - view.length;
    details.start += unwatched;
    details.keep += unwatched;
    details.found_at += unwatched;
    details.start_byte = smp_text_end(&tracker->text, details.start);
    details.keep_byte = smp_text_end(&tracker->text, details.keep);
    details.found_byte = smp_text_end(&tracker->text, details.found_at);
    return details;
}
