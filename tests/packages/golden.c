/* usage: golden FILE
 *
 * Checks the tokens that the Rust, Swift and JavaScript packages must all draw. Each line of the
 * file is a dtype, settings and tokens, with " | " between them. The sampler has 1,000 tokens, the
 * seed 42 and the prompt 1 2 3. Every step has the same row, whose bits come from integers, so
 * that each language can make it exactly. */
#include <libsampler/sampler.h>

#include <stdio.h>
#include <string.h>

enum { SIZE = 1000, STEPS = 16, LINE = 512 };

static sampler_row golden_row(const char *dtype) {
    static float floats[SIZE];
    static uint16_t halves[SIZE];
    static uint16_t brains[SIZE];
    for (uint32_t id = 0; id < SIZE; id++) {
        const uint32_t noise = (id * id * 31 + id * 7919) % 4093;
        floats[id] = (float)noise / 256;
        halves[id] = (uint16_t)(0x3C00 + noise);
        brains[id] = (uint16_t)(0x3F80 + noise / 8);
    }
    return strcmp(dtype, "f16") == 0    ? sampler_row_init(halves, SAMPLER_F16, SIZE)
           : strcmp(dtype, "bf16") == 0 ? sampler_row_init(brains, SAMPLER_BF16, SIZE)
                                        : sampler_row_f32(floats, SIZE);
}

/* Writes the tokens with a space before each, or else the error. */
static void draw(const char *dtype, const char *settings, char tokens[LINE]) {
    static const sampler_token prompt[] = {1, 2, 3};
    const sampler_row row = golden_row(dtype);
    sampler_state *sampler = NULL;
    sampler_error error;
    bool failed = sampler_create_from_string(NULL, SIZE, settings, 42, &sampler, &error) ||
                  sampler_accept_prompt(sampler, prompt, 3, &error);
    size_t length = 0;
    for (size_t step = 0; step < STEPS && !failed; step++) {
        sampler_token token = 0;
        failed =
            sampler_sample(sampler, &row, &token, &error) || sampler_accept(sampler, token, &error);
        length += (size_t)snprintf(tokens + length, LINE - length, " %d", (int)token);
    }
    if (failed) {
        snprintf(tokens, LINE, " %s", error.message);
    }
    sampler_destroy(sampler);
}

int main(int argc, char **argv) {
    FILE *file = argc == 2 ? fopen(argv[1], "r") : NULL;
    if (file == NULL) {
        puts("usage: golden FILE");
        return 2;
    }
    char dtype[8];
    char settings[LINE];
    char expected[LINE];
    char drawn[LINE];
    size_t lines = 0;
    size_t wrong = 0;
    for (; fscanf(file, "%7s |%511[^|]|%511[^\r\n]", dtype, settings, expected) == 3; lines++) {
        draw(dtype, settings, drawn);
        printf("%s |%s|%s\n", dtype, settings, drawn);
        wrong += strcmp(drawn, expected) != 0;
    }
    const bool read_all = feof(file) != 0;
    fclose(file);
    return read_all && lines > 0 && wrong == 0 ? 0 : 1;
}
