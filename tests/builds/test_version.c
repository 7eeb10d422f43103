#include "support/test.h"

static void header_library_and_package_agree_on_the_version(void **state) {
    (void)state;
    assert_string_equal(SAMPLER_VERSION, PROJECT_VERSION);
    assert_string_equal(sampler_version(), PROJECT_VERSION);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(header_library_and_package_agree_on_the_version),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
