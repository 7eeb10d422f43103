/* The public calls that add stages to a chain by hand. */
#include "base/memory.h"
#include "base/sized_struct.h"
#include "chain/chain.h"
#include "stages/custom.h"

#include <string.h>

sampler_status sampler_chain_add_stage(sampler_chain *chain, const char *name,
                                       const sampler_settings *settings, sampler_error *error) {
    SMP_REQUIRE(chain, error);
    SMP_REQUIRE(name, error);
    const smp_config_input input = {.layers = {.request_settings = settings},
                                    .vocab = chain->vocab,
                                    .scope = SMP_ONE_STAGE,
                                    .stage = smp_stage_kind_named(smp_slice_trimmed(name)),
                                    .chain_settings = chain->resolved[0]};
    if (input.stage == NULL) {
        return SMP_FAIL(error, SAMPLER_ERROR_SETTING, "there is no stage named \"%.80s\"", name);
    }
    const size_t warning_count = chain->warnings.count;
    smp_config config;
    sampler_status status = smp_resolve(&input, &config, &chain->warnings, error);
    if (status == SAMPLER_OK) {
        const sampler_settings *resolved = config.values[0];
        const sampler_settings *const everywhere[SMP_CHAIN_SPANS] = {resolved, resolved, resolved};
        status = smp_chain_append(chain, input.stage, everywhere, error);
        if (status == SAMPLER_OK) {
            chain->resolved[chain->resolved_count++] = resolved;
            return SAMPLER_OK;
        }
        sampler_settings_destroy(config.values[0]);
    }
    chain->warnings.count = warning_count;
    return status;
}

sampler_status sampler_chain_add_custom_stage(sampler_chain *chain, size_t position,
                                              const sampler_stage_def *def, sampler_error *error) {
    SMP_REQUIRE(chain, error);
    sampler_stage_def whole;
    SMP_TRY(SMP_READ_STRUCT(sampler_stage_def, rewind, def, &whole, "the stage's def", error));
    def = &whole;
    SMP_REQUIRE(def->name, error);
    SMP_REQUIRE(def->apply, error);
    if (position > chain->slot_count) {
        return SMP_FAIL(error, SAMPLER_ERROR_ARGUMENT,
                        "position %zu is past the end of a chain of %zu stages", position,
                        chain->slot_count);
    }
    SMP_TRY(smp_chain_check_room(chain, position, def->name, error));
    const size_t name_size = strlen(def->name) + 1;
    sampler_stage_def *copy = smp_allocate(&chain->vocab->allocator, sizeof *copy + name_size, 1);
    if (copy == NULL) {
        return smp_out_of_memory(error, "a stage");
    }
    *copy = *def;
    copy->name = memcpy(copy + 1, def->name, name_size);
    chain->stages[chain->stage_count] = (smp_stage){.kind = smp_custom_stage(),
                                                    .settings = chain->resolved[0],
                                                    .vocab = chain->vocab,
                                                    .tables = copy};
    for (size_t span = 0; span < SMP_CHAIN_SPANS; span++) {
        smp_stage_slot *slot = &chain->slots[span][position];
        memmove(slot + 1, slot, (chain->slot_count - position) * sizeof *slot);
        *slot = (smp_stage_slot){(uint16_t)chain->stage_count, 0};
    }
    chain->stage_count++;
    chain->slot_count++;
    return SAMPLER_OK;
}
