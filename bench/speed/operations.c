/* All that an engine does besides sampling and accepting. */
#include "base/bits.h"
#include "sections.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { LONG_PROMPT = 131072, REWOUND = 8, TRIES = 31, SEQUENCES = 256, LARGE_VOCAB = 262144 };

static void print_at_most(const char *name, double value, const char *unit, double most) {
    printf("| %s | %.3g %s | at most %g%s |\n", name, value, unit, most, verdict(value <= most));
}

static void create_step(void *chain, size_t index) {
    sampler_state *sampler = NULL;
    check(sampler_create(chain, index, &sampler, last_error()));
    sampler_destroy(sampler);
}

static void prompt_step(void *context, size_t index) {
    const decoder *from = context;
    sampler_state *sampler = NULL;
    check(sampler_create(from->chain, index, &sampler, last_error()));
    check(
        sampler_accept_prompt(sampler, sampler_history(from->sampler), LONG_PROMPT, last_error()));
    sampler_destroy(sampler);
}

static void bench_starting(const bench_options *options) {
    const workload load = {.settings = FULL_CHAIN " penalty_window=-1 loop_detection=auto",
                           .history_length = LONG_PROMPT};
    decoder ours = open_decoder(&load, options);
    job jobs[] = {{.step = create_step, ours.chain}, {.step = prompt_step, &ours}};
    time_jobs(jobs, COUNT_OF(jobs));
    print_at_most("create and destroy a sampler: full chain, `auto`", jobs[0].micros, "µs", 10);
    print_at_most("take in a prompt of 131,072 tokens", jobs[1].micros / 1000, "ms", 10);
    close_decoder(&ours);
}

static void compile_step(void *vocab, size_t index) {
    (void)index;
    const workload load = {.settings = FULL_CHAIN};
    sampler_chain_destroy(chain_for(&load, vocab, "auto"));
}

static void bench_breakers(void) {
    enum { PIECE_SIZE = 8 };
    char *bytes = allocate_or_exit(LARGE_VOCAB, PIECE_SIZE);
    const char **pieces = allocate_or_exit(LARGE_VOCAB, sizeof *pieces);
    for (size_t id = 0; id < LARGE_VOCAB; id++) {
        (void)snprintf(bytes + id * PIECE_SIZE, PIECE_SIZE, "%c%zx", id % 50 == 0 ? ':' : ' ', id);
        pieces[id] = bytes + id * PIECE_SIZE;
    }
    sampler_vocab_def def = sampler_vocab_def_init(LARGE_VOCAB);
    def.pieces = pieces;
    def.piece_count = LARGE_VOCAB;
    sampler_vocab *vocab = NULL;
    check(sampler_vocab_create(&def, &vocab, last_error()));
    job compile = {.step = compile_step, vocab};
    time_jobs(&compile, 1);
    print_at_most("compile the full chain with string breakers, 262,144 tokens",
                  compile.micros / 1000, "ms", 10);
    sampler_vocab_destroy(vocab);
    free(pieces);
    free(bytes);
}

static double micros_per_read(const decoder *ours) {
    row_reader reader = {ours->first_row.logits, ours->first_row.length};
    job read = read_job(&reader);
    time_jobs(&read, 1);
    return read.micros;
}

static void bench_rewind(const char *name, const char *settings, double most,
                         const bench_options *options) {
    const workload load = {.settings = settings};
    decoder ours = open_decoder(&load, options);
    sampler_token *tokens = zipf_history(LONG_PROMPT + TRIES * (REWOUND + 1), options->vocab_size);
    size_t next = 0;
    double micros[TRIES];
    for (size_t attempt = 0; attempt < TRIES; attempt++) {
        while (next < LONG_PROMPT + (attempt + 1) * (REWOUND + 1)) {
            check(sampler_accept(ours.sampler, tokens[next++], last_error()));
        }
        const double start = now_in_micros();
        check(sampler_rewind(ours.sampler, REWOUND, last_error()));
        micros[attempt] = now_in_micros() - start;
    }
    print_at_most(name, median_of(micros, TRIES) / micros_per_read(&ours), "reads", most);
    free(tokens);
    close_decoder(&ours);
}

/* Replays Zipf draws, of which every other stretch is a copy of an earlier one, after a long prompt
 * of the same kind. Returns the time for each token. */
static double micros_to_replay(const char *settings, const bench_options *options) {
    enum { REPLAYED = 16384, STRETCH = 32, DRAFT = 16, LENGTH = LONG_PROMPT + REPLAYED };
    sampler_token *tokens = zipf_history(LENGTH + DRAFT, options->vocab_size);
    for (size_t at = STRETCH; at < LENGTH; at += 2 * (size_t)STRETCH) {
        memmove(tokens + at, tokens + smp_mix(at) % at, STRETCH * sizeof *tokens);
    }
    const workload load = {.settings = settings};
    decoder ours = open_decoder(&load, options);
    check(sampler_reserve(ours.sampler, LENGTH + DRAFT, last_error()));
    check(sampler_accept_prompt(ours.sampler, tokens, LONG_PROMPT, last_error()));
    const clock_t start = clock();
    size_t next = LONG_PROMPT;
    while (next < LENGTH) {
        sampler_token draft[DRAFT];
        size_t count = 0;
        check(sampler_propose(ours.sampler, -1, draft, DRAFT, &count, last_error()));
        for (size_t at = 0; at < count && draft[at] == tokens[next]; at++) {
            check(sampler_accept(ours.sampler, tokens[next++], last_error()));
        }
        check(sampler_accept(ours.sampler, tokens[next++], last_error()));
    }
    const double micros = 1e6 * (double)(clock() - start) / CLOCKS_PER_SEC;
    close_decoder(&ours);
    free(tokens);
    return micros / (double)(next - LONG_PROMPT);
}

