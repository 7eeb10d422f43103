/* "Exclude top choices" (p-e-w, 2024). With some probability, of the tokens whose p reaches the
 * threshold, removes all but the least likely. */
#include "base/random.h"
#include "candidates/candidates.h"
#include "stages/registry.h"

static bool xtc_is_on(const sampler_settings *settings) {
    return smp_settings_number(settings, SMP_SET_XTC_PROBABILITY) > 0;
}

static sampler_status prepare_xtc(smp_stage *stage, sampler_error *error) {
    return smp_check_setting(stage->vocab, stage->settings, SMP_SET_XTC_PROTECTED, error);
}

/* From its settings and not its place, so that adding another stage never changes its coin. */
static uint64_t xtc_stream(const smp_stage *stage) {
    const uint64_t key = smp_random_at(
        SMP_STREAM_XTC, smp_double_bits(smp_stage_number(stage, SMP_SET_XTC_PROBABILITY)));
    return smp_random_at(key, smp_double_bits(smp_stage_number(stage, SMP_SET_XTC_THRESHOLD)));
}

/* Of the entries above `low`, or at it if `inclusive`, the one that ranks last. Null if none. */
static const smp_entry *last_top_choice(smp_entries top, double low, bool inclusive) {
    const smp_entry *last = NULL;
    for (const smp_entry *entry = top.at; entry < top.at + top.count; entry++) {
        const bool is_top = inclusive ? entry->logit >= low : entry->logit > low;
        if (is_top && (last == NULL || entry->logit < last->logit ||
                       (entry->logit == last->logit && entry->id > last->id))) {
            last = entry;
        }
    }
    return last;
}

static bool is_excluded(const smp_entry *entry, smp_entry last, bool spares) {
    return entry->logit > last.logit ||
           (!spares && entry->logit == last.logit && entry->id < last.id);
}

static void exclude_before(const smp_stage *stage, smp_candidates *c, smp_entries top,
                           smp_entry last, bool spares) {
    const smp_ids protected_ids = smp_settings_id_set(stage->settings, SMP_SET_XTC_PROTECTED);
    size_t count = 0;
    for (const smp_entry *entry = top.at; entry < top.at + top.count; entry++) {
        if (is_excluded(entry, last, spares)) {
            const bool is_protected = smp_id_set_has(protected_ids, entry->id);
            if (is_protected && !spares) {
                return;
            }
            count += !is_protected;
        }
    }
    const size_t min_keep = smp_stage_min_keep(stage);
    if (min_keep > 1 && smp_candidates_count(c) - count < min_keep) {
        return;
    }
    for (const smp_entry *entry = top.at; entry < top.at + top.count; entry++) {
        if (is_excluded(entry, last, spares) && !smp_id_set_has(protected_ids, entry->id)) {
            smp_candidates_ban_entry(c, entry);
        }
    }
}

static sampler_status apply_xtc(const smp_stage *stage, const smp_step *step) {
    const uint64_t coin =
        smp_random_at(smp_random_at(step->random_key, xtc_stream(stage)), step->substream);
    if (smp_random_uniform(coin) >= smp_stage_number(stage, SMP_SET_XTC_PROBABILITY)) {
        return SAMPLER_OK;
    }
    smp_candidates *c = step->candidates;
    const double low =
        smp_candidates_logit_parting(c, smp_stage_number(stage, SMP_SET_XTC_THRESHOLD));
    const smp_entries top = smp_candidates_reaching(c, low);
    const bool spares = smp_settings_edge_rules(stage->settings).xtc_spares_protected;
    const smp_entry *last = last_top_choice(top, low, !spares);
    if (last != NULL) {
        exclude_before(stage, c, top, *last, spares);
    }
    return SAMPLER_OK;
}

const smp_stage_kind *smp_xtc_stage(void) {
    static const smp_stage_kind kind = {
        .name = "xtc",
        .role = SAMPLER_STAGE_FILTER,
        .letter = 'x',
        .by_name = {SMP_SET_XTC_PROBABILITY, 0.5},
        .is_on = xtc_is_on,
        .apply = apply_xtc,
        .prepare = prepare_xtc,
        .stream = xtc_stream,
    };
    return &kind;
}
