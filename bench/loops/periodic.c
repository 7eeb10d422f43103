/* The one test that the rival guards share, for rivals.py. */
#include <stddef.h>
#include <stdint.h>

enum { LONGEST_PERIOD = 400 };

size_t first_periodic(const int32_t *tokens, size_t count, const int32_t *spans, size_t periods);

/* The first length at which, for some period p, the last spans[p - 1] tokens have that period; or
 * 0.
 */
size_t first_periodic(const int32_t *tokens, size_t count, const int32_t *spans, size_t periods) {
    /* Longest period first, so that the inner loop reads forward. */
    int32_t matched[LONGEST_PERIOD] = {0};
    int32_t needed[LONGEST_PERIOD];
    for (size_t slot = 0; slot < periods; slot++) {
        needed[slot] = spans[periods - 1 - slot] - (int32_t)(periods - slot);
    }
    for (size_t at = 1; at < count; at++) {
        int32_t fires = 0;
        for (size_t slot = at < periods ? periods - at : 0; slot < periods; slot++) {
            matched[slot] = tokens[at + slot - periods] == tokens[at] ? matched[slot] + 1 : 0;
            fires |= matched[slot] >= needed[slot];
        }
        if (fires) {
            return at + 1;
        }
    }
    return 0;
}
