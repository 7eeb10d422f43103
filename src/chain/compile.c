/* The public calls that make a chain from settings. */
#include "base/sized_struct.h"
#include "chain/chain.h"
#include "chain/plan.h"
#include "chain/resolve.h"

#include <string.h>

static sampler_status warn_of_other_isa(sampler_chain *chain, sampler_error *error) {
    sampler_settings *resolved = chain->resolved[0];
    const char *wanted = smp_settings_string(resolved, SMP_SET_ISA);
    if (strcmp(wanted, "auto") != 0 && strcmp(wanted, sampler_chain_isa(chain)) != 0) {
        SMP_WARN(resolved, error, "%s is not available here, so %s is used",
                 smp_settings_shown(resolved, SMP_SET_ISA).text, sampler_chain_isa(chain));
    }
    return SAMPLER_OK;
}

/* Takes over `resolved`, and destroys it if `outcome`, the status of filling it, is a failure. */
static sampler_status assemble_chain(sampler_status outcome, sampler_settings *resolved,
                                     const smp_stage_list *order, const sampler_vocab *vocab,
                                     sampler_chain **result, sampler_error *error) {
    if (outcome != SAMPLER_OK) {
        sampler_settings_destroy(resolved);
        return outcome;
    }
    sampler_chain *chain = NULL;
    SMP_TRY(smp_chain_new(vocab, resolved, &chain, error));
    sampler_status status = warn_of_other_isa(chain, error);
    for (size_t at = 0; at < order->count && status == SAMPLER_OK; at++) {
        status = smp_chain_append(chain, order->kinds[at], resolved, error);
    }
    if (status != SAMPLER_OK) {
        sampler_chain_destroy(chain);
        return status;
    }
    *result = chain;
    return SAMPLER_OK;
}

sampler_status sampler_chain_compile_layers(const sampler_layers *layers,
                                            const sampler_vocab *vocab, sampler_chain **chain,
                                            sampler_error *error) {
    SMP_REQUIRE(chain, error);
    *chain = NULL;
    SMP_REQUIRE(vocab, error);
    sampler_layers whole;
    SMP_TRY(SMP_READ_STRUCT(sampler_layers, request_settings, layers, &whole, "layers", error));
    sampler_settings *resolved = NULL;
    SMP_TRY(sampler_settings_create(&vocab->allocator, &resolved, error));
    smp_stage_list order = {{NULL}, 0};
    sampler_status status = smp_resolve_layers(resolved, &whole, vocab, error);
    if (status == SAMPLER_OK) {
        status = smp_plan_stages(resolved, &order, error);
    }
    return assemble_chain(status, resolved, &order, vocab, chain, error);
}

sampler_status sampler_chain_compile(const sampler_settings *settings, const sampler_vocab *vocab,
                                     sampler_chain **chain, sampler_error *error) {
    sampler_layers layers = sampler_layers_init();
    layers.request_settings = settings;
    return sampler_chain_compile_layers(&layers, vocab, chain, error);
}

sampler_status sampler_chain_create(const sampler_settings *settings, const sampler_vocab *vocab,
                                    sampler_chain **chain, sampler_error *error) {
    SMP_REQUIRE(chain, error);
    *chain = NULL;
    SMP_REQUIRE(vocab, error);
    sampler_settings *resolved = NULL;
    SMP_TRY(sampler_settings_create(&vocab->allocator, &resolved, error));
    const smp_stage_list none = {{NULL}, 0};
    return assemble_chain(smp_resolve_rules(resolved, settings, vocab, error), resolved, &none,
                          vocab, chain, error);
}

sampler_status sampler_chain_add_stage(sampler_chain *chain, const char *name,
                                       const sampler_settings *settings, sampler_error *error) {
    SMP_REQUIRE(chain, error);
    SMP_REQUIRE(name, error);
    const smp_stage_kind *kind = smp_stage_kind_called(smp_word_trimmed(name));
    if (kind == NULL) {
        return SMP_FAIL(error, SAMPLER_ERROR_SETTING, "there is no stage named \"%.80s\"", name);
    }
    sampler_settings *resolved = NULL;
    SMP_TRY(sampler_settings_create(&chain->vocab->allocator, &resolved, error));
    sampler_status status =
        smp_resolve_stage(resolved, kind->name, settings, chain->resolved[0], chain->vocab, error);
    if (status == SAMPLER_OK) {
        status = smp_chain_append(chain, kind, resolved, error);
    }
    if (status != SAMPLER_OK) {
        sampler_settings_destroy(resolved);
    }
    return status;
}
