#include "guard/events.h"

#include "base/bits.h"

size_t smp_events_of_turn(const smp_event_log *log, size_t origin) {
    size_t first = log->count;
    while (first > 0 && log->events[first - 1].origin == origin) {
        first--;
    }
    return first;
}

size_t smp_events_count(const smp_event_log *log, size_t origin, unsigned kinds) {
    size_t count = 0;
    for (size_t at = smp_events_of_turn(log, origin); at < log->count; at++) {
        count += smp_event_is(&log->events[at], kinds);
    }
    return count;
}

smp_event *smp_events_at(const smp_event_log *log, size_t origin, unsigned kinds, size_t index) {
    for (size_t at = smp_events_of_turn(log, origin); at < log->count; at++) {
        if (smp_event_is(&log->events[at], kinds) && index-- == 0) {
            return &log->events[at];
        }
    }
    return NULL;
}

smp_event *smp_events_latest(const smp_event_log *log, size_t origin, unsigned kinds) {
    for (size_t at = log->count; at > 0 && log->events[at - 1].origin == origin; at--) {
        if (smp_event_is(&log->events[at - 1], kinds)) {
            return &log->events[at - 1];
        }
    }
    return NULL;
}

void smp_event_place(smp_event *event, size_t at) {
    event->state = SMP_EVENT_BEGUN;
    event->cut = event->at = event->hidden_to = event->diverged_at = event->began_at = at;
    event->loop.resumed_at = at;
    event->hides = false;
}

void smp_event_begin(smp_event *event, size_t at) {
    event->diverged_at = event->state == SMP_EVENT_REPEATING ? at : event->diverged_at;
    event->began_at = at;
    event->state = SMP_EVENT_BEGUN;
}

smp_event *smp_events_add(smp_event_log *log, size_t origin, size_t at, smp_event_kind kind) {
    SMP_ASSERT(log->count < log->capacity);
    const smp_event *last = smp_events_latest(log, origin, SMP_EVENTS_ALL);
    smp_event *steering = smp_events_latest(log, origin, SMP_EVENTS_STEERING);
    if (steering != NULL && steering->state != SMP_EVENT_BEGUN) {
        smp_event_begin(steering, at);
    }
    smp_event *event = &log->events[log->count++];
    *event =
        (smp_event){.kind = kind, .origin = origin, .rewound = last != NULL ? last->rewound : 0};
    smp_event_place(event, at);
    return event;
}

size_t smp_events_rewind(smp_event_log *log, size_t origin, size_t length) {
    size_t changed_from = length;
    for (; log->count > 0; log->count--) {
        const smp_event *last = &log->events[log->count - 1];
        if (smp_event_position(last) <= origin + length) {
            break;
        }
        if (last->origin == origin && last->hides) {
            changed_from = smp_min_size(changed_from, last->cut);
        }
    }
    smp_event *event = smp_events_latest(log, origin, SMP_EVENTS_STEERING);
    if (event != NULL && (event->state == SMP_EVENT_REPEATING || event->diverged_at > length)) {
        event->state = SMP_EVENT_REPEATING;
        if (event->hides) {
            changed_from = smp_min_size(changed_from, event->hidden_to);
            event->hidden_to = length;
        }
    } else if (event != NULL && event->state == SMP_EVENT_BEGUN && event->began_at > length) {
        event->state = SMP_EVENT_DIVERGED;
    }
    return changed_from;
}

static bool event_is_sound(const smp_event *event, size_t length) {
    const size_t began_at = event->state == SMP_EVENT_BEGUN ? event->began_at : length;
    const size_t diverged_at = event->state != SMP_EVENT_REPEATING ? event->diverged_at : length;
    const sampler_loop *loop = &event->loop;
    return event->cut <= event->at && event->at <= diverged_at && diverged_at <= began_at &&
           began_at <= length && event->cut <= event->hidden_to &&
           event->hidden_to <= (event->hides ? diverged_at : event->cut) &&
           (event->state == SMP_EVENT_BEGUN || smp_event_is(event, SMP_EVENTS_STEERING)) &&
           (!event->hides || smp_event_is(event, SMP_EVENTS_LOOPS)) &&
           (!smp_event_is(event, SMP_EVENTS_LOOPS) ||
            (loop->start <= loop->keep && loop->period <= loop->keep &&
             loop->keep <= loop->found_at && event->at <= loop->found_at)) &&
           (event->kind != SMP_EVENT_ESCAPE ||
            (loop->keep <= event->cut && (loop->kind == SAMPLER_LOOP_KIND_PARAPHRASE ||
                                          (loop->period > 0 && loop->start < loop->keep))));
}

bool smp_events_are_sound(const smp_event *events, size_t count, size_t length) {
    const smp_event *before = NULL; /* the latest that is no banned string */
    for (const smp_event *event = events; count-- > 0; event++) {
        if (!event_is_sound(event, length) || (event > events && event[-1].at > event->at)) {
            return false;
        }
        if (event->kind != SMP_EVENT_BANNED_STRING) {
            if (before != NULL &&
                (before->state != SMP_EVENT_BEGUN || before->began_at > event->cut)) {
                return false;
            }
            before = event;
        }
    }
    return true;
}
