/* The event log, and the loops in it. Every position is checked against the turn that it lies in.
 */
#include "base/error.h"
#include "base/memory.h"
#include "snapshot/parts.h"
#include "text/boundary.h"

enum { SAVED_ESCAPE_SIZE = 34, SMALLEST_SAVED_EVENT = 5 };
enum { SAVED_HIDES = 1, SAVED_BANS_WORDS = 2, SAVED_WAITING = 4, SAVED_FLAGS = 7 };

void smp_put_loop(smp_byte_writer *writer, const sampler_loop *loop) {
    smp_put(writer, loop->rule, 1);
    smp_put(writer, loop->exact, 1);
    smp_put(writer, loop->start, 4);
    smp_put(writer, loop->period, 4);
    smp_put(writer, loop->count, 4);
    smp_put(writer, loop->keep, 4);
    smp_put(writer, loop->found_at, 4);
}

static void put_loop_event(smp_byte_writer *writer, const smp_event *event) {
    const bool is_waiting = event->waited_to == SMP_WAITING;
    smp_put_loop(writer, &event->loop);
    smp_put(writer, event->loop.resumed_at, 4);
    smp_put(writer, event->history_length, 4);
    smp_put(writer, (uint32_t)event->entry_token, 4);
    smp_put(writer,
            (event->hides ? SAVED_HIDES : 0U) | (event->bans_words ? SAVED_BANS_WORDS : 0U) |
                (is_waiting ? SAVED_WAITING : 0U),
            1);
    smp_put(writer, event->boundary, 1);
    smp_put(writer, event->cut, 4);
    smp_put(writer, event->hidden_to, 4);
    smp_put(writer, is_waiting ? 0 : event->waited_to, 4);
    smp_put(writer, event->loop.start_byte, 8);
    smp_put(writer, event->loop.keep_byte, 8);
    smp_put(writer, event->loop.found_byte, 8);
    smp_put(writer, event->loop.evidence, 4);
    smp_put(writer, (uint32_t)event->loop.score, 4);
}

void smp_put_events(smp_byte_writer *writer, const smp_event_log *log) {
    smp_put(writer, log->count, 4);
    for (size_t at = 0; at < log->count; at++) {
        const smp_event *event = &log->events[at];
        smp_put(writer, event->kind, 1);
        if (event->kind == SMP_EVENT_HOST_CLOSE) {
            smp_put(writer, event->history_length, 4);
        } else {
            put_loop_event(writer, event);
        }
    }
}

sampler_loop smp_take_loop(smp_reader *reader, uint64_t rule, size_t output_length) {
    sampler_loop loop = {.rule = SAMPLER_LOOP_PATTERN};
    const uint64_t exact = smp_take(reader, 1);
    loop.start = (size_t)smp_take(reader, 4);
    loop.period = (size_t)smp_take(reader, 4);
    loop.count = (size_t)smp_take(reader, 4);
    loop.keep = (size_t)smp_take(reader, 4);
    loop.found_at = (size_t)smp_take(reader, 4);
    if (smp_expect(reader,
                   rule >= SAMPLER_LOOP_PATTERN && rule <= SAMPLER_LOOP_AUTO && exact <= 1 &&
                       loop.start < loop.found_at && loop.period >= 1 &&
                       loop.period <= loop.found_at && loop.count <= loop.found_at &&
                       loop.keep <= loop.found_at && loop.found_at <= output_length,
                   "a loop does not fit its output")) {
        loop.rule = (sampler_loop_rule)rule;
        loop.exact = exact == 1;
    }
    return loop;
}

/* The fields that an escape had in version 1, with which every loop's event begins. */
static void take_escape_fields(smp_reader *reader, const sampler_vocab *vocab, smp_event *event) {
    const sampler_loop *loop = &event->loop;
    event->loop = smp_take_loop(reader, smp_take(reader, 1), SAMPLER_MAX_HISTORY);
    event->loop.resumed_at = (size_t)smp_take(reader, 4);
    event->history_length = (size_t)smp_take(reader, 4);
    const uint64_t entry_token = smp_take(reader, 4);
    event->entry_token = entry_token < vocab->size ? (sampler_token)entry_token : 0;
    smp_expect(reader,
               loop->start < loop->keep && loop->period <= loop->keep &&
                   loop->keep <= event->loop.resumed_at &&
                   event->loop.resumed_at <= loop->found_at && entry_token < vocab->size,
               "an event does not fit its loop");
}

