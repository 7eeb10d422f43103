/* cmocka, with the headers that it needs first, and checks that show the library's message. */
#ifndef TESTS_SUPPORT_TEST_H
#define TESTS_SUPPORT_TEST_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <sampler.h>

#include <stdlib.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* TAP allows a program one group, so one that leaves tests out puts them last. */
#define run_first_tests(tests, count) _cmocka_run_group_tests(#tests, tests, count, NULL, NULL)

/* cmocka does not return from a failure, and abort() tells static analysis so. */
#define require(condition, ...)                                                                    \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            print_error(__VA_ARGS__);                                                              \
            print_error("\n");                                                                     \
            fail();                                                                                \
            abort();                                                                               \
        }                                                                                          \
    } while (0)

/* In both, `call` passes `&error` as its last argument. */
#define assert_ok(call)                                                                            \
    do {                                                                                           \
        sampler_error error = {SAMPLER_OK, {0}, ""};                                               \
        require((call) == SAMPLER_OK, "%s failed: %s", #call, error.message);                      \
    } while (0)

#define assert_refused(call, wanted_status, wanted_words)                                          \
    do {                                                                                           \
        sampler_error error = {SAMPLER_OK, {0}, ""};                                               \
        const sampler_status returned = (call);                                                    \
        require(returned == (wanted_status) && error.status == returned &&                         \
                    strstr(error.message, wanted_words) != NULL,                                   \
                "%s gave status %d and \"%s\"; wanted %d and \"%s\"", #call, (int)returned,        \
                error.message, (int)(wanted_status), wanted_words);                                \
    } while (0)

#endif
