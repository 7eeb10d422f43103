#include <libsampler/sampler.h>

#include "../own/sampler.h"

int main(void) {
    return engine_vocab_size() == 7 && sampler_version() != NULL ? 0 : 1;
}
