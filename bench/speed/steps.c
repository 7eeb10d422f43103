/* The time of a decode step: beside llama.cpp, beside a read, and across kinds of row. */
#include "peer.h"
#include "sections.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TOP_P_CHAIN "top_p=0.95 temperature=0.8"
#define TYPICAL_CHAIN "typical_p=0.95 temperature=0.8"
#define MIN_P_CHAIN "min_p=0.05 temperature=0.8"

enum { LONG_HISTORY = 131072 };

/* The most reads that a step should take at each of the two sizes, or 0 for no target. */
typedef struct target {
    double server;
    double phone;
} target;

static const target no_cliff = {40, 0};

static const struct {
    workload load;
    target most_reads;
} chains[] = {
    {{.name = "greedy", "temperature=0"}, {1.3, 1.6}},
    {{.name = "default", DEFAULT_CHAIN}, {1.5, 2}},
    {{.name = "min-p", MIN_P_CHAIN}, {1.4, 1.8}},
    {{.name = "temperature", "temperature=0.8"}, {1.8, 2.2}},
    {{.name = "top-p", TOP_P_CHAIN}, {2, 2.5}},
    {{.name = "full", FULL_CHAIN, .history_length = 4096}, {1.8, 3.5}},
    {{.name = "full, long history", FULL_CHAIN, .history_length = LONG_HISTORY}, {1.8, 3.5}},
    {{.name = "full, all penalized",
      FULL_CHAIN " penalty_window=-1",
      .history_length = LONG_HISTORY},
     {2.2, 4}},
    {{.name = "top-p", TOP_P_CHAIN, SHAPE_FLAT}, {2.5, 4}},
    {{.name = "top-p, temperature 1", "top_p=0.95 temperature=1", SHAPE_FLAT}, {3.5, 6}},
    {{.name = "typical", TYPICAL_CHAIN, SHAPE_FLAT}, {3.5, 4.5}},
    {{.name = "default", DEFAULT_CHAIN, SHAPE_RECORDED}, {0, 0}},
    {{.name = "top-p", TOP_P_CHAIN, SHAPE_RECORDED}, {6, 6}},
};

typedef struct step_cost {
    double read;
    job ours;
    job peer; /* its times are 0 if it was not run */
} step_cost;

static step_cost measure(const workload *load, const bench_options *options, bool with_peer) {
    decoder ours = open_decoder(load, options);
    peer *theirs = with_peer ? open_peer(load, &ours) : NULL;
    row_reader reader = {ours.first_row.logits, ours.first_row.length};
    job jobs[] = {read_job(&reader), decode_job(&ours), peer_job(theirs)};
    time_jobs(jobs, COUNT_OF(jobs));
    close_peer(theirs);
    close_decoder(&ours);
    return (step_cost){jobs[0].micros, jobs[1], jobs[2]};
}

static bool is_wanted(const workload *load, const bench_options *options) {
    return strstr(load->name, options->only) != NULL &&
           length_of(load->shape, options->vocab_size) > 0;
}

static const char *verdict_on(step_cost cost, target most_reads, const bench_options *options) {
    const double most = options->vocab_size == SERVER_VOCAB_SIZE  ? most_reads.server
                        : options->vocab_size == PHONE_VOCAB_SIZE ? most_reads.phone
                                                                  : 0;
    return verdict(most == 0 || cost.ours.micros <= most * cost.read);
}

static void print_head(void) {
    printf("| chain | row | read, µs | mean, µs | mean, reads | p99, reads | llama.cpp, mean reads "
           "| llama.cpp, p99 |\n");
    printf("|---|---|--:|--:|--:|--:|--:|--:|\n");
}

static void print_cost(const workload *load, target most_reads, const bench_options *options) {
    if (!is_wanted(load, options)) {
        return;
    }
    const step_cost cost = measure(load, options, true);
    printf("| %s | %s | %.1f | %.1f | %.2f%s | %.1f |", load->name, shape_name(load->shape),
           cost.read, cost.ours.micros, cost.ours.micros / cost.read,
           verdict_on(cost, most_reads, options), cost.ours.slow_micros / cost.read);
    if (cost.peer.micros > 0) {
        printf(" %.0f | %.0f |\n", cost.peer.micros / cost.read, cost.peer.slow_micros / cost.read);
    } else {
        printf(" | |\n");
    }
}

