/* What the loop detectors cost on ordinary and hostile streams. */
#include "base/bits.h"
#include "loop/detectors.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
    VOCAB_SIZE = 50000,
    SHORT = 1000,
    MIDDLE = 30000,
    LONG = 1000000,
    REWIND_FROM = 131072,
    TRIES = 3
};

typedef size_t stream_rule(size_t at);

static size_t noise(size_t at) {
    return (size_t)(smp_mix(at) % VOCAB_SIZE);
}

static size_t coin_tosses(size_t at) {
    return noise(at) % 2;
}

static size_t one_token(size_t at) {
    (void)at;
    return 7;
}

static size_t short_runs(size_t at) {
    return at % 61 == 60 ? noise(at) : 7;
}

static size_t long_runs(size_t at) {
    return at % 3001 == 3000 ? noise(at) : 7;
}

static size_t flawed_copies(size_t at) {
    return at % 4093 == 0 ? noise(at) : noise(at % 4096);
}

/* These two are full of repeats at every scale that never reach three and four copies. */
static size_t thue_morse(size_t at) {
    return smp_count_ones(at) % 2;
}

static size_t fibonacci_word(size_t at) {
    return (at + 1) * SMP_GOLDEN_RATIO < SMP_GOLDEN_RATIO;
}

static const struct {
    const char *name;
    stream_rule *rule;
} STREAMS[] = {
    {"noise", noise},           {"coin tosses", coin_tosses},  {"one token", one_token},
    {"short runs", short_runs}, {"long runs", long_runs},      {"flawed copies", flawed_copies},
    {"Thue-Morse", thue_morse}, {"Fibonacci", fibonacci_word},
};

static const struct {
    const char *name;
    smp_loop_config config;
} DETECTORS[] = {
    {"auto", {.automatic = true}},
    {"1..64 x 2", {.min_pattern_size = 1, .max_pattern_size = 64, .min_count = 2}},
    {"1..64 x 4", {.min_pattern_size = 1, .max_pattern_size = 64, .min_count = 4}},
    {"1..64 x 100", {.min_pattern_size = 1, .max_pattern_size = 64, .min_count = 100}},
    {"1..4096 x 2", {.min_pattern_size = 1, .max_pattern_size = 4096, .min_count = 2}},
    {"1..4096 x 4", {.min_pattern_size = 1, .max_pattern_size = 4096, .min_count = 4}},
    {"1..4096 x 100", {.min_pattern_size = 1, .max_pattern_size = 4096, .min_count = 100}},
    {"2048..4096 x 2", {.min_pattern_size = 2048, .max_pattern_size = 4096, .min_count = 2}},
};

static void require_memory(bool has_memory) {
    if (!has_memory) {
        fputs("error: out of memory\n", stderr);
        exit(1);
    }
}