static void take_later_fields(smp_reader *reader, smp_event *event) {
    const uint64_t flags = smp_take(reader, 1);
    event->hides = (flags & SAVED_HIDES) != 0;
    event->bans_words = (flags & SAVED_BANS_WORDS) != 0;
    event->boundary = (uint8_t)smp_take(reader, 1);
    event->cut = (size_t)smp_take(reader, 4);
    event->hidden_to = (size_t)smp_take(reader, 4);
    const size_t waited_to = (size_t)smp_take(reader, 4);
    event->waited_to =
        flags & SAVED_WAITING ? SMP_WAITING : smp_min_size(waited_to, SMP_WAITING - 1);
    event->loop.start_byte = smp_take(reader, 8);
    event->loop.keep_byte = smp_take(reader, 8);
    event->loop.found_byte = smp_take(reader, 8);
    event->loop.evidence = (uint32_t)smp_take(reader, 4);
    event->loop.score = (int32_t)smp_take(reader, 4);
    smp_expect(reader,
               flags <= SAVED_FLAGS && event->boundary <= SMP_BOUNDARY_SPAN &&
                   (event->kind != SMP_EVENT_LOOP || event->waited_to == event->history_length),
               "an event is in no known state");
}

/* `earliest` is where the event before it stopped waiting. */
static smp_event take_event(smp_reader *reader, size_t version, const sampler_vocab *vocab,
                            size_t earliest) {
    const uint64_t kind = version == 1 ? SMP_EVENT_ESCAPE : smp_take(reader, 1);
    smp_event event = {.kind = SMP_EVENT_HOST_CLOSE};
    if (kind >= SMP_EVENT_HOST_CLOSE) {
        smp_expect(reader, kind == SMP_EVENT_HOST_CLOSE, "an event is of no known kind");
        event.history_length = (size_t)smp_take(reader, 4);
    } else {
        event.kind = (smp_event_kind)kind;
        take_escape_fields(reader, vocab, &event);
    }
    event.cut = event.hidden_to = event.waited_to = event.history_length;
    if (version == 1) {
        /* Its escapes began at once, and were rewound to the end of the first copy. */
        event.cut = smp_max_size(earliest,
                                 event.history_length - (event.loop.resumed_at - event.loop.keep));
    } else if (event.kind != SMP_EVENT_HOST_CLOSE) {
        take_later_fields(reader, &event);
    }
    return event;
}

/* `next` is the turn's next event, or null. */
static bool event_fits_turn(const smp_event *event, const smp_event *next, const smp_turn *turn) {
    const size_t end = event->waited_to == SMP_WAITING ? turn->output_end : event->waited_to;
    return turn->output_start + event->loop.keep <= event->cut &&
           event->cut <= event->history_length && event->history_length <= event->hidden_to &&
           event->hidden_to <= end && end <= turn->output_end &&
           (event->kind == SMP_EVENT_HOST_CLOSE ||
            event->history_length == turn->output_start + event->loop.resumed_at) &&
           (next == NULL || event->waited_to <= next->cut);
}

static bool events_fit_their_turns(const smp_record *record) {
    const smp_turn current = {record->history.output_start, record->history.length,
                              record->outcome};
    const smp_event *event = record->log.events;
    const smp_event *const end = event + record->log.count;
    for (size_t at = 0; at <= record->turn_count; at++) {
        const smp_turn *turn = at < record->turn_count ? &record->turns[at] : &current;
        for (size_t escapes = 0; event < end && event->history_length <= turn->output_end;
             event++) {
            const bool is_last = event + 1 == end || event[1].history_length > turn->output_end;
            escapes += event->kind == SMP_EVENT_ESCAPE;
            if (escapes > SMP_MAX_ESCAPES ||
                !event_fits_turn(event, is_last ? NULL : event + 1, turn)) {
                return false;
            }
        }
    }
    return event == end;
}

sampler_status smp_take_events(smp_reader *reader, size_t version, const sampler_vocab *vocab,
                               smp_record *record, sampler_error *error) {
    smp_event_log *log = &record->log;
    const size_t count =
        smp_take_count(reader, version == 1 ? SAVED_ESCAPE_SIZE : SMALLEST_SAVED_EVENT);
    log->events = smp_allocate(&vocab->allocator, count, sizeof *log->events);
    if (log->events == NULL) {
        return smp_out_of_memory(error, "a snapshot's events");
    }
    for (; log->count < count; log->count++) {
        log->events[log->count] = take_event(
            reader, version, vocab, log->count > 0 ? log->events[log->count - 1].waited_to : 0);
    }
    smp_expect(reader, events_fit_their_turns(record), "its events do not fit its turns");
    return smp_reader_status(reader, error);
}
