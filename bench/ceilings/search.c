/* Searches for the request that costs the most a token under the server's ceilings.
 *
 * usage: sampler-bench-ceilings [PROMPT_LENGTH [TRIES [OPERATOR_SETTINGS]]]
 *
 * A request is one choice for each knob below, an order, a row's shape and a prompt. The search
 * changes one or two of these at a time, keeps what costs more, and starts afresh now and then.
 * Requests that the ceilings refuse cost nothing. A cost is the mean time of sample and accept, in
 * reads of the row. Before the search, it costs some ordinary requests, which must be served. */
#include "../speed/inputs.h"
#include "../speed/timing.h"
#include "base/bits.h"
#include "base/math.h"
#include "base/random.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { VOCAB_SIZE = 151936, LONGEST_ORDER = 32, TRIES_A_START = 250 };
enum { QUICK_STEPS = 3, FINAL_STEPS = 40 };

/* As in src/config/ceilings.c. */
enum { MOST_BIASES = 1024, MOST_SEQUENCES = 512, MOST_BAD_WORDS = 1024 };
enum { MOST_STAGES = 16, MOST_REPEATS = 1 };

/* A harsh cut would leave later stages nothing to do, so the choices are mild. */
static const char *const KNOBS[][6] = {
    {"dialect", "native", "transformers", "vllm", "mlx", "llama.cpp"},
    {"min_keep", "1", "1", "10", "100", "1000"},
    {"repetition_penalty", "1", "1.1", "0.9", "0.5", "100"},
    {"frequency_penalty", "0", "0.1", "-0.1", "-1e-9", "1e-9"},
    {"presence_penalty", "0", "0.1", "-0.1", "-5", "5"},
    {"penalty_window", "-1", "-1", "64", "30000", "2000"},
    {"frequency_window", "-1", "64", "4001", "131002", "2000"},
    {"presence_window", "-1", "64", "4002", "131004", "2000"},
    {"dry_multiplier", "0", "1e-9", "1e-9", "0.8", "100"},
    {"dry_allowed_length", "0", "1", "2", "3", "8"},
    {"no_repeat_ngram_size", "0", "1", "2", "8", "60000"},
    {"top_n_sigma", "0", "8", "12", "20", "100"},
    {"top_k", "0", "20000", "75000", "140000", "151000"},
    {"typical_p", "1", "0.5", "0.9", "0.99", "0.9999"},
    {"top_p", "1", "0.5", "0.9", "0.99", "0.9999"},
    {"min_p", "0", "1e-30", "1e-9", "1e-20", "1e-6"},
    {"top_a", "0", "1e-30", "1e-9", "1e-20", "1e-4"},
    {"epsilon_cutoff", "0", "1e-30", "1e-20", "1e-9", "1e-6"},
    {"eta_cutoff", "0", "1e-30", "1e-20", "1e-9", "1e-6"},
    {"xtc_probability", "0", "1", "1", "1", "1"},
    {"xtc_threshold", "1e-6", "0.001", "0.001", "0.01", "0.1"},
    {"temperature", "1", "0.8", "2", "10", "100"},
    {"dynatemp_range", "0", "0", "0.1", "0.5", "50"},
    {"mirostat", "0", "0", "0", "1", "2"},
    {"mirostat_tau", "5", "10", "16", "20", "100"},
    {"adaptive_target", "-1", "-1", "-1", "1e-6", "0.5"},
};
enum { KNOB_COUNT = sizeof KNOBS / sizeof *KNOBS, CHOICES = 5 };

static const char *const STAGES[] = {
    "bias",  "bad_words", "no_repeat_ngram", "penalties",  "dry",   "top_n_sigma",
    "top_k", "typical",   "top_p",           "min_p",      "top_a", "epsilon",
    "eta",   "xtc",       "temperature",     "adaptive_p", ""};
static const row_shape SHAPES[] = {SHAPE_FLAT, SHAPE_MEDIUM, SHAPE_PEAKED};
static const char *const PROMPTS[] = {"one token", "two tokens at random", "distinct tokens",
                                      "a token between distinct ones",
                                      "two tokens between distinct ones"};

