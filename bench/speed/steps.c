/* The time of a decode step: beside llama.cpp, beside a read, and across kinds of row. */
#include "peer.h"
#include "sections.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TOP_P_CHAIN "top_p=0.95 temperature=0.8"
#define TYPICAL_CHAIN "typical_p=0.95 temperature=0.8"

enum { TARGET_VOCAB_SIZE = 151936, LONG_HISTORY = 131072 };

typedef struct step_cost {
    double read;
    double ours;
    double peer; /* 0 if it was not run */
} step_cost;

static step_cost measure(const workload *load, const bench_options *options, bool with_peer) {
    decoder ours = open_decoder(load, options);
    peer *theirs = with_peer ? open_peer(load, &ours) : NULL;
    row_reader reader = {ours.first_row.logits, options->vocab_size};
    job jobs[] = {read_job(&reader), decode_job(&ours), peer_job(theirs)};
    time_jobs(jobs, COUNT_OF(jobs));
    close_peer(theirs);
    close_decoder(&ours);
    return (step_cost){jobs[0].micros, jobs[1].micros, jobs[2].micros};
}

static void print_head(const char *last_columns, const char *last_rules) {
    printf("| chain | row | µs | read, µs | reads | llama.cpp, µs | times faster |%s\n",
           last_columns);
    printf("|---|---|--:|--:|--:|--:|--:|%s\n", last_rules);
}

static void print_cost(const workload *load, step_cost cost) {
    printf("| %s | %s | %.1f | %.1f | %.2f | ", load->name, shape_name(load->shape), cost.ours,
           cost.read, cost.ours / cost.read);
    if (cost.peer > 0) {
        printf("%.0f | %.1f%s |", cost.peer, cost.peer / cost.ours,
               verdict(cost.peer >= cost.ours));
    } else {
        printf("| |");
    }
}

static bool is_wanted(const workload *load, const bench_options *options) {
    return strstr(load->name, options->only) != NULL;
}