static double cpu_nanos(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static void push_range(smp_detectors *watch, const sampler_token *tokens, size_t from, size_t to) {
    for (size_t length = from + 1; length <= to; length++) {
        smp_detectors_push(watch, &(smp_loop_view){.output = tokens, .length = length});
    }
}

static double nanos_per_token(smp_detectors *watch, const sampler_token *tokens, size_t length) {
    smp_detectors_rewind(watch, &(smp_loop_view){.output = tokens, .length = 0});
    const double start = cpu_nanos();
    push_range(watch, tokens, 0, length);
    return (cpu_nanos() - start) / (double)length;
}

/* A rejected draft: eight tokens, the last of which breaks every repeat, and then their rewind. */
static double nanos_per_draft(smp_detectors *watch, sampler_token *tokens) {
    enum { DRAFT = 8, DRAFTS = 200 };
    const sampler_token replaced = tokens[REWIND_FROM + DRAFT - 1];
    smp_detectors_rewind(watch, &(smp_loop_view){.output = tokens, .length = REWIND_FROM});
    tokens[REWIND_FROM + DRAFT - 1] = VOCAB_SIZE - 1;
    const double start = cpu_nanos();
    for (size_t draft = 0; draft < DRAFTS; draft++) {
        push_range(watch, tokens, REWIND_FROM, REWIND_FROM + DRAFT);
        smp_detectors_rewind(watch, &(smp_loop_view){.output = tokens, .length = REWIND_FROM});
    }
    tokens[REWIND_FROM + DRAFT - 1] = replaced;
    return (cpu_nanos() - start) / DRAFTS;
}

enum { AT_SHORT, AT_MIDDLE, AT_LONG, FOR_DRAFT, COST_COUNT };

static void measure(const smp_loop_config *config, const sampler_vocab *vocab,
                    sampler_token *tokens, double *least) {
    smp_detectors *watch = smp_detectors_create(config, vocab);
    require_memory(
        watch != NULL &&
        smp_detectors_reserve(watch, &(smp_loop_view){.output = tokens, .length = 0}, LONG));
    for (size_t attempt = 0; attempt < TRIES; attempt++) {
        double costs[COST_COUNT];
        nanos_per_token(watch, tokens, SHORT); /* the long run before has emptied the caches */
        costs[AT_SHORT] = nanos_per_token(watch, tokens, SHORT);
        costs[AT_MIDDLE] = nanos_per_token(watch, tokens, MIDDLE);
        costs[AT_LONG] = nanos_per_token(watch, tokens, LONG);
        costs[FOR_DRAFT] = nanos_per_draft(watch, tokens);
        for (size_t at = 0; at < COST_COUNT; at++) {
            least[at] = attempt == 0 || costs[at] < least[at] ? costs[at] : least[at];
        }
    }
    smp_detectors_destroy(watch);
}

static void print_worst(const smp_loop_config *config, const sampler_vocab *vocab) {
    static sampler_token tokens[LONG];
    double worst[COST_COUNT] = {0};
    const char *names[COST_COUNT] = {"", "", "", ""};
    for (size_t stream = 0; stream < SMP_COUNT_OF(STREAMS); stream++) {
        for (size_t at = 0; at < LONG; at++) {
            tokens[at] = (sampler_token)STREAMS[stream].rule(at);
        }
        double costs[COST_COUNT] = {0};
        measure(config, vocab, tokens, costs);
        for (size_t at = 0; at < COST_COUNT; at++) {
            if (costs[at] > worst[at]) {
                worst[at] = costs[at];
                names[at] = STREAMS[stream].name;
            }
        }
    }
    for (size_t at = 0; at < COST_COUNT; at++) {
        printf(" %.0f (%s) |", worst[at], names[at]);
    }
}

static sampler_vocab *make_vocab(void) {
    static const char *const words[] = {" the", " lighthouse", ",",
                                        "\n",   "42",          " misunderstandings"};
    static const char *pieces[VOCAB_SIZE];
    for (size_t id = 0; id < VOCAB_SIZE; id++) {
        pieces[id] = words[id % SMP_COUNT_OF(words)];
    }
    sampler_vocab_def def = sampler_vocab_def_init(VOCAB_SIZE);
    def.pieces = pieces;
    def.piece_count = VOCAB_SIZE;
    sampler_vocab *vocab = NULL;
    require_memory(sampler_vocab_create(&def, &vocab, NULL) == SAMPLER_OK);
    return vocab;
}

int main(void) {
    sampler_vocab *vocab = make_vocab();
    puts("Nanoseconds on the worst of the streams\n\n"
         "| detector | a token, of 1,000 | of 30,000 | of 1,000,000 | 8 tokens and their rewind |\n"
         "|---|---|---|---|---|");
    for (size_t at = 0; at < SMP_COUNT_OF(DETECTORS); at++) {
        printf("| %s |", DETECTORS[at].name);
        print_worst(&DETECTORS[at].config, vocab);
        puts("");
        fflush(stdout);
    }
    sampler_vocab_destroy(vocab);
    return 0;
}
