#include "loops.h"

#include "scores.h"

static void append_to(json_t *reply, const char *key, json_t *item) {
    if (json_object_get(reply, key) == NULL) {
        json_object_set_new(reply, key, json_array());
    }
    json_array_append_new(json_object_get(reply, key), item);
}

static json_t *loop_extent(const sampler_loop *loop) {
    return json_pack("{sIsIsI}", "start", (json_int_t)loop->start, "period",
                     (json_int_t)loop->period, "count", (json_int_t)loop->count);
}

static json_t *loop_details(const sampler_loop *loop) {
    static const char *const rules[] = {[SAMPLER_LOOP_PATTERN] = "pattern",
                                        [SAMPLER_LOOP_CONSECUTIVE] = "consecutive",
                                        [SAMPLER_LOOP_NGRAM] = "ngram",
                                        [SAMPLER_LOOP_AUTO] = "auto"};
    return json_pack("{sssssssbsIsI}", "detector", rules[loop->rule], "kind",
                     sampler_loop_kind_name(loop->kind), "action",
                     sampler_loop_action_name(loop->action), "exact", loop->exact, "found_at",
                     (json_int_t)loop->found_at, "keep", (json_int_t)loop->keep);
}

void report_loop(const sampler_loop *loop, json_t *reply) {
    if (json_object_get(reply, "loop") == NULL) {
        json_object_set_new(reply, "loop", loop_extent(loop));
        json_object_set_new(reply, "loop_details", loop_details(loop));
    }
    json_t *whole = loop_extent(loop);
    json_object_update_new(whole, loop_details(loop));
    json_object_update_new(whole, json_pack("{sIsIsI}", "start_byte", (json_int_t)loop->start_byte,
                                            "keep_byte", (json_int_t)loop->keep_byte, "found_byte",
                                            (json_int_t)loop->found_byte));
    if (loop->rule == SAMPLER_LOOP_AUTO) {
        json_object_set_new(whole, "evidence", evidence_names(loop->evidence));
        json_object_set_new(whole, "score", json_integer(loop->score));
    }
    append_to(reply, "loops", whole);
    if (loop->action == SAMPLER_LOOP_ESCAPED) {
        append_to(reply, "escapes",
                  json_pack("{sIsIsIsI}", "found_at", (json_int_t)loop->found_at, "start",
                            (json_int_t)loop->start, "period", (json_int_t)loop->period, "keep",
                            (json_int_t)loop->keep));
    }
}