/* The settings that model cards and presets give. */
static const char *const ORDINARY[] = {
    "dialect=openai repetition_penalty=1.1 presence_penalty=1.5 temperature=0.7 top_p=0.95",
    "dialect=vllm repetition_penalty=1.05 temperature=0.6 top_k=20 top_p=0.95 min_p=0.05",
    "dialect=transformers do_sample=1 repetition_penalty=1.2 no_repeat_ngram_size=3 top_p=0.9",
    "dialect=llama.cpp repeat_penalty=1.1 dry_multiplier=0.8 dry_penalty_last_n=131072",
    "min_p=0.02 dry_multiplier=0.8 xtc_probability=0.5 repeat_penalty=1.05 repeat_last_n=2048",
};

/* Each field counts only modulo its number of choices. */
typedef struct request {
    uint32_t knobs[KNOB_COUNT];
    uint32_t order[LONGEST_ORDER];
    uint32_t prompt;
    uint32_t lists; /* odd: biases, bad words and banned strings, as many and as long as may be */
} request;

typedef struct server {
    sampler_vocab *vocab;
    sampler_settings *ceilings;
    sampler_token *prompts[SMP_COUNT_OF(PROMPTS)];
    size_t prompt_length;
    row_reader reader;
    double read_seconds;
    uint64_t random;
} server;

/* Time spent waiting for the CPU would steer the search. */
static double cpu_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static uint32_t next_random(server *host) {
    host->random = smp_random_at(host->random, 0);
    return (uint32_t)(host->random >> 32);
}

static void add_lists(const sampler_token *prompt, sampler_settings *settings) {
    for (size_t at = 0; at < MOST_BIASES; at++) {
        sampler_settings_add_bias(settings, (sampler_token)(at * 37), 0.01, NULL);
    }
    for (size_t at = 0; at < MOST_SEQUENCES; at++) {
        sampler_settings_add_sequence_bias(settings, &(sampler_token){(sampler_token)(at * 37 + 1)},
                                           1, 0.01, NULL);
    }
    const size_t words = MOST_BAD_WORDS;
    for (size_t at = 0; at < words; at++) {
        sampler_settings_add_ids(settings, "bad_words_ids", prompt,
                                 SAMPLER_MAX_SETTING_ITEMS / words, NULL);
    }
}

/* Each of these is nearly matched after every token, and completed by many. */
static void add_banned_strings(sampler_settings *settings) {
    char text[SAMPLER_MAX_ENTRY_LENGTH];
    memset(text, 'a', sizeof text);
    for (size_t at = 0; at < 256; at++) {
        const size_t length = sizeof text - 3 * at;
        text[length - 2] = ' ';
        text[length - 1] = "0123456789abcdef"[at % 16];
        sampler_settings_add_string(settings, "banned_strings", text, length, NULL);
    }
}

/* Leaves out what the ceilings would refuse, so that long orders are tried too. */
static void add_order(const request *asked, sampler_settings *settings) {
    bool named[SMP_COUNT_OF(STAGES)] = {false};
    size_t repeats = MOST_REPEATS;
    size_t left = MOST_STAGES;
    for (size_t at = 0; at < LONGEST_ORDER && left > 0; at++) {
        const size_t stage = asked->order[at] % SMP_COUNT_OF(STAGES);
        if (*STAGES[stage] != '\0' && (!named[stage] || repeats > 0)) {
            repeats -= named[stage];
            named[stage] = true;
            sampler_settings_add_string(settings, "order", STAGES[stage], strlen(STAGES[stage]),
                                        NULL);
            left--;
        }
    }
}

/* Takes over `settings`. Null if they are refused. */
static sampler_chain *compile_settings(const server *host, sampler_settings *settings) {
    const sampler_layers layers = {sizeof layers, NULL, NULL, host->ceilings, settings, NULL};
    sampler_chain *chain = NULL;
    sampler_chain_compile_layers(&layers, host->vocab, &chain, NULL);
    sampler_settings_destroy(settings);
    return chain;
}

