#include "guard/chat.h"

#include <stdio.h>

/* The snapshot in this folder was written with these. */
static const char *const WORDS[] = {
    "<|im_end|>", "<|im_start|>", "<think>", "</think>",    "<tool_call>", "</tool_call>", "</",
    "think",      " hm",          " ok",     " The",        " cat",        " sat",         " on",
    " the",       " mat",         " Querc",  "us",          "bird",        " \"",          "\",",
    "\":",        "name",         "Enough",  ".</think>Q:", "\n\n",        "assistant"};

static const char *pieces[CHAT_SIZE];
static size_t lengths[CHAT_SIZE];

test_rig chat_open_with(const char *const *more_special, const char *recipe,
                        const sampler_allocator *allocator) {
    static char bytes[256];
    sampler_token special[CHAT_SIZE] = {256, 257};
    sampler_vocab_def def = sampler_vocab_def_init(CHAT_SIZE);
    def.special_token_count = 2;
    for (size_t id = 0; id < CHAT_SIZE; id++) {
        if (id < 256) {
            bytes[id] = (char)id;
            pieces[id] = &bytes[id];
        } else if (id - 256 < COUNT_OF(WORDS)) {
            pieces[id] = WORDS[id - 256];
        } else if (more_special != NULL && *more_special != NULL) {
            pieces[id] = *more_special++;
            special[def.special_token_count++] = (sampler_token)id;
        } else {
            pieces[id] = "";
        }
        lengths[id] = id < 256 ? 1 : strlen(pieces[id]);
    }
    def.pieces = pieces;
    def.piece_lengths = lengths;
    def.piece_count = CHAT_SIZE;
    def.end_tokens = special;
    def.end_token_count = 1;
    def.special_tokens = special;
    def.allocator = allocator;
    return rig_open_def(&def, recipe);
}

test_rig chat_open(const char *recipe) {
    return chat_open_with(NULL, recipe, NULL);
}

static sampler_token take_token(const char **text) {
    sampler_token best = (unsigned char)**text;
    for (sampler_token id = 256; id < CHAT_SIZE; id++) {
        if (lengths[id] > lengths[best] && strncmp(*text, pieces[id], lengths[id]) == 0) {
            best = id;
        }
    }
    *text += lengths[best];
    *text += **text == '~';
    return best;
}

sampler_token chat_token(const char *piece) {
    const sampler_token token = take_token(&piece);
    require(*piece == '\0', "not one token: it leaves \"%s\"", piece);
    return token;
}

void chat_prompt(sampler_state *sampler, const char *text) {
    while (*text != '\0') {
        const sampler_token token = take_token(&text);
        assert_ok(sampler_accept_prompt(sampler, &token, 1, &error));
    }
}

void say(sampler_state *sampler, const char *text) {
    while (*text != '\0' && !sampler_finish_reason(sampler)) {
        assert_ok(sampler_accept(sampler, take_token(&text), &error));
    }
}

const char *say_until_loop(sampler_state *sampler, const char *unit) {
    const char *rest = "";
    for (const size_t loops = sampler_loop_count(sampler); sampler_loop_count(sampler) == loops;) {
        require(sampler_output_length(sampler) < 20000, "no loop was found in \"%s\"", unit);
        rest = *rest != '\0' ? rest : unit;
        assert_ok(sampler_accept(sampler, take_token(&rest), &error));
    }
    return rest;
}

static float probability_of(sampler_state *sampler, sampler_token token, sampler_token *drawn) {
    static const float logits[CHAT_SIZE];
    float probabilities[CHAT_SIZE];
    const sampler_row row = sampler_row_f32(logits, CHAT_SIZE);
    *drawn = draw_with(sampler, &row, probabilities, CHAT_SIZE);
    return probabilities[token >= 0 ? token : *drawn];
}

bool is_allowed(sampler_state *sampler, const char *piece) {
    sampler_token drawn = -1;
    return probability_of(sampler, chat_token(piece), &drawn) > 0;
}

sampler_token forced_token(sampler_state *sampler) {
    sampler_token drawn = -1;
    return probability_of(sampler, -1, &drawn) == 1 ? drawn : -1;
}

void accept_forced(sampler_state *sampler) {
    for (sampler_token token = 0; (token = forced_token(sampler)) >= 0;) {
        assert_ok(sampler_accept(sampler, token, &error));
    }
}

const char *safe_text(const sampler_state *sampler) {
    static char text[CHAT_TEXT];
    const size_t length = sampler_read_text(sampler, 0, text, sizeof text - 1);
    assert_int_equal(length, sampler_text_length(sampler));
    text[length] = '\0';
    return text;
}

const char *safe_spans(const sampler_state *sampler) {
    static char spans[2 * CHAT_TEXT];
    spans[0] = '\0';
    for (size_t at = 0, used = 0; at < sampler_span_count(sampler); at++) {
        char text[CHAT_TEXT];
        const int length = (int)sampler_read_span(sampler, at, 0, text, sizeof text);
        if (length > 0) {
            used += (size_t)snprintf(spans + used, sizeof spans - used, "%s:%.*s|",
                                     sampler_span_name(sampler_span_at(sampler, at)), length, text);
            assert_true(used < sizeof spans);
        }
    }
    return spans;
}

float end_odds(sampler_state *sampler) {
    static const float logits[CHAT_SIZE];
    float probabilities[CHAT_SIZE];
    const sampler_row row = sampler_row_f32(logits, CHAT_SIZE);
    draw_with(sampler, &row, probabilities, CHAT_SIZE);
    return probabilities[chat_token("<|im_end|>")] / probabilities[0];
}
