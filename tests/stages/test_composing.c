/* Stages added by name, and a caller's own. */
#include "support/rig.h"

static const float four[4] = {1, 4, 2, 3};

static bool smooth(void *context, void *state, const sampler_stage_view *view) {
    (void)state;
    double best = -INFINITY;
    for (size_t i = 0; i < view->count; i++) {
        assert_true(i == 0 || view->ids[i - 1] < view->ids[i]);
        best = fmax(best, view->logits[i]);
    }
    for (size_t i = 0; i < view->count; i++) {
        view->logits[i] = best - *(double *)context * pow(best - view->logits[i], 2);
    }
    return true;
}

static bool overwrite_first(void *context, void *state, const sampler_stage_view *view) {
    (void)state;
    view->logits[0] = *(double *)context;
    return true;
}

static bool give_up(void *context, void *state, const sampler_stage_view *view) {
    (void)context, (void)state, (void)view;
    return false;
}

static test_rig open_with(size_t size, const char *recipe, size_t position, sampler_stage_def def) {
    test_rig rig = rig_open(size, recipe);
    assert_ok(sampler_chain_add_custom_stage(rig.chain, position, &def, &error));
    rig_restart(&rig);
    return rig;
}

static void own_stage_sees_earlier_stages_and_feeds_later_ones(void **state) {
    (void)state;
    double factor = 0.25;
    test_rig rig = open_with(4,
                             "order+=temperature order+=top_k order+=bias temperature=0.5 "
                             "top_k=3 logit_bias+=2:1",
                             2, sampler_stage_def_init("quadratic", smooth, &factor));
    assert_string_equal(sampler_chain_stage_name(rig.chain, 2), "quadratic");
    assert_null(sampler_chain_stage_name(rig.chain, 4));
    const sampler_row row = sampler_row_f32(four, 4);
    float p[4];
    draw_with(rig.sampler, &row, p, 4);
    assert_true(p[0] == 0);
    assert_near(p[2] / p[1], exp(-3), 1e-6);
    assert_near(p[3] / p[1], exp(-1), 1e-6);
    rig_close(&rig);
}

static void own_stage_works_on_a_wide_row(void **state) {
    (void)state;
    enum { SIZE = 5000 };
    static float logits[SIZE];
    static float p[SIZE];
    logits[4000] = 2;
    double factor = 2;
    test_rig rig = open_with(SIZE, "logit_bias+=7:-inf", 1,
                             sampler_stage_def_init("quadratic", smooth, &factor));
    const sampler_row row = sampler_row_f32(logits, SIZE);
    draw_with(rig.sampler, &row, p, SIZE);
    assert_true(p[7] == 0);
    assert_near(p[4000], 1 / (1 + (SIZE - 2) * exp(-8)), 1e-6);
    rig_close(&rig);
}

static void own_stage_may_ban_or_force_but_not_write_nan(void **state) {
    (void)state;
    double value = -INFINITY;
    test_rig rig =
        open_with(4, "top_k=2", 1, sampler_stage_def_init("mine", overwrite_first, &value));
    sampler_row row = sampler_row_f32(four, 4);
    float p[4];
    assert_int_equal(draw_with(rig.sampler, &row, p, 4), 3);
    value = INFINITY;
    assert_int_equal(draw_with(rig.sampler, &row, p, 4), 1);
    assert_true(p[1] == 1);
    sampler_token token = 0;
    value = NAN;
    assert_refused(sampler_sample(rig.sampler, &row, &token, &error), SAMPLER_ERROR_NAN, "mine");
    value = -INFINITY;
    const uint32_t only_one = 4;
    row.mask = &only_one;
    row.mask_words = 1;
    assert_refused(sampler_sample(rig.sampler, &row, &token, &error), SAMPLER_ERROR_NO_CANDIDATES,
                   "");
    rig_close(&rig);
}

