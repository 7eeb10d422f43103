#include "chain/detector_settings.h"

#include "config/guard_config.h"
#include "settings/decimal.h"

#include <string.h>

typedef struct pattern_fields {
    double min_size;
    double max_size;
    double count;
} pattern_fields;

static const pattern_fields USUAL_PATTERN = {1, 20, 4};

/* Longer than a table's rule or a row of zeros. */
enum { GEMMA_LAYOUT_RUN = 256 };

static void put_pattern(sampler_settings *resolved, pattern_fields fields, smp_source source) {
    smp_settings_put(resolved, SMP_SET_MIN_PATTERN_SIZE, fields.min_size, source);
    smp_settings_put(resolved, SMP_SET_MAX_PATTERN_SIZE, fields.max_size, source);
    smp_settings_put(resolved, SMP_SET_MIN_COUNT, fields.count, source);
}

void smp_detector_settings_add_family(sampler_settings *resolved, const char *family) {
    if (smp_word_index(smp_word_trimmed(family), "gemma4 gemma4_text gemma4_unified") >= 0) {
        put_pattern(resolved, USUAL_PATTERN, SMP_FROM_FAMILY);
        smp_settings_put(resolved, SMP_SET_MIN_LAYOUT_RUN, GEMMA_LAYOUT_RUN, SMP_FROM_FAMILY);
    }
}

