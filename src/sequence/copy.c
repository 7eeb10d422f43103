/* Making an existing sampler a copy of another. Beams share most of their history, so the copy is
 * rewound to where the two part, and takes in only the rest. */
#include "base/error.h"
#include "base/memory.h"
#include "sequence/sequence.h"
#include "stages/custom.h"

/* Only a stage's own callback can copy its state, and that makes a new one. A stage that follows
 * the history is treated alike, since a clone tells it nothing. */
static bool has_custom_state(const sampler_chain *chain) {
    for (size_t at = 0; at < chain->stage_count; at++) {
        const sampler_stage_def *def = smp_custom_def(&chain->stages[at]);
        if (def != NULL && (def->create_state != NULL || def->rewind != NULL)) {
            return true;
        }
    }
    return false;
}

static sampler_status replace_with_clone(sampler_state *to, const sampler_state *from,
                                         sampler_error *error) {
    sampler_state *clone = NULL;
    SMP_TRY(smp_clone_with_room(from, to->capacity, &clone, error));
    const sampler_state old = *to;
    *to = *clone;
    *clone = old;
    to->reserved = old.reserved;
    to->edit_list = old.edit_list;
    clone->edit_list = NULL;
    to->step = old.step;
    to->deltas = old.deltas;
    to->delta_bytes = old.delta_bytes;
    clone->deltas = NULL;
    to->workspace = old.workspace;
    to->owns_workspace = old.owns_workspace;
    clone->workspace = NULL;
    sampler_destroy(clone);
    return SAMPLER_OK;
}

/* The log of `from` has room for all that can happen within its capacity, so a copy needs no more
 * than that, and what its own larger capacity adds. */
static size_t events_needed(const sampler_state *to, const sampler_state *from) {
    const sampler_chain *chain = smp_chain_of(from);
    const smp_event_log *log = &from->record.log;
    const size_t room = smp_control_event_room(chain->stopping, chain->markers, to->capacity);
    const size_t had = smp_control_event_room(chain->stopping, chain->markers, from->capacity);
    return smp_min_size(log->count + room, log->capacity + room - smp_min_size(room, had));
}

static sampler_status make_room_for(sampler_state *to, const sampler_state *from,
                                    sampler_error *error) {
    smp_record *record = &to->record;
    const size_t length = from->record.history.length;
    SMP_TRY(smp_make_room(to, length - smp_min_size(length, record->history.length), error));
    const sampler_allocator *allocator = smp_allocator_of(to);
    return smp_grow(allocator, &record->turns, &to->turn_capacity, record->turn_count,
                    from->record.turn_count, sizeof *record->turns) &&
                   smp_grow(allocator, &record->log.events, &record->log.capacity,
                            record->log.count, events_needed(to, from), sizeof(smp_event))
               ? SAMPLER_OK
               : smp_out_of_memory(error, "the sampler");
}

static bool turn_has_events(const smp_record *record) {
    return smp_events_of_turn(&record->log, &record->history) < record->log.count;
}

/* How far the two have the same derived state. An event can change the text before it, so with any
 * in the turn that is only as far as the prompt. */
static size_t shared_length(const smp_record *a, const smp_record *b) {
    const size_t prompt = a->history.output_start;
    const size_t most = turn_has_events(a) || turn_has_events(b)
                            ? prompt
                            : smp_min_size(a->history.length, b->history.length);
    if (prompt != b->history.output_start ||
        memcmp(a->history.tokens, b->history.tokens, prompt * sizeof(sampler_token)) != 0) {
        return 0;
    }
    size_t length = prompt;
    while (length < most && a->history.tokens[length] == b->history.tokens[length]) {
        length++;
    }
    return length;
}

static void *copy_items(void *to, const void *from, size_t count, size_t size) {
    return count > 0 ? memcpy(to, from, count * size) : to;
}

/* `to` keeps its own arrays, which have room. */
static void copy_record(smp_record *to, const smp_record *from) {
    const smp_record old = *to;
    const size_t length = from->history.length;
    *to = *from;
    to->history.tokens =
        copy_items(old.history.tokens, from->history.tokens, length, sizeof(sampler_token));
    to->learned = copy_items(old.learned, from->learned, from->learned != NULL ? length + 1 : 0,
                             sizeof *from->learned);
    to->turns = copy_items(old.turns, from->turns, from->turn_count, sizeof *from->turns);
    to->log.events =
        copy_items(old.log.events, from->log.events, from->log.count, sizeof(smp_event));
    to->log.capacity = old.log.capacity;
}

sampler_status sampler_copy(sampler_state *to, const sampler_state *from, sampler_error *error) {
    SMP_REQUIRE(to, error);
    SMP_REQUIRE(from, error);
    SMP_TRY(smp_check_sampler(from, error));
    const sampler_chain *chain = smp_chain_of(from);
    if (chain->vocab != smp_chain_of(to)->vocab) {
        return SMP_FAIL(error, SAMPLER_ERROR_ARGUMENT,
                        "the two samplers were made for different vocabularies");
    }
    if (to == from) {
        return SAMPLER_OK;
    }
    if (chain != smp_chain_of(to) || smp_check_sampler(to, NULL) != SAMPLER_OK ||
        has_custom_state(chain)) {
        return replace_with_clone(to, from, error);
    }
    SMP_TRY(make_room_for(to, from, error));
    smp_rewind_to(to, shared_length(&to->record, &from->record));
    const smp_history shared = to->record.history;
    copy_record(&to->record, &from->record);
    smp_derived_catch_up(&to->derived, &shared, &to->record.history, &to->record.log);
    return SAMPLER_OK;
}
