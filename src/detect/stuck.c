#include "detect/stuck.h"

#include "detect/tuning.h"

static uint32_t idle_steps_with_open(const smp_stuck *stuck) {
    const bool is_idle =
        (uint64_t)stuck->new_triples * 100 <= (uint64_t)stuck->triples * SMP_STUCK_PERCENT;
    return stuck->steps > 0 && is_idle ? stuck->idle_steps + 1 : 0;
}

bool smp_stuck_now(const smp_stuck *stuck) {
    return idle_steps_with_open(stuck) >= SMP_STUCK_STEPS;
}

size_t smp_stuck_first(const smp_stuck *stuck) {
    return stuck->stuck_at == 0 && smp_stuck_now(stuck) ? stuck->steps : stuck->stuck_at;
}

void smp_stuck_begin_message(smp_stuck *stuck, sampler_role role) {
    stuck->triple = 0;
    if (role == SAMPLER_ROLE_ASSISTANT) {
        stuck->stuck_at = (uint32_t)smp_stuck_first(stuck);
        stuck->idle_steps = idle_steps_with_open(stuck);
        stuck->steps++;
        stuck->triples = 0;
        stuck->new_triples = 0;
    }
}

bool smp_stuck_add(smp_stuck *stuck, const sampler_allocator *allocator, uint32_t value,
                   sampler_role role, sampler_span span) {
    if (stuck->steps == 0 || role == SAMPLER_ROLE_SYSTEM || span == SAMPLER_SPAN_REASONING) {
        return true;
    }
    stuck->triple = smp_triple_after(stuck->triple, value);
    smp_key_entry *entry = smp_key_table_enter(&stuck->table, allocator, smp_key_of(stuck->triple));
    if (entry == NULL) {
        return false;
    }
    stuck->triples++;
    stuck->new_triples += entry->count == 0;
    entry->count = 1;
    return true;
}
