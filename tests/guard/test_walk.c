/* The controls under random calls. */
#include "guard/chat.h"
#include "guard/walk.h"

static void shown_text_stays_and_copies_and_detours_are_alike(void **state) {
    (void)state;
    walk_counts counts = {0, 0, 0, 0};
    for (size_t seed = 0; seed < 10 + scaled(300); seed++) {
        chooser random = chooser_init(seed);
        walk_controls(&random, 40, &counts);
    }
    assert_true(counts.hidden > 0 && counts.rewound > 0 && counts.forced > 0 && counts.escapes > 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shown_text_stays_and_copies_and_detours_are_alike),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
