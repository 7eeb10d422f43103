/* Which stages a chain gets, and in what order. */
#include "checks.h"

#define ALL_ON                                                                                     \
    "logit_bias+=1:1 bad_words_ids+=[2] no_repeat_ngram_size=2 min_tokens=1 repeat_penalty=2 "     \
    "dry_multiplier=1 top_n_sigma=1 top_h=0.5 top_k=5 typical_p=0.5 top_p=0.5 min_p=0.1 "          \
    "top_a=0.1 "                                                                                   \
    "epsilon_cutoff=0.1 eta_cutoff=0.1 xtc_probability=1 temperature=2 do_sample=1 "               \
    "adaptive_target=0.5"

/* A recipe, its stages, and its one warning or null. */
static void assert_orders(const char *const cases[][3], size_t count) {
    sampler_vocab *vocab = plain_vocab();
    for (size_t at = 0; at < count; at++) {
        sampler_chain *chain = chain_from(vocab, cases[at][0]);
        assert_stages(chain, cases[at][1]);
        assert_warning(chain, cases[at][2]);
        sampler_chain_destroy(chain);
    }
    sampler_vocab_destroy(vocab);
}

static void stage_that_an_engine_lacks_goes_before_the_next_one_that_it_has(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {ALL_ON,
         "bias bad_words no_repeat_ngram min_tokens penalties dry top_n_sigma top_h top_k typical "
         "top_p min_p top_a epsilon eta xtc temperature adaptive_p",
         NULL},
        {ALL_ON " dialect=transformers",
         "bias penalties no_repeat_ngram bad_words min_tokens xtc temperature dry top_n_sigma "
         "top_h top_k top_p min_p typical top_a epsilon eta adaptive_p",
         NULL},
        {ALL_ON " dialect=vllm",
         "bad_words no_repeat_ngram min_tokens bias penalties top_a epsilon eta xtc temperature "
         "min_p dry top_n_sigma top_h top_k typical top_p adaptive_p",
         NULL},
        {ALL_ON " dialect=mlx",
         "bias bad_words no_repeat_ngram min_tokens penalties typical top_p min_p top_a epsilon "
         "eta xtc dry top_n_sigma top_h top_k temperature adaptive_p",
         NULL},
    };
    assert_orders(cases, COUNT_OF(cases));
}

static void only_stages_that_are_on_and_that_the_engine_would_run_are_there(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"temperature=1 top_k=-1 top_n_sigma=-1 dry_base=3", "", NULL},
        {"dialect=llama.cpp", "top_k top_p min_p temperature", NULL},
        {"dialect=llama.cpp temperature=0", "top_k top_p min_p temperature", NULL},
        {"dialect=transformers repetition_penalty=2", "penalties temperature", NULL},
        {"dialect=vllm temperature=0 top_k=3 presence_penalty=1", "penalties temperature", NULL},
        {"dialect=vllm temperature=0 dry_multiplier=1", "dry temperature", NULL},
        {"dialect=transformers dry_multiplier=1", "dry temperature", NULL},
        {"dialect=vllm temperature=2 dry_multiplier=1 in_tool_call.temperature=0",
         "dry temperature dry", "in_tool_call"},
        {"dialect=mlx temperature=0 xtc_probability=1", "temperature", NULL},
        {"dialect=mlx temperature=0 dynatemp_range=1 top_k=3", "top_k temperature", NULL},
        {"dialect=llama.cpp mirostat=2 logit_bias+=1:1", "bias temperature mirostat", NULL},
        {"dialect=llama.cpp mirostat=2 top_k=9", "temperature mirostat", "top_k 9"},
        {"dialect=llama.cpp mirostat=2 samplers=top_k", "temperature mirostat", NULL},
        {"dialect=llama.cpp samplers=temp ignore_eos=1 eos_token_id=3", "bias temperature", NULL},
        {"dialect=vllm ignore_eos=1 eos_token_id=3", "", NULL},
        {"mirostat=2 top_k=9", "top_k mirostat", NULL},
    };
    assert_orders(cases, COUNT_OF(cases));
}

static void given_order_is_followed_and_what_it_leaves_out_is_reported(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"order=temperature,top_k,temperature top_k=3 temp=2", "temperature top_k temperature",
         NULL},
        {"order=top_k top_k=3 topP=0.5", "top_k", "topP 0.5 has no effect"},
        {"order=[] top_k=3", "", "top_k 3"},
        {"order=top_k,bias top_k=3 logit_bias+=1:1", "top_k bias", NULL},
        {"order=top_k top_k=3 logit_bias+=1:1", "bias top_k", "runs first"},
        {"dialect=llama.cpp samplers=top_k logit_bias+=1:1", "bias top_k", NULL},
        {"samplers=adaptive_p;top_k top_k=3 adaptive_target=0.5", "top_k adaptive_p", NULL},
        {"samplers=top_k adaptive_target=0.5", "", "adaptive_target"},
        {"dialect=llama.cpp samplers=temp;nucleus;typ_p typical=0.5", "temperature top_p typical",
         NULL},
        {"dialect=llama.cpp sampler_seq=tmk", "temperature min_p top_k", NULL},
        {"dialect=llama.cpp samplers=temp", "temperature", NULL},
        {"dialect=llama.cpp samplers=kft", "top_k temperature", "tfs_z"},
    };
    assert_orders(cases, COUNT_OF(cases));
}

static void setting_that_a_hand_built_chain_cannot_use_is_reported(void **state) {
    (void)state;
    sampler_vocab *vocab = plain_vocab();
    sampler_settings *settings = settings_from("max_tokens=5 min_keep=2 top_k=3");
    sampler_chain *chain = NULL;
    assert_ok(sampler_chain_create(settings, vocab, &chain, &error));
    assert_stages(chain, "");
    assert_warning(chain, "top_k 3");
    sampler_chain_destroy(chain);

    assert_ok(sampler_chain_create(NULL, vocab, &chain, &error));
    add_stage_from(chain, "top_k", "top_k=3 min_keep=2 topP=0.5");
    add_stage_from(chain, "dry", "");
    assert_stages(chain, "top_k dry");
    assert_warning(chain, "topP 0.5 has no effect on the top_k stage");
    char text[512];
    (void)sampler_chain_explain(chain, text, sizeof text);
    assert_non_null(strstr(text, "min_keep = 2 (stage)"));
    assert_non_null(strstr(text, "dry_multiplier = 2 (stage default)"));
    sampler_chain_destroy(chain);
    sampler_settings_destroy(settings);
    sampler_vocab_destroy(vocab);
}

static void instruction_set_that_is_not_there_is_reported(void **state) {
    (void)state;
    static const char *const names[] = {"scalar", "avx2", "neon"};
    sampler_vocab *vocab = plain_vocab();
    for (size_t at = 0; at < COUNT_OF(names); at++) {
        char recipe[32];
        (void)snprintf(recipe, sizeof recipe, "isa=%s", names[at]);
        sampler_chain *chain = chain_from(vocab, recipe);
        assert_warning(chain, strcmp(sampler_chain_isa(chain), names[at]) == 0 ? NULL : names[at]);
        sampler_chain_destroy(chain);
    }
    sampler_vocab_destroy(vocab);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stage_that_an_engine_lacks_goes_before_the_next_one_that_it_has),
        cmocka_unit_test(only_stages_that_are_on_and_that_the_engine_would_run_are_there),
        cmocka_unit_test(given_order_is_followed_and_what_it_leaves_out_is_reported),
        cmocka_unit_test(setting_that_a_hand_built_chain_cannot_use_is_reported),
        cmocka_unit_test(instruction_set_that_is_not_there_is_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