static void bench_drafts(const bench_options *options) {
    print_at_most("add drafts, for each token after 131,072",
                  micros_to_replay("draft_cost=0.05", options) - micros_to_replay("", options),
                  "µs", 1);
}

typedef struct reporter {
    const decoder *from;
    sampler_details details;
} reporter;

static void reporting_step(void *context, size_t index) {
    const reporter *run = context;
    const sampler_row row = row_for_step(run->from, index);
    sampler_token token = 0;
    check(sampler_sample_details(run->from->sampler, &row, &run->details, &token, last_error()));
    check(sampler_accept(run->from->sampler, token, last_error()));
}

static double reads_added_by(sampler_details details, const char *settings,
                             const bench_options *options) {
    const workload load = {.settings = settings};
    decoder ours = open_decoder(&load, options);
    reporter run = {&ours, details};
    row_reader reader = {ours.first_row.logits, options->vocab_size};
    job jobs[] = {read_job(&reader), decode_job(&ours), {.step = reporting_step, &run}};
    time_jobs(jobs, COUNT_OF(jobs));
    close_decoder(&ours);
    return (jobs[2].micros - jobs[1].micros) / jobs[0].micros;
}

static void bench_reports(const bench_options *options) {
    sampler_token ids[20];
    double values[20];
    sampler_logprobs raw = sampler_logprobs_init(20, ids, values);
    sampler_details details = sampler_details_init();
    details.raw_logprobs = &raw;
    print_at_most("add the top 20 raw log-probabilities",
                  reads_added_by(details, DEFAULT_CHAIN, options), "reads", 3);

    details = sampler_details_init();
    details.probability_count = options->vocab_size;
    details.probabilities = allocate_or_exit(options->vocab_size, sizeof(float));
    printf("| add the whole distribution, with no filter | %.3g reads | |\n",
           reads_added_by(details, "temperature=0.8", options));
    free(details.probabilities);
}

/* One thread's share of a batch. */
typedef struct share {
    sampler_batch batch;
    sampler_row first_row;
    bool only_reads;
} share;

static void *run_share(void *context) {
    const share *part = context;
    sampler_token tokens[SEQUENCES];
    if (!part->only_reads) {
        check(sampler_sample_batch(&part->batch, tokens, NULL, last_error()));
    }
    for (size_t at = 0; part->only_reads && at < part->batch.count; at++) {
        const size_t length = part->first_row.length;
        volatile float kept = read_row((const float *)part->first_row.logits + at * length, length);
        (void)kept;
    }
    return NULL;
}

static void one_thread_step(void *shares, size_t index) {
    (void)index;
    run_share(shares);
    run_share((share *)shares + 1);
}

static void two_threads_step(void *shares, size_t index) {
    (void)index;
    pthread_t other;
    if (pthread_create(&other, NULL, run_share, (share *)shares + 1) != 0) {
        (void)fputs("could not start a thread\n", stderr);
        exit(1);
    }
    run_share(shares);
    pthread_join(other, NULL);
}

static void bench_threads(const bench_options *options) {
    const workload load = {.settings = DEFAULT_CHAIN};
    const size_t size = options->vocab_size;
    decoder ours = open_decoder(&load, options);
    float *matrix = allocate_or_exit(SEQUENCES * size, sizeof *matrix);
    for (size_t at = 0; at < SEQUENCES * size; at++) {
        matrix[at] = ((const float *)ours.first_row.logits)[at % (ROW_COUNT * size)];
    }
    sampler_state *samplers[SEQUENCES];
    for (size_t at = 0; at < SEQUENCES; at++) {
        check(sampler_create(ours.chain, at, &samplers[at], last_error()));
    }
    share sampling[2];
    share reading[2];
    for (size_t half = 0; half < 2; half++) {
        share *part = &sampling[half];
        *part = (share){.first_row = sampler_row_f32(matrix + half * SEQUENCES / 2 * size, size)};
        part->batch = sampler_batch_init(samplers + half * SEQUENCES / 2, SEQUENCES / 2,
                                         &part->first_row, size * sizeof *matrix);
        check(sampler_workspace_create(ours.vocab, &part->batch.workspace, last_error()));
        reading[half] = *part;
        reading[half].only_reads = true;
    }
    job jobs[] = {{.step = one_thread_step, sampling},
                  {.step = two_threads_step, sampling},
                  {.step = one_thread_step, reading},
                  {.step = two_threads_step, reading}};
    time_jobs(jobs, COUNT_OF(jobs));
    const double ours_gain = jobs[0].micros / jobs[1].micros;
    const double read_gain = jobs[2].micros / jobs[3].micros;
    printf("| 256 sequences on two threads, not one | %.2f times as fast; bare reads %.2f | 90%% "
           "of the reads' gain%s |\n",
           ours_gain, read_gain, verdict(ours_gain >= 0.9 * read_gain));
    for (size_t at = 0; at < SEQUENCES; at++) {
        sampler_destroy(samplers[at]);
    }
    sampler_workspace_destroy(sampling[0].batch.workspace);
    sampler_workspace_destroy(sampling[1].batch.workspace);
    free(matrix);
    close_decoder(&ours);
}

void bench_operations(const bench_options *options) {
    printf("| operation | cost | target |\n|---|--:|--:|\n");
    bench_starting(options);
    bench_breakers();
    bench_rewind("rewind 8 of 131,072 tokens: penalties and DRY", FULL_CHAIN " penalty_window=-1",
                 1, options);
    bench_rewind("the same with `auto`",
                 FULL_CHAIN " penalty_window=-1 loop_detection=auto loop_action=report", 3,
                 options);
    bench_drafts(options);
    bench_reports(options);
    bench_threads(options);
}
