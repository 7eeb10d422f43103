/* For each string of settings, prints the token that follows token 0 once the sampler has been
 * saved and restored, the number of edits, and the number of warnings. */
#include <sampler.h>

#include <stdio.h>

int main(int count, char **arguments) {
    static const float logits[] = {50, 25, 0};
    static uint8_t bytes[4096];
    const sampler_row row = sampler_row_f32(logits, 3);
    const sampler_vocab_def def = sampler_vocab_def_init(3);
    sampler_error error;
    for (int at = 1; at < count; at++) {
        sampler_vocab *vocab = NULL;
        sampler_settings *settings = NULL;
        sampler_chain *chain = NULL;
        sampler_chain *restored = NULL;
        sampler_state *sampler = NULL;
        const sampler_edits *edits = NULL;
        sampler_token token = 0;
        size_t size = 0;
        if (sampler_vocab_create(&def, &vocab, &error) ||
            sampler_settings_from_string(arguments[at], NULL, &settings, &error) ||
            sampler_chain_compile(settings, vocab, &chain, &error) ||
            sampler_create(chain, 1, &sampler, &error) || sampler_accept(sampler, 0, &error) ||
            sampler_snapshot(sampler, bytes, sizeof bytes, &size, &error) ||
            sampler_restore(vocab, bytes, size, &restored, &sampler, &error) ||
            sampler_sample(sampler, &row, &token, &error) ||
            sampler_get_edits(sampler, &edits, &error)) {
            (void)fprintf(stderr, "%s: %s\n", arguments[at], error.message);
            return 1;
        }
        (void)printf("%d %zu %zu\n", (int)token, edits->count, sampler_chain_warning_count(chain));
    }
    return 0;
}
