#include "conversation.h"

#include "loops.h"
#include "messages.h"
#include "scores.h"

#include <stdlib.h>

static sampler_text_detector_def detector_for(const sampler_chain *chain) {
    sampler_text_detector_def def = sampler_text_detector_def_init();
    def.action = !setting_is(chain, "loop_detection", "\"auto\"") ? SAMPLER_TEXT_IGNORE
                 : setting_is(chain, "loop_action", "\"report\"") ? SAMPLER_TEXT_REPORT
                 : setting_is(chain, "hide_loops", "true")        ? SAMPLER_TEXT_HIDE
                                                                  : SAMPLER_TEXT_STOP;
    def.patience = setting_is(chain, "loop_patience", "\"short\"")  ? SAMPLER_PATIENCE_SHORT
                   : setting_is(chain, "loop_patience", "\"long\"") ? SAMPLER_PATIENCE_LONG
                                                                    : SAMPLER_PATIENCE_NORMAL;
    def.options = setting_is(chain, "stuck_detection", "\"auto\"") ? SAMPLER_TEXT_FIND_STUCK : 0;
    return def;
}

static bool refuse_token_rules(const sampler_chain *chain, sampler_error *error) {
    static const char *const names[] = {"max_pattern_size", "max_consecutive_tokens", "ngram_size"};
    for (size_t at = 0; at < sizeof names / sizeof *names; at++) {
        if (!setting_is(chain, names[at], "") && !setting_is(chain, names[at], "0")) {
            return COMPLAIN(error,
                            "the detector with %s counts tokens, which text does not have; give "
                            "output, or set loop_detection to auto",
                            names[at]);
        }
    }
    return true;
}

static bool add_message(sampler_text_detector *detector, sampler_role role, const json_t *parts,
                        sampler_error *error) {
    bool added = !sampler_text_detector_begin_message(detector, role, error);
    for (size_t at = 0, length = 0; added && at < json_array_size(parts); at++) {
        const json_t *part = json_array_get(parts, at);
        const char *text = text_of_part(part, &length);
        added = !sampler_text_detector_add_text(detector, span_of_part(part), text, length, error);
    }
    return added;
}

/* `scores` is null, or gets each change of the score, for which the text is fed byte by byte. */
static bool feed_reply(sampler_text_detector *detector, const json_t *parts, json_t *scores,
                       sampler_error *error) {
    for (size_t at = 0, fed = 0, length = 0; at < json_array_size(parts); at++) {
        const sampler_span span = span_of_part(json_array_get(parts, at));
        const char *text = text_of_part(json_array_get(parts, at), &length);
        /* A sampler closes a thought that loops, and the answer still comes. */
        const sampler_loop *loop = sampler_text_detector_stopped(detector);
        if (loop != NULL && loop->span == SAMPLER_SPAN_REASONING && span != loop->span) {
            sampler_text_detector_resume(detector);
        }
        const size_t step = scores != NULL ? 1 : length;
        for (size_t offset = 0; offset < length; offset += step) {
            if (sampler_text_detector_feed(detector, span, text + offset, step, error)) {
                return false;
            }
            fed += step;
            note_score(scores, fed, sampler_text_detector_score(detector),
                       sampler_text_detector_evidence(detector));
        }
    }
    return !sampler_text_detector_finish(detector, false, error);
}

static void report_safe_text(sampler_text_detector *detector, json_t *reply) {
    byte_buffer whole = {0};
    json_t *spans = json_array();
    sampler_span span = SAMPLER_SPAN_ANSWER;
    sampler_span before = span;
    bool is_all_answer = true;
    size_t length = 0;
    for (size_t start = 0;;) {
        const char *text = sampler_text_detector_take(detector, &span, &length);
        if (whole.length > start && (text == NULL || span != before)) {
            json_array_append_new(spans, json_pack("[ss%]", sampler_span_name(before),
                                                   whole.data + start, whole.length - start));
            start = whole.length;
        }
        if (text == NULL) {
            break;
        }
        append_bytes(&whole, text, length);
        is_all_answer &= span == SAMPLER_SPAN_ANSWER;
        before = span;
    }
    json_object_set_new(reply, "text", json_stringn(whole.data ? whole.data : "", whole.length));
    if (!is_all_answer) {
        json_object_set(reply, "spans", spans);
    }
    json_decref(spans);
    free(whole.data);
}

static bool report_reply(const request *asked, sampler_text_detector *detector, const json_t *parts,
                         json_t *reply, sampler_error *error) {
    if (asked->scores) {
        json_object_set_new(reply, "scores", json_array());
    }
    if (!feed_reply(detector, parts, json_object_get(reply, "scores"), error)) {
        return false;
    }
    const sampler_loop *stop = sampler_text_detector_stopped(detector);
    if (stop != NULL) {
        json_object_set_new(reply, "finish", json_string("loop"));
        json_object_set_new(reply, "finished_at", json_integer((json_int_t)stop->found_at));
    }
    for (size_t at = 0; at < sampler_text_detector_loop_count(detector); at++) {
        report_loop(sampler_text_detector_loop_at(detector, at), reply);
    }
    report_safe_text(detector, reply);
    return true;
}

bool report_conversation(const request *asked, const sampler_chain *chain, json_t *reply,
                         sampler_error *error) {
    const sampler_text_detector_def def = detector_for(chain);
    sampler_text_detector *detector = NULL;
    bool served =
        refuse_token_rules(chain, error) && !sampler_text_detector_create(&def, &detector, error);
    json_object_set_new(reply, "finish", json_null());
    const size_t count = json_array_size(asked->messages);
    for (size_t at = 0; served && at < count; at++) {
        sampler_role role = SAMPLER_ROLE_USER;
        json_t *parts = NULL;
        served = read_message(asked->messages, at, &role, &parts, error);
        if (served && role == SAMPLER_ROLE_ASSISTANT && at + 1 == count) {
            served = report_reply(asked, detector, parts, reply, error);
        }
        /* The reply too, since it is also an agent's step. */
        served = served && add_message(detector, role, parts, error);
        json_decref(parts);
    }
    if (served && sampler_text_detector_stuck_at(detector) > 0) {
        json_object_set_new(reply, "stuck_at",
                            json_integer((json_int_t)sampler_text_detector_stuck_at(detector)));
    }
    sampler_text_detector_destroy(detector);
    return served;
}