void bench_chains(const bench_options *options) {
    print_head();
    for (size_t at = 0; at < COUNT_OF(chains); at++) {
        print_cost(&chains[at].load, chains[at].most_reads, options);
    }
}

void bench_dialects(const bench_options *options) {
    static const char *const dialects[] = {"llama.cpp", "transformers", "vllm", "mlx"};
    printf("| chain, mean reads | row | llama.cpp's order | transformers' | vLLM's | MLX's |\n");
    printf("|---|---|--:|--:|--:|--:|\n");
    for (size_t at = 0; at < COUNT_OF(chains); at++) {
        workload load = chains[at].load;
        if (!is_wanted(&load, options)) {
            continue;
        }
        printf("| %s | %s |", load.name, shape_name(load.shape));
        for (size_t dialect = 0; dialect < COUNT_OF(dialects); dialect++) {
            load.dialect = dialects[dialect];
            const step_cost cost = measure(&load, options, false);
            printf(" %.2f%s |", cost.ours.micros / cost.read,
                   verdict_on(cost, chains[at].most_reads, options));
        }
        printf("\n");
    }
}

void bench_stages(const bench_options *options) {
    static const workload loads[] = {
        {.name = "temperature, then top-k and top-p",
         "temperature=0.8 top_k=50 top_p=0.95 order=temperature,top_k,top_p"},
        {.name = "temperature, then top-p", TOP_P_CHAIN " order=temperature,top_p"},
        {.name = "top-p, then penalties",
         "top_p=0.95 repetition_penalty=1.1 order=top_p,penalties",
         .history_length = 4096},
        {.name = "top-p, all penalized",
         TOP_P_CHAIN " repetition_penalty=1.1 penalty_window=-1",
         .history_length = LONG_HISTORY},
        {.name = "top-n-sigma", "top_n_sigma=1"},
        {.name = "XTC", "xtc_probability=1"},
        {.name = "dynamic temperature", "dynatemp_range=0.5"},
        {.name = "top-h", "top_h=0.4"},
        {.name = "top-a", "top_a=0.2"},
        {.name = "epsilon", "epsilon_cutoff=0.0003"},
        {.name = "eta", "eta_cutoff=0.0003"},
        {.name = "Mirostat 1", "mirostat=1"},
        {.name = "Mirostat 2", "mirostat=2"},
        {.name = "adaptive-p", "adaptive_target=0.5"},
        {.name = "min-p, then adaptive-p", "min_p=0.05 adaptive_target=0.5"},
        {.name = "default, min tokens", DEFAULT_CHAIN " min_tokens=10000 eos_token_id=0"},
        {.name = "default, no-repeat 3-gram",
         DEFAULT_CHAIN " no_repeat_ngram_size=3",
         .history_length = 4096},
        {.name = "default, 1,000 bad words",
         DEFAULT_CHAIN,
         .bias_count = 1000,
         .biases_are_bad_words = true},
    };
    print_head();
    for (size_t at = 0; at < COUNT_OF(loads); at++) {
        print_cost(&loads[at], no_cliff, options);
    }
}

