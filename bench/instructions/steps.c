/* usage: steps ISA VOCAB_SIZE STEPS [SETTING VALUE]... < INPUT
 * The input is PROMPT_LENGTH int32 ids and then ROW_COUNT rows of float32 logits. Takes the steps,
 * going round the rows, for count.py to count their instructions, and prints the tokens. */
#include <sampler.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROW_COUNT = 4, LARGEST_VOCAB = 151936, PROMPT_LENGTH = 4096, FIRST_SETTING = 4 };

static float logits[ROW_COUNT * LARGEST_VOCAB];
static sampler_token prompt[PROMPT_LENGTH];
static sampler_error error = {SAMPLER_OK, {0}, "this CPU does not have that kernel table"};
static volatile bool counting;

static void start_counting(void) {
    counting = true;
}

static void stop_counting(void) {
    counting = false;
}

static bool take_step(sampler_state *sampler, const sampler_row *row, sampler_token *token) {
    return !sampler_sample(sampler, row, token, &error) && !sampler_accept(sampler, *token, &error);
}

/* Called through these, the functions are never inlined, so qemu and callgrind see their names. */
static void (*const volatile start)(void) = start_counting;
static void (*const volatile stop)(void) = stop_counting;
static bool (*const volatile step)(sampler_state *, const sampler_row *,
                                   sampler_token *) = take_step;

static bool take_steps(sampler_state *sampler, size_t vocab_size, size_t steps) {
    for (size_t at = 0; at < steps; at++) {
        const sampler_row row = sampler_row_f32(logits + at % ROW_COUNT * vocab_size, vocab_size);
        sampler_token token = 0;
        start();
        if (!step(sampler, &row, &token)) {
            return false;
        }
        stop();
        printf("%d\n", (int)token);
    }
    return true;
}

int main(int argc, char **argv) {
    const bool has_arguments = argc >= FIRST_SETTING && (argc - FIRST_SETTING) % 2 == 0;
    const size_t vocab_size = has_arguments ? strtoul(argv[2], NULL, 10) : 0;

    if (vocab_size == 0 || vocab_size > LARGEST_VOCAB ||
        fread(prompt, sizeof *prompt, PROMPT_LENGTH, stdin) != PROMPT_LENGTH ||
        fread(logits, vocab_size * sizeof *logits, ROW_COUNT, stdin) != ROW_COUNT) {
        (void)fputs("usage: steps ISA VOCAB_SIZE STEPS [SETTING VALUE]... < INPUT\n", stderr);
        return 2;
    }
    const size_t steps = strtoul(argv[3], NULL, 10);
    const sampler_vocab_def def = sampler_vocab_def_init(vocab_size);
    sampler_vocab *vocab = NULL;
    sampler_settings *settings = NULL;
    sampler_chain *chain = NULL;
    sampler_state *sampler = NULL;
    bool failed = sampler_vocab_create(&def, &vocab, &error) ||
                  sampler_settings_create(NULL, &settings, &error) ||
                  sampler_settings_set_string(settings, "isa", argv[1], &error);
    for (int i = FIRST_SETTING; !failed && i < argc; i += 2) {
        failed = sampler_settings_set_string(settings, argv[i], argv[i + 1], &error);
    }
    failed = failed || sampler_chain_compile(settings, vocab, &chain, &error) ||
             strcmp(sampler_chain_isa(chain), argv[1]) != 0 ||
             sampler_create(chain, 1, &sampler, &error) ||
             sampler_reserve(sampler, PROMPT_LENGTH + steps, &error) ||
             sampler_accept_prompt(sampler, prompt, PROMPT_LENGTH, &error) ||
             !take_steps(sampler, vocab_size, steps);
    if (failed) {
        (void)fprintf(stderr, "%s\n", error.message);
    }
    sampler_destroy(sampler);
    sampler_chain_destroy(chain);
    sampler_settings_destroy(settings);
    sampler_vocab_destroy(vocab);
    return failed;
}
