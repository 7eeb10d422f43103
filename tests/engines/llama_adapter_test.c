/* usage: llama-adapter-test MODEL.gguf
 * The adapter, driven through llama.cpp's own calls, on made-up rows over a real vocabulary. */
#include "../../bindings/llama_cpp/sampler_llama.h"
#include "../../examples/llama_cpp/decoder.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

enum { SEED = 7, FIRST = 1000, SECOND = 500, THIRD = 2000, STEPS = 20 };

static struct llama_model *model;
static const struct llama_vocab *model_vocab;
static sampler_vocab *vocab;
static sampler_chain *chain;
static llama_token_data *row;

/* `settings` alternates names and values, and ends with null. */
static struct llama_sampler *create(const char *const *settings) {
    sampler_settings *values;
    assert_int_equal(sampler_settings_create(NULL, &values, NULL), SAMPLER_OK);
    for (; *settings; settings += 2) {
        assert_int_equal(sampler_settings_set_string(values, settings[0], settings[1], NULL), 0);
    }
    sampler_chain_destroy(chain);
    assert_int_equal(sampler_chain_compile(values, vocab, &chain, NULL), SAMPLER_OK);
    sampler_settings_destroy(values);
    struct llama_sampler *adapter;
    assert_int_equal(sampler_llama_create(chain, model_vocab, SEED, &adapter, NULL), SAMPLER_OK);
    return adapter;
}
#define CREATE(...) create((const char *const[]){__VA_ARGS__, NULL})

static llama_token_data_array whole_row(void) {
    size_t size = sampler_vocab_size(vocab);
    for (size_t i = 0; i < size; i++) {
        row[i] = (llama_token_data){(llama_token)i, -20.0F - (float)(i % 97), 0.0F};
    }
    row[FIRST].logit = 3.0F;
    row[SECOND].logit = 2.8F;
    row[THIRD].logit = 2.6F;
    return (llama_token_data_array){row, size, -1, false};
}

static llama_token step_on(struct llama_sampler *sampler, llama_token_data_array candidates) {
    llama_sampler_apply(sampler, &candidates);
    assert_in_range(candidates.selected, 0, candidates.size - 1);
    llama_token token = candidates.data[candidates.selected].id;
    llama_sampler_accept(sampler, token);
    return token;
}

static llama_token step(struct llama_sampler *sampler) {
    return step_on(sampler, whole_row());
}

static void tokens_accepted_without_an_apply_are_prompt(void **state) {
    (void)state;
    struct llama_sampler *adapter = CREATE("temperature", "0", "presence_penalty", "1");
    const sampler_state *sampler = sampler_llama_state(adapter);
    llama_sampler_accept(adapter, llama_vocab_eos(model_vocab));
    llama_sampler_accept(adapter, FIRST);
    assert_int_equal(sampler_finish_reason(sampler), SAMPLER_FINISH_NONE);
    assert_int_equal(step(adapter), SECOND);
    assert_int_equal(sampler_history_length(sampler), 3);
    assert_int_equal(sampler_output_length(sampler), 1);
    llama_sampler_free(adapter);
}

static void a_finish_selects_the_end_token_until_the_next_turn(void **state) {
    (void)state;
    struct llama_sampler *adapter = CREATE("temperature", "0", "max_consecutive_tokens", "3");
    const sampler_state *sampler = sampler_llama_state(adapter);
    for (int i = 0; i < 5; i++) {
        assert_int_equal(step(adapter), i < 3 ? FIRST : llama_vocab_eos(model_vocab));
    }
    assert_int_equal(sampler_finish_reason(sampler), SAMPLER_FINISH_LOOP);
    assert_int_equal(sampler_history_length(sampler), 3);
    assert_null(sampler_llama_error(adapter));

    llama_sampler_accept(adapter, THIRD);
    assert_int_equal(step(adapter), FIRST);
    assert_int_equal(sampler_output_length(sampler), 1);
    llama_sampler_free(adapter);
}

