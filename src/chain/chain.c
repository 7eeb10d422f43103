#include "chain/chain.h"

#include "base/error.h"
#include "base/memory.h"
#include "config/guard_config.h"
#include "kernels/kernels.h"
#include "settings/store.h"
#include "stages/custom.h"

sampler_status smp_chain_new(const sampler_vocab *vocab, sampler_chain **chain,
                             sampler_error *error) {
    SMP_TRY(smp_check_arithmetic(error));
    *chain = smp_allocate_zeroed(&vocab->allocator, 1, sizeof **chain);
    if (*chain == NULL) {
        return smp_out_of_memory(error, "the chain");
    }
    (*chain)->vocab = smp_vocab_share(vocab);
    (*chain)->warnings.allocator = &vocab->allocator;
    return SAMPLER_OK;
}

sampler_status smp_chain_make_rules(sampler_chain *chain, sampler_error *error) {
    const sampler_vocab *vocab = chain->vocab;
    const sampler_settings *resolved = chain->resolved[0];
    chain->kernels =
        smp_kernels_choose(vocab->cpu_features, smp_settings_string(resolved, SMP_SET_ISA));
    SMP_TRY(smp_stopping_create(resolved, vocab, &chain->stopping, error));
    SMP_TRY(smp_span_config_create(resolved, vocab, chain->stopping->end_tokens,
                                   chain->stopping->loops.reads_text, &chain->markers,
                                   &chain->warnings, error));
    return smp_row_rules_create(&chain->row_rules, resolved, vocab, error);
}

static void release_stage(smp_stage *stage) {
    if (stage->kind->release_tables != NULL) {
        stage->kind->release_tables(stage);
    }
    smp_release(&stage->vocab->allocator, stage->tables);
}

void sampler_chain_destroy(sampler_chain *chain) {
    if (chain == NULL || !smp_drop_owner(&chain->references)) {
        return;
    }
    for (size_t at = 0; at < chain->stage_count; at++) {
        release_stage(&chain->stages[at]);
    }
    smp_row_rules_release(&chain->row_rules, &chain->vocab->allocator);
    smp_markers_destroy(chain->markers);
    smp_stopping_destroy(chain->stopping, &chain->vocab->allocator);
    for (size_t at = 0; at < chain->resolved_count; at++) {
        sampler_settings_destroy((sampler_settings *)chain->resolved[at]);
    }
    const sampler_vocab *vocab = chain->vocab;
    smp_release(&vocab->allocator, chain->warnings.items);
    smp_release(&vocab->allocator, chain);
    smp_vocab_let_go(vocab);
}

sampler_status smp_chain_check_room(const sampler_chain *chain, size_t position, const char *name,
                                    sampler_error *error) {
    if (chain->slot_count == SAMPLER_MAX_STAGES ||
        chain->stage_count + SMP_CHAIN_SPANS > SMP_MAX_DISTINCT_STAGES) {
        return SMP_FAIL(error, SAMPLER_ERROR_LIMIT, "a chain has at most %d stages",
                        SAMPLER_MAX_STAGES);
    }
    const smp_stage *adaptive = smp_chain_adaptive_stage(chain);
    if (adaptive != NULL && position == chain->slot_count) {
        return SMP_FAIL(error, SAMPLER_ERROR_SETTING,
                        "%.200s cannot follow %s, which learns from the draw and so comes last",
                        name, adaptive->kind->name);
    }
    return SAMPLER_OK;
}

static sampler_status prepare_stage(smp_stage *stage, sampler_error *error) {
    const smp_stage_kind *kind = stage->kind;
    if (kind->table_size > 0) {
        stage->tables = smp_allocate_zeroed(&stage->vocab->allocator, 1, kind->table_size);
        if (stage->tables == NULL) {
            return smp_out_of_memory(error, "a stage");
        }
    }
    const sampler_status status = kind->prepare != NULL ? kind->prepare(stage, error) : SAMPLER_OK;
    if (status != SAMPLER_OK) {
        release_stage(stage);
    }
    return status;
}

static sampler_status apply_nothing(const smp_stage *stage, const smp_step *step) {
    (void)stage;
    (void)step;
    return SAMPLER_OK;
}

static const smp_stage_kind IDLE_STAGE = {.name = "", .apply = apply_nothing};

const smp_stage *smp_chain_stage_in(const sampler_chain *chain, size_t span, size_t position) {
    const smp_stage *stage = &chain->stages[chain->slots[span][position].stage];
    return stage->kind != &IDLE_STAGE ? stage : NULL;
}

const smp_stage *smp_chain_stage_at(const sampler_chain *chain, size_t position) {
    size_t span = 0;
    while (span + 1 < SMP_CHAIN_SPANS && smp_chain_stage_in(chain, span, position) == NULL) {
        span++;
    }
    return &chain->stages[chain->slots[span][position].stage];
}