static sampler_chain *compile_request(const server *host, const request *asked) {
    sampler_settings *settings = NULL;
    sampler_settings_create(NULL, &settings, NULL);
    for (size_t at = 0; at < KNOB_COUNT; at++) {
        sampler_settings_set_string(settings, KNOBS[at][0],
                                    KNOBS[at][1 + asked->knobs[at] % CHOICES], NULL);
    }
    sampler_settings_set_integer(settings, "do_sample", 1, NULL);
    add_order(asked, settings);
    if (asked->lists % 2 == 1) {
        add_lists(host->prompts[asked->prompt % SMP_COUNT_OF(PROMPTS)], settings);
    }
    if (asked->lists % 16 == 1) { /* seldom, since they take long to compile */
        add_banned_strings(settings);
    }
    return compile_settings(host, settings);
}

/* The prompt's pattern goes on in the output, as a client could force it to. */
static double cost_of_chain(const server *host, const sampler_chain *chain, size_t kind,
                            size_t steps) {
    const sampler_token *prompt = host->prompts[kind % SMP_COUNT_OF(PROMPTS)];
    sampler_state *sampler = NULL;
    double cost = 0;
    bool runs = chain != NULL && !sampler_create(chain, 1, &sampler, NULL) &&
                !sampler_accept_prompt(sampler, prompt, host->prompt_length - steps - 1, NULL);
    for (size_t step = 0; runs && step <= steps; step++) {
        const sampler_row row =
            sampler_row_f32(host->reader.rows + step % ROW_COUNT * VOCAB_SIZE, VOCAB_SIZE);
        sampler_token token = 0;
        const double start = cpu_seconds();
        runs = !sampler_sample(sampler, &row, &token, NULL) &&
               !sampler_accept(sampler, prompt[host->prompt_length - steps - 1 + step], NULL);
        cost += step > 0 ? cpu_seconds() - start : 0; /* the first step makes the workspace */
    }
    sampler_destroy(sampler);
    return runs ? cost / (double)steps / host->read_seconds : 0;
}

static double cost_of(const server *host, const request *asked, size_t steps) {
    sampler_chain *chain = compile_request(host, asked);
    const double cost = cost_of_chain(host, chain, asked->prompt, steps);
    sampler_chain_destroy(chain);
    return cost;
}

static void time_a_read(server *host) {
    enum { READS = 2000 };
    const job reading = read_job(&host->reader);
    const double start = cpu_seconds();
    for (size_t at = 0; at < READS; at++) {
        reading.step(reading.context, at);
    }
    host->read_seconds = (cpu_seconds() - start) / READS;
}

static bool report_ordinary(const server *host, const char *text) {
    sampler_settings *settings = NULL;
    char windows[2][32];
    double most = 0;
    sampler_settings_from_string(text, NULL, &settings, NULL);
    sampler_chain *chain = compile_settings(host, settings);
    for (size_t kind = 0; kind < SMP_COUNT_OF(PROMPTS); kind++) {
        most = smp_max(most, cost_of_chain(host, chain, kind, FINAL_STEPS));
    }
    (void)sampler_settings_format(sampler_chain_settings(chain), "penalty_window", windows[0], 32);
    (void)sampler_settings_format(sampler_chain_settings(chain), "dry_window", windows[1], 32);
    (void)printf("%.0f reads at worst, with windows [%s] and [%s]: %s\n", most, windows[0],
                 windows[1], text);
    sampler_chain_destroy(chain);
    return most > 0;
}

/* Token 5, which the prompts repeat, is "aaaa", and each of the others is a word of its own. */
static sampler_status make_vocab(sampler_vocab **vocab) {
    static char words[VOCAB_SIZE][8];
    static const char *pieces[VOCAB_SIZE];
    for (size_t id = 0; id < VOCAB_SIZE; id++) {
        (void)snprintf(words[id], sizeof *words, " %06x", (unsigned)(id * 7919 * 97 % (1 << 24)));
        pieces[id] = id == 5 ? "aaaa" : words[id];
    }
    sampler_vocab_def def = sampler_vocab_def_init(VOCAB_SIZE);
    def.pieces = pieces;
    def.piece_count = VOCAB_SIZE;
    return sampler_vocab_create(&def, vocab, NULL);
}

