#include "keys.h"

#include <string.h>

static const request_key KEYS[] = {
    {"settings", KEY_LAYER, "FILE", "the request's layer of settings, as JSON"},
    {"model", KEY_LAYER, "FILE", "the model's layer, such as its generation_config.json"},
    {"operator", KEY_LAYER, "FILE", "the operator's layer"},
    {"family", KEY_TEXT, "NAME", "model_type in the model's config.json"},
    {"logits", KEY_LIST, "LIST", "one row: numbers, nan, inf or -inf"},
    {"logits_file", KEY_TEXT, "FILE", "or a .npy file of floats, or of 8- or 16-bit integers"},
    {"row", KEY_NUMBER, "N", "which of its rows (0)"},
    {"scale", KEY_NUMBER, "X", "an integer q in it means (q - zero_point) * scale (1)"},
    {"zero_point", KEY_NUMBER, "N", "the integer that means a logit of 0 (0)"},
    {"vocab_size", KEY_NUMBER, "N", "by default the row's length, the number of pieces, or 2^20"},
    {"allowed", KEY_LIST, "LIST", "the ids that a mask allows (all)"},
    {"pieces", KEY_LIST, "LIST", "each token's text, or its bytes as a list of numbers"},
    {"end_tokens", KEY_LIST, "LIST", "the vocabulary's end tokens"},
    {"special_tokens", KEY_LIST, "LIST", "tokens whose piece is a spelling, and no text"},
    {"prompt", KEY_LIST, "LIST", "ids to accept as the prompt"},
    {"output", KEY_LIST, "LIST", "ids to accept as output, up to the one that finishes it"},
    {"messages", KEY_LIST, "JSON", "or an OpenAI conversation, whose last reply is the output"},
    {"text_file", KEY_TEXT, "FILE", "or an output as text, shown with the loop detector's score"},
    {"prompt_text", KEY_TEXT, "TEXT", "its prompt"},
    {"prompt_file", KEY_TEXT, "FILE", "or its prompt, from a file"},
    {"rewind", KEY_NUMBER, "N", "tokens to take back after that"},
    {"then", KEY_LIST, "LIST", "ids to accept after the rewind"},
    {"replay_drafts", KEY_SWITCH, "",
     "count the model passes that drafts would need for the output"},
    {"trace", KEY_SWITCH, "", "give the safe text's length after each output token"},
    {"scores", KEY_SWITCH, "", "give the auto detector's score along the output"},
    {"top", KEY_NUMBER, "N", "list at most N candidates (all, or 20 in a table)"},
    {"logprobs", KEY_NUMBER, "N", "list the N highest log-probabilities, raw and final"},
    {"draws", KEY_NUMBER, "N", "draw at N seeds from `seed` up, and count the tokens"},
    {"time", KEY_NUMBER, "N", "time N steps of sample and accept, going round the rows"},
    {"explain", KEY_SWITCH, "", "show the chain, and the layer that each value came from"},
};

const request_key *request_key_at(size_t index) {
    return index < sizeof KEYS / sizeof *KEYS ? &KEYS[index] : NULL;
}

const request_key *request_key_named(const char *name) {
    const request_key *key = NULL;
    for (size_t index = 0; (key = request_key_at(index)) != NULL && strcmp(key->name, name) != 0;) {
        index++;
    }
    return key;
}
