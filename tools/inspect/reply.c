#include "reply.h"

#include "conversation.h"
#include "sampling.h"
#include "scores.h"
#include "stream.h"
#include "text.h"

#include <stdlib.h>

static bool create_vocab(const request *asked, sampler_vocab **vocab, sampler_error *error) {
    sampler_vocab_def def = sampler_vocab_def_init(asked->vocab_size);
    def.pieces = (const char *const *)asked->pieces;
    def.piece_lengths = asked->piece_lengths;
    def.piece_count = asked->piece_count;
    def.end_tokens = asked->end_tokens.ids;
    def.end_token_count = asked->end_tokens.count;
    def.special_tokens = asked->special_tokens.ids;
    def.special_token_count = asked->special_tokens.count;
    return !sampler_vocab_create(&def, vocab, error);
}

static bool compile_chain(const request *asked, const sampler_vocab *vocab, sampler_chain **chain,
                          sampler_error *error) {
    sampler_layers layers = sampler_layers_init();
    layers.family = asked->family;
    layers.model_settings = asked->layers[LAYER_MODEL];
    layers.operator_settings = asked->layers[LAYER_OPERATOR];
    layers.request_settings = asked->layers[LAYER_REQUEST];
    return !sampler_chain_compile_layers(&layers, vocab, chain, error);
}

static void report_chain(const request *asked, const sampler_chain *chain, json_t *reply) {
    if (sampler_chain_warning_count(chain) > 0) {
        json_t *warnings = json_array();
        for (size_t at = 0; at < sampler_chain_warning_count(chain); at++) {
            json_array_append_new(warnings, json_string(sampler_chain_warning(chain, at)));
        }
        json_object_set_new(reply, "warnings", warnings);
    }
    if (asked->explain) {
        const size_t size = sampler_chain_explain(chain, NULL, 0) + 1;
        char *text = allocate_or_exit(size);
        json_object_set_new(reply, "explain",
                            text_to_json(text, sampler_chain_explain(chain, text, size)));
        free(text);
    }
}

static bool report_tokens(const request *asked, const sampler_chain *chain, json_t *reply,
                          sampler_error *error) {
    sampler_state *sampler = NULL;
    bool served = !sampler_create(chain, 0, &sampler, error) &&
                  feed_stream(asked, sampler, reply, error) &&
                  (!asked->scores || report_scores(chain, sampler, reply, error));
    if (served) {
        report_stream(asked, chain, sampler, reply);
        served = asked->rows.count == 0 || sampler_finish_reason(sampler) ||
                 report_sampling(asked, chain, sampler, reply, error);
    }
    sampler_destroy(sampler);
    return served;
}

json_t *reply_to(const request *asked, sampler_error *error) {
    sampler_vocab *vocab = NULL;
    sampler_chain *chain = NULL;
    json_t *reply = json_object();
    const bool served = create_vocab(asked, &vocab, error) &&
                        compile_chain(asked, vocab, &chain, error) &&
                        (asked->messages != NULL ? report_conversation(asked, chain, reply, error)
                                                 : report_tokens(asked, chain, reply, error));
    if (served) {
        report_chain(asked, chain, reply);
    }
    sampler_chain_destroy(chain);
    sampler_vocab_destroy(vocab);
    if (!served) {
        json_decref(reply);
        return NULL;
    }
    return reply;
}
