/* How the settings of the loop detectors combine across layers. Other settings replace only
 * themselves. Here a layer can replace whole detectors below it: by `loop_detection`, by a
 * max_pattern_size of 0, or by giving the pattern rule where only the model's family chose `auto`.
 * Once resolved, `loop_detection` is present only if `auto` is on. */
#include "config/guard_config.h"
#include "config/resolver.h"

#include <string.h>

typedef struct pattern_fields {
    double min_size;
    double max_size;
    double count;
} pattern_fields;

static const pattern_fields DEFAULT_PATTERN = {1, 20, 4};

static void put_pattern(sampler_settings *resolved, pattern_fields fields, smp_source source) {
    smp_settings_put(resolved, SMP_SET_MIN_PATTERN_SIZE, fields.min_size, source);
    smp_settings_put(resolved, SMP_SET_MAX_PATTERN_SIZE, fields.max_size, source);
    smp_settings_put(resolved, SMP_SET_MIN_COUNT, fields.count, source);
}

static sampler_status put_auto(const smp_resolver *r, smp_source source) {
    const smp_target to = {r->values, SMP_SET_LOOP_DETECTION, "loop_detection", r->error};
    SMP_TRY(smp_target_set_string(&to, "auto"));
    smp_target_value(&to)->source = (uint8_t)source;
    return SAMPLER_OK;
}

/* Gemma 4 is known to collapse into loops. */
sampler_status smp_add_family_detectors(const smp_resolver *r, const char *family) {
    return smp_slice_index(smp_slice_trimmed(family), "gemma4 gemma4_text gemma4_unified") >= 0
               ? put_auto(r, SMP_FROM_FAMILY)
               : SAMPLER_OK;
}

/* Reads digits and the separator after them, which may be the NUL. */
static bool take_pattern_field(const char **text, char separator, double *field) {
    const char *start = *text + strspn(*text, " \t");
    const smp_slice digits = {start, strspn(start, "0123456789")};
    const char *end = start + digits.length + strspn(start + digits.length, " \t");
    smp_number number;
    if (*end != separator || !smp_number_parse(digits, &number)) {
        return false;
    }
    *field = number.value < INT32_MAX ? number.value : INT32_MAX;
    *text = end + 1;
    return true;
}

static bool parse_pattern(const char *text, pattern_fields *fields) {
    const char separator = strchr(text, ':') != NULL ? ':' : ',';
    return take_pattern_field(&text, separator, &fields->min_size) &&
           take_pattern_field(&text, separator, &fields->max_size) &&
           take_pattern_field(&text, '\0', &fields->count) && fields->count != 1 &&
           (fields->min_size <= fields->max_size || fields->max_size == 0);
}

static void clear_other_detectors(sampler_settings *resolved) {
    smp_settings_clear(resolved, SMP_SET_LOOP_DETECTION);
    smp_settings_clear(resolved, SMP_SET_LOOP_PATIENCE);
    smp_settings_clear(resolved, SMP_SET_MIN_LAYOUT_RUN);
    smp_settings_clear(resolved, SMP_SET_MAX_CONSECUTIVE_TOKENS);
    smp_settings_clear(resolved, SMP_SET_MAX_NGRAM_REPEATS);
    smp_settings_clear(resolved, SMP_SET_NGRAM_SIZE);
}

static sampler_status report_malformed(const smp_resolver *r, const sampler_settings *layer,
                                       smp_source source) {
    static const char complaint[] =
        "is not off, on, auto or MIN,MAX,COUNT with MIN up to MAX and a COUNT other than 1";
    const smp_value_text shown = smp_settings_shown(layer, SMP_SET_LOOP_DETECTION);
    if (source == SMP_FROM_REQUEST) {
        return SMP_FAIL(r->error, SAMPLER_ERROR_SETTING, "%s %s", shown.text, complaint);
    }
    return smp_warn(r->warnings, r->error, "%s %s; the layers below apply", shown.text, complaint);
}

static sampler_status apply_loop_string(const smp_resolver *r, const sampler_settings *layer,
                                        smp_source source) {
    const char *text = smp_settings_string(layer, SMP_SET_LOOP_DETECTION);
    const smp_slice word = smp_slice_trimmed(text);
    const bool automatic = smp_slice_index(word, "auto") >= 0;
    pattern_fields fields = {0, 0, 0};
    if (smp_slice_index(word, "on default true enabled") >= 0) {
        fields = DEFAULT_PATTERN;
    } else if (!automatic && smp_slice_index(word, "off 0 none false disabled") < 0 &&
               !parse_pattern(text, &fields)) {
        return report_malformed(r, layer, source);
    }
    clear_other_detectors(r->values);
    put_pattern(r->values, fields, source);
    return automatic ? put_auto(r, source) : SAMPLER_OK;
}

static bool turns_detectors_off(const sampler_settings *settings) {
    return smp_settings_has(settings, SMP_SET_MAX_PATTERN_SIZE) &&
           smp_settings_integer(settings, SMP_SET_MAX_PATTERN_SIZE) == 0;
}

