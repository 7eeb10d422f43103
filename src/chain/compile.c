/* The public calls that make a chain from settings. */
#include "base/sized_struct.h"
#include "chain/chain.h"
#include "chain/order.h"
#include "chain/plan.h"
#include "chain/ranges.h"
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

static sampler_status warn_of_raw_pieces(sampler_chain *chain, sampler_error *error) {
    const sampler_piece_format format = chain->vocab->unclaimed_format;
    if (format != SAMPLER_PIECES_BYTES) {
        SMP_WARN(chain->resolved[0], error,
                 "the vocabulary's pieces look like a tokenizer's raw strings, so text and stop "
                 "strings will be wrong; set its piece_format to SAMPLER_PIECES_%s",
                 format == SAMPLER_PIECES_BYTE_LEVEL ? "BYTE_LEVEL" : "SENTENCEPIECE");
    }
    return SAMPLER_OK;
}

/* A span's warnings are nearly all the answer's again, so they are merged into those. */
static sampler_status add_stages(sampler_chain *chain, const sampler_layers *layers,
                                 sampler_error *error) {
    sampler_settings *own = chain->resolved[0];
    sampler_settings *by_span[SMP_CHAIN_SPANS] = {own, own, own};
    for (size_t span = 1; span < SMP_CHAIN_SPANS; span++) {
        const smp_setting object = smp_setting_of_span(span);
        if (smp_settings_has(own, object)) {
            SMP_TRY(sampler_settings_create(&own->allocator, &by_span[span], error));
            chain->resolved[chain->resolved_count++] = by_span[span];
            sampler_settings *members = own->values[object].members;
            SMP_TRY(smp_resolve_layers(by_span[span], layers, members, chain->vocab, error));
            smp_mend_span_ranges(members, by_span[span]);
            smp_settings_clear(by_span[span], SMP_SET_IN_REASONING);
            smp_settings_clear(by_span[span], SMP_SET_IN_TOOL_CALL);
        }
    }
    SMP_TRY(smp_plan_stages(chain, by_span, error));
    for (size_t at = 1; at < chain->resolved_count; at++) {
        SMP_TRY(smp_settings_copy_warnings(own, chain->resolved[at], error));
        smp_value_release(&own->allocator, &chain->resolved[at]->warnings);
    }
    return SAMPLER_OK;
}

/* Takes over `resolved`, and destroys it if `outcome`, the status of filling it, is a failure.
 * Without `layers` the chain has no stages. */
static sampler_status assemble_chain(sampler_status outcome, sampler_settings *resolved,
                                     const sampler_layers *layers, const sampler_vocab *vocab,
                                     sampler_chain **result, sampler_error *error) {
    if (outcome != SAMPLER_OK) {
        sampler_settings_destroy(resolved);
        return outcome;
    }
    sampler_chain *chain = NULL;
    SMP_TRY(smp_chain_new(vocab, resolved, &chain, error));
    sampler_status status = warn_of_other_isa(chain, error);
    if (status == SAMPLER_OK) {
        status = warn_of_raw_pieces(chain, error);
    }
    if (status == SAMPLER_OK && layers != NULL) {
        status = add_stages(chain, layers, error);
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
    return assemble_chain(smp_resolve_layers(resolved, &whole, NULL, vocab, error), resolved,
                          &whole, vocab, chain, error);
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
    return assemble_chain(smp_resolve_rules(resolved, settings, vocab, error), resolved, NULL,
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
        const sampler_settings *const everywhere[SMP_CHAIN_SPANS] = {resolved, resolved, resolved};
        status = smp_chain_append(chain, kind, everywhere, error);
    }
    if (status != SAMPLER_OK) {
        sampler_settings_destroy(resolved);
        return status;
    }
    chain->resolved[chain->resolved_count++] = resolved;
    return SAMPLER_OK;
}
