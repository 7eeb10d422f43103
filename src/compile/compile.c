/* The public calls that make a chain from settings. */
#include "chain/chain.h"
#include "compile/plan.h"
#include "compile/resolve.h"

#include <string.h>

static sampler_status warn_of_other_isa(sampler_chain *chain, sampler_error *error) {
    sampler_settings *sheet = chain->sheets[0];
    const char *wanted = smp_settings_string(sheet, SMP_SET_ISA);
    if (strcmp(wanted, "auto") != 0 && strcmp(wanted, sampler_chain_isa(chain)) != 0) {
        SMP_WARN(sheet, error, "%s is not available here, so %s is used",
                 smp_settings_shown(sheet, SMP_SET_ISA).text, sampler_chain_isa(chain));
    }
    return SAMPLER_OK;
}

/* Takes over the sheet. `resolved` is the status of filling it. */
static sampler_status assemble_chain(sampler_status resolved, sampler_settings *sheet,
                                     const smp_stage_list *order, const sampler_vocab *vocab,
                                     sampler_chain **result, sampler_error *error) {
    if (resolved != SAMPLER_OK) {
        sampler_settings_destroy(sheet);
        return resolved;
    }
    sampler_chain *chain = NULL;
    SMP_TRY(smp_chain_new(vocab, sheet, &chain, error));
    sampler_status status = warn_of_other_isa(chain, error);
    for (size_t at = 0; at < order->count && status == SAMPLER_OK; at++) {
        status = smp_chain_append(chain, order->kinds[at], sheet, error);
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
    SMP_TRY(smp_check_struct(layers, sizeof *layers, "layers", error));
    sampler_settings *sheet = NULL;
    SMP_TRY(sampler_settings_create(&vocab->allocator, &sheet, error));
    smp_stage_list order = {{NULL}, 0};
    sampler_status status = smp_resolve_layers(sheet, layers, vocab, error);
    if (status == SAMPLER_OK) {
        status = smp_plan_stages(sheet, &order, error);
    }
    return assemble_chain(status, sheet, &order, vocab, chain, error);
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
    sampler_settings *sheet = NULL;
    SMP_TRY(sampler_settings_create(&vocab->allocator, &sheet, error));
    const smp_stage_list none = {{NULL}, 0};
    return assemble_chain(smp_resolve_rules(sheet, settings, vocab, error), sheet, &none, vocab,
                          chain, error);
}

sampler_status sampler_chain_add_stage(sampler_chain *chain, const char *name,
                                       const sampler_settings *settings, sampler_error *error) {
    SMP_REQUIRE(chain, error);
    SMP_REQUIRE(name, error);
    const smp_stage_kind *kind = smp_stage_kind_called(smp_word_trimmed(name));
    if (kind == NULL) {
        return SMP_FAIL(error, SAMPLER_ERROR_SETTING, "there is no stage named \"%.80s\"", name);
    }
    sampler_settings *sheet = NULL;
    SMP_TRY(sampler_settings_create(&chain->vocab->allocator, &sheet, error));
    sampler_status status =
        smp_resolve_stage(sheet, kind->name, settings, chain->sheets[0], chain->vocab, error);
    if (status == SAMPLER_OK) {
        status = smp_chain_append(chain, kind, sheet, error);
    }
    if (status != SAMPLER_OK) {
        sampler_settings_destroy(sheet);
    }
    return status;
}
