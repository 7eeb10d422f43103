/* usage: llama-greedy MODEL.gguf PROMPT COUNT
 * Prints the ids that llama.cpp's own greedy sampler picks, going on past end tokens. */
#include "../../examples/llama_cpp/decoder.h"

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    if (argc != 4) {
        die("expected a model, a prompt and a count", "");
    }
    struct llama_model *model = load_model(argv[1]);
    decoder sequence = decoder_start(model, argv[2], 1);
    struct llama_sampler *greedy = llama_sampler_init_greedy();
    for (long left = strtol(argv[3], NULL, 10); left > 0; left--) {
        llama_token token = llama_sampler_sample(greedy, sequence.context, -1);
        printf("%d ", (int)token);
        decoder_feed(&sequence, token);
    }
    llama_sampler_free(greedy);
    decoder_close(&sequence);
    llama_model_free(model);
    return 0;
}
