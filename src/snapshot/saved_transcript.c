/* A transcript's turns and events. What is read is checked as a whole, by its caller. */
#include "base/error.h"
#include "snapshot/parts.h"

enum { SAVED_TURN_SIZE = 25, SMALLEST_SAVED_EVENT = 36 };
enum { SAVED_HIDES = 1, SAVED_BANS_WORDS = 2 };

static void put_loop(smp_byte_writer *writer, const sampler_loop *loop) {
    smp_put(writer, loop->rule, 1);
    smp_put(writer, loop->exact, 1);
    const size_t extent[] = {loop->start, loop->period, loop->count, loop->keep, loop->found_at};
    for (size_t at = 0; at < SMP_COUNT_OF(extent); at++) {
        smp_put(writer, extent[at], 4);
    }
    smp_put(writer, loop->start_byte, 8);
    smp_put(writer, loop->keep_byte, 8);
    smp_put(writer, loop->found_byte, 8);
    smp_put(writer, loop->evidence, 4);
    smp_put(writer, (uint32_t)loop->score, 4);
    smp_put(writer, loop->kind, 1);
    smp_put(writer, loop->span, 1);
}

static void put_event(smp_byte_writer *writer, const smp_event *event) {
    smp_put(writer, event->kind, 1);
    smp_put(writer, event->state, 1);
    smp_put(writer, (event->hides ? SAVED_HIDES : 0U) | (event->bans_words ? SAVED_BANS_WORDS : 0U),
            1);
    smp_put(writer, event->boundary, 1);
    /* A position that the event has not reached may be left over from before a rewind. */
    const size_t fields[] = {event->origin,
                             event->cut,
                             event->at,
                             event->hidden_to,
                             event->state != SMP_EVENT_REPEATING ? event->diverged_at : 0,
                             event->state == SMP_EVENT_BEGUN ? event->began_at : 0,
                             event->rewound,
                             (size_t)event->entry_token};
    for (size_t at = 0; at < SMP_COUNT_OF(fields); at++) {
        smp_put(writer, fields[at], 4);
    }
    if (smp_event_is(event, SMP_EVENTS_LOOPS)) {
        put_loop(writer, &event->loop);
    }
}

void smp_put_turns_and_events(smp_byte_writer *writer, const smp_transcript *transcript) {
    smp_put(writer, transcript->turn_count, 4);
    for (size_t at = 0; at <= transcript->turn_count; at++) {
        const smp_turn turn = smp_transcript_turn(transcript, at);
        smp_put(writer, turn.output_start, 4);
        smp_put(writer, turn.output_end, 4);
        smp_put(writer, turn.outcome.finish, 1);
        smp_put(writer, turn.outcome.text_end, 8);
        smp_put(writer, turn.outcome.handed_over, 8);
    }
    smp_put(writer, transcript->log.count, 4);
    for (size_t at = 0; at < transcript->log.count; at++) {
        put_event(writer, &transcript->log.events[at]);
    }
}

size_t smp_take_position(smp_reader *reader) {
    const uint64_t position = smp_take(reader, 4);
    return smp_expect(reader, position <= INT32_MAX, "a position is out of range")
               ? (size_t)position
               : 0;
}

unsigned smp_take_choice(smp_reader *reader, unsigned last) {
    const uint64_t value = smp_take(reader, 1);
    return smp_expect(reader, value <= last, "a kind, state or flag is unknown") ? (unsigned)value
                                                                                 : 0;
}

sampler_loop smp_take_extent(smp_reader *reader, unsigned rule) {
    sampler_loop loop = {.rule = (sampler_loop_rule)rule};
    loop.exact = smp_take_choice(reader, 1);
    size_t *const extent[] = {&loop.start, &loop.period, &loop.count, &loop.keep, &loop.found_at};
    for (size_t at = 0; at < SMP_COUNT_OF(extent); at++) {
        *extent[at] = smp_take_position(reader);
    }
    smp_expect(reader, rule != 0 && loop.count <= loop.found_at, "a loop does not fit its output");
    return loop;
}

