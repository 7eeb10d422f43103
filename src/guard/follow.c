/* Keeps the spans, the stop strings, the detectors and the hold in step with the transcript. It
 * decides nothing, so it serves a replay as well as a new token. */
#include "guard/guard.h"

/* The detectors start afresh when the turn's first thought ends, so that an answer may repeat its
 * drafts, and when a thought that was closed for a loop ends. Not at the others: thoughts that come
 * again and again are a loop. */
static bool restarts_detectors(const smp_guard *guard) {
    const size_t end = guard->transcript.history.length;
    if (smp_spans_last_thought_end(&guard->spans) != end) {
        return false;
    }
    const smp_event *closing = smp_guard_latest(guard, 1U << SMP_EVENT_LOOP_CLOSE);
    return smp_spans_first_thought_end(&guard->spans) == end ||
           (closing != NULL && closing->at >= guard->detectors.now.watched_from);
}

size_t smp_guard_follow(smp_guard *guard) {
    const smp_history *history = &guard->transcript.history;
    const size_t length = smp_output_length(history);
    smp_byte_range searched = {0, SIZE_MAX};
    if (guard->spans.markers != NULL) {
        const smp_span_step step =
            smp_spans_push(&guard->spans, history, smp_guard_close_requested(guard, length - 1));
        searched = guard->rules->stops_in_reasoning ? searched : step.outside_thoughts;
    }
    if (guard->detectors.restarts != NULL) {
        const bool restarts = restarts_detectors(guard);
        smp_detectors_push(&guard->detectors, history, &guard->spans, restarts);
        if (guard->hold.marks != NULL) {
            smp_hold_push(&guard->hold, history, guard->vocab, &guard->spans, restarts);
        }
    }
    return smp_stop_search_push(
        &guard->stops, length,
        smp_vocab_spelling(guard->vocab, history->tokens[history->length - 1]), searched);
}

/* Takes in the transcript from position `from` of the history, which lies in a prompt. Each output
 * is followed as it first was, with only the events that had happened by then. */
static bool follow_turns(smp_guard *guard, size_t first_turn, size_t from) {
    smp_transcript *past = &guard->transcript;
    const smp_transcript whole = *past;
    past->log.count = 0;
    for (size_t index = first_turn; index <= whole.turn_count; index++) {
        const smp_turn turn = smp_transcript_turn(&whole, index);
        for (; guard->spans.markers != NULL && from < turn.output_start; from++) {
            smp_spans_push(&guard->spans, &(smp_history){whole.history.tokens, from + 1, from + 1},
                           false);
        }
        past->history.length = past->history.output_start = turn.output_start;
        if (index == whole.turn_count) {
            smp_pattern_rewind(&guard->hold.two_copies, NULL, 0);
            if (!smp_detectors_read_prompt(&guard->detectors, past, &guard->spans)) {
                *past = whole;
                return false;
            }
        }
        for (from = turn.output_start; from < turn.output_end; from++) {
            while (past->log.count < whole.log.count &&
                   smp_event_position(&whole.log.events[past->log.count]) <= from) {
                past->log.count++;
            }
            past->history.length++;
            if (index == whole.turn_count) {
                smp_guard_follow(guard);
            } else {
                smp_spans_push(&guard->spans, &past->history,
                               smp_guard_close_requested(guard, from - turn.output_start));
            }
        }
    }
    *past = whole;
    smp_guard_write_text(guard, 0);
    return true;
}

bool smp_guard_load(smp_guard *guard, const smp_transcript *transcript) {
    if (!smp_transcript_reserve(&guard->transcript, &guard->vocab->allocator, 0,
                                transcript->turn_count,
                                transcript->log.count + guard->transcript.log.capacity)) {
        return false;
    }
    smp_transcript_copy(&guard->transcript, transcript);
    return follow_turns(guard, 0, 0);
}

/* The turn is another than the guard last followed, or has a shorter prompt. Reading a prompt that
 * was read before cannot fail. */
static void follow_turn_again(smp_guard *guard) {
    const smp_history *history = &guard->transcript.history;
    smp_spans_rewind(&guard->spans, history->tokens, history->output_start);
    follow_turns(guard, guard->transcript.turn_count, history->output_start);
}

bool smp_guard_add_prompt(smp_guard *guard, const sampler_token *tokens, size_t count) {
    smp_transcript *transcript = &guard->transcript;
    if (smp_transcript_has_output(transcript) &&
        (!smp_transcript_reserve(transcript, &guard->vocab->allocator, 0,
                                 transcript->turn_count + 1, 0) ||
         !smp_guard_reserve(guard, guard->capacity))) {
        return false;
    }
    const smp_transcript before = *transcript;
    smp_transcript_add_prompt(transcript, tokens, count);
    if (follow_turns(guard, transcript->turn_count, before.history.length)) {
        return true;
    }
    *transcript = before;
    follow_turn_again(guard);
    return false;
}

static void cut_history(smp_guard *guard, size_t length) {
    const smp_history *history = &guard->transcript.history;
    const size_t output_start = history->output_start;
    const size_t changed_from = smp_transcript_rewind(&guard->transcript, length);
    if (history->output_start != output_start) {
        follow_turn_again(guard);
        return;
    }
    smp_spans_rewind(&guard->spans, history->tokens, length);
    if (guard->detectors.restarts != NULL) {
        smp_detectors_rewind(&guard->detectors, history, &guard->spans);
        smp_pattern_rewind(&guard->hold.two_copies, smp_output(history), smp_guard_length(guard));
    }
    smp_guard_write_text(guard, changed_from);
}

/* The next step hands over text from the end of what a rewind has left. */
static void lower_cursor(smp_guard *guard) {
    uint64_t *cursor = &guard->transcript.outcome.handed_over;
    if (*cursor > 0) {
        *cursor = smp_min_u64(*cursor, smp_guard_spans_end(guard, smp_guard_shown(guard)));
    }
    SMP_ASSERT(smp_transcript_is_sound(&guard->transcript));
}

void smp_guard_rewind(smp_guard *guard, size_t length) {
    cut_history(guard, length);
    lower_cursor(guard);
}

const smp_event *smp_guard_new_steering(const smp_guard *guard) {
    const smp_event *last = smp_guard_latest(guard, SMP_EVENTS_ALL);
    return last != NULL && last->at == smp_guard_length(guard) &&
                   smp_event_is(last, SMP_EVENTS_REWINDING) &&
                   guard->transcript.outcome.finish == SAMPLER_FINISH_NONE
               ? last
               : NULL;
}

size_t smp_guard_take_back(smp_guard *guard) {
    const smp_event *steering = smp_guard_new_steering(guard);
    if (steering == NULL || steering->cut == steering->at) {
        return 0;
    }
    smp_event event = *steering;
    const size_t count = event.at - event.cut;
    event.rewound += count;
    event.entry_token = smp_guard_output(guard)[event.cut];
    smp_event_place(&event, event.cut);
    cut_history(guard, event.origin + event.cut);
    guard->transcript.log.events[guard->transcript.log.count++] = event;
    lower_cursor(guard);
    return count;
}
