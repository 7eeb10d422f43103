/* Ceilings bound what a client can make a token cost. There are two kinds:
 *
 * - The `server` preset binds a request alone, and holds unless the operator says `none`.
 * - The operator's own take its place one by one, and bind every layer.
 *
 * A request past a ceiling is refused. Any other number that is past one, or that means
 * "unlimited", becomes the ceiling. */
#include "base/bits.h"
#include "base/math.h"
#include "config/resolver.h"

#include <float.h>

/* bench/ceilings searches for the costliest request under these. */
static const struct server_ceiling {
    uint16_t setting;
    uint16_t most;
} SERVER_CEILINGS[] = {
    {SMP_SET_ORDER, 16},
    {SMP_SET_ORDER_REPEATS, 1},
    {SMP_SET_N, 128},
    {SMP_SET_MIN_KEEP, 100},
    {SMP_SET_TEMPERATURE, 100},
    {SMP_SET_DYNATEMP_RANGE, 100},
    {SMP_SET_LOGIT_BIAS, 1024},
    {SMP_SET_SEQUENCE_BIAS, 512},
    {SMP_SET_SUPPRESS_TOKENS, 4096},
    {SMP_SET_BEGIN_SUPPRESS_TOKENS, 4096},
    {SMP_SET_BAD_WORDS_IDS, 1024},
    {SMP_SET_BAD_WORDS, 1024},
    {SMP_SET_NO_REPEAT_NGRAM_EXEMPT, 1024},
    {SMP_SET_PENALTY_EXEMPT, 1024},
    {SMP_SET_DRY_SEQUENCE_BREAKERS, 128},
    {SMP_SET_XTC_CHOICES, 1000},
    {SMP_SET_XTC_PROTECTED, 1024},
    {SMP_SET_STOP, 128},
    {SMP_SET_STOP_TOKEN_IDS, 1024},
    {SMP_SET_EOS_TOKEN_ID, 1024},
    {SMP_SET_MAX_ESCAPES, 16},
    {SMP_SET_REASONING_START, 16},
    {SMP_SET_REASONING_END, 16},
    {SMP_SET_REASONING_BUDGET_MESSAGE, 1024},
    {SMP_SET_TOOL_CALL_START, 16},
    {SMP_SET_TOOL_CALL_END, 16},
};

/* Null if the operator has set none. */
static const sampler_settings *operators_ceilings(const smp_resolver *r) {
    const sampler_settings *layer = r->input->layers.operator_settings;
    return layer != NULL ? layer->values[SMP_SET_CEILINGS].members : NULL;
}

static bool has_own_ceiling(const smp_resolver *r, smp_setting setting) {
    return operators_ceilings(r) != NULL && smp_settings_has(operators_ceilings(r), setting);
}

static bool has_server_ceilings(const smp_resolver *r) {
    const sampler_settings *own = operators_ceilings(r);
    return r->input->is_from_client &&
           (own == NULL || smp_settings_integer(own, SMP_SET_CEILING_PRESET) == 0);
}

/* DBL_MAX if there is none. */
static double ceiling_of(const smp_resolver *r, smp_setting setting) {
    if (has_own_ceiling(r, setting)) {
        return smp_settings_number(operators_ceilings(r), setting);
    }
    for (size_t at = 0; has_server_ceilings(r) && at < SMP_COUNT_OF(SERVER_CEILINGS); at++) {
        if (SERVER_CEILINGS[at].setting == setting) {
            return SERVER_CEILINGS[at].most;
        }
    }
    return DBL_MAX;
}

/* Refuses the request if `setting` is its own, and `amount` is past the ceiling on `measure`. */
static sampler_status refuse_if_past(const smp_resolver *r, smp_setting setting, double amount,
                                     smp_setting measure, const char *unit) {
    const smp_value *value = smp_value_of(r, setting);
    const double most = ceiling_of(r, measure);
    if (amount <= most || !value->present || value->source != SMP_FROM_REQUEST) {
        return SAMPLER_OK;
    }
    /* A detector's numbers may have come as one string. */
    const sampler_settings *request = r->input->layers.request_settings;
    const bool is_in_string =
        smp_setting_is_in(setting, "loops") && !smp_settings_has(request, setting);
    return SMP_FAIL(r->error, SAMPLER_ERROR_LIMIT, "%s is past this server's ceiling of %s%s",
                    is_in_string ? smp_settings_shown(request, SMP_SET_LOOP_DETECTION).text
                                 : smp_shown_value(r, setting).text,
                    smp_double_text(most).text, unit);
}

