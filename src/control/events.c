#include "control/events.h"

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

void smp_events_rewind(smp_event_log *log, size_t length) {
    while (log->count > 0 && log->events[log->count - 1].history_length > length) {
        log->count--;
    }
}

size_t smp_events_in_turn(const smp_event_log *log, const smp_history *history) {
    size_t first = log->count;
    while (first > 0 && log->events[first - 1].history_length > history->output_start) {
        first--;
    }
    return log->count - first;
}
