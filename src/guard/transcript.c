#include "guard/transcript.h"

#include "base/bits.h"
#include "base/memory.h"

bool smp_transcript_reserve(smp_transcript *transcript, const sampler_allocator *allocator,
                            size_t tokens, size_t turns, size_t events) {
    smp_event_log *log = &transcript->log;
    return smp_grow(allocator, &transcript->turns, &transcript->turn_capacity,
                    transcript->turn_count, turns, sizeof(smp_turn)) &&
           smp_grow(allocator, &log->events, &log->capacity, log->count, events,
                    sizeof(smp_event)) &&
           smp_grow(allocator, &transcript->history.tokens, &transcript->token_capacity,
                    transcript->history.length, tokens, sizeof(sampler_token));
}

void smp_transcript_release(smp_transcript *transcript, const sampler_allocator *allocator) {
    smp_release(allocator, transcript->history.tokens);
    smp_release(allocator, transcript->turns);
    smp_release(allocator, transcript->log.events);
}

void smp_transcript_copy(smp_transcript *to, const smp_transcript *from) {
    smp_copy_items(to->history.tokens, from->history.tokens, from->history.length,
                   sizeof(sampler_token));
    smp_copy_items(to->turns, from->turns, from->turn_count, sizeof(smp_turn));
    smp_copy_items(to->log.events, from->log.events, from->log.count, sizeof(smp_event));
    to->history.length = from->history.length;
    to->history.output_start = from->history.output_start;
    to->outcome = from->outcome;
    to->turn_count = from->turn_count;
    to->earlier_output = from->earlier_output;
    to->log.count = from->log.count;
}

void smp_transcript_add_prompt(smp_transcript *transcript, const sampler_token *tokens,
                               size_t count) {
    smp_history *history = &transcript->history;
    if (smp_transcript_has_output(transcript)) {
        transcript->turns[transcript->turn_count] =
            smp_transcript_turn(transcript, transcript->turn_count);
        transcript->turn_count++;
        transcript->earlier_output += smp_output_length(history);
    } else {
        /* A request to close a thought does not outlast the prompt that opened it. */
        transcript->log.count = smp_events_of_turn(&transcript->log, history->output_start);
    }
    transcript->outcome = (smp_outcome){0};
    memmove(history->tokens + history->length, tokens, count * sizeof *tokens);
    history->length += count;
    history->output_start = history->length;
}

size_t smp_transcript_rewind(smp_transcript *transcript, size_t length) {
    smp_history *history = &transcript->history;
    while (transcript->turn_count > 0 &&
           length <= transcript->turns[transcript->turn_count - 1].output_end) {
        const smp_turn *turn = &transcript->turns[--transcript->turn_count];
        history->output_start = turn->output_start;
        history->length = turn->output_end;
        transcript->earlier_output -= smp_output_length(history);
        transcript->outcome = turn->outcome;
    }
    if (length < history->length) {
        transcript->outcome = (smp_outcome){.handed_over = transcript->outcome.handed_over};
    }
    history->length = length;
    history->output_start = smp_min_size(history->output_start, length);
    return smp_events_rewind(&transcript->log, history->output_start, smp_output_length(history));
}

bool smp_transcript_is_sound(const smp_transcript *transcript) {
    const smp_event_log *log = &transcript->log;
    size_t earliest = 0;
    size_t next = 0;
    for (size_t index = 0; index <= transcript->turn_count; index++) {
        const smp_turn turn = smp_transcript_turn(transcript, index);
        const size_t first = next;
        while (next < log->count && log->events[next].origin == turn.output_start) {
            next++;
        }
        if (turn.output_start < earliest || turn.output_start > turn.output_end ||
            turn.output_end > transcript->history.length ||
            (next > first && !smp_events_are_sound(log->events + first, next - first,
                                                   turn.output_end - turn.output_start))) {
            return false;
        }
        earliest = turn.output_end + 1;
    }
    return next == log->count;
}
