/* What 10,000 banned strings cost on 151,936 logits: to compile, and for each token.
 *
 * usage: sampler-bench-banned [COUNT]
 *
 * The vocabulary is made of words with English's letter frequencies, the short ones first, and the
 * output follows Zipf's law. The strings are single words of it, or phrases of two to four. */
#include "../speed/inputs.h"
#include "../speed/timing.h"
#include "base/random.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { VOCAB_SIZE = 151936, LONGEST_WORD = 12, OUTPUT_LENGTH = 8192 };

typedef struct decoding {
    sampler_chain *chain;
    sampler_state *sampler;
    const float *rows;
    const sampler_token *output;
    bool only_edits;
} decoding;

static char words[VOCAB_SIZE][LONGEST_WORD + 2];

static uint32_t next_random(void) {
    static uint64_t state;
    state = smp_random_at(state, 0);
    return (uint32_t)(state >> 32);
}

static void check(sampler_status status, const sampler_error *error) {
    if (status != SAMPLER_OK) {
        (void)fprintf(stderr, "%s\n", error->message);
        exit(EXIT_FAILURE);
    }
}

static sampler_vocab *make_vocab(void) {
    static const char letters[] = "eeeeeeeeeeeetttttttttaaaaaaaaooooooooiiiiiiinnnnnnnssssssrrrrrr"
                                  "hhhhhddddllllcccuuummwwffggyyppbvkjxqz";
    static const char *pieces[VOCAB_SIZE];
    for (size_t id = 0; id < VOCAB_SIZE; id++) {
        const size_t length = id < 50 ? 1 : id < 800 ? 2 : id < 6000 ? 3 : 4 + next_random() % 9;
        char *next = words[id];
        *next = ' ';
        next += next_random() % 3 != 0;
        for (size_t at = 0; at < length; at++) {
            *next++ = letters[next_random() % (sizeof letters - 1)];
        }
        pieces[id] = words[id];
    }
    sampler_vocab_def def = sampler_vocab_def_init(VOCAB_SIZE);
    def.pieces = pieces;
    def.piece_count = VOCAB_SIZE;
    sampler_vocab *vocab = NULL;
    sampler_error error;
    check(sampler_vocab_create(&def, &vocab, &error), &error);
    return vocab;
}

static sampler_settings *make_settings(size_t count, bool are_phrases,
                                       const sampler_token *output) {
    sampler_settings *settings = NULL;
    sampler_error error;
    check(sampler_settings_from_string("dialect=llama.cpp", NULL, &settings, &error), &error);
    for (size_t made = 0; made < count; made++) {
        /* A phrase starts as some stretch of the output does, so that it is often nearly matched.
         */
        char text[5 * sizeof *words];
        const sampler_token *start = output + next_random() % (OUTPUT_LENGTH - 3);
        size_t length = 0;
        for (size_t left = are_phrases ? 1 + next_random() % 3 : 0; left > 0; left--) {
            length += (size_t)snprintf(text + length, sizeof text - length, "%s", words[*start++]);
        }
        length += (size_t)snprintf(text + length, sizeof text - length, "%s",
                                   words[6000 + next_random() % (VOCAB_SIZE - 6000)]);
        const size_t blank = text[0] == ' ';
        check(sampler_settings_add_string(settings, "banned_strings", text + blank, length - blank,
                                          &error),
              &error);
    }
    return settings;
}

static void decode_step(void *context, size_t index) {
    const decoding *run = context;
    const sampler_row row = sampler_row_f32(run->rows + index % ROW_COUNT * VOCAB_SIZE, VOCAB_SIZE);
    const sampler_edits *edits = NULL;
    sampler_token token = 0;
    sampler_error error;
    check(run->only_edits ? sampler_get_edits(run->sampler, &edits, &error)
                          : sampler_sample(run->sampler, &row, &token, &error),
          &error);
    check(sampler_accept(run->sampler, run->output[index % OUTPUT_LENGTH], &error), &error);
}

/* Returns the CPU time of compiling, in milliseconds. */
static double start_decoding(decoding *run, sampler_settings *settings, sampler_vocab *vocab) {
    sampler_error error;
    const clock_t start = clock();
    check(sampler_chain_compile(settings, vocab, &run->chain, &error), &error);
    const double millis = 1e3 * (double)(clock() - start) / CLOCKS_PER_SEC;
    check(sampler_create(run->chain, 1, &run->sampler, &error), &error);
    sampler_settings_destroy(settings);
    return millis;
}

int main(int count, char **arguments) {
    const size_t strings = count > 1 ? (size_t)strtod(arguments[1], NULL) : 10000;
    sampler_vocab *vocab = make_vocab();
    sampler_token *output = zipf_history(OUTPUT_LENGTH, VOCAB_SIZE);
    row_reader reader = {rows_of(SHAPE_MEDIUM, VOCAB_SIZE), VOCAB_SIZE};
    for (int are_phrases = 0; are_phrases < 2; are_phrases++) {
        decoding runs[3]; /* without strings, with them, and with them as edits */
        job jobs[4] = {read_job(&reader)};
        double millis = 0;
        for (size_t at = 0; at < 3; at++) {
            runs[at] = (decoding){.rows = reader.rows, .output = output, .only_edits = at == 2};
            millis = start_decoding(
                &runs[at], make_settings(at > 0 ? strings : 0, are_phrases, output), vocab);
            jobs[at + 1] = (job){.step = decode_step, .context = &runs[at]};
        }
        time_jobs(jobs, 4);
        (void)printf("%zu %s: compile in %.0f ms and add %.2f reads of %.1f us to a token's %.2f; "
                     "as edits they take %.2f\n",
                     strings, are_phrases ? "phrases" : "words", millis,
                     (jobs[2].micros - jobs[1].micros) / jobs[0].micros, jobs[0].micros,
                     jobs[1].micros / jobs[0].micros, jobs[3].micros / jobs[0].micros);
        for (size_t at = 0; at < 3; at++) {
            sampler_destroy(runs[at].sampler);
            sampler_chain_destroy(runs[at].chain);
        }
    }
    free(output);
    sampler_vocab_destroy(vocab);
    return EXIT_SUCCESS;
}