void smp_take_evidence(smp_reader *reader, sampler_loop *loop) {
    loop->start_byte = smp_take(reader, 8);
    loop->keep_byte = smp_take(reader, 8);
    loop->found_byte = smp_take(reader, 8);
    loop->evidence = (uint32_t)smp_take(reader, 4);
    loop->score = (int32_t)smp_take(reader, 4);
}

void smp_take_turn(smp_reader *reader, smp_transcript *transcript, bool is_last) {
    smp_turn turn = {0};
    turn.output_start = smp_take_position(reader);
    turn.output_end = smp_take_position(reader);
    turn.outcome.finish = (sampler_finish)smp_take_choice(reader, SAMPLER_FINISH_LOOP);
    turn.outcome.text_end = smp_take(reader, 8);
    transcript->turns[transcript->turn_count] = turn;
    if (is_last) {
        smp_expect(reader, turn.output_end == transcript->history.length,
                   "its last turn ends early");
        transcript->history.output_start = turn.output_start;
        transcript->outcome = turn.outcome;
    } else {
        transcript->turn_count++;
        transcript->earlier_output += turn.output_end - turn.output_start;
    }
}

static smp_event take_event(smp_reader *reader) {
    smp_event event = {.kind = (smp_event_kind)smp_take_choice(reader, SMP_EVENT_BANNED_STRING)};
    event.state = (smp_event_state)smp_take_choice(reader, SMP_EVENT_BEGUN);
    const unsigned flags = smp_take_choice(reader, SAVED_HIDES | SAVED_BANS_WORDS);
    event.hides = (flags & SAVED_HIDES) != 0;
    event.bans_words = (flags & SAVED_BANS_WORDS) != 0;
    event.boundary = (uint8_t)smp_take_choice(reader, SMP_BOUNDARY_SPAN);
    size_t *const fields[] = {&event.origin,      &event.cut,      &event.at,     &event.hidden_to,
                              &event.diverged_at, &event.began_at, &event.rewound};
    for (size_t at = 0; at < SMP_COUNT_OF(fields); at++) {
        *fields[at] = smp_take_position(reader);
    }
    event.entry_token = (sampler_token)smp_take_position(reader);
    if (smp_event_is(&event, SMP_EVENTS_LOOPS)) {
        event.loop = smp_take_extent(reader, smp_take_choice(reader, SAMPLER_LOOP_AUTO));
        smp_take_evidence(reader, &event.loop);
        event.loop.kind = (sampler_loop_kind)smp_take_choice(reader, SAMPLER_LOOP_KIND_GARBAGE);
        event.loop.span = (sampler_span)smp_take_choice(reader, SAMPLER_SPAN_TOOL_CALL);
        event.loop.action = (sampler_loop_action)event.kind;
        event.loop.resumed_at = event.at;
    }
    return event;
}

bool smp_take_turns_and_events(smp_reader *reader, const sampler_vocab *vocab,
                               smp_transcript *transcript) {
    const size_t turns = smp_take_count(reader, SAVED_TURN_SIZE);
    if (!smp_transcript_reserve(transcript, &vocab->allocator, 0, turns + 1, 0)) {
        return false;
    }
    for (size_t at = 0; at <= turns; at++) {
        smp_take_turn(reader, transcript, at == turns);
        (at == turns ? &transcript->outcome : &transcript->turns[at].outcome)->handed_over =
            smp_take(reader, 8);
    }
    const size_t events = smp_take_count(reader, SMALLEST_SAVED_EVENT);
    if (!smp_transcript_reserve(transcript, &vocab->allocator, 0, 0, events)) {
        return false;
    }
    while (transcript->log.count < events) {
        transcript->log.events[transcript->log.count++] = take_event(reader);
    }
    return true;
}
