#include "guard/banned_strings.h"

#include "spans/thought.h"

const smp_banned *smp_strings_to_rewind(const smp_guard *guard) {
    return guard->banned != NULL && smp_guard_may_rewind(guard) &&
                   smp_guard_count(guard, SMP_EVENTS_BANS) < SMP_MAX_STRING_REWINDS
               ? guard->banned[smp_spans_open(&guard->spans)]
               : NULL;
}

static smp_banned_tail read_output_end(const smp_guard *guard, const smp_banned *banned) {
    return smp_banned_read(banned, (smp_ids){smp_guard_output(guard), smp_guard_length(guard)});
}

size_t smp_strings_held_from(const smp_guard *guard) {
    const smp_banned *banned = smp_strings_to_rewind(guard);
    const size_t origin = guard->transcript.history.output_start;
    size_t from = smp_guard_length(guard);
    /* The span before may have had other strings, and so has been shown. */
    for (size_t bytes = banned != NULL ? read_output_end(guard, banned).open_bytes : 0;
         bytes > 0 && origin + from > smp_spans_switched_at(&guard->spans);) {
        bytes -=
            smp_min_size(bytes, smp_banned_piece(banned, smp_guard_output(guard)[--from]).length);
    }
    return from;
}

static bool was_banned_there(const smp_guard *guard, size_t position) {
    const smp_event_log *log = &guard->transcript.log;
    for (size_t at = smp_guard_events_since(guard, position); at < log->count; at++) {
        const smp_event *event = &log->events[at];
        if (event->kind == SMP_EVENT_BANNED_STRING && event->cut == position &&
            event->at == position && event->entry_token == smp_guard_output(guard)[position]) {
            return true;
        }
    }
    return false;
}

bool smp_strings_catch(smp_guard *guard, const smp_banned *banned, size_t shown) {
    const size_t length = smp_guard_length(guard);
    const size_t matched = read_output_end(guard, banned).match_tokens;
    if (matched == 0 || smp_thought_is_closing(&guard->spans)) {
        return false;
    }
    /* The rewind must drop no event, and hide nothing again that a steering event has shown. */
    const smp_event *last = smp_guard_latest(guard, SMP_EVENTS_ALL);
    const smp_event *steering = smp_guard_latest(guard, SMP_EVENTS_STEERING);
    size_t cut = smp_max_size(smp_max_size(length - matched, shown), last != NULL ? last->at : 0);
    if (steering != NULL && steering->state != SMP_EVENT_REPEATING) {
        cut = smp_max_size(cut, steering->diverged_at);
    }
    while (cut < length && was_banned_there(guard, cut)) {
        cut++;
    }
    if (cut == length) {
        return false;
    }
    smp_event *event = smp_guard_log(guard, SMP_EVENT_BANNED_STRING);
    event->cut = event->hidden_to = cut;
    return true;
}
