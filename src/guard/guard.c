#include "guard/guard.h"

#include "base/error.h"
#include "base/memory.h"
#include "guard/banned_strings.h"
#include "guard/escape.h"

bool smp_guard_init(smp_guard *guard, const sampler_vocab *vocab, const smp_stopping *rules,
                    const smp_markers *markers) {
    *guard = (smp_guard){.vocab = vocab,
                         .rules = rules,
                         .spans = {.markers = markers, .allocator = &vocab->allocator},
                         .text = {.vocab = vocab},
                         .stops = {.strings = &rules->stop_strings},
                         .hold = smp_hold_for(&rules->loops)};
    return smp_detectors_init(&guard->detectors, &rules->loops, vocab);
}

void smp_guard_release(smp_guard *guard) {
    const sampler_allocator *allocator = &guard->vocab->allocator;
    smp_transcript_release(&guard->transcript, allocator);
    smp_spans_release(&guard->spans);
    smp_release(allocator, guard->text.ends);
    smp_release(allocator, guard->stops.nodes);
    smp_detectors_release(&guard->detectors);
    smp_hold_release(&guard->hold, allocator);
    smp_release(allocator, guard->bans);
}

/* Each rewind takes back a token or more. */
static size_t string_rewind_room(const smp_guard *guard) {
    const size_t max_tokens = guard->rules->max_tokens;
    return guard->banned == NULL                                   ? 0
           : max_tokens > 0 && max_tokens < SMP_MAX_STRING_REWINDS ? max_tokens + 1
                                                                   : SMP_MAX_STRING_REWINDS;
}

/* The most events that one turn can add by itself, in a history of `capacity` tokens. */
static size_t event_room(const smp_guard *guard, size_t capacity) {
    const smp_stopping *rules = guard->rules;
    const bool has_spans = guard->spans.markers != NULL && guard->spans.markers->has_spans;
    const size_t room = (size_t)has_spans + string_rewind_room(guard); /* with a host's closing */
    if (!smp_loop_config_is_on(&rules->loops)) {
        return room;
    }
    if (rules->on_loop == SAMPLER_LOOP_REPORTED) {
        /* A token at which no detector holds lies between any two loops. */
        return room + smp_min_size(capacity / 2 + 1, rules->max_reports);
    }
    const size_t steering_kinds = (size_t)(rules->on_loop == SAMPLER_LOOP_ESCAPED) + has_spans;
    return room + steering_kinds * rules->max_escapes + 2; /* a first report, and a stop */
}

/* The most bans that one row can get. */
static size_t ban_room(const smp_guard *guard, size_t capacity) {
    const smp_markers *markers = guard->spans.markers;
    const size_t room = string_rewind_room(guard) +
                        (markers != NULL ? markers->opener_count + markers->end_tokens.count : 0);
    return guard->rules->on_loop == SAMPLER_LOOP_ESCAPED
               ? room + guard->rules->max_escapes + 1 + smp_min_size(capacity, SMP_BAN_REACH)
               : room;
}

bool smp_guard_reserve(smp_guard *guard, size_t capacity) {
    const sampler_allocator *allocator = &guard->vocab->allocator;
    const size_t length = smp_guard_length(guard);
    if (!smp_spans_reserve(&guard->spans, capacity) ||
        !smp_text_reserve(&guard->text, length, capacity) ||
        !smp_stop_search_reserve(&guard->stops, allocator, length, capacity) ||
        !smp_detectors_reserve(&guard->detectors, capacity) ||
        !smp_hold_reserve(&guard->hold, allocator, length, capacity) ||
        !smp_grow(allocator, &guard->bans, &guard->ban_capacity, 0, ban_room(guard, capacity),
                  sizeof *guard->bans) ||
        !smp_transcript_reserve(&guard->transcript, allocator, capacity, 0,
                                guard->transcript.log.count + event_room(guard, capacity))) {
        return false;
    }
    guard->capacity = capacity;
    return true;
}

sampler_status smp_guard_plan_room(const smp_guard *guard, size_t length, size_t count,
                                   size_t *capacity, sampler_error *error) {
    if (count > SAMPLER_MAX_HISTORY - length) {
        return SMP_FAIL(error, SAMPLER_ERROR_LIMIT,
                        "%zu tokens after %zu would take the history past the limit of %d", count,
                        length, SAMPLER_MAX_HISTORY);
    }
    /* A long prompt gets room for an answer too, so that its first token does not index it again.
     */
    const size_t roomy = smp_max_size(2 * guard->capacity, length + count + count / 8);
    *capacity = length + count <= guard->capacity ? guard->capacity
                                                  : smp_min_size(roomy, SAMPLER_MAX_HISTORY);
    return SAMPLER_OK;
}

/* The log of `from` has room for all that can happen within its capacity, so a copy needs no more
 * than that, and what its own larger capacity adds. */
static size_t events_for_copy(const smp_guard *to, const smp_guard *from) {
    const smp_event_log *log = &from->transcript.log;
    const size_t room = event_room(from, to->capacity);
    const size_t had = event_room(from, from->capacity);
    return smp_min_size(log->count + room, log->capacity + room - smp_min_size(room, had));
}

bool smp_guard_copy(smp_guard *to, const smp_guard *from) {
    const smp_transcript *transcript = &from->transcript;
    if (!smp_transcript_reserve(&to->transcript, &to->vocab->allocator, 0, transcript->turn_count,
                                events_for_copy(to, from)) ||
        !smp_detectors_copy(&to->detectors, &from->detectors, &transcript->history)) {
        return false;
    }
    const size_t marks = smp_guard_length(from) + 1;
    smp_transcript_copy(&to->transcript, transcript);
    smp_spans_copy(&to->spans, &from->spans);
    smp_copy_items(to->text.ends, from->text.ends, marks, sizeof *to->text.ends);
    smp_copy_items(to->stops.nodes, from->stops.nodes, marks, sizeof *to->stops.nodes);
    smp_copy_items(to->hold.marks, from->hold.marks, marks, sizeof *to->hold.marks);
    smp_pattern_rewind(&to->hold.two_copies, NULL, 0);
    return true;
}
