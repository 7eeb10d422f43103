/* tokenizer.json, which is read without a JSON library. */
#include "support/exercise.h"

#include <libsampler/tokenizer_json.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    sampler_vocab *vocab = NULL;
    sampler_error error;
    const char *text = (const char *)data;
    const sampler_status status =
        sampler_vocab_from_tokenizer_json(text, size, NULL, &vocab, &error);
    check_error(status, &error);
    require((status == SAMPLER_OK) == (sampler_vocab_size(vocab) > 0), "a vocabulary or an error");
    sampler_vocab_destroy(vocab);
    return 0;
}