static void own_stage_that_fails_is_named_and_cannot_be_saved(void **state) {
    (void)state;
    test_rig rig = open_with(4, "", 0, sampler_stage_def_init("quitter", give_up, NULL));
    const sampler_row row = sampler_row_f32(four, 4);
    sampler_token token = 0;
    size_t size = 0;
    assert_refused(sampler_sample(rig.sampler, &row, &token, &error), SAMPLER_ERROR_CUSTOM_STAGE,
                   "quitter");
    sampler_error error;
    assert_int_not_equal(sampler_snapshot(rig.sampler, NULL, 0, &size, &error), SAMPLER_OK);
    assert_non_null(strstr(error.message, "quitter"));
    rig_close(&rig);
}

/* A stage whose state is its own copy of the history, which it checks against the library's. */
typedef struct mirror {
    sampler_token tokens[32];
    size_t length, output_length;
} mirror;

typedef struct mirror_census {
    int alive;
    bool refuses;
    size_t last_output_length;
} mirror_census;

static bool mirror_create(void *context, const void *original, void **state) {
    mirror_census *census = context;
    if (census->refuses) {
        return false;
    }
    mirror *made = must_allocate(1, sizeof *made);
    *made = original ? *(const mirror *)original : *made;
    *state = made;
    census->alive++;
    return true;
}

static void mirror_destroy(void *context, void *state) {
    ((mirror_census *)context)->alive--;
    free(state);
}

static void mirror_accept(void *context, void *state, const sampler_token *tokens, size_t count,
                          bool is_prompt) {
    (void)context;
    mirror *m = state;
    memcpy(m->tokens + m->length, tokens, count * sizeof *tokens);
    m->length += count;
    m->output_length = is_prompt ? 0 : m->output_length + count;
}

static void mirror_rewind(void *context, void *state, size_t history_length) {
    (void)context;
    mirror *m = state;
    const size_t cut = m->length - history_length;
    m->output_length -= cut < m->output_length ? cut : m->output_length;
    m->length = history_length;
}

static bool mirror_apply(void *context, void *state, const sampler_stage_view *view) {
    const mirror *m = state;
    ((mirror_census *)context)->last_output_length = view->output_length;
    return m->length == view->history_length && m->output_length == view->output_length &&
           (m->length == 0 || memcmp(m->tokens, view->history, m->length * sizeof *m->tokens) == 0);
}

static sampler_stage_def mirror_def(mirror_census *census) {
    sampler_stage_def def = sampler_stage_def_init("mirror", mirror_apply, census);
    def.create_state = mirror_create;
    def.destroy_state = mirror_destroy;
    def.accept = mirror_accept;
    def.rewind = mirror_rewind;
    return def;
}

static void own_stage_follows_rewind_clone_reset_and_speculation(void **state) {
    (void)state;
    mirror_census census = {0, false, 0};
    test_rig rig = open_with(4, "temperature=0", 0, mirror_def(&census));
    const sampler_row row = sampler_row_f32(four, 4);
    feed_prompt(rig.sampler, "0 1 2");
    feed_output(rig.sampler, "3 3 1");
    sampler_state *clone = NULL;
    assert_ok(sampler_clone(rig.sampler, &clone, &error));
    assert_ok(sampler_rewind(rig.sampler, 4, &error));
    feed_output(rig.sampler, "0");
    draw(rig.sampler, &row);
    assert_int_equal(census.last_output_length, 1);
    draw(clone, &row);
    assert_int_equal(census.last_output_length, 3);

    const sampler_token drafted[2] = {1, 2};
    const sampler_row rows[3] = {row, row, row};
    const sampler_draft draft = sampler_draft_init(drafted, 2, rows);
    sampler_token accepted[3];
    size_t count = 0;
    assert_ok(sampler_speculate(clone, &draft, accepted, &count, &error));
    draw(clone, &row);
    assert_int_equal(census.last_output_length, 5);
    assert_ok(sampler_reset(clone, 0, &error));
    draw(clone, &row);
    sampler_destroy(clone);
    rig_close(&rig);
    assert_int_equal(census.alive, 0);
}