static sampler_status limit_number(const smp_resolver *r, smp_setting setting) {
    const double number = smp_settings_number(r->values, smp_window_in_force(r->values, setting));
    /* A window that follows penalty_window while it is absent follows its ceiling too. */
    const sampler_settings *own = operators_ceilings(r);
    const smp_setting measure = own != NULL ? smp_window_in_force(own, setting) : setting;
    SMP_TRY(refuse_if_past(r, setting, number, measure, ""));
    const bool is_unlimited =
        (number < 0 && smp_setting_has_trait(setting, SMP_UNLIMITED_BELOW_0)) ||
        (number == 0 && smp_setting_has_trait(setting, SMP_UNLIMITED_AT_0));
    if (has_own_ceiling(r, measure) && (is_unlimited || number > ceiling_of(r, measure))) {
        smp_settings_put(r->values, setting, ceiling_of(r, measure), SMP_FROM_CEILING);
    }
    return SAMPLER_OK;
}

/* It may be one word of letters, so its entries do not tell its length. */
static sampler_status limit_order(const smp_resolver *r) {
    smp_stage_list listed;
    SMP_TRY(smp_list_stages(r, &listed));
    SMP_TRY(
        refuse_if_past(r, SMP_SET_ORDER, (double)listed.count, SMP_SET_ORDER, " on its length"));
    double repeats = 0;
    while (listed.count > 0) {
        listed.count--;
        repeats += smp_stage_list_has(&listed, listed.kinds[listed.count]);
    }
    return refuse_if_past(r, SMP_SET_ORDER, repeats, SMP_SET_ORDER_REPEATS,
                          " on stages named again");
}

sampler_status smp_apply_ceilings(const smp_resolver *r) {
    for (smp_setting setting = 0; setting < SMP_LISTED_SETTING_COUNT; setting++) {
        const smp_value *value = smp_value_of(r, setting);
        const sampler_setting_type type = smp_setting_type_of(setting);
        const size_t length = type == SAMPLER_SETTING_LIST ? value->entry_count : value->item_count;
        SMP_TRY(type <= SAMPLER_SETTING_INTEGER
                    ? limit_number(r, setting)
                    : refuse_if_past(r, setting, (double)length, setting, " on its length"));
    }
    if (smp_settings_number(r->values, SMP_SET_XTC_PROBABILITY) > 0) {
        const double threshold = smp_settings_number(r->values, SMP_SET_XTC_THRESHOLD);
        SMP_TRY(refuse_if_past(r, SMP_SET_XTC_THRESHOLD, 1 / smp_max(threshold, DBL_MIN),
                               SMP_SET_XTC_CHOICES, " on the tokens that can reach it"));
    }
    return limit_order(r);
}

/* A stage with a long window can edit most of the vocabulary, and every later stage then has to go
 * through those tokens one by one. One ceiling on all windows would have to suit the costliest
 * chain, and so change the results of the plain ones. So the preset bounds the chain's work
 * instead: at that of one penalty over a long prompt, with top-p and min-p after it. A pass over a
 * row that has no edits is fast, and counts as one over ROW_AS_EDITS edited tokens. */
enum { LONG_HISTORY = 131072, MOST_WORK = 15 * LONG_HISTORY / 4 };
enum { ROW_AS_EDITS = 7000, FORCED_PASSES = 6, SHORTEST_WINDOW = 1024 };

static double work_of_chain(const smp_config *config, size_t span, size_t history) {
    double total = 0;
    double put_off = 0;
    size_t edited = ROW_AS_EDITS;
    bool few_are_left = false;
    for (const smp_planned_stage *stage = config->stages;
         stage < config->stages + config->stage_count; stage++) {
        if (!stage->is_on[span]) {
            continue;
        }
        smp_stage_work work = {.each = stage->kind->passes > 0 ? stage->kind->passes : 1};
        if (stage->kind->work != NULL) {
            work = stage->kind->work(config->values[span], history);
        }
        /* Most of a filter's work is put off and never done, unless an edit follows it. */
        const bool edits = smp_only_edits(stage->kind);
        total += edits ? smp_mul(work.each, (double)work.edits) + put_off
                       : smp_mul(work.each, (double)edited);
        put_off = edits ? 0 : put_off;
        put_off += stage->kind->role == SAMPLER_STAGE_FILTER ? (double)(FORCED_PASSES * edited) : 0;
        few_are_left |= work.keeps_few;
        edited = few_are_left ? 0 : smp_min_size(edited + work.edits, LONG_HISTORY);
    }
    return total;
}

void smp_limit_windows(const smp_resolver *r, const smp_config *config, size_t span) {
    size_t most = LONG_HISTORY;
    while (has_server_ceilings(r) && most > SHORTEST_WINDOW &&
           work_of_chain(config, span, most) > (double)MOST_WORK) {
        most /= 2;
    }
    for (smp_setting setting = 0; most < LONG_HISTORY && setting < SMP_SETTING_COUNT; setting++) {
        if (smp_setting_has_trait(setting, SMP_IS_WINDOW) && !has_own_ceiling(r, setting) &&
            smp_stage_of_setting(setting)->is_on(config->values[span]) &&
            smp_settings_window(config->values[span], setting) > most) {
            smp_settings_put(config->values[span], setting, (double)most, SMP_FROM_CEILING);
        }
    }
}
