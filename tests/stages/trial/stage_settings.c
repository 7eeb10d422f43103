/* Random settings for each stage: mostly arbitrary, and sometimes round so that ties arise. */
#include "stages/trial/scenario.h"

#include <stdio.h>

#define PUT(field, value) (twin->values.field = say_number(twin, #field, value))
#define ONE_OF(...)                                                                                \
    ((const double[]){__VA_ARGS__})[choose_below(random, COUNT_OF(((double[]){__VA_ARGS__})))]

const char *stage_name(ref_kind kind) {
    static const char *const names[REF_KINDS] = {
        "bias",  "bad_words", "no_repeat_ngram", "min_tokens", "penalties", "dry",   "top_n_sigma",
        "top_h", "top_k",     "typical",         "top_p",      "min_p",     "top_a", "epsilon",
        "eta",   "xtc",       "temperature",     "mirostat",   "adaptive_p"};
    return names[kind];
}

void twin_say(twin_settings *twin, const char *format, ...) {
    const size_t room = sizeof twin->recipe - twin->recipe_length;
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(twin->recipe + twin->recipe_length, room, format, arguments);
    va_end(arguments);
    require(length >= 0 && (size_t)length < room, "the recipe is too long");
    twin->recipe_length += (size_t)length;
}

/* Returns the number as it was written. */
static double say_value(twin_settings *twin, double value) {
    const char *written = twin->recipe + twin->recipe_length;
    twin_say(twin, "%.7g ", value);
    return strtod(written, NULL);
}

static double say_number(twin_settings *twin, const char *name, double value) {
    twin_say(twin, "%s=", name);
    return say_value(twin, value);
}

static ref_ids say_ids(twin_settings *twin, const char *assignment, const scenario *s,
                       chooser *random) {
    ref_ids ids = {1 + choose_below(random, 3), {0}};
    twin_say(twin, "%s[", assignment);
    for (size_t i = 0; i < ids.count; i++) {
        const bool ends = s->sequence.end_tokens.count > 0 && choose_one_in(random, 8);
        ids.at[i] = ends ? s->sequence.end_tokens.at[0] : scenario_token(s, random);
        twin_say(twin, i + 1 < ids.count ? "%d," : "%d] ", (int)ids.at[i]);
    }
    return ids;
}

static double round_or(chooser *random, double round, double low, double high) {
    return choose_one_in(random, 4) ? round : choose_between(random, low, high);
}

static double any_magnitude(chooser *random, double low, double high) {
    return exp(choose_between(random, log(low), log(high)));
}

static double any_mass(chooser *random) {
    return choose_one_in(random, 3) ? 1 - any_magnitude(random, 1e-5, 0.1)
                                    : round_or(random, 0.5, 0.001, 0.999);
}

static double any_window(chooser *random) {
    return choose_one_in(random, 3) ? -1 : floor(any_magnitude(random, 1, 300));
}

static void put_biases(twin_settings *twin, const scenario *s, chooser *random) {
    ref_settings *values = &twin->values;
    const size_t size = s->sequence.vocab_size;
    const size_t most = size < REF_MOST_BIASES ? size : REF_MOST_BIASES;
    values->bias_count = 1 + choose_below(random, choose_one_in(random, 6) ? most : 4);
    const double reach = ONE_OF(2, 30);
    for (size_t i = 0; i < values->bias_count; i++) {
        values->bias_ids[i] =
            i % 2 ? (int32_t)choose_below(random, size) : scenario_token(s, random);
        twin_say(twin, "logit_bias+=%d:", (int)values->bias_ids[i]);
        const double bias =
            i < 2 && choose_one_in(random, 30) ? INFINITY : round_or(random, 1, -reach, reach);
        values->biases[i] = say_value(twin, choose_one_in(random, 8) ? -INFINITY : bias);
    }
}

static void put_penalties(twin_settings *twin, const scenario *s, chooser *random) {
    ref_settings *values = &twin->values;
    const size_t which = 1 + choose_below(random, 7);
    PUT(repetition_penalty, which & 1 ? round_or(random, 2, 0.6, 1.9) : 1);
    PUT(frequency_penalty, which & 2 ? round_or(random, 1, -0.2, 1) : 0);
    PUT(presence_penalty, which & 4 ? round_or(random, -1, -2, 2) : 0);
    values->frequency_window = values->presence_window = PUT(penalty_window, any_window(random));
    if (values->dialect == REF_MLX || choose_one_in(random, 5)) {
        PUT(frequency_window, any_window(random));
        PUT(presence_window, any_window(random));
    }
    if (choose_one_in(random, 4)) {
        PUT(penalize_prompt, 0);
    }
    if (choose_one_in(random, 4)) {
        values->penalty_exempt = say_ids(twin, "penalty_exempt=", s, random);
    }
}

