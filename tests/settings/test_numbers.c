/* Numbers to text and back. */
#include "checks.h"
#include "support/random.h"
#include "support/rig.h"

#include <float.h>
#include <math.h>

static void text_reads_as_the_nearest_double(void **state) {
    (void)state;
    static const struct {
        const char *text;
        double value;
    } cases[] = {
        {"0.95", 0.95},
        {" +.5\r\n", 0.5},
        {"5.", 5},
        {"-1E+2", -100},
        {"000.00100", 0.001},
        {"-0", 0},
        {"1e-400", 0},
        {"0e99999999999", 0},
        {"1.7976931348623157e308", DBL_MAX},
        {"2.2250738585072014e-308", DBL_MIN},
        {"2.4703282292062327e-324", 0},
        {"2.4703282292062328e-324", 0x1p-1074},
        {"9007199254740993", 0x1p53},
        {"9007199254740995", 0x1p53 + 4}, /* ties go to even */
        {"9007199254740993.0000000000000000000001", 0x1p53 + 2},
    };
    sampler_settings *settings = settings_from("");
    for (size_t at = 0; at < COUNT_OF(cases); at++) {
        char wanted[32];
        assert_ok(
            sampler_settings_set_number(settings, "presence_penalty", cases[at].value, &error));
        (void)sampler_settings_format(settings, "presence_penalty", wanted, sizeof wanted);
        assert_ok(sampler_settings_set_string(settings, "top_n_sigma", cases[at].text, &error));
        assert_value(settings, "top_n_sigma", wanted);
    }
    sampler_settings_destroy(settings);
}

static void digit_far_past_a_tie_breaks_it(void **state) {
    (void)state;
    char text[1200];
    (void)snprintf(text, sizeof text, "9007199254740993.%01000d", 1);
    sampler_settings *settings = settings_from("");
    assert_ok(sampler_settings_set_string(settings, "top_n_sigma", text, &error));
    assert_value(settings, "top_n_sigma", "9.007199254740994e15");
    sampler_settings_destroy(settings);
}

static void every_double_survives_its_text(void **state) {
    (void)state;
    chooser random = chooser_init(6);
    sampler_settings *settings = settings_from("");
    for (size_t round = 0; round < scaled(300); round++) {
        const double value =
            ldexp((double)(choose_bits(&random) >> 11), (int)choose_below(&random, 2090) - 1120);
        char text[32];
        assert_ok(sampler_settings_set_number(settings, "top_n_sigma", value, &error));
        (void)sampler_settings_format(settings, "top_n_sigma", text, sizeof text);
        require(strtod(text, NULL) == value, "%a was written as %s", value, text);
        assert_ok(sampler_settings_set_string(settings, "presence_penalty", text, &error));
        assert_value(settings, "presence_penalty", text);
    }
    sampler_settings_destroy(settings);
}

static void usual_numbers_are_written_as_people_write_them(void **state) {
    (void)state;
    static const char *const texts[] = {
        "0", "1", "0.1", "-2.5", "1200", "0.00001", "1e-7", "1e30", "0.30000000000000004"};
    sampler_settings *settings = settings_from("");
    for (size_t at = 0; at < COUNT_OF(texts); at++) {
        assert_ok(sampler_settings_set_string(settings, "top_n_sigma", texts[at], &error));
        assert_value(settings, "top_n_sigma", texts[at]);
    }
    sampler_settings_destroy(settings);
}

static void what_is_not_a_finite_number_is_quoted_and_refused(void **state) {
    (void)state;
    static const char *const texts[] = {"0,5", "",          ".",     "-",    "1e",
                                        "1e+", "1e2x",      "1.2.3", "0x10", "1 2",
                                        "nan", "-Infinity", "1e309", "1e999"};
    sampler_settings *settings = settings_from("top_n_sigma=2");
    for (size_t at = 0; at < COUNT_OF(texts); at++) {
        assert_refused(sampler_settings_set_string(settings, "topNSigma", texts[at], &error),
                       SAMPLER_ERROR_SETTING, texts[at]);
    }
    assert_refused(sampler_settings_set_number(settings, "topNSigma", NAN, &error),
                   SAMPLER_ERROR_SETTING, "topNSigma takes a finite number; got nan");
    assert_refused(sampler_settings_set_number(settings, "temp", -INFINITY, &error),
                   SAMPLER_ERROR_SETTING, "got -inf");
    assert_value(settings, "top_n_sigma", "2");
    sampler_settings_destroy(settings);
}

static void integer_may_be_written_as_a_whole_real(void **state) {
    (void)state;
    sampler_settings *settings = settings_from("top_k=40.0 max_tokens=1e3 min_tokens=1e30");
    assert_value(settings, "top_k", "40");
    assert_value(settings, "max_tokens", "1000");
    assert_value(settings, "min_tokens", "9223372036854775807");
    assert_refused(sampler_settings_set_number(settings, "top_k", 40.5, &error),
                   SAMPLER_ERROR_SETTING, "40.5");
    assert_refused(
        sampler_settings_set_string(settings, "top_k", "40.00000000000000000001", &error),
        SAMPLER_ERROR_SETTING, "integer");
    assert_ok(sampler_settings_set_integer(settings, "top_k", INT64_MIN, &error));
    assert_value(settings, "top_k", "-9223372036854775808");
    sampler_settings_destroy(settings);
}

static void seed_keeps_all_64_bits_and_minus_one_is_absent(void **state) {
    (void)state;
    sampler_settings *settings = settings_from("seed=9007199254740993");
    assert_value(settings, "seed", "9007199254740993");
    assert_ok(sampler_settings_set_string(settings, "seed", "18446744073709551615", &error));
    assert_value(settings, "seed", "18446744073709551615");
    assert_ok(sampler_settings_set_integer(settings, "seed", -2, &error));
    assert_value(settings, "seed", "18446744073709551614");
    assert_refused(sampler_settings_set_string(settings, "seed", "18446744073709551616", &error),
                   SAMPLER_ERROR_SETTING, "64-bit");
    assert_refused(sampler_settings_set_string(settings, "seed", "-9223372036854775809", &error),
                   SAMPLER_ERROR_SETTING, "64-bit");
    assert_ok(sampler_settings_set_integer(settings, "seed", -1, &error));
    assert_value(settings, "seed", "");
    sampler_settings_destroy(settings);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_reads_as_the_nearest_double),
        cmocka_unit_test(digit_far_past_a_tie_breaks_it),
        cmocka_unit_test(every_double_survives_its_text),
        cmocka_unit_test(usual_numbers_are_written_as_people_write_them),
        cmocka_unit_test(what_is_not_a_finite_number_is_quoted_and_refused),
        cmocka_unit_test(integer_may_be_written_as_a_whole_real),
        cmocka_unit_test(seed_keeps_all_64_bits_and_minus_one_is_absent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