void bench_chains(const bench_options *options) {
    static const struct {
        workload load;
        double most_reads;
        double times_faster;
    } targets[] = {
        {{.name = "greedy", "temperature=0"}, 1.4, 25},
        {{.name = "default", DEFAULT_CHAIN}, 2.2, 12},
        {{.name = "min-p", "min_p=0.05 temperature=0.8"}, 2, 25},
        {{.name = "temperature", "temperature=0.8"}, 9, 20},
        {{.name = "top-p", TOP_P_CHAIN, SHAPE_PEAKED}, 11, 20},
        {{.name = "top-p", TOP_P_CHAIN, SHAPE_MEDIUM}, 11, 20},
        {{.name = "top-p", TOP_P_CHAIN, SHAPE_FLAT}, 24, 50},
        {{.name = "typical", TYPICAL_CHAIN, SHAPE_FLAT}, 32, 50},
        {{.name = "typical", TYPICAL_CHAIN, SHAPE_MEDIUM}, 32, 50},
        {{.name = "full", FULL_CHAIN, .history_length = 4096}, 3, 30},
        {{.name = "full, long history", FULL_CHAIN, .history_length = LONG_HISTORY}, 4, 60},
        {{.name = "full, long history, all penalized",
          FULL_CHAIN " penalty_window=-1",
          .history_length = LONG_HISTORY},
         12,
         25},
    };
    const bool has_targets = options->vocab_size == TARGET_VOCAB_SIZE;
    print_head(has_targets ? " target: reads; times |" : "", has_targets ? "--:|" : "");
    for (size_t at = 0; at < COUNT_OF(targets); at++) {
        if (!is_wanted(&targets[at].load, options)) {
            continue;
        }
        const step_cost cost = measure(&targets[at].load, options, true);
        print_cost(&targets[at].load, cost);
        if (has_targets) {
            printf(" %g%s; %g%s |", targets[at].most_reads,
                   verdict(cost.ours <= targets[at].most_reads * cost.read),
                   targets[at].times_faster,
                   verdict(cost.peer == 0 || cost.peer >= targets[at].times_faster * cost.ours));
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
    print_head("", "");
    for (size_t at = 0; at < COUNT_OF(loads); at++) {
        if (is_wanted(&loads[at], options)) {
            print_cost(&loads[at], measure(&loads[at], options, true));
            printf("\n");
        }
    }
}

/* Ten times the vocabulary no longer fits the cache, so growth is judged in reads. */
static void print_cliff(const workload *load, const bench_options *options, double large_reads) {
    const step_cost cost = measure(load, options, true);
    print_cost(load, cost);
    printf(" %.2f |\n", large_reads);
}

static void bench_cliff_group(workload *loads, size_t count, row_shape shape,
                              const bench_options *options) {
    bench_options large = *options;
    large.vocab_size *= 10;
    double *large_reads = allocate_or_exit(count, sizeof *large_reads);
    for (size_t at = 0; at < count; at++) {
        loads[at].shape = shape;
        if (is_wanted(&loads[at], options)) {
            const step_cost cost = measure(&loads[at], &large, false);
            large_reads[at] = cost.ours / cost.read;
        }
    }
    for (size_t at = 0; at < count; at++) {
        if (is_wanted(&loads[at], options)) {
            print_cliff(&loads[at], options, large_reads[at]);
        }
    }
    free(large_reads);
}

void bench_cliffs(const bench_options *options) {
    workload on_odd_rows[] = {
        {.name = "greedy", "temperature=0"},
        {.name = "default", DEFAULT_CHAIN},
        {.name = "min-p", "min_p=0.05 temperature=0.8"},
        {.name = "temperature", "temperature=0.8"},
        {.name = "top-p", TOP_P_CHAIN},
        {.name = "typical", TYPICAL_CHAIN},
        {.name = "top-n-sigma", "top_n_sigma=1"},
        {.name = "top-k 1,000", "top_k=1000"},
        {.name = "top-k 50,000", "top_k=50000"},
    };
    workload odd_settings[] = {
        {.name = "top-k 1,000", "top_k=1000"},
        {.name = "top-k 50,000", "top_k=50000"},
        {.name = "top-k 50,000, then top-p", "top_k=50000 top_p=0.95"},
        {.name = "default, 10,000 biases", DEFAULT_CHAIN, .bias_count = 10000},
        {.name = "top-p, 10,000 biases", TOP_P_CHAIN, .bias_count = 10000},
        {.name = "full, one token 131,072 times",
         FULL_CHAIN " penalty_window=-1",
         .history_length = LONG_HISTORY,
         .history_is_one_token = true},
    };
    print_head(" reads at 10 times the size |", "--:|");
    for (int shape = SHAPE_CONSTANT; shape < SHAPE_COUNT; shape++) {
        bench_cliff_group(on_odd_rows, COUNT_OF(on_odd_rows), (row_shape)shape, options);
    }
    bench_cliff_group(odd_settings, COUNT_OF(odd_settings), SHAPE_MEDIUM, options);
}

static void print_formats(const workload *load, const bench_options *options) {
    enum { HALF_TYPES = 2, MASKS = 5, KINDS = 1 + HALF_TYPES + MASKS };
    const size_t size = options->vocab_size;
    const double shares[MASKS] = {10.0 / (double)size, 0.01, 0.5, 0.99, 0.9999};
    decoder decoders[KINDS];
    void *inputs[KINDS] = {NULL};
    job jobs[KINDS];
    for (size_t kind = 0; kind < KINDS; kind++) {
        decoders[kind] = open_decoder(load, options);
        jobs[kind] = decode_job(&decoders[kind]);
        sampler_row *row = &decoders[kind].first_row;
        if (kind > HALF_TYPES) {
            row->mask = inputs[kind] = random_mask(size, shares[kind - 1 - HALF_TYPES]);
            row->mask_words = (size + 31) / 32;
        } else if (kind > 0) {
            row->dtype = kind == 1 ? SAMPLER_F16 : SAMPLER_BF16;
            row->logits = inputs[kind] = narrowed_rows(row->logits, ROW_COUNT * size, row->dtype);
        }
    }
    time_jobs(jobs, KINDS);
    printf("| %s | %s | %.1f |", load->name, shape_name(load->shape), jobs[0].micros);
    for (size_t kind = 0; kind < KINDS; kind++) {
        const double ratio = jobs[kind].micros / jobs[0].micros;
        if (kind > 0) {
            printf(" %.2f%s |", ratio, verdict(ratio <= (kind > HALF_TYPES ? 1.3 : 1)));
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
        {.name = "min-p", "min_p=0.05 temperature=0.8"},
        {.name = "temperature", "temperature=0.8"},
        {.name = "top-p", TOP_P_CHAIN},
        {.name = "top-p", TOP_P_CHAIN, SHAPE_FLAT},
    };
    printf("| chain | row | float32, µs | float16 | bfloat16 | mask: 10 tokens | 1%% | 50%% | 99%% "
           "| 99.99%% |\n");
    printf("|---|---|--:|--:|--:|--:|--:|--:|--:|--:|\n");
    for (size_t at = 0; at < COUNT_OF(loads); at++) {
        if (is_wanted(&loads[at], options)) {
            print_formats(&loads[at], options);
        }
    }
}