void bench_cliffs(const bench_options *options) {
    workload on_odd_rows[] = {
        {.name = "greedy", "temperature=0"},      {.name = "default", DEFAULT_CHAIN},
        {.name = "min-p", MIN_P_CHAIN},           {.name = "temperature", "temperature=0.8"},
        {.name = "top-p", TOP_P_CHAIN},           {.name = "typical", TYPICAL_CHAIN},
        {.name = "top-n-sigma", "top_n_sigma=1"}, {.name = "top-k 1,000", "top_k=1000"},
        {.name = "top-k 50,000", "top_k=50000"},
    };
    static const workload odd_settings[] = {
        {.name = "top-k 1,000", "top_k=1000"},
        {.name = "top-k 50,000", "top_k=50000"},
        {.name = "top-k 50,000, then top-p", "top_k=50000 top_p=0.95"},

        {.name = "default, 10,000 biases", DEFAULT_CHAIN, .bias_count = 10000},
        {.name = "top-p, 10,000 biases", TOP_P_CHAIN, .bias_count = 10000},
        {.name = "full, one token 131,072 times",
         FULL_CHAIN " penalty_window=-1",
         .history_length = LONG_HISTORY,
         .history_symbols = 1},
        {.name = "DRY, two symbols 4,096 times",
         DEFAULT_CHAIN " dry_multiplier=0.8",
         .history_length = 4096,
         .history_symbols = 2},
        {.name = "DRY, two symbols 131,072 times",
         DEFAULT_CHAIN " dry_multiplier=0.8",
         .history_length = LONG_HISTORY,
         .history_symbols = 2},
    };
    print_head();
    for (int shape = SHAPE_CONSTANT; shape < SHAPE_RECORDED; shape++) {
        for (size_t at = 0; at < COUNT_OF(on_odd_rows); at++) {
            on_odd_rows[at].shape = (row_shape)shape;
            print_cost(&on_odd_rows[at], no_cliff, options);
        }
    }
    for (size_t at = 0; at < COUNT_OF(odd_settings); at++) {
        print_cost(&odd_settings[at], no_cliff, options);
    }
    static const workload hot_typical = {
        .name = "temperature 2, typical, then top-p",
        "temperature=2 typical_p=0.5 top_p=0.95 order=temperature,typical,top_p"};
    print_cost(&hot_typical, (target){10, 0}, options);
}

static void print_formats(const workload *load, const bench_options *options) {
    static const sampler_dtype dtypes[] = {SAMPLER_F32, SAMPLER_F16, SAMPLER_BF16, SAMPLER_I8,
                                           SAMPLER_I16};
    enum { DTYPES = COUNT_OF(dtypes), MASKS = 5, KINDS = DTYPES + MASKS };
    const size_t size = options->vocab_size;
    const double shares[MASKS] = {10.0 / (double)size, 0.01, 0.5, 0.99, 0.9999};
    decoder decoders[KINDS];
    void *inputs[KINDS] = {NULL};
    job jobs[KINDS];
    for (size_t kind = 0; kind < KINDS; kind++) {
        decoders[kind] = open_decoder(load, options);
        jobs[kind] = decode_job(&decoders[kind]);
        sampler_row *row = &decoders[kind].first_row;
        if (kind >= DTYPES) {
            row->mask = inputs[kind] = random_mask(size, shares[kind - DTYPES]);
            row->mask_words = (size + 31) / 32;
        } else if (kind > 0) {
            inputs[kind] = narrow_rows(row, dtypes[kind]);
        }
    }
    time_jobs(jobs, KINDS);
    printf("| %s | %s | %.1f |", load->name, shape_name(load->shape), jobs[0].micros);
    for (size_t kind = 0; kind < KINDS; kind++) {
        const double ratio = jobs[kind].micros / jobs[0].micros;
        if (kind > 0) {
            printf(" %.2f%s |", ratio, verdict(kind >= DTYPES || ratio <= 1));
        }
        close_decoder(&decoders[kind]);
        free(inputs[kind]);
    }
    printf("\n");
}

void bench_formats(const bench_options *options) {
    static const workload loads[] = {
        {.name = "greedy", "temperature=0"},
        {.name = "default", DEFAULT_CHAIN},
        {.name = "min-p", MIN_P_CHAIN},
        {.name = "temperature", "temperature=0.8"},
        {.name = "top-p", TOP_P_CHAIN},
        {.name = "top-p", TOP_P_CHAIN, SHAPE_FLAT},
        {.name = "typical", TYPICAL_CHAIN, SHAPE_FLAT},
    };
    printf("| chain | row | float32, µs | float16 | bfloat16 | int8 | int16 | mask: 10 tokens | "
           "1%% | 50%% | 99%% "
           "| 99.99%% |\n");
    printf("|---|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|\n");
    for (size_t at = 0; at < COUNT_OF(loads); at++) {
        if (is_wanted(&loads[at], options)) {
            print_formats(&loads[at], options);
        }
    }
}
