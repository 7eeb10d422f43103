/* The public calls that make a chain from settings. */
#include "base/sized_struct.h"
#include "chain/chain.h"

#include <string.h>

static sampler_status warn_of_the_host(sampler_chain *chain, sampler_error *error) {
    const char *wanted = smp_settings_string(chain->resolved[0], SMP_SET_ISA);
    if (strcmp(wanted, "auto") != 0 && strcmp(wanted, sampler_chain_isa(chain)) != 0) {
        SMP_WARN(chain, error, "%s is not available here, so %s is used",
                 smp_settings_shown(chain->resolved[0], SMP_SET_ISA).text,
                 sampler_chain_isa(chain));
    }
    const sampler_piece_format format = chain->vocab->unclaimed_format;
    if (format != SAMPLER_PIECES_BYTES) {
        SMP_WARN(chain, error,
                 "the vocabulary's pieces look like a tokenizer's raw strings, so text and stop "
                 "strings will be wrong; set its piece_format to SAMPLER_PIECES_%s",
                 format == SAMPLER_PIECES_BYTE_LEVEL ? "BYTE_LEVEL" : "SENTENCEPIECE");
    }
    return SAMPLER_OK;
}

static sampler_status fill_chain(sampler_chain *chain, const smp_config_input *input,
                                 sampler_error *error) {
    smp_config config;
    SMP_TRY(smp_resolve(input, &config, &chain->warnings, error));
    for (size_t span = 0; span < SMP_CHAIN_SPANS; span++) {
        if (span == 0 || config.values[span] != config.values[0]) {
            chain->resolved[chain->resolved_count++] = config.values[span];
        }
    }
    SMP_TRY(smp_chain_make_rules(chain, error));
    for (size_t at = 0; at < config.stage_count; at++) {
        const sampler_settings *by_span[SMP_CHAIN_SPANS];
        for (size_t span = 0; span < SMP_CHAIN_SPANS; span++) {
            by_span[span] = config.stages[at].is_on[span] ? config.values[span] : NULL;
        }
        SMP_TRY(smp_chain_append(chain, config.stages[at].kind, by_span, error));
    }
    return warn_of_the_host(chain, error);
}

static sampler_status compile_input(const smp_config_input *input, sampler_chain **chain,
                                    sampler_error *error) {
    const sampler_vocab *vocab = input->vocab;
    SMP_REQUIRE(chain, error);
    *chain = NULL;
    SMP_REQUIRE(vocab, error);
    SMP_TRY(smp_chain_new(vocab, chain, error));
    const sampler_status status = fill_chain(*chain, input, error);
    if (status != SAMPLER_OK) {
        sampler_chain_destroy(*chain);
        *chain = NULL;
    }
    return status;
}

sampler_status sampler_chain_compile_layers(const sampler_layers *layers,
                                            const sampler_vocab *vocab, sampler_chain **chain,
                                            sampler_error *error) {
    SMP_REQUIRE(chain, error);
    *chain = NULL;
    smp_config_input input = {.vocab = vocab, .is_from_client = true};
    SMP_TRY(
        SMP_READ_STRUCT(sampler_layers, request_settings, layers, &input.layers, "layers", error));
    return compile_input(&input, chain, error);
}

sampler_status sampler_chain_compile(const sampler_settings *settings, const sampler_vocab *vocab,
                                     sampler_chain **chain, sampler_error *error) {
    const smp_config_input input = {.layers = {.request_settings = settings}, .vocab = vocab};
    return compile_input(&input, chain, error);
}

sampler_status sampler_chain_create(const sampler_settings *settings, const sampler_vocab *vocab,
                                    sampler_chain **chain, sampler_error *error) {
    const smp_config_input input = {
        .layers = {.request_settings = settings}, .vocab = vocab, .scope = SMP_RULES_ONLY};
    return compile_input(&input, chain, error);
}
