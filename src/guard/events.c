#include "guard/events.h"

#include "base/bits.h"
#include "base/memory.h"

#include <string.h>

bool smp_events_reserve(smp_event_log *log, const sampler_allocator *allocator, size_t more) {
    return smp_grow(allocator, &log->events, &log->capacity, log->count, log->count + more,
                    sizeof *log->events);
}

bool smp_events_copy(smp_event_log *copy, const smp_event_log *log,
                     const sampler_allocator *allocator, size_t more) {
    *copy = (smp_event_log){0};
    if (!smp_events_reserve(copy, allocator, log->count + more)) {
        return false;
    }
    if (log->count > 0) {
        memcpy(copy->events, log->events, log->count * sizeof *log->events);
    }
    copy->count = log->count;
    return true;
}

smp_event *smp_events_add(smp_event_log *log, const smp_history *history, smp_event_kind kind) {
    SMP_ASSERT(log->count < log->capacity);
    const size_t length = history->length;
    smp_event *before = smp_events_latest(log, history, SMP_EVENTS_STEERING);
    if (before != NULL && before->waited_to == SMP_WAITING) {
        before->waited_to = length;
    }
    smp_event *event = &log->events[log->count++];
    *event = (smp_event){.kind = kind,
                         .history_length = length,
                         .cut = length,
                         .hidden_to = length,
                         .waited_to = length};
    return event;
}

size_t smp_events_rewind(smp_event_log *log, size_t length) {
    size_t shown_from = length;
    for (; log->count > 0 && log->events[log->count - 1].history_length > length; log->count--) {
        const smp_event *dropped = &log->events[log->count - 1];
        shown_from = dropped->hides ? smp_min_size(shown_from, dropped->cut) : shown_from;
    }
    smp_event *last = log->count > 0 ? &log->events[log->count - 1] : NULL;
    if (last != NULL && last->waited_to > length) {
        last->waited_to = SMP_WAITING;
        last->hidden_to = smp_min_size(last->hidden_to, length);
    }
    return shown_from;
}

size_t smp_events_of_turn(const smp_event_log *log, const smp_history *history) {
    size_t first = log->count;
    while (first > 0 && log->events[first - 1].history_length >= history->output_start) {
        first--;
    }
    return first;
}

size_t smp_events_count(const smp_event_log *log, const smp_history *history, unsigned kinds) {
    size_t count = 0;
    for (size_t at = smp_events_of_turn(log, history); at < log->count; at++) {
        count += kinds >> log->events[at].kind & 1;
    }
    return count;
}

smp_event *smp_events_at(const smp_event_log *log, const smp_history *history, unsigned kinds,
                         size_t index) {
    for (size_t at = smp_events_of_turn(log, history); at < log->count; at++) {
        if ((kinds >> log->events[at].kind & 1) && index-- == 0) {
            return &log->events[at];
        }
    }
    return NULL;
}

smp_event *smp_events_latest(const smp_event_log *log, const smp_history *history, unsigned kinds) {
    for (size_t at = log->count;
         at > 0 && log->events[at - 1].history_length >= history->output_start; at--) {
        if (kinds >> log->events[at - 1].kind & 1) {
            return &log->events[at - 1];
        }
    }
    return NULL;
}
