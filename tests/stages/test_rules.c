/* Each rule by a worked example, on the vocabulary of words_def. */
#include "support/rig.h"

/* Rows list logits from id 0, where `7:` jumps to an id; the rest are banned. In `wanted`, whose
 * softmax is the final distribution, x is a token that is out. A row that starts with p lists
 * probabilities instead. */
typedef struct example {
    const char *name, *recipe, *prompt, *output, *logits, *wanted;
} example;

#define TEN(ids) ids ids ids ids ids ids ids ids ids ids
#define SIXTY_THREE(ids) TEN(ids) TEN(ids) TEN(ids) TEN(ids) TEN(ids) TEN(ids) ids ids ids
#define DRY "dry_multiplier=1 dry_base=2 "
#define HF "dialect=transformers do_sample=1 "
#define MLX "dialect=mlx temperature=1 "
#define XTC "xtc_probability=1 "

// clang-format off
static example examples[] = {
{"nothing_set_is_a_plain_softmax", "", "0 0", "1 1", "1 2 3", "1 2 3"},
{"infinite_logits_share_the_mass", "", "", "", "inf 9 inf", "0 x 0"},
{"infinite_logits_stay_equal_under_a_penalty", "presence_penalty=1", "0", "", "inf inf", "0 0"},
{"banned_infinite_logit_does_not_take_over", "logit_bias+=0:-inf", "", "", "inf 1 2", "x 1 2"},
{"nan_is_banned_on_request", "nan_policy=ban", "", "", "1 nan 2", "1 x 2"},

{"bias_adds", "logit_bias+=0:2 logit_bias+=2:-0.5", "", "", "1 1 1", "3 1 0.5"},
{"biases_of_one_token_add_up", "logit_bias+=0:2 logit_bias+=0:1", "", "", "0 0", "3 0"},
{"negative_infinite_bias_bans", "logit_bias+=1:-inf", "", "", "0 9 0", "0 x 0"},
{"positive_infinite_bias_forces", "logit_bias+=1:inf", "", "", "9 0 9", "x 0 x"},
{"bias_never_revives", "logit_bias+=1:inf logit_bias+=2:1e30", "", "", "0 x x 1", "0 x x 1"},
{"bias_moves_a_token_into_top_k", "logit_bias+=0:9 top_k=2", "", "", "0 1 2 3", "9 x x 3"},

{"bad_word_bans_its_last_id", "bad_words_ids+=[0,1,2]", "0", "1", "0 0 0", "0 0 x"},
{"bad_word_needs_its_whole_lead", "bad_words_ids+=[0,1,2]", "1", "1", "0 0 0", "0 0 0"},
{"bad_word_of_one_id_always_bans", "bad_words_ids+=[1]", "", "", "0 0 0", "0 x 0"},
{"ngram_is_not_completed_twice", "no_repeat_ngram_size=3", "0 1 2 1 1", "0 1", "0 0 0", "0 0 x"},
{"ngram_may_overlap_itself", "no_repeat_ngram_size=3", "", "0 0 0", "0 0", "x 0"},
{"ngram_of_one_bans_all_seen", "no_repeat_ngram_size=1", "0", "2", "0 0 0", "x 0 x"},
{"min_tokens_bans_the_ends", "min_tokens=2 stop_token_ids=[1]", "0 0", "0", "0 0 15:0", "0"},
{"min_tokens_lifts_when_reached", "min_tokens=2", "", "0 0", "0 15:0", "0 15:0"},
{"min_length_counts_the_prompt", "min_length=3", "0 0", "0", "0 15:0", "0 15:0"},

{"repetition_divides_gains_and_multiplies_losses", "repetition_penalty=2", "0 1", "", "4 -1 4",
 "2 -2 4"},
{"token_seen_50_times_is_penalized_like_one_seen_once", "repetition_penalty=2",
 TEN("0 0 0 0 0 ") "1", "", "4 4 4", "2 2 4"},
{"token_outside_window_is_not_penalized", "repetition_penalty=2 penalty_window=2", "0 1 2", "",
 "4 4 4", "4 2 2"},
{"default_window_holds_64_tokens", "presence_penalty=1", "0 1 " SIXTY_THREE("2 "), "", "0 0 0",
 "0 -1 -1"},
{"window_of_minus_one_is_everything", "presence_penalty=1 penalty_window=-1",
 "0 1 " SIXTY_THREE("2 "), "", "0 0 0 0", "-1 -1 -1 0"},
{"window_of_zero_is_off", "presence_penalty=1 penalty_window=0", "0", "", "0 0", "0 0"},
{"frequency_counts_and_presence_does_not", "frequency_penalty=1 presence_penalty=0.5", "0 0 0 1",
 "", "0 0 0", "-3.5 -1.5 0"},
{"repetition_comes_before_frequency", "repetition_penalty=2 frequency_penalty=3", "0", "", "2 0",
 "-2 0"},
{"prompt_can_be_spared", "presence_penalty=1 penalize_prompt=0", "0", "1", "0 0 0", "0 -1 0"},
{"exempt_token_is_spared", "presence_penalty=1 penalty_exempt=[0]", "0 1", "", "0 0", "0 -1"},
{"penalty_moves_the_best_out_of_top_k", "presence_penalty=5 top_k=2", "0", "", "3 2 1", "x 2 1"},
{"penalty_never_bans", "frequency_penalty=3e38", "0 0 0", "", "0", "0"},
{"penalty_never_revives", "presence_penalty=-3e38", "0", "", "x 0", "x 0"},
{"penalty_after_temperature_sees_the_scaled_logit",
 "order+=temperature order+=penalties temperature=0.5 repetition_penalty=2 presence_penalty=1",
 "0", "", "2 1", "1 2"},

{"dry_penalizes_the_token_that_extends_a_repeat", DRY, "0 1 2 0 1", "", "0 0 0", "0 0 -1"},
{"dry_grows_with_the_match", DRY, "3 3 0 1 2", "3 3 0 1", "0 0 0", "0 0 -4"},
{"dry_leaves_a_short_repeat_alone", DRY, "1 2 0 1", "", "0 0 0", "0 0 0"},
{"dry_match_may_overlap", DRY, "0 0 0 0 0", "", "0 0", "-4 0"},
{"dry_takes_the_longest_match", DRY, "3 0 1 2 0 1 2 3 0 1", "", "0 0 0", "0 0 -2"},
{"dry_window_cuts_the_match", DRY "dry_window=6", "3 0 1 2 3 0 1", "", "0 0 0", "0 0 -1"},
{"dry_window_of_zero_is_off", DRY "dry_window=0", "0 0 0 0", "", "0 0", "0 0"},
{"dry_match_ends_at_a_breaker", DRY, "3 4 0 1 2 3 4 0 1", "", "0 0 0", "0 0 -1"},
{"token_that_contains_a_breaker_is_one", DRY, "0 5 1 2 0 5 1", "", "0 0 0", "0 0 0"},
{"dry_spares_a_one_token_breaker", DRY, "0 1 4 0 1", "", "0 4:0", "0 4:0"},
{"dry_breakers_can_be_emptied", DRY "dry_sequence_breakers=[]", "0 1 4 0 1", "", "0 4:0", "0 4:-1"},
{"dry_breaker_may_be_ids", DRY "dry_sequence_breakers+=[3,3]", "3 3 0 1 2 3 3 0 1", "", "0 0 0",
 "0 0 -1"},
{"dry_breaker_may_span_tokens", DRY "dry_sequence_breakers+=TO", "6 9 7 0 1 2 6 9 7 0 1", "",
 "0 0 0", "0 0 -1"},
{"dry_passes_over_a_breaker_that_starts_before_its_window",
 DRY "dry_window=4 dry_sequence_breakers+=[1,0,0]", "1 0 0 0 0", "", "0 0", "-2 0"},
{"dry_with_no_allowance_spares_the_first_token", DRY "dry_allowed_length=0", "0 1 2", "", "0 0 0",
 "0 -1 -1"},
{"dry_takes_the_breaker_that_starts_last",
 DRY "dry_sequence_breakers+=[3,14,0] dry_sequence_breakers+=[14]", "3 14 0 1 2 3 14 0 1", "",
 "0 0 0", "0 0 -1"},

{"top_n_sigma_keeps_what_equals_its_cut", "top_n_sigma=2", "", "", "0 2 0 2", "0 2 0 2"},
{"top_n_sigma_uses_the_population_deviation", "top_n_sigma=1.9", "", "", "0 2 0 2 x", "x 2 x 2"},
{"top_h_keeps_a_share_of_the_entropy", "top_h=0.6", "", "", "0 0 0 0", "0 0"},
{"top_h_of_one_keeps_all", "top_h=1", "", "", "0 1 2", "0 1 2"},
{"top_k_keeps_exactly_k_with_lower_ids_first", "top_k=2", "", "", "1 1 2 1", "1 x 2"},
{"typical_may_drop_the_best", "typical_p=0.35", "", "", "p .4 .2 .2 .1 .1", "p 0 .2 .2"},
{"typical_must_exceed_its_mass", "typical_p=0.5", "", "", "0 0 0 0", "0 0 0"},
{"top_p_need_only_reach_its_mass", "top_p=0.5", "", "", "0 0 0 0", "0 0"},
{"top_p_of_zero_keeps_one", "top_p=0", "", "", "1 2 2", "x 2"},
{"top_p_sees_what_top_k_left", "top_k=2 top_p=0.55", "", "", "p .4 .3 .2 .1", "0"},
{"min_p_is_relative_to_the_best", "min_p=0.45", "", "", "p .4 .3 .2 .1", "p .4 .3 .2"},
{"min_p_keeps_what_equals_its_cut", "min_p=1", "", "", "2 1 2", "2 x 2"},
{"top_a_squares_the_best", "top_a=0.9", "", "", "p .5 .3 .2", "p .5 .3"},
{"top_a_keeps_what_equals_its_cut", "top_a=1", "", "", "0 0", "0 0"},
{"epsilon_is_absolute", "epsilon_cutoff=0.15", "", "", "p .4 .3 .2 .1", "p .4 .3 .2"},
{"epsilon_keeps_what_equals_its_cut", "epsilon_cutoff=0.25", "", "", "0 0 0 0", "0 0 0 0"},
{"eta_yields_to_entropy", "eta_cutoff=0.36", "", "", "p .4 .3 .2 .1", "p .4 .3 .2"},
{"min_keep_is_a_floor", "top_k=1 top_p=0 min_p=1 min_keep=3", "", "", "1 4 3 2", "x 4 3 2"},
{"min_keep_revives_nothing", "top_k=1 min_keep=9", "", "", "1 x 2", "1 x 2"},

{"xtc_keeps_the_least_likely_top_choice", XTC, "", "", "p .5 .3 .15 .05", "p 0 0 .15 .05"},
{"xtc_needs_two_top_choices", XTC, "", "", "p .9 .05 .05", "p .9 .05 .05"},
{"xtc_counts_what_equals_its_threshold", XTC "xtc_threshold=0.5", "", "", "0 0", "x 0"},
{"xtc_yields_to_min_keep", XTC "min_keep=3", "", "", "p .5 .3 .15 .05", "p .5 .3 .15 .05"},
{"xtc_may_leave_exactly_min_keep", XTC "min_keep=2", "", "", "p .5 .3 .15 .05", "p 0 0 .15 .05"},
{"protected_token_cancels_xtc", XTC "xtc_protected=[1]", "", "", "p .5 .3 .2", "p .5 .3 .2"},
{"protected_survivor_does_not", XTC "xtc_protected=[2]", "", "", "p .5 .3 .2", "x x 0"},

{"temperature_divides", "temperature=0.5", "", "", "1 2 3", "2 4 6"},
{"greedy_takes_the_lowest_id_of_a_tie", "temperature=0", "", "", "1 3 3", "x 0"},
{"temperature_comes_last", "temperature=0.1 top_p=0.6", "", "", "p .5 .3 .2",
 "p 9765625 59049"},
{"dynamic_temperature_follows_entropy", "dynatemp_range=0.5", "", "", "p .8 .2",
 "0 -1.13451386"},
{"dynamic_temperature_has_an_exponent", "dynatemp_range=0.5 dynatemp_exponent=2", "", "",
 "p .8 .2", "0 -1.35754140"},
{"dynamic_temperature_stays_above_zero", "dynatemp_range=3", "", "", "p .8 .2", "0 -0.48006663"},
{"mirostat_2_starts_at_twice_tau", "mirostat=2 mirostat_tau=1", "", "", "p .4 .3 .2 .1", "p .4 .3"},
{"mirostat_1_has_a_limit_at_exponent_one", "temperature=1.4426950408889634 mirostat=1 mirostat_tau=1",
 "", "", "1 0", "0"},
{"adaptive_p_favours_its_target", "adaptive_target=0.2", "", "", "p .8 .2", "-8.33333333 5"},

{"transformers_is_greedy_unless_asked", "dialect=transformers", "", "", "1 2", "x 0"},
{"transformers_top_k_keeps_ties", HF "top_k=2", "", "", "2 1 1 0", "2 1 1"},
{"transformers_passes_over_an_end_token_as_bad_word", HF "bad_words_ids+=[15]", "", "", "0 15:0",
 "0 15:0"},
{"vllm_presence_spares_the_prompt", "dialect=vllm presence_penalty=1 repetition_penalty=2", "0",
 "1", "2 2 2", "1 0 2"},
{"vllm_bad_words_spare_the_prompt", "dialect=vllm bad_words_ids+=[0,1]", "0", "", "0 0", "0 0"},
{"vllm_raises_a_tiny_temperature", "dialect=vllm temperature=1e-5", "", "", "0 0.03125", "0 3.125"},
{"mlx_xtc_must_exceed_its_threshold", MLX XTC "xtc_threshold=0.5", "", "", "0 0", "0 0"},
{"mlx_xtc_keeps_ties", MLX XTC, "", "", "p .5 .25 .25", "x 0 0"},
{"mlx_xtc_spares_only_the_protected", MLX XTC "xtc_protected=[0]", "", "", "p .5 .3 .2",
 "p .5 0 .2"},
{"mlx_greedy_skips_the_filters", MLX XTC "temperature=0", "", "", "p .5 .3 .2", "0"},
};
// clang-format on