static void candidates_that_top_k_cut_and_sorted_give_the_same_draws(void **state) {
    (void)state;
    struct llama_sampler *alone = CREATE("top_k", "3");
    struct llama_sampler *both = llama_sampler_chain_init(llama_sampler_chain_default_params());
    llama_sampler_chain_add(both, llama_sampler_init_top_k(10));
    llama_sampler_chain_add(both, llama_sampler_clone(alone));
    int firsts = 0;
    for (int i = 0; i < STEPS; i++) {
        llama_token token = step(alone);
        assert_int_equal(step(both), token);
        firsts += token == FIRST;
    }
    assert_in_range(firsts, 1, STEPS - 1);
    llama_sampler_free(both);
    llama_sampler_free(alone);
}

static void a_whole_row_out_of_order_is_read_by_id(void **state) {
    (void)state;
    struct llama_sampler *adapter = CREATE("temperature", "0", "presence_penalty", "1");
    llama_sampler_accept(adapter, FIRST);
    llama_token_data_array candidates = whole_row();
    llama_token_data first = row[FIRST];
    row[FIRST] = row[SECOND];
    row[SECOND] = first;
    assert_int_equal(step_on(adapter, candidates), SECOND);
    llama_sampler_free(adapter);
}

static void a_clone_keeps_the_penalties_and_then_goes_its_own_way(void **state) {
    (void)state;
    struct llama_sampler *adapter = CREATE("temperature", "0", "presence_penalty", "1");
    assert_int_equal(step(adapter), FIRST);
    struct llama_sampler *clone = llama_sampler_clone(adapter);
    assert_int_equal(step(adapter), SECOND);
    llama_sampler_free(adapter);
    assert_int_equal(step(clone), SECOND);
    assert_int_equal(step(clone), THIRD);
    llama_sampler_free(clone);
}

static void a_reset_repeats_the_draws(void **state) {
    (void)state;
    struct llama_sampler *adapter = CREATE("frequency_penalty", "0.1");
    llama_token tokens[STEPS];
    for (int i = 0; i < STEPS; i++) {
        tokens[i] = step(adapter);
    }
    llama_sampler_reset(adapter);
    for (int i = 0; i < STEPS; i++) {
        assert_int_equal(step(adapter), tokens[i]);
    }
    llama_sampler_free(adapter);
}

static void expect_failure_until_reset(struct llama_sampler *adapter,
                                       llama_token_data_array candidates, sampler_status status) {
    assert_int_equal(step_on(adapter, candidates), llama_vocab_eos(model_vocab));
    assert_int_equal(step(adapter), llama_vocab_eos(model_vocab));
    assert_non_null(sampler_llama_error(adapter));
    assert_int_equal(sampler_llama_error(adapter)->status, status);
    assert_int_equal(sampler_history_length(sampler_llama_state(adapter)), 0);
    llama_sampler_reset(adapter);
    assert_null(sampler_llama_error(adapter));
    assert_int_equal(step(adapter), FIRST);
    llama_sampler_reset(adapter);
}

static void a_failure_selects_the_end_token_and_keeps_its_cause(void **state) {
    (void)state;
    struct llama_sampler *adapter = CREATE("temperature", "0");
    llama_token_data_array candidates = whole_row();
    row[THIRD].logit = NAN;
    expect_failure_until_reset(adapter, candidates, SAMPLER_ERROR_NAN);

    llama_token_data banned = {FIRST, -INFINITY, 0.0F};
    expect_failure_until_reset(adapter, (llama_token_data_array){&banned, 1, -1, false},
                               SAMPLER_ERROR_NO_CANDIDATES);
    expect_failure_until_reset(adapter, (llama_token_data_array){NULL, 0, -1, false},
                               SAMPLER_ERROR_NO_CANDIDATES);

    llama_sampler_accept(adapter, LLAMA_TOKEN_NULL);
    expect_failure_until_reset(adapter, whole_row(), SAMPLER_ERROR_TOKEN);
    llama_sampler_free(adapter);
}

static void another_sampler_is_not_taken_for_the_adapter(void **state) {
    (void)state;
    struct llama_sampler *other = llama_sampler_init_top_k(1);
    assert_null(sampler_llama_state(other));
    assert_null(sampler_llama_error(other));
    llama_sampler_free(other);
}