static request climb(server *host) {
    request best = {{0}, {0}, 0, 0};
    double most = 0;
    for (size_t tried = 0; tried < TRIES_A_START; tried++) {
        request changed = best;
        for (size_t changes = most > 0 ? 1 + tried % 3 : 200; changes > 0; changes--) {
            const size_t field = next_random(host) % (KNOB_COUNT + LONGEST_ORDER + 4);
            *(field < KNOB_COUNT                   ? &changed.knobs[field]
              : field < KNOB_COUNT + LONGEST_ORDER ? &changed.order[field - KNOB_COUNT]
              : field % 2 == 0                     ? &changed.prompt
                                                   : &changed.lists) = next_random(host);
        }
        /* A gain is measured twice, so that noise does not pass for one. */
        double cost = cost_of(host, &changed, QUICK_STEPS);
        cost = cost > most ? smp_min(cost, cost_of(host, &changed, QUICK_STEPS)) : 0;
        if (cost > 0.97 * most && cost > 0) {
            best = changed;
            most = cost;
        }
    }
    return best;
}

static void report(server *host, const request *asked, row_shape shape) {
    char text[1024];
    sampler_chain *chain = compile_request(host, asked);
    (void)sampler_settings_format(sampler_chain_settings(chain), "order", text, sizeof text);
    sampler_chain_destroy(chain);
    (void)printf("%.0f reads of %.1f us: %s row; prompt of %s;%s order=%s",
                 cost_of(host, asked, FINAL_STEPS), host->read_seconds * 1e6, shape_name(shape),
                 PROMPTS[asked->prompt % SMP_COUNT_OF(PROMPTS)],
                 asked->lists % 2 == 1 ? " full lists;" : "", text);
    for (size_t at = 0; at < KNOB_COUNT; at++) {
        (void)printf(" %s=%s", KNOBS[at][0], KNOBS[at][1 + asked->knobs[at] % CHOICES]);
    }
    (void)printf("\n");
    (void)fflush(stdout);
}

int main(int count, char **arguments) {
    const size_t length = count > 1 ? (size_t)strtod(arguments[1], NULL) : 131072;
    const size_t tries = count > 2 ? (size_t)strtod(arguments[2], NULL) : 750;
    server host = {.prompt_length = smp_max_size(length, SAMPLER_MAX_ENTRY_LENGTH)};
    if (make_vocab(&host.vocab) ||
        sampler_settings_from_string(count > 3 ? arguments[3] : "ceilings=server", NULL,
                                     &host.ceilings, NULL)) {
        return EXIT_FAILURE;
    }
    for (size_t kind = 0; kind < SMP_COUNT_OF(PROMPTS); kind++) {
        host.prompts[kind] = allocate_or_exit(host.prompt_length, sizeof(sampler_token));
        for (size_t at = 0; at < host.prompt_length; at++) {
            const size_t distinct = at * 7919 % VOCAB_SIZE;
            const size_t ids[] = {5, next_random(&host) % 2, distinct, at % 2 == 0 ? 5 : distinct,
                                  at % 3 != 2 ? 5 : distinct};
            host.prompts[kind][at] = (sampler_token)ids[kind];
        }
    }
    host.reader = (row_reader){rows_of(SHAPE_FLAT, VOCAB_SIZE), VOCAB_SIZE};
    time_a_read(&host);
    for (size_t at = 0; at < SMP_COUNT_OF(ORDINARY); at++) {
        if (!report_ordinary(&host, ORDINARY[at])) {
            return EXIT_FAILURE;
        }
    }
    for (size_t start = 0; start * TRIES_A_START < tries; start++) {
        const row_shape shape = SHAPES[start % SMP_COUNT_OF(SHAPES)];
        host.reader = (row_reader){rows_of(shape, VOCAB_SIZE), VOCAB_SIZE};
        time_a_read(&host);
        const request found = climb(&host);
        time_a_read(&host);
        report(&host, &found, shape);
    }
    for (size_t kind = 0; kind < SMP_COUNT_OF(PROMPTS); kind++) {
        free(host.prompts[kind]);
    }
    sampler_settings_destroy(host.ceilings);
    sampler_vocab_destroy(host.vocab);
    return EXIT_SUCCESS;
}
