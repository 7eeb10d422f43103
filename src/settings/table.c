#include "settings/table.h"

#include "settings/slice.h"

#include <float.h>
#include <string.h>

/* What a setting takes: in words, its type, its bounds and its traits. */
#define SMP_NUMBERS(words, low, high) words, SAMPLER_SETTING_NUMBER, low, high, 0
#define SMP_INTEGERS(words, low, high) words, SAMPLER_SETTING_INTEGER, low, high, 0
#define SMP_ONE_OF(names) names, SAMPLER_SETTING_CHOICE, 0, 0, 0
#define SMP_LIST_OF(words, traits) words, SAMPLER_SETTING_LIST, 0, 0, traits
#define SMP_A_SHARE SMP_NUMBERS("a number from 0 to 1", 0, 1)
#define SMP_A_NUMBER SMP_NUMBERS("a finite number", -DBL_MAX, DBL_MAX)
#define SMP_A_SIZE SMP_NUMBERS("a finite number, 0 or more", 0, DBL_MAX)
#define SMP_A_COUNT SMP_INTEGERS("an integer, 0 or more", 0, DBL_MAX)
#define SMP_A_BUDGET SMP_INTEGERS("an integer, -1 or more", -1, DBL_MAX) | SMP_UNLIMITED_BELOW_0
#define SMP_A_WINDOW                                                                               \
    SMP_INTEGERS("an integer, -1 or more", -1, DBL_MAX) | SMP_UNLIMITED_BELOW_0 | SMP_IS_WINDOW
#define SMP_A_LIMIT(words, low)                                                                    \
    words, SAMPLER_SETTING_INTEGER, low, DBL_MAX, SMP_UNLIMITED_BELOW_0 | SMP_UNLIMITED_AT_0
#define SMP_A_CUTOFF                                                                               \
    SMP_NUMBERS("a number from 0 to 1, not text-generation-webui's units of 1e-4", 0, 1)
#define SMP_A_COUNT_OR_OFF SMP_INTEGERS("an integer, -1 or more", -1, DBL_MAX)
#define SMP_COPIES_FROM(off)                                                                       \
    SMP_INTEGERS("0, or an integer from 2 up", off, DBL_MAX) | SMP_REFUSES_1
#define SMP_A_FLAG "true or false", SAMPLER_SETTING_FLAG, 0, 1, 0
#define SMP_SOME_IDS "token ids", SAMPLER_SETTING_ID_SET, 0, 0, 0
#define SMP_BIASES_FOR(words) words, SAMPLER_SETTING_BIASES, 0, 0, 0
#define SMP_SOME_PHRASES                                                                           \
    SMP_LIST_OF("strings, or lists of token ids", SMP_TAKES_STRINGS | SMP_TAKES_RUNS)
#define SMP_STRINGS_OR_IDS SMP_LIST_OF("strings or token ids", SMP_TAKES_STRINGS | SMP_TAKES_IDS)
#define SMP_A_TEXT "a string", SAMPLER_SETTING_STRING, 0, 0, SMP_KEEPS_SPACE
#define SMP_OBJECT_OF(words) words, SAMPLER_SETTING_OBJECT, 0, 0, 0
#define SMP_A_LOOP_STRING "off, on, auto or MIN,MAX,COUNT", SAMPLER_SETTING_STRING, 0, 0, 0

/* The default: as it is shown, and as it is read. */
#define SMP_IS(number) #number, number
#define SMP_SHOWN(text, number) text, number
#define SMP_NO_DEFAULT "", 0

#define SMP_FIELDS(name, aliases, group, words, type, low, high, traits, shown, fallback, help)    \
    { {name, aliases, group, words, shown, help, type}, low, high, traits, fallback }
#define SMP_EXPANDED(tokens) tokens
#define SMP_ROW(id, ...) SMP_EXPANDED(SMP_FIELDS(__VA_ARGS__)),

static const smp_setting_row SETTING_ROWS[SMP_SETTING_COUNT] = {SMP_EACH_SETTING(SMP_ROW)};

const smp_setting_row *smp_setting_row_of(smp_setting setting) {
    return &SETTING_ROWS[setting];
}

bool smp_setting_is_in(smp_setting setting, const char *group) {
    return strcmp(SETTING_ROWS[setting].info.group, group) == 0;
}

bool smp_setting_is_of_a_stage(smp_setting setting) {
    const smp_slice group = smp_slice_trimmed(SETTING_ROWS[setting].info.group);
    return smp_slice_index(group, "chain stopping loops spans") < 0;
}

bool smp_setting_may_differ_by_span(smp_setting setting) {
    return setting == SMP_SET_MIN_KEEP || (smp_setting_is_of_a_stage(setting) &&
                                           !smp_setting_has_trait(setting, SMP_SAME_IN_EVERY_SPAN));
}

const char *smp_setting_name(smp_setting setting) {
    return SETTING_ROWS[setting].info.name;
}

sampler_setting_type smp_setting_type_of(smp_setting setting) {
    return SETTING_ROWS[setting].info.type;
}

const sampler_setting_info *sampler_setting_at(size_t index) {
    return index < SMP_LISTED_SETTING_COUNT ? &SETTING_ROWS[index].info : NULL;
}
