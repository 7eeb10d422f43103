#include "chain/chain.h"

#include "base/error.h"
#include "base/memory.h"
#include "kernels/kernels.h"
#include "stages/custom.h"
#include "stopping/stopping.h"

sampler_status smp_chain_new(const sampler_vocab *vocab, sampler_settings *sheet,
                             sampler_chain **chain, sampler_error *error) {
    sampler_chain *made = smp_allocate_zeroed(&vocab->allocator, 1, sizeof *made);
    if (made == NULL) {
        sampler_settings_destroy(sheet);
        return smp_out_of_memory(error, "the chain");
    }
    made->vocab = vocab;
    made->kernels =
        smp_kernels_choose(vocab->cpu_features, smp_settings_string(sheet, SMP_SET_ISA));
    made->sheets[made->sheet_count++] = sheet;
    const sampler_status status = smp_stopping_create(sheet, vocab, &made->stopping, error);
    if (status != SAMPLER_OK) {
        sampler_chain_destroy(made);
        return status;
    }
    *chain = made;
    return SAMPLER_OK;
}

static void release_stage(smp_stage *stage) {
    if (stage->kind->release_tables != NULL) {
        stage->kind->release_tables(stage);
    }
    smp_release(&stage->vocab->allocator, stage->tables);
}

void sampler_chain_destroy(sampler_chain *chain) {
    if (chain == NULL) {
        return;
    }
    for (size_t at = 0; at < chain->stage_count; at++) {
        release_stage(&chain->stages[at]);
    }
    smp_stopping_destroy(chain->stopping, &chain->vocab->allocator);
    for (size_t at = 0; at < chain->sheet_count; at++) {
        sampler_settings_destroy(chain->sheets[at]);
    }
    smp_release(&chain->vocab->allocator, chain);
}

static sampler_status check_room(const sampler_chain *chain, size_t position, const char *name,
                                 sampler_error *error) {
    if (chain->link_count == SAMPLER_MAX_STAGES) {
        return SMP_FAIL(error, SAMPLER_ERROR_LIMIT, "a chain has at most %d stages",
                        SAMPLER_MAX_STAGES);
    }
    const smp_stage *learner = smp_chain_learner(chain);
    if (learner != NULL && position == chain->link_count) {
        return SMP_FAIL(error, SAMPLER_ERROR_SETTING,
                        "%.200s cannot follow %s, which learns from the draw and so comes last",
                        name, learner->kind->name);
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

static uint16_t count_twins(const sampler_chain *chain, const smp_stage *stage) {
    uint16_t twins = 0;
    for (size_t at = 0; stage->kind->stream != NULL && at < chain->link_count; at++) {
        const smp_stage *other = smp_chain_stage_at(chain, at);
        if (other->kind == stage->kind &&
            other->kind->stream(other) == stage->kind->stream(stage)) {
            twins++;
        }
    }
    return twins;
}

size_t smp_chain_sheet_index(const sampler_chain *chain, const sampler_settings *sheet) {
    size_t index = 0;
    while (index < chain->sheet_count && chain->sheets[index] != sheet) {
        index++;
    }
    return index;
}

sampler_status smp_chain_append(sampler_chain *chain, const smp_stage_kind *kind,
                                sampler_settings *sheet, sampler_error *error) {
    SMP_TRY(check_room(chain, chain->link_count, kind->name, error));
    size_t index = 0;
    while (index < chain->stage_count &&
           (chain->stages[index].kind != kind || chain->stages[index].settings != sheet)) {
        index++;
    }
    if (index == chain->stage_count) {
        chain->stages[index] = (smp_stage){kind, sheet, chain->vocab, NULL};
        SMP_TRY(prepare_stage(&chain->stages[index], error));
        chain->stage_count++;
    }
    if (smp_chain_sheet_index(chain, sheet) == chain->sheet_count) {
        chain->sheets[chain->sheet_count++] = sheet;
    }
    const smp_link link = {(uint16_t)index, count_twins(chain, &chain->stages[index])};
    chain->links[chain->link_count++] = link;
    return SAMPLER_OK;
}

sampler_status sampler_chain_add_custom_stage(sampler_chain *chain, size_t position,
                                              const sampler_stage_def *def, sampler_error *error) {
    SMP_REQUIRE(chain, error);
    SMP_TRY(smp_check_struct(def, sizeof *def, "the stage's def", error));
    SMP_REQUIRE(def->name, error);
    SMP_REQUIRE(def->apply, error);
    if (position > chain->link_count) {
        return SMP_FAIL(error, SAMPLER_ERROR_ARGUMENT,
                        "position %zu is past the end of a chain of %zu stages", position,
                        chain->link_count);
    }
    SMP_TRY(check_room(chain, position, def->name, error));
    const size_t name_size = strlen(def->name) + 1;
    sampler_stage_def *copy = smp_allocate(&chain->vocab->allocator, sizeof *copy + name_size, 1);
    if (copy == NULL) {
        return smp_out_of_memory(error, "a stage");
    }
    *copy = *def;
    copy->name = memcpy(copy + 1, def->name, name_size);
    chain->stages[chain->stage_count] =
        (smp_stage){smp_custom_stage(), chain->sheets[0], chain->vocab, copy};
    memmove(&chain->links[position + 1], &chain->links[position],
            (chain->link_count++ - position) * sizeof *chain->links);
    chain->links[position] = (smp_link){(uint16_t)chain->stage_count++, 0};
    return SAMPLER_OK;
}

const struct smp_loop_config *smp_chain_loop_config(const sampler_chain *chain) {
    return &chain->stopping->loops;
}

size_t sampler_chain_stage_count(const sampler_chain *chain) {
    return chain != NULL ? chain->link_count : 0;
}

const char *sampler_chain_stage_name(const sampler_chain *chain, size_t index) {
    return index < sampler_chain_stage_count(chain)
               ? smp_stage_name(smp_chain_stage_at(chain, index))
               : NULL;
}

const char *sampler_chain_isa(const sampler_chain *chain) {
    return chain != NULL ? chain->kernels->name : NULL;
}