static uint16_t next_substream(const sampler_chain *chain, size_t span, const smp_stage *stage) {
    uint16_t earlier = 0;
    for (size_t at = 0; stage->kind->stream != NULL && at < chain->slot_count; at++) {
        const smp_stage *other = &chain->stages[chain->slots[span][at].stage];
        if (other->kind == stage->kind &&
            other->kind->stream(other) == stage->kind->stream(stage)) {
            earlier++;
        }
    }
    return earlier;
}

/* Whether two spans can share a stage. */
static bool stage_is_alike(const smp_stage_kind *kind, const sampler_settings *a,
                           const sampler_settings *b) {
    bool alike = a != NULL && b != NULL;
    for (smp_setting setting = 0; alike && a != b && setting < SMP_SETTING_COUNT; setting++) {
        if (smp_stage_reads(kind, setting)) {
            alike = smp_values_are_equal(&a->values[setting], &b->values[setting]);
        }
    }
    return alike;
}

static sampler_status fill_next_slot(sampler_chain *chain, size_t span, const smp_stage_kind *kind,
                                     const sampler_settings *resolved, sampler_error *error) {
    size_t index = 0;
    while (index < chain->stage_count &&
           (chain->stages[index].kind != kind || chain->stages[index].settings != resolved)) {
        index++;
    }
    if (index == chain->stage_count) {
        chain->stages[index] =
            (smp_stage){kind, resolved, chain->vocab, NULL, chain->stopping, chain->markers};
        SMP_TRY(prepare_stage(&chain->stages[index], error));
        chain->stage_count++;
    }
    chain->banned[span] = kind->masks_row ? chain->stages[index].tables : chain->banned[span];
    chain->slots[span][chain->slot_count] =
        (smp_stage_slot){(uint16_t)index, next_substream(chain, span, &chain->stages[index])};
    return SAMPLER_OK;
}

sampler_status smp_chain_append(sampler_chain *chain, const smp_stage_kind *kind,
                                const sampler_settings *const by_span[SMP_CHAIN_SPANS],
                                sampler_error *error) {
    SMP_TRY(smp_chain_check_room(chain, chain->slot_count, kind->name, error));
    if (kind->learn != NULL && by_span[0] == NULL) {
        return SMP_FAIL(
            error, SAMPLER_ERROR_SETTING,
            "%s learns from every draw, so it cannot be off in the answer and on in another span",
            kind->name);
    }
    for (size_t at = 0; kind->masks_row && at < chain->stage_count; at++) {
        const smp_stage *other = &chain->stages[at];
        if (other->kind == kind && other->settings != by_span[0] && other->settings != by_span[1] &&
            other->settings != by_span[2]) {
            return SMP_FAIL(error, SAMPLER_ERROR_SETTING,
                            "the chain has a %s stage already; give that one all the strings",
                            kind->name);
        }
    }
    for (size_t span = 0; span < SMP_CHAIN_SPANS; span++) {
        size_t first = 0;
        while (first < span && kind->learn == NULL &&
               !stage_is_alike(kind, by_span[first], by_span[span])) {
            first++;
        }
        const bool is_on = by_span[first] != NULL;
        SMP_TRY(fill_next_slot(chain, span, is_on ? kind : &IDLE_STAGE,
                               is_on ? by_span[first] : chain->resolved[0], error));
    }
    chain->slot_count++;
    return SAMPLER_OK;
}

size_t sampler_chain_stage_count(const sampler_chain *chain) {
    return chain != NULL ? chain->slot_count : 0;
}

const char *sampler_chain_stage_name(const sampler_chain *chain, size_t index) {
    return index < sampler_chain_stage_count(chain)
               ? smp_stage_name(smp_chain_stage_at(chain, index))
               : NULL;
}

sampler_stage_role sampler_chain_stage_role(const sampler_chain *chain, size_t index) {
    return index < sampler_chain_stage_count(chain) ? smp_chain_stage_at(chain, index)->kind->role
                                                    : SAMPLER_STAGE_NONE;
}

bool sampler_chain_has_markers(const sampler_chain *chain) {
    return chain != NULL && smp_markers_found(chain->markers);
}

const char *sampler_chain_isa(const sampler_chain *chain) {
    return chain != NULL ? chain->kernels->name : NULL;
}

const sampler_settings *sampler_chain_settings(const sampler_chain *chain) {
    return chain != NULL ? chain->resolved[0] : NULL;
}

size_t sampler_chain_warning_count(const sampler_chain *chain) {
    return chain != NULL ? chain->warnings.count : 0;
}

const char *sampler_chain_warning(const sampler_chain *chain, size_t index) {
    return chain != NULL ? smp_warning_at(&chain->warnings, index) : NULL;
}
