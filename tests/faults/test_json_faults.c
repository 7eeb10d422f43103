/* The JSON part under failed allocations, and past its limits. */
#include "support/ledger.h"
#include "support/rig.h"

#include <sampler_json.h>

#include <jansson.h>
#include <stdio.h>

static memory_ledger ledger; /* Jansson's allocator takes no context */

static void *allocate_for_jansson(size_t size) {
    return ledger.allocator.allocate(&ledger, size);
}

static void release_for_jansson(void *memory) {
    ledger.allocator.release(&ledger, memory);
}

static sampler_status read_and_write(const char *text, char *written, size_t capacity) {
    sampler_settings *settings = NULL;
    size_t length = 0;
    sampler_status status =
        sampler_settings_from_json(text, strlen(text), &ledger.allocator, &settings, NULL);
    assert_true((status == SAMPLER_OK) == (settings != NULL));
    status = status ? status : sampler_settings_to_json(settings, written, capacity, &length, NULL);
    sampler_settings_destroy(settings);
    assert_int_equal(ledger.live_blocks, 0);
    return status;
}

/* Jansson's are left alone: version 2.14's lexer overruns its buffer if that fails to grow. */
static void each_failed_allocation_is_reported_and_leaks_nothing(void **state) {
    (void)state;
    const char *text =
        "{\"logit_bias\": {\"1\": -Infinity, \"2\": 0.5}, \"stop\": [\"a\", \"b\"], \"top_kk\": 1,"
        "\"tfs_z\": 0.9, \"options\": {\"top_k\": 4, \"temp\": \"0.5\"}, \"topK\": 4, \"isa\": "
        "\"scalar\","
        "\"bad_words_ids\": [[1, 2]], \"eos_token_id\": [3, 4], \"eos_token_ids\": [4, 3], "
        "\"ignore_eos\": true,"
        "\"samplers\": [\"top_k\"], \"loop_detection\": \"auto\", \"dry_sequence_breakers\": "
        "[\"a\", [1]],"
        "\"repetition_detection\": {\"min_count\": 3}, \"xtc_protected\": []}";

    char written[1000];
    ledger_init(&ledger);
    assert_int_equal(read_and_write(text, written, sizeof written), SAMPLER_OK);
    const size_t allocations = ledger.calls;
    for (size_t failing = 1; failing <= allocations; failing++) {

        ledger_init(&ledger);
        ledger.failing_call = failing;
        const sampler_status status = read_and_write(text, written, sizeof written);
        require(status == SAMPLER_ERROR_MEMORY, "failing allocation %d of %d gave status %d",
                (int)failing, (int)allocations, (int)status);
    }
}

static sampler_status read_repeated(const char *head, const char *item, size_t count,
                                    const char *tail) {
    char *text = must_allocate(strlen(head) + count * strlen(item) + strlen(tail) + 1, 1);
    size_t length = (size_t)sprintf(text, "%s", head);
    const size_t item_length = strlen(item);
    for (size_t i = 0; i < count; i++) {
        memcpy(text + length, item, item_length + 1);
        length += item_length;
    }
    length += (size_t)sprintf(text + length, "%s", tail);
    ledger_init(&ledger);
    json_set_alloc_funcs(allocate_for_jansson, release_for_jansson);
    sampler_settings *settings = NULL;
    const sampler_status status = sampler_settings_from_json(text, length, NULL, &settings, NULL);
    json_set_alloc_funcs(malloc, free);
    sampler_settings_destroy(settings);
    free(text);
    return status;
}

static void text_past_a_limit_is_refused_without_allocating(void **state) {
    (void)state;
    assert_int_equal(read_repeated("{\"a\": ", "[", SAMPLER_MAX_JSON_DEPTH, ""),
                     SAMPLER_ERROR_LIMIT);
    assert_int_equal(ledger.calls, 0);
    assert_int_equal(read_repeated("{\"a\": [", "0,", SAMPLER_MAX_JSON_VALUES - 3, "0]}"),
                     SAMPLER_ERROR_LIMIT);
    assert_int_equal(ledger.calls, 0);
    assert_int_equal(read_repeated("{\"a\": [", "[],", SAMPLER_MAX_JSON_CONTAINERS - 2, "[]]}"),
                     SAMPLER_ERROR_LIMIT);
    assert_int_equal(ledger.calls, 0);
    sampler_settings *settings = NULL;
    assert_refused(
        sampler_settings_from_json("{}", SAMPLER_MAX_JSON_BYTES + 1, NULL, &settings, &error),
        SAMPLER_ERROR_LIMIT, "bytes");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_failed_allocation_is_reported_and_leaks_nothing),
        cmocka_unit_test(text_past_a_limit_is_refused_without_allocating),

    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