/* Reads digits and the separator after them, which may be the NUL. */
static bool take_pattern_field(const char **text, char separator, double *field) {
    const char *start = *text + strspn(*text, " \t");
    const smp_word digits = {start, strspn(start, "0123456789")};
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

static sampler_status report_malformed(sampler_settings *resolved, const sampler_settings *layer,
                                       smp_source source, sampler_error *error) {
    sampler_error fault;
    smp_set_error(
        &fault, SAMPLER_ERROR_SETTING,
        "%s is not off, on, auto or MIN,MAX,COUNT with MIN up to MAX and a COUNT other than 1",
        smp_settings_shown(layer, SMP_SET_LOOP_DETECTION).text);
    if (source == SMP_FROM_REQUEST) {
        return SMP_FAIL(error, SAMPLER_ERROR_SETTING, "%s", fault.message);
    }
    SMP_WARN(resolved, error, "%s; the layers below apply", fault.message);
    return SAMPLER_OK;
}

static sampler_status apply_loop_string(sampler_settings *resolved, const sampler_settings *layer,
                                        smp_source source, sampler_error *error) {
    const char *text = smp_settings_string(layer, SMP_SET_LOOP_DETECTION);
    const smp_word word = smp_word_trimmed(text);
    const bool automatic = smp_word_index(word, "auto") >= 0;
    pattern_fields fields = {0, 0, 0};
    if (smp_word_index(word, "on default true enabled") >= 0) {
        fields = USUAL_PATTERN;
    } else if (!automatic && smp_word_index(word, "off 0 none false disabled") < 0 &&
               !parse_pattern(text, &fields)) {
        return report_malformed(resolved, layer, source, error);
    }
    clear_other_detectors(resolved);
    put_pattern(resolved, fields, source);
    if (automatic) {
        SMP_TRY(sampler_settings_set_string(resolved, "loop_detection", "auto", error));
        resolved->values[SMP_SET_LOOP_DETECTION].source = (uint8_t)source;
    }
    return SAMPLER_OK;
}

sampler_status smp_detector_settings_start_layer(sampler_settings *resolved,
                                                 const sampler_settings *layer, smp_source source,
                                                 sampler_error *error) {
    if (smp_settings_has(layer, SMP_SET_MAX_PATTERN_SIZE) &&
        smp_settings_integer(layer, SMP_SET_MAX_PATTERN_SIZE) == 0) {
        clear_other_detectors(resolved);
    }
    /* Whoever gives vLLM's field gets vLLM's rule, without the family's exception to it. */
    if (smp_settings_has(layer, SMP_SET_MAX_PATTERN_SIZE) &&
        resolved->values[SMP_SET_MIN_LAYOUT_RUN].source == SMP_FROM_FAMILY) {
        smp_settings_clear(resolved, SMP_SET_MIN_LAYOUT_RUN);
    }
    return smp_settings_has(layer, SMP_SET_LOOP_DETECTION)
               ? apply_loop_string(resolved, layer, source, error)
               : SAMPLER_OK;
}

static sampler_status lower_to_limit(sampler_settings *resolved, smp_setting setting, int limit,
                                     sampler_error *error) {
    if (smp_settings_integer(resolved, setting) > limit) {
        SMP_WARN(resolved, error, "%s is lowered to the limit of %d",
                 smp_settings_shown(resolved, setting).text, limit);
        smp_settings_revise(resolved, setting, limit);
    }
    return SAMPLER_OK;
}

static sampler_status warn_if_alone(sampler_settings *resolved, smp_setting setting,
                                    smp_setting partner, sampler_error *error) {
    /* A 0 that a layer gave turns the detector off on purpose. Not so min_count's, which is also
     * what vLLM's clients send when it was left out. */
    const bool lacks_partner = partner == SMP_SET_MIN_COUNT
                                   ? smp_settings_integer(resolved, partner) == 0
                                   : !smp_settings_has(resolved, partner);
    if (smp_settings_integer(resolved, setting) > 0 && lacks_partner) {
        SMP_WARN(resolved, error, "%s has no effect while %s is 0",
                 smp_settings_shown(resolved, setting).text, smp_settings_key(resolved, partner));
    }
    return SAMPLER_OK;
}

/* An escape needs a detector, so it brings `auto`, unless a layer has turned them all off. */
static sampler_status find_detector_for_escape(sampler_settings *resolved, sampler_error *error) {
    const smp_loop_config config = smp_loop_config_read(resolved);
    if (smp_settings_integer(resolved, SMP_SET_LOOP_ACTION) != SMP_LOOP_ACTION_ESCAPE ||
        smp_loop_config_is_on(&config)) {
        return SAMPLER_OK;
    }
    if (smp_settings_has(resolved, SMP_SET_MAX_PATTERN_SIZE) &&
        smp_settings_integer(resolved, SMP_SET_MAX_PATTERN_SIZE) == 0) {
        SMP_WARN(resolved, error, "%s has no effect while loop detection is turned off",
                 smp_settings_shown(resolved, SMP_SET_LOOP_ACTION).text);
        return SAMPLER_OK;
    }
    SMP_TRY(sampler_settings_set_string(resolved, "loop_detection", "auto", error));
    resolved->values[SMP_SET_LOOP_DETECTION].source = resolved->values[SMP_SET_LOOP_ACTION].source;
    return SAMPLER_OK;
}

sampler_status smp_detector_settings_settle(sampler_settings *resolved, sampler_error *error) {
    const int64_t longest = smp_settings_integer(resolved, SMP_SET_MAX_PATTERN_SIZE);
    if (longest > 0 && smp_settings_integer(resolved, SMP_SET_MIN_PATTERN_SIZE) > longest) {
        return SMP_FAIL(error, SAMPLER_ERROR_SETTING, "%s is above %s",
                        smp_settings_shown(resolved, SMP_SET_MIN_PATTERN_SIZE).text,
                        smp_settings_shown(resolved, SMP_SET_MAX_PATTERN_SIZE).text);
    }
    SMP_TRY(lower_to_limit(resolved, SMP_SET_MAX_PATTERN_SIZE, SMP_MAX_PERIOD, error));
    SMP_TRY(lower_to_limit(resolved, SMP_SET_MIN_PATTERN_SIZE, SMP_MAX_PERIOD, error));
    SMP_TRY(lower_to_limit(resolved, SMP_SET_NGRAM_SIZE, SMP_MAX_PERIOD, error));
    SMP_TRY(lower_to_limit(resolved, SMP_SET_MAX_ESCAPES, SMP_MAX_ESCAPES, error));
    SMP_TRY(find_detector_for_escape(resolved, error));
    if (smp_settings_integer(resolved, SMP_SET_LOOP_PATIENCE) != SMP_PATIENCE_NORMAL &&
        !smp_settings_has(resolved, SMP_SET_LOOP_DETECTION)) {
        SMP_WARN(resolved, error, "%s has no effect unless loop_detection is auto",
                 smp_settings_shown(resolved, SMP_SET_LOOP_PATIENCE).text);
    }
    const smp_loop_config config = smp_loop_config_read(resolved);
    if (smp_settings_integer(resolved, SMP_SET_HIDE_LOOPS) != 0 &&
        !smp_loop_config_is_on(&config)) {
        SMP_WARN(resolved, error,
                 "%s has no effect without a loop detector, such as loop_detection auto",
                 smp_settings_shown(resolved, SMP_SET_HIDE_LOOPS).text);
    }
    SMP_TRY(warn_if_alone(resolved, SMP_SET_MIN_LAYOUT_RUN, SMP_SET_MAX_PATTERN_SIZE, error));
    SMP_TRY(warn_if_alone(resolved, SMP_SET_MAX_PATTERN_SIZE, SMP_SET_MIN_COUNT, error));
    SMP_TRY(warn_if_alone(resolved, SMP_SET_MIN_COUNT, SMP_SET_MAX_PATTERN_SIZE, error));
    if (smp_settings_integer(resolved, SMP_SET_MIN_COUNT) == 0) {
        SMP_TRY(warn_if_alone(resolved, SMP_SET_MIN_PATTERN_SIZE, SMP_SET_MAX_PATTERN_SIZE, error));
    }
    SMP_TRY(warn_if_alone(resolved, SMP_SET_NGRAM_SIZE, SMP_SET_MAX_NGRAM_REPEATS, error));
    return warn_if_alone(resolved, SMP_SET_MAX_NGRAM_REPEATS, SMP_SET_NGRAM_SIZE, error);
}
