#include "detect/stuck.h"

#include "detect/tuning.h"

static uint32_t idle_steps_with_open(const smp_stuck *stuck) {
    const smp_agent_step *step = &stuck->open;
    const smp_novelty *action = step->calls.triples > 0 ? &step->calls : &step->remarks;
    const bool is_idle = stuck->steps > 0 && step->results.new_triples == 0 &&
                         action->new_triples <= action->triples / SMP_STUCK_SHARE;
    return is_idle ? stuck->idle_steps + 1 : 0;
}

/* A long run has more chances to idle by accident. */
static bool are_enough_idle(uint32_t idle_steps, uint32_t steps) {
    const uint32_t more = (steps - idle_steps) / SMP_STUCK_EARNING;
    return idle_steps >= SMP_STUCK_STEPS + more || idle_steps >= SMP_STUCK_MOST_STEPS;
}

bool smp_stuck_now(const smp_stuck *stuck) {
    const uint32_t idle_steps = idle_steps_with_open(stuck);
    return idle_steps > 0 && are_enough_idle(idle_steps - !stuck->open.is_answered, stuck->steps);
}

size_t smp_stuck_first(const smp_stuck *stuck) {
    return stuck->stuck_at == 0 && smp_stuck_now(stuck) ? stuck->steps : stuck->stuck_at;
}

void smp_stuck_begin_message(smp_stuck *stuck, sampler_role role) {
    stuck->triple = 0;
    stuck->open.is_answered = true;
    if (role == SAMPLER_ROLE_ASSISTANT) {
        stuck->stuck_at = (uint32_t)smp_stuck_first(stuck);
        stuck->idle_steps = idle_steps_with_open(stuck);
        stuck->steps++;
        stuck->open = (smp_agent_step){0};
    }
}

bool smp_stuck_add(smp_stuck *stuck, const sampler_allocator *allocator, uint32_t value,
                   sampler_role role, sampler_span span) {
    if (stuck->steps == 0 || role == SAMPLER_ROLE_SYSTEM || span == SAMPLER_SPAN_REASONING) {
        return true;
    }
    smp_agent_step *step = &stuck->open;
    smp_novelty *part = role != SAMPLER_ROLE_ASSISTANT   ? &step->results
                        : span == SAMPLER_SPAN_TOOL_CALL ? &step->calls
                                                         : &step->remarks;
    stuck->triple = smp_triple_after(part->triples > 0 ? stuck->triple : 0, value);
    smp_key_entry *entry = smp_key_table_enter(
        &stuck->table, allocator, smp_key_of(stuck->triple + (part == &step->remarks)));
    if (entry == NULL) {
        return false;
    }
    part->triples++;
    part->new_triples += entry->count == 0;
    entry->count = 1;
    return true;
}