static void control_tokens_are_special_and_keep_their_spelling(void **state) {
    (void)state;
    const llama_token control = llama_vocab_bos(model_vocab);
    struct llama_sampler *adapter = CREATE("stop", llama_vocab_get_text(model_vocab, control));
    sampler_state *sampler = sampler_llama_state(adapter);
    assert_int_equal(sampler_accept(sampler, control, NULL), SAMPLER_OK);
    assert_int_equal(sampler_finish_reason(sampler), SAMPLER_FINISH_STOP_STRING);
    assert_int_equal(sampler_text_length(sampler), 0);
    llama_sampler_free(adapter);
}

/* Stands in for llama.cpp's, since the test model suppresses nothing. */
const llama_token *llama_vocab_get_suppress_tokens(const struct llama_vocab *of, int32_t *count) {
    static const llama_token suppressed[] = {FIRST, THIRD};
    *count = of == model_vocab ? 2 : 0;
    return suppressed;
}

static void the_models_suppressed_tokens_become_a_setting(void **state) {
    (void)state;
    sampler_settings *settings;
    char ids[32];
    assert_int_equal(sampler_settings_create(NULL, &settings, NULL), SAMPLER_OK);
    assert_int_equal(sampler_llama_suppress_tokens(model_vocab, settings, NULL), SAMPLER_OK);
    sampler_settings_format(settings, "suppress_tokens", ids, sizeof ids);
    assert_string_equal(ids, "[1000, 2000]");
    sampler_settings_destroy(settings);
}

static void sampling_straight_from_the_logits_matches_llama_sampler_sample(void **state) {
    (void)state;
    struct llama_sampler *usual =
        CREATE("top_p", "0.95", "presence_penalty", "1", "max_tokens", "6");
    struct llama_sampler *straight = llama_sampler_clone(usual);
    decoder sequence = decoder_start(model, "Once upon a time", 1);
    for (int i = 0; i < 8; i++) {
        llama_token token = llama_sampler_sample(usual, sequence.context, -1);
        assert_int_equal(sampler_llama_sample(straight, sequence.context, -1), token);
        assert_true((i < 6) == (token != llama_vocab_eos(model_vocab)));
        decoder_feed(&sequence, token);
    }
    assert_int_equal(sampler_history_length(sampler_llama_state(straight)), 6);
    llama_sampler_reset(straight);
    assert_int_equal(sampler_llama_sample(straight, NULL, -1), llama_vocab_eos(model_vocab));
    assert_non_null(sampler_llama_error(straight));
    assert_int_equal(sampler_llama_sample(NULL, sequence.context, -1), LLAMA_TOKEN_NULL);
    decoder_close(&sequence);
    llama_sampler_free(straight);
    llama_sampler_free(usual);
}

int main(int argc, char **argv) {
    if (argc != 2) {
        die("expected a model", "");
    }
    model = load_model(argv[1]);
    model_vocab = llama_model_get_vocab(model);
    sampler_error error;
    check(sampler_llama_vocab_create(model_vocab, &vocab, &error), &error);
    row = calloc(sampler_vocab_size(vocab), sizeof *row);

    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tokens_accepted_without_an_apply_are_prompt),
        cmocka_unit_test(a_finish_selects_the_end_token_until_the_next_turn),
        cmocka_unit_test(candidates_that_top_k_cut_and_sorted_give_the_same_draws),
        cmocka_unit_test(a_whole_row_out_of_order_is_read_by_id),
        cmocka_unit_test(a_clone_keeps_the_penalties_and_then_goes_its_own_way),
        cmocka_unit_test(sampling_straight_from_the_logits_matches_llama_sampler_sample),
        cmocka_unit_test(a_reset_repeats_the_draws),
        cmocka_unit_test(a_failure_selects_the_end_token_and_keeps_its_cause),
        cmocka_unit_test(control_tokens_are_special_and_keep_their_spelling),
        cmocka_unit_test(the_models_suppressed_tokens_become_a_setting),
        cmocka_unit_test(another_sampler_is_not_taken_for_the_adapter),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    free(row);
    sampler_chain_destroy(chain);
    sampler_vocab_destroy(vocab);
    llama_model_free(model);
    return failures;
}
