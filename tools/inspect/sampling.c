/* NOLINTNEXTLINE(bugprone-reserved-identifier): POSIX asks for this name, for clock_gettime */
#define _POSIX_C_SOURCE 200809L

#include "sampling.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

typedef struct inspection {
    const request *asked;
    const sampler_chain *chain;
    sampler_state *sampler;
    uint32_t *mask;
    size_t mask_words;
} inspection;

static sampler_row row_at(const inspection *run, size_t step) {
    const npy_rows *rows = &run->asked->rows;
    sampler_row row = npy_row(rows, (run->asked->row + step) % rows->count);
    row.mask = run->mask;
    row.mask_words = run->mask_words;
    return row;
}

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

static sampler_logprobs logprobs_with_room(size_t capacity) {
    return sampler_logprobs_init(capacity, allocate_or_exit(capacity * sizeof(sampler_token)),
                                 allocate_or_exit(capacity * sizeof(double)));
}

static json_t *list_pairs(const sampler_logprobs *logprobs, size_t most, bool as_probabilities) {
    json_t *pairs = json_array();
    for (size_t at = 0; at < smaller(logprobs->top_count, most); at++) {
        const double value =
            as_probabilities ? exp(logprobs->top_logprobs[at]) : logprobs->top_logprobs[at];
        json_t *number =
            isfinite(value) ? json_real(value) : json_string(value < 0 ? "-inf" : "nan");
        json_array_append_new(pairs, json_pack("[io]", logprobs->top_ids[at], number));
    }
    return pairs;
}

static json_t *list_stages(const sampler_chain *chain, const size_t *kept) {
    json_t *stages = json_array();
    for (size_t at = 0; at < sampler_chain_stage_count(chain); at++) {
        json_array_append_new(stages,
                              json_pack("{sssI}", "name", sampler_chain_stage_name(chain, at),
                                        "kept", (json_int_t)kept[at]));
    }
    return stages;
}

static bool report_distribution(const inspection *run, json_t *reply, sampler_error *error) {
    const request *asked = run->asked;
    const size_t listed = asked->logprobs == ABSENT ? 0 : asked->logprobs;
    sampler_logprobs raw = logprobs_with_room(smaller(listed, asked->vocab_size));
    sampler_logprobs final =
        logprobs_with_room(smaller(listed > asked->top ? listed : asked->top, asked->vocab_size));
    size_t kept[SAMPLER_MAX_STAGES];
    sampler_details details = sampler_details_init();
    details.raw_logprobs = listed > 0 ? &raw : NULL;
    details.final_logprobs = &final;
    details.kept = kept;
    details.kept_count = SAMPLER_MAX_STAGES;

    const sampler_row row = row_at(run, 0);
    sampler_token token = 0;
    const bool sampled = !sampler_sample_details(run->sampler, &row, &details, &token, error);
    if (sampled) {
        json_object_set_new(reply, "token", json_integer(token));
        json_object_set_new(reply, "candidates", list_pairs(&final, asked->top, true));
        json_object_set_new(reply, "stages", list_stages(run->chain, kept));
    }
    if (sampled && asked->logprobs != ABSENT) {
        json_object_set_new(reply, "logprobs",
                            json_pack("{soso}", "raw", list_pairs(&raw, listed, false), "final",
                                      list_pairs(&final, listed, false)));
    }
    free(raw.top_ids);
    free(raw.top_logprobs);
    free(final.top_ids);
    free(final.top_logprobs);
    return sampled;
}

/* The `seed` setting, or else 0. */
static uint64_t first_seed(const sampler_chain *chain) {
    char text[32];
    (void)sampler_settings_format(sampler_chain_settings(chain), "seed", text, sizeof text);
    return strtoull(text, NULL, 10);
}

static bool report_draws(const inspection *run, json_t *reply, sampler_error *error) {
    const sampler_row row = row_at(run, 0);
    const uint64_t seed = first_seed(run->chain);
    uint32_t *counts = allocate_or_exit(run->asked->vocab_size * sizeof *counts);
    bool drawn = true;
    for (size_t draw = 0; drawn && draw < run->asked->draws; draw++) {
        sampler_token token = 0;
        drawn = !sampler_reseed(run->sampler, seed + draw, error) &&
                !sampler_sample(run->sampler, &row, &token, error);
        counts[drawn ? token : 0]++;
    }
    json_t *pairs = json_array();
    for (size_t id = 0; id < run->asked->vocab_size; id++) {
        if (counts[id] > 0) {
            json_array_append_new(pairs, json_pack("[II]", (json_int_t)id, (json_int_t)counts[id]));
        }
    }
    json_object_set_new(reply, "counts", pairs);
    free(counts);
    return drawn && !sampler_reseed(run->sampler, seed, error);
}

static int64_t nanoseconds_now(void) {
    struct timespec now;
    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static int compare_times(const void *a, const void *b) {
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

static bool report_time(const inspection *run, json_t *reply, sampler_error *error) {
    const size_t steps = run->asked->time;
    int64_t *times = allocate_or_exit(steps * sizeof *times);
    bool stepped =
        !sampler_reserve(run->sampler, sampler_history_length(run->sampler) + steps, error);
    for (size_t step = 0; stepped && step < steps; step++) {
        const sampler_row row = row_at(run, step);
        sampler_token token = 0;
        const int64_t start = nanoseconds_now();
        stepped = !sampler_sample(run->sampler, &row, &token, error) &&
                  !sampler_accept(run->sampler, token, error);
        times[step] = nanoseconds_now() - start;
        /* A token that finishes the output is taken back, so that every step is timed. */
        if (stepped && sampler_finish_reason(run->sampler) != SAMPLER_FINISH_NONE) {
            stepped = !sampler_rewind(run->sampler, 1, error);
        }
    }
    qsort(times, steps, sizeof *times, compare_times);
    json_object_set_new(reply, "ns_per_token", json_integer(times[steps / 2]));
    int64_t total = 0;
    for (size_t step = 0; step < steps; step++) {
        total += times[step];
    }
    json_object_set_new(reply, "ns_mean", json_integer(total / (int64_t)steps));
    json_object_set_new(reply, "ns_p99", json_integer(times[steps * 99 / 100]));
    json_object_set_new(reply, "isa", json_string(sampler_chain_isa(run->chain)));
    free(times);
    return stepped;
}

bool report_sampling(const request *asked, const sampler_chain *chain, sampler_state *sampler,
                     json_t *reply, sampler_error *error) {
    inspection run = {asked, chain, sampler, NULL, 0};
    if (asked->allowed.ids != NULL) {
        run.mask_words = (asked->vocab_size + 31) / 32;
        run.mask = allocate_or_exit(run.mask_words * sizeof *run.mask);
        for (size_t at = 0; at < asked->allowed.count; at++) {
            const size_t id = (size_t)asked->allowed.ids[at];
            if (id < asked->vocab_size) {
                run.mask[id / 32] |= UINT32_C(1) << id % 32;
            }
        }
    }
    const bool reported =
        report_distribution(&run, reply, error) &&
        (asked->draws == ABSENT || report_draws(&run, reply, error)) &&
        (asked->time == ABSENT || asked->time == 0 || report_time(&run, reply, error));
    free(run.mask);
    return reported;
}