static void parse_row(const char *text, double *logits) {
    const bool as_probabilities = text[0] == 'p';
    for (size_t id = 0; id < WORDS_SIZE; id++) {
        logits[id] = -INFINITY;
    }
    text += as_probabilities;
    for (size_t id = 0; *(text += strspn(text, " ")); id++) {
        const size_t length = strcspn(text, " ");
        const char *colon = memchr(text, ':', length);
        id = colon ? strtoul(text, NULL, 10) : id;
        const double value = *text == 'x' ? -INFINITY : strtod(colon ? colon + 1 : text, NULL);
        logits[id] = as_probabilities ? log(value) : value;
        text += length;
    }
}

static void gives_the_wanted_distribution(void **state) {
    const example *e = *state;
    double given[WORDS_SIZE];
    double wanted[WORDS_SIZE];
    parse_row(e->logits, given);
    parse_row(e->wanted, wanted);
    float logits[WORDS_SIZE];
    double sum = 0;
    for (size_t id = 0; id < WORDS_SIZE; id++) {
        logits[id] = (float)given[id];
        sum += exp(wanted[id]);
    }
    test_rig rig = rig_open_words(e->recipe);
    feed_prompt(rig.sampler, e->prompt);
    feed_output(rig.sampler, e->output);
    const sampler_row row = sampler_row_f32(logits, WORDS_SIZE);
    float p[WORDS_SIZE];
    const sampler_token token = draw_with(rig.sampler, &row, p, WORDS_SIZE);
    assert_true(p[token] > 0);
    for (size_t id = 0; id < WORDS_SIZE; id++) {
        const double share = exp(wanted[id]) / sum;
        require(fabs(p[id] - share) <= 1e-5 * share, "token %d has p = %.7g; wanted %.7g", (int)id,
                p[id], share);
    }
    rig_close(&rig);
}

int main(void) {
    struct CMUnitTest tests[COUNT_OF(examples)];
    for (size_t i = 0; i < COUNT_OF(examples); i++) {
        tests[i] = (struct CMUnitTest){examples[i].name, gives_the_wanted_distribution, NULL, NULL,
                                       &examples[i]};
    }
    return cmocka_run_group_tests(tests, NULL, NULL);
}
