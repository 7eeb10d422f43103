/* What the guard does to the next row, as data for a sampler or a host to apply. */
#include "guard/banned_strings.h"
#include "guard/escape.h"
#include "spans/thought.h"

sampler_token smp_guard_forced(const smp_guard *guard) {
    sampler_token token = -1;
    smp_thought_forced(&guard->spans, &guard->transcript.history,
                       smp_guard_close_requested(guard, smp_guard_length(guard)), &token, 1);
    return token;
}

/* Bans the tokens that began the strings which were taken back to here. */
static void ban_string_starts(const smp_guard *guard, size_t *count) {
    const smp_event_log *log = &guard->transcript.log;
    for (size_t at = smp_guard_events_since(guard, smp_guard_length(guard)); at < log->count;
         at++) {
        const smp_event *event = &log->events[at];
        if (event->kind == SMP_EVENT_BANNED_STRING && event->cut == event->at) {
            smp_guard_add_ban(guard, count, event->entry_token);
        }
    }
}

smp_guard_edits smp_guard_list_edits(const smp_guard *guard) {
    smp_guard_edits edits = {.forced = -1, .bans = guard->bans};
    size_t count = 0;
    if (guard->spans.markers != NULL) {
        edits.forced = smp_guard_forced(guard);
        size_t cursor = 0;
        for (sampler_token ban = 0; (ban = smp_thought_next_ban(&guard->spans, &cursor)) >= 0;) {
            smp_guard_add_ban(guard, &count, ban);
        }
    }
    if (guard->banned != NULL) {
        edits.rewinds_strings = smp_strings_to_rewind(guard) != NULL;
        ban_string_starts(guard, &count);
    }
    for (size_t tier = SMP_BANS_ALL; tier <= SMP_BANS_FIRM; tier++) {
        edits.ban_counts[tier] = count;
    }
    if (guard->rules->on_loop == SAMPLER_LOOP_ESCAPED) {
        smp_escape_list_edits(guard, &edits);
    }
    return edits;
}
