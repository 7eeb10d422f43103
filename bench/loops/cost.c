/* What the loop detectors cost on ordinary and hostile streams. */
#include "base/bits.h"
#include "sampler.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
    VOCAB_SIZE = 50000,
    PROMPT = 20000,
    SHORT = 3000,
    MIDDLE = 30000,
    LONG = 300000,
    DRAFT = 8,
    DRAFTS = 256,
    TRIES = 3
};

typedef size_t stream_rule(size_t at);

static size_t noise(size_t at) {
    return (size_t)(smp_mix(at) % VOCAB_SIZE);
}

/* Common words are far more common than rare ones, as in language. */
static size_t prose(size_t at) {
    return noise(at) >> smp_mix(~(uint64_t)at) % 14;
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
    {"prose", prose},
    {"noise", noise},
    {"coin tosses", coin_tosses},
    {"one token", one_token},
    {"short runs", short_runs},
    {"long runs", long_runs},
    {"flawed copies", flawed_copies},
    {"Thue-Morse", thue_morse},
    {"Fibonacci", fibonacci_word},
};

static const char *const DETECTORS[] = {"auto", "1,64,4", "1,4096,2"};

static sampler_error error;

static void require_ok(sampler_status status) {
    if (status != SAMPLER_OK) {
        fprintf(stderr, "error: %s\n", error.message);
        exit(1);
    }
}

static double cpu_nanos(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static void accept_range(sampler_detector *detector, const sampler_token *tokens, size_t from,
                         size_t to) {
    for (size_t at = from; at < to; at++) {
        require_ok(sampler_detector_accept(detector, tokens[at], &error));
    }
}

static double nanos_per_token(sampler_detector *detector, const sampler_token *tokens,
                              size_t length) {
    require_ok(sampler_detector_reset(detector, &error));
    const double start = cpu_nanos();
    accept_range(detector, tokens, 0, length);
    return (cpu_nanos() - start) / (double)length;
}

/* Drafts of eight tokens, of which the first is right. They follow the longest output. */
static double nanos_per_draft(sampler_detector *detector, const sampler_token *tokens) {
    const double start = cpu_nanos();
    for (size_t at = LONG; at < LONG + DRAFTS; at++) {
        accept_range(detector, tokens, at, at + DRAFT);
        require_ok(sampler_detector_rewind(detector, DRAFT - 1, &error));
    }
    return (cpu_nanos() - start) / DRAFTS;
}

enum { AT_SHORT, AT_MIDDLE, AT_LONG, FOR_DRAFT, COST_COUNT };

static void measure(sampler_detector *detector, const sampler_token *tokens, double *least) {
    for (size_t attempt = 0; attempt < TRIES; attempt++) {
        double costs[COST_COUNT];
        nanos_per_token(detector, tokens, SHORT); /* the long run before has emptied the caches */
        costs[AT_SHORT] = nanos_per_token(detector, tokens, SHORT);
        costs[AT_MIDDLE] = nanos_per_token(detector, tokens, MIDDLE);
        costs[AT_LONG] = nanos_per_token(detector, tokens, LONG);
        costs[FOR_DRAFT] = nanos_per_draft(detector, tokens);
        for (size_t at = 0; at < COST_COUNT; at++) {
            least[at] = attempt == 0 || costs[at] < least[at] ? costs[at] : least[at];
        }
    }
}

static void print_costs(const char *name, const sampler_vocab *vocab) {
    char settings[64];
    snprintf(settings, sizeof settings, "loop_detection=%s", name);
    sampler_state *sampler = NULL;
    sampler_detector *detector = NULL;
    require_ok(sampler_create_from_string(vocab, 0, settings, 0, &sampler, &error));
    require_ok(sampler_detector_create(sampler_get_chain(sampler), &detector, &error));
    static sampler_token tokens[LONG + DRAFTS + DRAFT];
    for (size_t at = 0; at < PROMPT; at++) {
        tokens[at] = (sampler_token)prose(2 * LONG + at);
    }
    require_ok(sampler_detector_set_prompt(detector, tokens, PROMPT, &error));
    for (size_t stream = 0; stream < SMP_COUNT_OF(STREAMS); stream++) {
        for (size_t at = 0; at < SMP_COUNT_OF(tokens); at++) {
            tokens[at] = (sampler_token)STREAMS[stream].rule(at);
        }
        double costs[COST_COUNT] = {0};
        measure(detector, tokens, costs);
        printf("| %s | %s | %.0f | %.0f | %.0f | %.0f |\n", name, STREAMS[stream].name,
               costs[AT_SHORT], costs[AT_MIDDLE], costs[AT_LONG], costs[FOR_DRAFT]);
    }
    sampler_detector_destroy(detector);
    sampler_destroy(sampler);
}

/* Three pieces in four begin a word, as in English. The lower an id, the shorter its piece. */
static sampler_vocab *make_vocab(void) {
    static const char *const marks[] = {",", ".", "\n", "4"};
    static char letters[VOCAB_SIZE][8];
    static const char *pieces[VOCAB_SIZE];
    for (size_t id = 0; id < VOCAB_SIZE; id++) {
        char *next = letters[id];
        if (id % 4 != 0) {
            *next++ = ' ';
        }
        for (size_t left = id; left > 0; left /= 7) {
            *next++ = (char)('a' + left % 7);
        }
        pieces[id] = id < SMP_COUNT_OF(marks) ? marks[id] : letters[id];
    }
    sampler_vocab_def def = sampler_vocab_def_init(VOCAB_SIZE);
    def.pieces = pieces;
    def.piece_count = VOCAB_SIZE;
    sampler_vocab *vocab = NULL;
    require_ok(sampler_vocab_create(&def, &vocab, &error));
    return vocab;
}

int main(void) {
    sampler_vocab *vocab = make_vocab();
    puts("Nanoseconds, after a prompt of 20,000 tokens\n\n"
         "| loop_detection | stream | a token, of 3,000 | of 30,000 | of 300,000 | a draft of 8 |\n"
         "|---|---|--:|--:|--:|--:|");
    for (size_t at = 0; at < SMP_COUNT_OF(DETECTORS); at++) {
        print_costs(DETECTORS[at], vocab);
    }
    sampler_vocab_destroy(vocab);
    return 0;
}
