#include "config/dialect.h"

#define SMP_DIALECT_GETTER(name) smp_##name##_dialect,

smp_dialect smp_dialect_of(const sampler_settings *settings) {
    static smp_dialect (*const getters[])(void) = {SMP_EACH_DIALECT(SMP_DIALECT_GETTER)};
    const size_t index = smp_settings_count(settings, SMP_SET_DIALECT);
    SMP_ASSERT(index < SMP_COUNT_OF(getters));
    return getters[index]();
}

/* A restored sampler must go on as it would have, so resolved settings, and with them snapshots,
 * hold the revision of the edge rules that they were made under. The first is that of snapshot
 * format 1, which lacks the setting. To change an edge rule, add a revision, and undo the change
 * below. */
enum { REVISION_NATIVE_STOPS, REVISION_DIALECT_STOPS, REVISION_CURRENT };

void smp_restore_edge_rules(sampler_settings *resolved) {
    const int64_t revision = smp_settings_integer(resolved, SMP_SET_RULES_REVISION);
    smp_edge_rules rules = smp_dialect_of(resolved).edge_rules;
    if (revision < REVISION_DIALECT_STOPS) {
        rules.stop_needs_more_than_min_tokens = false;
        rules.stop_ignores_min_tokens = false;
        rules.eos_replaces_end_tokens = false;
    }
    if (revision < REVISION_CURRENT) {
        /* Only vLLM's rule for stop strings went by their ends then. */
        rules.stop_starting_first_wins = !rules.stop_needs_more_than_min_tokens;
        rules.refuses_prompt_at_max_length = false;
        rules.closes_thought_with_message = false;
        rules.closes_thought_bare = true;
        rules.dry_always_sees_prompt = true;
    }
    resolved->edge_rules = rules;
}

void smp_set_edge_rules(sampler_settings *resolved) {
    smp_settings_put(resolved, SMP_SET_RULES_REVISION, REVISION_CURRENT, SMP_FROM_DIALECT);
    smp_restore_edge_rules(resolved);
}
