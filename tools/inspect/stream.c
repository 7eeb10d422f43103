#include "stream.h"

#include "loops.h"
#include "text.h"

#include <stdlib.h>

enum { LONGEST_DRAFT = 64 };

/* `shown` is null, or has an entry for each token of the output. */
static bool accept_until_finished(sampler_state *sampler, id_list tokens, json_t *shown,
                                  sampler_error *error) {
    while (json_array_size(shown) > sampler_output_length(sampler)) {
        json_array_remove(shown, json_array_size(shown) - 1);
    }
    for (size_t at = 0; at < tokens.count && !sampler_finish_reason(sampler); at++) {
        if (sampler_accept(sampler, tokens.ids[at], error)) {
            return false;
        }
        if (shown != NULL) {
            json_array_append_new(shown, json_integer((json_int_t)sampler_text_length(sampler)));
        }
    }
    return true;
}

/* Each pass accepts as much of a draft as the output goes on with, and one token more. */
static bool replay_drafts(sampler_state *sampler, id_list output, json_t *reply,
                          sampler_error *error) {
    json_int_t passes = 0;
    json_int_t drafted = 0;
    for (size_t at = 0; at < output.count && !sampler_finish_reason(sampler); passes++) {
        sampler_token draft[LONGEST_DRAFT];
        size_t count = 0;
        if (sampler_propose(sampler, -1, draft, LONGEST_DRAFT, &count, error)) {
            return false;
        }
        drafted += (json_int_t)count;
        size_t right = 0;
        while (right < count && at + right + 1 < output.count &&
               draft[right] == output.ids[at + right]) {
            right++;
        }
        if (!accept_until_finished(sampler, (id_list){output.ids + at, right + 1},
                                   json_object_get(reply, "shown"), error)) {
            return false;
        }
        at += right + 1;
    }
    json_object_update_new(reply, json_pack("{sIsI}", "passes", passes, "drafted", drafted));
    return true;
}

bool feed_stream(const request *asked, sampler_state *sampler, json_t *reply,
                 sampler_error *error) {
    if (asked->trace) {
        json_object_set_new(reply, "shown", json_array());
    }
    json_t *shown = json_object_get(reply, "shown");
    return (asked->prompt.count == 0 ||
            !sampler_accept_prompt(sampler, asked->prompt.ids, asked->prompt.count, error)) &&
           (asked->replay_drafts ? replay_drafts(sampler, asked->output, reply, error)
                                 : accept_until_finished(sampler, asked->output, shown, error)) &&
           (asked->rewind == ABSENT || !sampler_rewind(sampler, asked->rewind, error)) &&
           accept_until_finished(sampler, asked->then, shown, error);
}

static void report_text(const sampler_state *sampler, bool by_span, json_t *reply) {
    const size_t length = sampler_text_length(sampler);
    char *text = allocate_or_exit(length);
    json_object_set_new(reply, "text",
                        text_to_json(text, sampler_read_text(sampler, 0, text, length)));
    if (by_span) {
        json_t *spans = json_array();
        for (size_t at = 0; at < sampler_span_count(sampler); at++) {
            const size_t count = sampler_read_span(sampler, at, 0, text, length);
            if (count > 0) {
                json_array_append_new(
                    spans, json_pack("[so]", sampler_span_name(sampler_span_at(sampler, at)),
                                     text_to_json(text, count)));
            }
        }
        json_object_set_new(reply, "spans", spans);
    }
    free(text);
}

static void report_spans(const sampler_state *sampler, json_t *reply) {
    json_t *counts = json_object();
    for (sampler_span span = 0; sampler_span_name(span) != NULL; span++) {
        json_object_set_new(counts, sampler_span_name(span),
                            json_integer((json_int_t)sampler_span_tokens(sampler, span)));
    }
    json_object_set_new(reply, "span_tokens", counts);
    json_object_set_new(reply, "open_span",
                        json_string(sampler_span_name(sampler_open_span(sampler))));
}

void report_stream(const request *asked, const sampler_chain *chain, const sampler_state *sampler,
                   json_t *reply) {
    const char *finish = sampler_finish_name(sampler_finish_reason(sampler), SAMPLER_WIRE_NATIVE);
    json_object_set_new(reply, "finish", finish == NULL ? json_null() : json_string(finish));
    if (finish != NULL) {
        json_object_set_new(reply, "finished_at",
                            json_integer((json_int_t)sampler_output_length(sampler)));
    }
    for (size_t at = 0; at < sampler_loop_count(sampler); at++) {
        report_loop(sampler_loop_at(sampler, at), reply);
    }
    /* Markers that are ordinary text may be known only once they have come. */
    const bool has_spans =
        sampler_chain_has_markers(chain) || setting_is(chain, "spans", "\"auto\"");
    if (has_spans) {
        report_spans(sampler, reply);
    }
    if (asked->pieces != NULL) {
        report_text(sampler, has_spans, reply);
    }
}