static void put_dry(twin_settings *twin, const scenario *s, chooser *random) {
    static const char *const usual[] = {"\n", ":", "\"", "*"};
    static const char *const unusual[] = {"\n", "ab", "abc", "ca", "bb", "aba", "d", "c:a"};
    ref_settings *values = &twin->values;
    PUT(dry_multiplier, round_or(random, 2, 0.05, 3));
    PUT(dry_base, round_or(random, 1, 1, 2.5));
    PUT(dry_allowed_length, ONE_OF(0, 1, 2, 2, 3, 5));
    PUT(dry_window, any_window(random));
    if (choose_one_in(random, 4)) {
        PUT(penalize_prompt, 0);
    }
    if (s->pieces && choose_one_in(random, 4)) {
        memcpy(values->string_breakers, usual, sizeof usual);
        return;
    }
    twin_say(twin, "dry_sequence_breakers=[] ");
    for (size_t i = 0; i < 2 && choose_one_in(random, 3); i++) {
        values->id_breakers[i] = say_ids(twin, "dry_sequence_breakers+=", s, random);
    }
    for (size_t i = 0; s->pieces && i < 3 && choose_one_in(random, 2); i++) {
        values->string_breakers[i] = unusual[choose_below(random, COUNT_OF(unusual))];
        twin_say(twin, "dry_sequence_breakers+=%s ", values->string_breakers[i]);
    }
}

static void put_xtc(twin_settings *twin, const scenario *s, chooser *random) {
    PUT(xtc_probability, ONE_OF(1, 1, 0.5));
    PUT(xtc_threshold, any_magnitude(random, choose_one_in(random, 3) ? 1e-6 : 0.01, 0.5));
    if (choose_one_in(random, 3)) {
        twin->values.xtc_protected = say_ids(twin, "xtc_protected=", s, random);
    }
}

static void put_temperature(twin_settings *twin, chooser *random) {
    const double usual = round_or(random, 0.5, 0.2, 2.5);
    PUT(temperature, choose_one_in(random, 8) ? ONE_OF(0, 0.005, 40) : usual);
    if (twin->values.temperature >= 0.2 && choose_one_in(random, 4)) {
        PUT(dynatemp_range, choose_between(random, 0.05, 1));
        PUT(dynatemp_exponent, round_or(random, 1, 0.3, 2));
    }
}

static void put_filter(twin_settings *twin, ref_kind kind, double size, chooser *random) {
    switch (kind) {
    case REF_TOP_N_SIGMA:
        PUT(top_n_sigma, any_magnitude(random, 0.2, 10));
        break;
    case REF_TOP_H:
        PUT(top_h, choose_between(random, 0.05, 0.999));
        break;
    case REF_TOP_K:
        PUT(top_k, floor(choose_one_in(random, 2) ? any_magnitude(random, 1, size + 2)
                                                  : choose_between(random, 1, size + 2)));
        break;
    case REF_TYPICAL:
        PUT(typical_p, any_mass(random));
        break;
    case REF_TOP_P:
        PUT(top_p, any_mass(random));
        break;
    case REF_MIN_P:
        PUT(min_p, choose_one_in(random, 20) ? 1 : any_magnitude(random, 1e-8, 0.9));
        break;
    case REF_TOP_A:
        PUT(top_a, any_magnitude(random, 1e-5, 0.99));
        break;
    case REF_EPSILON:
        PUT(epsilon_cutoff, any_magnitude(random, 1e-8, 0.3));
        break;
    default:
        PUT(eta_cutoff, any_magnitude(random, 1e-8, 0.3));
    }
}

void twin_turn_on(twin_settings *twin, ref_kind kind, const scenario *s, chooser *random) {
    switch (kind) {
    case REF_BIAS:
        put_biases(twin, s, random);
        break;
    case REF_BAD_WORDS:
        for (size_t i = 0; i == 0 || (i < 3 && choose_one_in(random, 2)); i++) {
            twin->values.bad_words_ids[i] = say_ids(twin, "bad_words_ids+=", s, random);
        }
        break;
    case REF_NO_REPEAT_NGRAM:
        PUT(no_repeat_ngram_size, ONE_OF(1, 2, 3, 4, 9));
        break;
    case REF_MIN_TOKENS:
        if (choose_one_in(random, 3)) {
            PUT(min_length, floor(any_magnitude(random, 1, 60)));
        } else {
            PUT(min_tokens, floor(any_magnitude(random, 1, 30)));
        }
        break;
    case REF_PENALTIES:
        put_penalties(twin, s, random);
        break;
    case REF_DRY:
        put_dry(twin, s, random);
        break;
    case REF_XTC:
        put_xtc(twin, s, random);
        break;
    case REF_TEMPERATURE:
        put_temperature(twin, random);
        break;
    case REF_MIROSTAT:
        PUT(mirostat, ONE_OF(1, 2));
        PUT(mirostat_tau, choose_between(random, 0.5, 9));
        PUT(mirostat_eta, choose_between(random, 0.05, 0.9));
        break;
    case REF_ADAPTIVE_P:
        PUT(adaptive_target, choose_between(random, 0.01, 0.99));
        PUT(adaptive_decay, choose_between(random, 0.1, 0.95));
        break;
    default:
        put_filter(twin, kind, (double)s->sequence.vocab_size, random);
    }
}

twin_settings *twin_create(chooser *random, ref_dialect dialect) {
    static const char *const dialects[] = {"native", "llama.cpp", "transformers", "vllm", "mlx"};
    twin_settings *twin = must_allocate(1, sizeof *twin);
    twin->values.dialect = dialect;
    twin->values.penalize_prompt = 1;
    twin->values.min_keep = 1;
    if (dialect != REF_NATIVE) {
        twin_say(twin, "dialect=%s do_sample=1 temperature=1 top_k=0 top_p=1 min_p=0 ",
                 dialects[dialect]);
    }
    if (choose_one_in(random, 4)) {
        PUT(min_keep, ONE_OF(2, 3, 10, 200, 3000));
    }
    return twin;
}
