#include "spans/model.h"

#include <stdio.h>

enum { MOST_PIECES = 4096, LONGEST_RUN = 4 };

static struct {
    const char *pieces[MOST_PIECES];
    size_t lengths[MOST_PIECES];
    bool is_whole[MOST_PIECES];
    size_t count;
} model;

static sampler_token find_piece(const char *bytes, size_t length, bool is_whole) {
    for (size_t id = length == 1 ? (unsigned char)*bytes : 256; id < model.count; id++) {
        if (model.lengths[id] == length && model.is_whole[id] == is_whole &&
            memcmp(model.pieces[id], bytes, length) == 0) {
            return (sampler_token)id;
        }
    }
    return -1;
}

static void add_piece(const char *bytes, size_t length, bool is_whole) {
    if (find_piece(bytes, length, is_whole) < 0) {
        assert_true(model.count < MOST_PIECES);
        model.pieces[model.count] = bytes;
        model.lengths[model.count] = length;
        model.is_whole[model.count++] = is_whole;
    }
}

test_rig model_open(const char *sample, bool flags_special, const char *recipe) {
    static char bytes[256];
    static char kept[4 * MODEL_MOST_TOKENS];
    assert_true((size_t)snprintf(kept, sizeof kept, "%s", sample) < sizeof kept);
    for (model.count = 0; model.count < 256;) {
        bytes[model.count] = (char)model.count;
        add_piece(&bytes[model.count], 1, false);
    }
    sampler_token whole[MODEL_MOST_TOKENS];
    size_t whole_count = 0;
    for (const char *at = kept; *at != '\0'; at++) {
        if (*at == '{') {
            const size_t length = strcspn(++at, "}");
            add_piece(at, length, true);
            whole[whole_count++] = find_piece(at, length, true);
            at += length;
            continue;
        }
        for (size_t length = 2; length <= LONGEST_RUN && length <= strcspn(at, "{"); length++) {
            add_piece(at, length, false);
        }
    }
    sampler_vocab_def def = sampler_vocab_def_init(model.count);
    def.pieces = model.pieces;
    def.piece_lengths = model.lengths;
    def.piece_count = model.count;
    def.end_tokens = def.special_tokens = whole;
    def.end_token_count = 1;
    def.special_token_count = flags_special ? whole_count : 1;
    return rig_open_def(&def, recipe);
}

size_t model_size(void) {
    return model.count;
}

size_t model_split(const char *text, chooser *random, sampler_token *tokens) {
    size_t count = 0;
    for (; *text != '\0'; count++) {
        assert_true(count < MODEL_MOST_TOKENS);
        const bool is_whole = *text == '{';
        size_t length = is_whole         ? strcspn(++text, "}")
                        : random != NULL ? 1 + choose_below(random, LONGEST_RUN)
                                         : 1;
        while (!is_whole && (length > strcspn(text, "{") || find_piece(text, length, false) < 0)) {
            length--;
        }
        tokens[count] = find_piece(text, length, is_whole);
        require(tokens[count] >= 0, "the model has no token at \"%s\"", text);
        text += length + is_whole;
    }
    return count;
}

void model_prompt(sampler_state *sampler, const char *text, chooser *random) {
    sampler_token tokens[MODEL_MOST_TOKENS];
    const size_t count = model_split(text, random, tokens);
    assert_ok(sampler_accept_prompt(sampler, tokens, count, &error));
}

void model_say(sampler_state *sampler, const char *text, chooser *random) {
    sampler_token tokens[MODEL_MOST_TOKENS];
    for (size_t at = 0, count = model_split(text, random, tokens); at < count; at++) {
        assert_ok(sampler_accept(sampler, tokens[at], &error));
    }
}

static float probabilities[MOST_PIECES];

static sampler_token draw_evenly(sampler_state *sampler) {
    static const float logits[MOST_PIECES];
    const sampler_row row = sampler_row_f32(logits, model.count);
    return draw_with(sampler, &row, probabilities, model.count);
}

bool model_can_say(sampler_state *sampler, const char *text) {
    sampler_token tokens[MODEL_MOST_TOKENS];
    for (size_t at = 0, count = model_split(text, NULL, tokens); at < count; at++) {
        draw_evenly(sampler);
        if (probabilities[tokens[at]] == 0) {
            return false;
        }
        assert_ok(sampler_accept(sampler, tokens[at], &error));
    }
    return true;
}

const char *model_say_forced(sampler_state *sampler) {
    static char text[MODEL_MOST_TOKENS];
    size_t used = 0;
    text[0] = '\0';
    for (sampler_token token = 0;
         !sampler_finish_reason(sampler) && probabilities[token = draw_evenly(sampler)] == 1;) {
        used += (size_t)snprintf(text + used, sizeof text - used,
                                 model.is_whole[token] ? "{%.*s}" : "%.*s",
                                 (int)model.lengths[token], model.pieces[token]);
        assert_true(used < sizeof text);
        assert_ok(sampler_accept(sampler, token, &error));
    }
    return text;
}
