#include "reply.h"

#include "sampling.h"
#include "text.h"

#include <stdlib.h>

static bool create_vocab(const request *asked, sampler_vocab **vocab, sampler_error *error) {
    sampler_vocab_def def = sampler_vocab_def_init(asked->vocab_size);
    def.pieces = (const char *const *)asked->pieces;
    def.piece_lengths = asked->piece_lengths;
    def.piece_count = asked->piece_count;
    def.end_tokens = asked->end_tokens.ids;
    def.end_token_count = asked->end_tokens.count;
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

static bool is_finished(const sampler_state *sampler) {
    return sampler_finish_reason(sampler) != SAMPLER_FINISH_NONE;
}

static bool accept_until_finished(sampler_state *sampler, id_list tokens, sampler_error *error) {
    for (size_t at = 0; at < tokens.count && !is_finished(sampler); at++) {
        if (sampler_accept(sampler, tokens.ids[at], error)) {
            return false;
        }
    }
    return true;
}

static bool feed_stream(const request *asked, sampler_state *sampler, sampler_error *error) {
    return (asked->prompt.count == 0 ||
            !sampler_accept_prompt(sampler, asked->prompt.ids, asked->prompt.count, error)) &&
           accept_until_finished(sampler, asked->output, error) &&
           (asked->rewind == ABSENT || !sampler_rewind(sampler, asked->rewind, error)) &&
           accept_until_finished(sampler, asked->then, error);
}

static void report_loop(const sampler_loop *loop, json_t *reply) {
    static const char *const rules[] = {[SAMPLER_LOOP_PATTERN] = "pattern",
                                        [SAMPLER_LOOP_CONSECUTIVE] = "consecutive",
                                        [SAMPLER_LOOP_NGRAM] = "ngram",
                                        [SAMPLER_LOOP_AUTO] = "auto"};
    json_object_set_new(reply, "loop",
                        json_pack("{sIsIsI}", "start", (json_int_t)loop->start, "period",
                                  (json_int_t)loop->period, "count", (json_int_t)loop->count));
    json_object_set_new(reply, "loop_details",
                        json_pack("{sssbsIsI}", "detector", rules[loop->rule], "exact", loop->exact,
                                  "found_at", (json_int_t)loop->found_at, "keep",
                                  (json_int_t)loop->keep));
}

static void report_escapes(const sampler_state *sampler, json_t *reply) {
    json_t *escapes = json_array();
    for (size_t at = 0; at < sampler_escape_count(sampler); at++) {
        const sampler_loop *loop = &sampler_escape_at(sampler, at)->loop;
        json_array_append_new(escapes,
                              json_pack("{sIsIsIsI}", "found_at", (json_int_t)loop->found_at,
                                        "start", (json_int_t)loop->start, "period",
                                        (json_int_t)loop->period, "keep", (json_int_t)loop->keep));
    }
    json_object_set_new(reply, "escapes", escapes);
}

static void report_stream(const request *asked, const sampler_state *sampler, json_t *reply) {
    const char *finish = sampler_finish_name(sampler_finish_reason(sampler), SAMPLER_WIRE_NATIVE);
    json_object_set_new(reply, "finish", finish == NULL ? json_null() : json_string(finish));
    if (finish != NULL) {
        json_object_set_new(reply, "finished_at",
                            json_integer((json_int_t)sampler_output_length(sampler)));
    }
    if (sampler_loop_report(sampler) != NULL) {
        report_loop(sampler_loop_report(sampler), reply);
    }
    if (sampler_escape_count(sampler) > 0) {
        report_escapes(sampler, reply);
    }
    if (asked->pieces != NULL) {
        const size_t length = sampler_text_length(sampler);
        char *text = allocate_or_exit(length);
        json_object_set_new(reply, "text",
                            text_to_json(text, sampler_read_text(sampler, 0, text, length)));
        free(text);
    }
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

json_t *reply_to(const request *asked, sampler_error *error) {
    sampler_vocab *vocab = NULL;
    sampler_chain *chain = NULL;
    sampler_state *sampler = NULL;
    json_t *reply = json_object();
    bool served = create_vocab(asked, &vocab, error) &&
                  compile_chain(asked, vocab, &chain, error) &&
                  !sampler_create(chain, 0, &sampler, error) && feed_stream(asked, sampler, error);
    if (served) {
        report_stream(asked, sampler, reply);
        report_chain(asked, chain, reply);
        served = asked->rows.count == 0 || is_finished(sampler) ||
                 report_sampling(asked, chain, sampler, reply, error);
    }
    sampler_destroy(sampler);
    sampler_chain_destroy(chain);
    sampler_vocab_destroy(vocab);
    if (!served) {
        json_decref(reply);
        return NULL;
    }
    return reply;
}