sampler_status smp_replace_detectors(const smp_resolver *r, const sampler_settings *layer,
                                     smp_source source) {
    /* Whoever gives one of vLLM's fields gets vLLM's rule. */
    if (smp_value_of(r, SMP_SET_LOOP_DETECTION)->source == SMP_FROM_FAMILY &&
        (smp_settings_has(layer, SMP_SET_MIN_PATTERN_SIZE) ||
         smp_settings_has(layer, SMP_SET_MAX_PATTERN_SIZE) ||
         smp_settings_has(layer, SMP_SET_MIN_COUNT))) {
        smp_settings_clear(r->values, SMP_SET_LOOP_DETECTION);
        put_pattern(r->values, DEFAULT_PATTERN, SMP_FROM_FAMILY);
    }
    if (turns_detectors_off(layer)) {
        clear_other_detectors(r->values);
    }
    return smp_settings_has(layer, SMP_SET_LOOP_DETECTION) ? apply_loop_string(r, layer, source)
                                                           : SAMPLER_OK;
}

static sampler_status lower_to_limit(const smp_resolver *r, smp_setting setting, int limit) {
    if (smp_settings_integer(r->values, setting) > limit) {
        SMP_RESOLVER_WARN(r, "%s is lowered to the limit of %d", smp_shown_value(r, setting).text,
                          limit);
        smp_settings_revise(r->values, setting, limit);
    }
    return SAMPLER_OK;
}

static sampler_status warn_if_on(const smp_resolver *r, smp_setting setting, const char *unless) {
    return smp_settings_integer(r->values, setting) > 0
               ? smp_warn(r->warnings, r->error, "%s has no effect %s",
                          smp_shown_value(r, setting).text, unless)
               : SAMPLER_OK;
}

/* Warns of each field that is set without another that it needs. */
static sampler_status warn_of_half_set_rules(const smp_resolver *r) {
    static const smp_setting needs[][2] = {
        {SMP_SET_MIN_LAYOUT_RUN, SMP_SET_MAX_PATTERN_SIZE},
        {SMP_SET_MAX_PATTERN_SIZE, SMP_SET_MIN_COUNT},
        {SMP_SET_MIN_COUNT, SMP_SET_MAX_PATTERN_SIZE},
        {SMP_SET_MIN_PATTERN_SIZE, SMP_SET_MAX_PATTERN_SIZE},
        {SMP_SET_NGRAM_SIZE, SMP_SET_MAX_NGRAM_REPEATS},
        {SMP_SET_MAX_NGRAM_REPEATS, SMP_SET_NGRAM_SIZE},
    };
    const bool has_count = smp_settings_integer(r->values, SMP_SET_MIN_COUNT) > 0;
    for (size_t at = 0; at < SMP_COUNT_OF(needs); at++) {
        const smp_setting needed = needs[at][1];
        /* A 0 that a layer gave turns the detector off on purpose. Not so min_count's, which is
         * also what vLLM's clients send when it was left out. */
        const bool is_missing =
            needed == SMP_SET_MIN_COUNT ? !has_count : !smp_settings_has(r->values, needed);
        const bool is_said = needs[at][0] == SMP_SET_MIN_PATTERN_SIZE && has_count;
        if (is_missing && !is_said && smp_settings_integer(r->values, needs[at][0]) > 0) {
            SMP_RESOLVER_WARN(r, "%s has no effect while %s is 0",
                              smp_shown_value(r, needs[at][0]).text,
                              smp_settings_key(r->values, needed));
        }
    }
    return SAMPLER_OK;
}

static bool has_a_detector(const smp_resolver *r) {
    const smp_loop_config config = smp_loop_config_read(r->values);
    return smp_loop_config_is_on(&config);
}

sampler_status smp_check_detectors(const smp_resolver *r) {
    const int64_t longest = smp_settings_integer(r->values, SMP_SET_MAX_PATTERN_SIZE);
    if (longest > 0 && smp_settings_integer(r->values, SMP_SET_MIN_PATTERN_SIZE) > longest) {
        return SMP_FAIL(r->error, SAMPLER_ERROR_SETTING, "%s is above %s",
                        smp_shown_value(r, SMP_SET_MIN_PATTERN_SIZE).text,
                        smp_shown_value(r, SMP_SET_MAX_PATTERN_SIZE).text);
    }
    SMP_TRY(lower_to_limit(r, SMP_SET_MAX_PATTERN_SIZE, SMP_MAX_PERIOD));
    SMP_TRY(lower_to_limit(r, SMP_SET_MIN_PATTERN_SIZE, SMP_MAX_PERIOD));
    SMP_TRY(lower_to_limit(r, SMP_SET_NGRAM_SIZE, SMP_MAX_PERIOD));
    SMP_TRY(lower_to_limit(r, SMP_SET_MAX_ESCAPES, SMP_MAX_ESCAPES));
    /* An escape needs a detector, so it brings `auto`, unless a layer has turned them all off. */
    const smp_value *action = smp_value_of(r, SMP_SET_LOOP_ACTION);
    if (action->integer == SMP_LOOP_ACTION_ESCAPE && !has_a_detector(r)) {
        SMP_TRY(turns_detectors_off(r->values)
                    ? warn_if_on(r, SMP_SET_LOOP_ACTION, "while loop detection is turned off")
                    : put_auto(r, (smp_source)action->source));
    }
    if (!smp_settings_has(r->values, SMP_SET_LOOP_DETECTION)) {
        SMP_TRY(warn_if_on(r, SMP_SET_LOOP_PATIENCE, "unless loop_detection is auto"));
    }
    if (!has_a_detector(r)) {
        SMP_TRY(warn_if_on(r, SMP_SET_HIDE_LOOPS,
                           "without a loop detector, such as loop_detection auto"));
    }
    return warn_of_half_set_rules(r);
}
