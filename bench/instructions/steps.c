/* usage: steps ISA [SETTING VALUE]... < ROWS
 * Samples rows of float32 logits between two markers, for `run` to count the instructions between
 * them, and prints the tokens. */
#include <sampler.h>

#include <stdio.h>
#include <string.h>

enum { VOCAB_SIZE = 151936 };

static float logits[VOCAB_SIZE];
static volatile bool counting;

static void start_counting(void) {
    counting = true;
}

static void stop_counting(void) {
    counting = false;
}

/* Called through these, the markers are never inlined, so their names appear in qemu's log. */
static void (*const volatile start)(void) = start_counting;
static void (*const volatile stop)(void) = stop_counting;

static bool sample_rows(sampler_state *sampler, sampler_error *error) {
    const sampler_row row = sampler_row_f32(logits, VOCAB_SIZE);
    while (fread(logits, sizeof logits, 1, stdin) == 1) {
        sampler_token token = 0;
        start();
        if (sampler_sample(sampler, &row, &token, error) || sampler_accept(sampler, token, error)) {
            return false;
        }
        stop();
        printf("%d\n", (int)token);
    }
    return true;
}

int main(int argc, char **argv) {
    if (argc % 2 != 0) {
        fputs("usage: steps ISA [SETTING VALUE]... < ROWS\n", stderr);
        return 2;
    }
    const sampler_vocab_def def = sampler_vocab_def_init(VOCAB_SIZE);
    sampler_error error = {SAMPLER_OK, {0}, "this CPU does not have that kernel table"};
    sampler_vocab *vocab = NULL;
    sampler_settings *settings = NULL;
    sampler_chain *chain = NULL;
    sampler_state *sampler = NULL;
    bool failed = sampler_vocab_create(&def, &vocab, &error) ||
                  sampler_settings_create(NULL, &settings, &error) ||
                  sampler_settings_set_string(settings, "isa", argv[1], &error);
    for (int i = 2; !failed && i < argc; i += 2) {
        failed = sampler_settings_set_string(settings, argv[i], argv[i + 1], &error);
    }
    failed = failed || sampler_chain_compile(settings, vocab, &chain, &error) ||
             strcmp(sampler_chain_isa(chain), argv[1]) != 0 ||
             sampler_create(chain, 1, &sampler, &error) || sampler_reserve(sampler, 64, &error) ||
             !sample_rows(sampler, &error);
    if (failed) {
        fprintf(stderr, "%s\n", error.message);
    }
    sampler_destroy(sampler);
    sampler_chain_destroy(chain);
    sampler_settings_destroy(settings);
    sampler_vocab_destroy(vocab);
    return failed;
}