static void own_stage_of_a_new_chain_is_told_the_history(void **state) {
    (void)state;
    mirror_census census = {0, false, 0};
    test_rig rig = rig_open(4, "");
    sampler_chain *mirrored = chain_from(rig.vocab, "");
    const sampler_stage_def def = mirror_def(&census);
    assert_ok(sampler_chain_add_custom_stage(mirrored, 0, &def, &error));
    feed_prompt(rig.sampler, "0 1");
    feed_output(rig.sampler, "2");
    feed_prompt(rig.sampler, "1");
    feed_output(rig.sampler, "3 3");
    assert_ok(sampler_set_chain(rig.sampler, mirrored, &error));
    const sampler_row row = sampler_row_f32(four, 4);
    draw(rig.sampler, &row);
    assert_ok(sampler_set_chain(rig.sampler, rig.chain, &error));
    assert_int_equal(census.alive, 0);
    sampler_chain_destroy(mirrored);
    rig_close(&rig);
}

static void own_stage_without_its_state_fails_the_call_and_leaks_nothing(void **state) {
    (void)state;
    mirror_census first = {0, false, 0};
    mirror_census second = first;
    test_rig rig = open_with(4, "", 0, mirror_def(&first));
    const sampler_stage_def def = mirror_def(&second);
    assert_ok(sampler_chain_add_custom_stage(rig.chain, 1, &def, &error));
    rig_restart(&rig);
    second.refuses = true;
    sampler_state *other = NULL;
    assert_refused(sampler_clone(rig.sampler, &other, &error), SAMPLER_ERROR_CUSTOM_STAGE,
                   "mirror");
    assert_refused(sampler_create(rig.chain, 0, &other, &error), SAMPLER_ERROR_CUSTOM_STAGE,
                   "mirror");
    assert_null(other);
    assert_true(first.alive == 1 && second.alive == 1);
    rig_close(&rig);
}

static void dry_and_xtc_added_by_name_have_their_usual_values(void **state) {
    (void)state;
    test_rig named = rig_open(4, "");
    test_rig spelt = rig_open(4, "dry_multiplier=2 dry_base=1.75 dry_allowed_length=2 "
                                 "xtc_probability=0.5 xtc_threshold=0.1");
    assert_ok(sampler_chain_add_stage(named.chain, "dry", NULL, &error));
    assert_ok(sampler_chain_add_stage(named.chain, "xtc", NULL, &error));
    rig_restart(&named);
    const sampler_row row = sampler_row_f32(four, 4);
    for (size_t i = 0; i < 30; i++) {
        float a[4];
        float b[4];
        draw_with(named.sampler, &row, a, 4);
        draw_with(spelt.sampler, &row, b, 4);
        assert_memory_equal(a, b, sizeof a);
        feed_output(named.sampler, i % 5 ? "1" : "3");
        feed_output(spelt.sampler, i % 5 ? "1" : "3");
    }
    rig_close(&named);
    rig_close(&spelt);
}

static void sampler_made_before_a_stage_was_added_refuses_to_go_on(void **state) {
    (void)state;
    test_rig rig = rig_open(4, "");
    add_stage_from(rig.chain, "penalties", "presence_penalty=1");
    const sampler_row row = sampler_row_f32(four, 4);
    sampler_token token = 0;
    assert_refused(sampler_sample(rig.sampler, &row, &token, &error), SAMPLER_ERROR_ARGUMENT,
                   "stage");
    assert_refused(sampler_accept(rig.sampler, 0, &error), SAMPLER_ERROR_ARGUMENT, "stage");
    rig_close(&rig);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(own_stage_sees_earlier_stages_and_feeds_later_ones),
        cmocka_unit_test(own_stage_works_on_a_wide_row),
        cmocka_unit_test(own_stage_may_ban_or_force_but_not_write_nan),
        cmocka_unit_test(own_stage_that_fails_is_named_and_cannot_be_saved),
        cmocka_unit_test(own_stage_follows_rewind_clone_reset_and_speculation),
        cmocka_unit_test(own_stage_of_a_new_chain_is_told_the_history),
        cmocka_unit_test(own_stage_without_its_state_fails_the_call_and_leaks_nothing),
        cmocka_unit_test(dry_and_xtc_added_by_name_have_their_usual_values),
        cmocka_unit_test(sampler_made_before_a_stage_was_added_refuses_to_go_on),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
