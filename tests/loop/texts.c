#include "loop/texts.h"

#include "support/rig.h"

#include <stdio.h>

text *new_text(script in) {
    static text only;
    only.random = chooser_init(1);
    only.script = in;
    only.length = 0;
    return &only;
}

void say(text *to, const char *words) {
    const size_t length = strlen(words);
    require(to->length + length < TEXT_CAPACITY, "the text is too long");
    memcpy(to->bytes + to->length, words, length + 1);
    to->length += length;
}

void say_number(text *to, size_t number) {
    char digits[24];
    snprintf(digits, sizeof digits, "%u", (unsigned)number);
    say(to, digits);
}

static void say_letter(text *to, chooser *random) {
    char letter[4] = "";
    if (to->script == LATIN) {
        letter[0] = (char)('a' + choose_below(random, 26));
    } else if (to->script == CYRILLIC) {
        const size_t code = 0x430 + choose_below(random, 32);
        letter[0] = (char)(0xC0 | code >> 6);
        letter[1] = (char)(0x80 | (code & 0x3F));
    } else {
        letter[0] = (char)(0xE5 + choose_below(random, 2));
        letter[1] = (char)(0x80 + choose_below(random, 16));
        letter[2] = (char)(0x80 + choose_below(random, 64));
    }
    say(to, letter);
}

static void say_words(text *to, chooser *random, size_t count) {
    for (size_t word = 0; word < count; word++) {
        say(to, to->script == HAN ? "" : " ");
        for (size_t left = to->script == HAN ? 2 : 3 + choose_below(random, 4); left > 0; left--) {
            say_letter(to, random);
        }
    }
}

void say_new_words(text *to, size_t count) {
    say_words(to, &to->random, count);
}

void say_fixed_words(text *to, uint64_t key, size_t count) {
    chooser random = chooser_init(1000 + key);
    say_words(to, &random, count);
}

static bool is_letter(char byte) {
    return (uint8_t)byte >= 0x80 || (unsigned)((byte | 0x20) - 'a') < 26;
}

/* A word or six bytes of one, with the space before it; or up to four of one other byte. */
static size_t piece_length(const char *bytes) {
    const size_t space = bytes[0] == ' ' && is_letter(bytes[1]) ? 1 : 0;
    size_t length = space + 1;
    if (is_letter(bytes[space])) {
        while (length < space + 6 && is_letter(bytes[length])) {
            length++;
        }
    } else if (bytes[0] < '0' || bytes[0] > '9') {
        while (length < 4 && bytes[length] == bytes[0]) {
            length++;
        }
    }
    return length;
}

typedef struct piece_table {
    const char *pieces[TEXT_CAPACITY];
    size_t lengths[TEXT_CAPACITY];
} piece_table;

/* The id is the piece's place in a hash table. */
static sampler_token id_of(piece_table *table, const char *piece, size_t length) {
    size_t id = 0;
    for (size_t at = 0; at < length; at++) {
        id = (id * 263 + (uint8_t)piece[at]) % TEXT_CAPACITY;
    }
    while (table->lengths[id] != 0 &&
           (table->lengths[id] != length || memcmp(table->pieces[id], piece, length) != 0)) {
        id = (id + 1) % TEXT_CAPACITY;
    }
    table->pieces[id] = piece;
    table->lengths[id] = length;
    return (sampler_token)id;
}

sampler_loop scan_text(const text *output, bool with_bytes) {
    piece_table *table = must_allocate(1, sizeof *table);
    sampler_token *tokens = must_allocate(output->length, sizeof *tokens);
    size_t count = 0;
    for (size_t id = 0; id < TEXT_CAPACITY; id++) {
        table->pieces[id] = "";
    }
    for (size_t at = 0; at < output->length; at += piece_length(output->bytes + at)) {
        tokens[count++] = id_of(table, output->bytes + at, piece_length(output->bytes + at));
    }
    sampler_vocab_def def = sampler_vocab_def_init(TEXT_CAPACITY);
    if (with_bytes) {
        def.pieces = table->pieces;
        def.piece_lengths = table->lengths;
        def.piece_count = TEXT_CAPACITY;
    }
    test_rig rig = rig_open_def(&def, "loop_detection=auto");
    sampler_detector *detector = NULL;
    const sampler_loop *found = NULL;
    assert_ok(sampler_detector_create(rig.chain, &detector, &error));
    assert_ok(sampler_detector_scan(detector, tokens, count, &found, &error));
    const sampler_loop loop = found != NULL ? *found : (sampler_loop){0};
    sampler_detector_destroy(detector);
    rig_close(&rig);
    free(tokens);
    free(table);
    return loop;
}
