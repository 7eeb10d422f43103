#include "own/sampler.h"

#include <libsampler/sampler.h>

int engine_vocab_size(void) {
    const sampler_vocab_def def = sampler_vocab_def_init(7);
    sampler_vocab *vocab = NULL;
    const int size = sampler_vocab_create(&def, &vocab, NULL) ? 0 : (int)sampler_vocab_size(vocab);
    sampler_vocab_destroy(vocab);
    return size;
}
