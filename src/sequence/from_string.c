/* A sampler in one call. It makes the parts and lets go of them, and the sampler keeps them. */
#include "base/error.h"
#include "vocab/vocab.h"

sampler_status sampler_create_from_string(const sampler_vocab *vocab, size_t vocab_size,
                                          const char *settings, uint64_t seed,
                                          sampler_state **sampler, sampler_error *error) {
    SMP_REQUIRE(sampler, error);
    *sampler = NULL;
    sampler_vocab *bare = NULL;
    if (vocab == NULL) {
        const sampler_vocab_def def = sampler_vocab_def_init(vocab_size);
        SMP_TRY(sampler_vocab_create(&def, &bare, error));
        vocab = bare;
    } else if (vocab_size != 0 && vocab_size != vocab->size) {
        return SMP_FAIL(error, SAMPLER_ERROR_ARGUMENT,
                        "vocab_size is %zu, and the vocabulary has %zu tokens", vocab_size,
                        vocab->size);
    }
    sampler_settings *values = NULL;
    sampler_chain *chain = NULL;
    sampler_status status = sampler_settings_from_string(settings != NULL ? settings : "",
                                                         &vocab->allocator, &values, error);
    if (status == SAMPLER_OK) {
        status = sampler_chain_compile(values, vocab, &chain, error);
    }
    if (status == SAMPLER_OK) {
        status = sampler_create(chain, seed, sampler, error);
    }
    sampler_chain_destroy(chain);
    sampler_settings_destroy(values);
    sampler_vocab_destroy(bare);
    return status;
}
