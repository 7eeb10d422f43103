#include "stages/breakers.h"

#include "base/bits.h"
#include "base/error.h"
#include "base/memory.h"

sampler_status smp_breakers_build(smp_breakers *breakers, const sampler_vocab *vocab,
                                  const sampler_settings *settings, sampler_error *error) {
    static const smp_list_entry defaults[] = {{(const uint8_t *)"\n", NULL, 1},
                                              {(const uint8_t *)":", NULL, 1},
                                              {(const uint8_t *)"\"", NULL, 1},
                                              {(const uint8_t *)"*", NULL, 1}};
    smp_patterns strings = {.backwards = true};
    if (smp_settings_has(settings, SMP_SET_DRY_SEQUENCE_BREAKERS)) {
        SMP_TRY(smp_check_setting(vocab, settings, SMP_SET_DRY_SEQUENCE_BREAKERS, error));
        strings.list = smp_settings_list(settings, SMP_SET_DRY_SEQUENCE_BREAKERS);
    } else if (smp_vocab_has_bytes(vocab)) {
        strings.fixed = defaults;
        strings.count = SMP_COUNT_OF(defaults);
    }
    const smp_patterns runs = strings;
    strings.takes_bytes = true;
    breakers->vocab = vocab;
    if (!smp_matcher_build(&breakers->strings, &vocab->allocator, &strings) ||
        !smp_matcher_build(&breakers->runs, &vocab->allocator, &runs)) {
        return smp_out_of_memory(error, "DRY's breakers");
    }
    for (uint32_t byte = 0; breakers->strings.nodes != NULL && byte < 256; byte++) {
        breakers->ends_a_string[byte] = smp_matcher_step(&breakers->strings, 0, byte) != 0;
    }
    return SAMPLER_OK;
}

void smp_breakers_release(smp_breakers *breakers, const sampler_allocator *allocator) {
    smp_release(allocator, breakers->strings.nodes);
    smp_release(allocator, breakers->runs.nodes);
}

/* A matcher on its way back from the end of the history. Distances count its own symbols. */
typedef struct backward_scan {
    const smp_matcher *matcher;
    uint32_t node;
    uint64_t distance;
    uint64_t after_match; /* symbols after the nearest end of a match, or UINT64_MAX */
} backward_scan;

static void scan_symbol(backward_scan *scan, uint32_t symbol) {
    scan->node = smp_matcher_step(scan->matcher, scan->node, symbol);
    scan->distance++;
    const size_t matched = scan->matcher->nodes[scan->node].matched;
    if (matched > 0 && scan->distance - matched < scan->after_match) {
        scan->after_match = scan->distance - matched;
    }
}

/* Returns whether a breaker starts in this token. */
static bool scan_token(const smp_breakers *breakers, backward_scan *strings, backward_scan *runs,
                       sampler_token id) {
    if (breakers->runs.nodes != NULL) {
        scan_symbol(runs, (uint32_t)id);
    }
    if (breakers->strings.nodes != NULL) {
        const smp_piece piece = smp_vocab_piece(breakers->vocab, id);
        for (size_t at = piece.length; at-- > 0;) {
            scan_symbol(strings, piece.bytes[at]);
        }
    }
    return runs->after_match != UINT64_MAX || strings->after_match != UINT64_MAX;
}

bool smp_is_breaker(const smp_breakers *breakers, sampler_token id) {
    const smp_piece piece = smp_vocab_piece(breakers->vocab, id);
    bool may_be_one = breakers->runs.nodes != NULL;
    for (size_t at = 0; at < piece.length; at++) {
        may_be_one |= breakers->ends_a_string[piece.bytes[at]];
    }
    backward_scan strings = {&breakers->strings, 0, 0, UINT64_MAX};
    backward_scan runs = {&breakers->runs, 0, 0, UINT64_MAX};
    return may_be_one && scan_token(breakers, &strings, &runs, id);
}

/* Whether an unfinished match ends within `distance` symbols of the history's end. */
static bool may_end_within(const backward_scan *scan, uint64_t distance) {
    return scan->node != 0 && scan->distance - scan->matcher->nodes[scan->node].partial < distance;
}

static size_t tokens_within(const smp_breakers *breakers, const smp_history *history,
                            uint64_t bytes, size_t most) {
    size_t count = 0;
    for (; count < most; count++) {
        const sampler_token id = history->tokens[history->length - 1 - count];
        const size_t length = smp_vocab_piece(breakers->vocab, id).length;
        if (length > bytes) {
            break;
        }
        bytes -= length;
    }
    return count;
}

size_t smp_breakers_limit(const smp_breakers *breakers, const smp_history *history, size_t begin,
                          size_t most) {
    if (breakers->strings.nodes == NULL && breakers->runs.nodes == NULL) {
        return most;
    }
    backward_scan strings = {&breakers->strings, 0, 0, UINT64_MAX};
    backward_scan runs = {&breakers->runs, 0, 0, UINT64_MAX};
    uint64_t most_bytes = 0;
    for (size_t scanned = 0; scanned < history->length - begin; scanned++) {
        if (scanned == most) {
            most_bytes = strings.distance;
        }
        if (scanned >= most && !may_end_within(&strings, most_bytes) &&
            !may_end_within(&runs, most)) {
            break;
        }
        if (scan_token(breakers, &strings, &runs, history->tokens[history->length - 1 - scanned])) {
            return tokens_within(breakers, history, strings.after_match,
                                 runs.after_match < most ? (size_t)runs.after_match : most);
        }
    }
    return most;
}
