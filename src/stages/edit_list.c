#include "stages/edit_list.h"

#include "base/memory.h"

/* Large enough to swamp any logit, and small enough for a host to divide by a temperature. */
#define SMP_LARGEST_EDIT 1e30
#define SMP_YIELDING_BAN (-1e4F)

enum { EDIT_BEFORE, EDIT_REPETITION, EDIT_AFTER, EDIT_ID, EDIT_COLUMNS, FIRST_EDITS = 64 };

_Static_assert(sizeof(sampler_token) == sizeof(float), "the ids are one of the columns");

static float *edit_column(const smp_edit_list *list, size_t column) {
    return list->columns + column * list->capacity;
}

static bool grow_edit_list(smp_edit_list *list) {
    const size_t capacity = smp_max_size(2 * list->capacity, FIRST_EDITS);
    float *columns = smp_allocate(list->allocator, capacity, EDIT_COLUMNS * sizeof *columns);
    if (columns == NULL || !smp_counts_reserve(&list->places, list->allocator, capacity)) {
        smp_release(list->allocator, columns);
        return false;
    }
    for (size_t column = 0; list->columns != NULL && column < EDIT_COLUMNS; column++) {
        memcpy(columns + column * capacity, edit_column(list, column),
               list->edits.count * sizeof *columns);
    }
    smp_release(list->allocator, list->columns);
    list->columns = columns;
    list->capacity = capacity;
    list->edits.before = edit_column(list, EDIT_BEFORE);
    list->edits.repetition = edit_column(list, EDIT_REPETITION);
    list->edits.after = edit_column(list, EDIT_AFTER);
    list->edits.ids = (const void *)edit_column(list, EDIT_ID);
    return true;
}

/* The token's place in the first column, or null if it is not to be listed. */
static float *edit_of(smp_edit_list *list, sampler_token id) {
    if (list->edits.mode != SAMPLER_EDIT_LISTED && smp_counts_of(&list->places, id) == 0) {
        return NULL;
    }
    if (list->lacks_memory || (list->edits.count == list->capacity && !grow_edit_list(list))) {
        list->lacks_memory = true;
        return NULL;
    }
    uint32_t *place = smp_counts_at(&list->places, id);
    if (*place == 0) {
        const size_t at = list->edits.count++;
        edit_column(list, EDIT_BEFORE)[at] = 0;
        edit_column(list, EDIT_REPETITION)[at] = 1;
        edit_column(list, EDIT_AFTER)[at] = 0;
        memcpy(edit_column(list, EDIT_ID) + at, &id, sizeof id);
        *place = (uint32_t)list->edits.count;
    }
    return list->columns + *place - 1;
}

void smp_edit_list_start(smp_edit_list *list, sampler_edit_mode mode, smp_ids ids) {
    smp_counts_clear(&list->places);
    list->edits.count = 0;
    list->edits.mode = SAMPLER_EDIT_LISTED;
    list->cannot_fold = false;
    list->lacks_memory = list->capacity == 0 && !grow_edit_list(list);
    for (size_t at = 0; at < ids.count; at++) {
        edit_of(list, ids.ids[at]);
    }
    list->edits.mode = list->lacks_memory ? SAMPLER_EDIT_LISTED : mode;
}

void smp_edit_list_release(smp_edit_list *list) {
    smp_counts_release(&list->places, list->allocator);
    smp_release(list->allocator, list->columns);
}

static void add_to_edit(const smp_edit_list *list, float *edit, double amount) {
    float *after = edit + EDIT_AFTER * list->capacity;
    float *sum = edit[EDIT_REPETITION * list->capacity] == 1 ? edit : after;
    if (*after < -FLT_MAX) {
        return;
    }
    if (amount >= -DBL_MAX) {
        *sum = (float)smp_clamp((double)*sum + amount, -SMP_LARGEST_EDIT, SMP_LARGEST_EDIT);
    } else if (list->bans_yield) {
        *sum = SMP_YIELDING_BAN;
    } else {
        *after = (float)amount;
    }
}

void smp_edit_list_add(smp_edit_list *list, sampler_token id, double amount) {
    float *edit = edit_of(list, id);
    if (edit != NULL) {
        add_to_edit(list, edit, amount);
    }
}

void smp_edit_list_penalize(smp_edit_list *list, const smp_penalty *penalty) {
    for (size_t at = 0; at < penalty->counts->distinct; at++) {
        const smp_count seen = penalty->counts->tokens[at];
        float *edit = smp_id_set_has(penalty->exempt, seen.id) ? NULL : edit_of(list, seen.id);
        if (edit == NULL) {
            continue;
        }
        float *repetition = edit + EDIT_REPETITION * list->capacity;
        const float after = edit[EDIT_AFTER * list->capacity];
        list->cannot_fold |= penalty->repetition != 1 && after != 0 && after >= -FLT_MAX;
        *repetition = (float)smp_clamp((double)*repetition * penalty->repetition,
                                       1 / SMP_LARGEST_EDIT, SMP_LARGEST_EDIT);
        const double amount = smp_mul(seen.count, penalty->frequency) + penalty->presence;
        add_to_edit(list, edit, -smp_min(amount, DBL_MAX));
    }
}
