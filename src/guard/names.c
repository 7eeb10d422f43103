/* The names of finishes and loops. They stand alone, so that using one links nothing else. */
#include "base/bits.h"
#include "sampler.h"

const char *sampler_finish_name(sampler_finish finish, sampler_wire wire) {
    static const char names[][4][12] = {
        {"end_token", "stop", "stop", "stop"},
        {"stop_string", "stop", "stop", "stop"},
        {"length", "length", "length", "length"},
        {"loop", "repetition", "length", "length"},
    };
    const size_t row = (size_t)finish - SAMPLER_FINISH_END_TOKEN;
    return row < SMP_COUNT_OF(names) && (size_t)wire < SMP_COUNT_OF(names[0]) ? names[row][wire]
                                                                              : NULL;
}

const char *sampler_loop_kind_name(sampler_loop_kind kind) {
    static const char names[][11] = {"repeat", "paraphrase", "word_salad", "garbage"};
    return (size_t)kind < SMP_COUNT_OF(names) ? names[kind] : NULL;
}

const char *sampler_loop_action_name(sampler_loop_action action) {
    static const char names[][15] = {"reported", "stopped", "escaped", "closed_thought"};
    return (size_t)action < SMP_COUNT_OF(names) ? names[action] : NULL;
}
