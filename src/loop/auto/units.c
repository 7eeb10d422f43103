#include "loop/auto/units.h"

#include "loop/letters.h"

typedef struct character {
    uint8_t kind;
    uint8_t width;
    uint8_t continuations;
} character;

#define ASCII_BIT(letter) (UINT64_C(1) << ((letter) % 64))

static bool is_ascii_syntax(uint8_t byte) {
    const uint64_t low = ASCII_BIT('&') | ASCII_BIT('+') | ASCII_BIT('/') | ASCII_BIT(';') |
                         ASCII_BIT('<') | ASCII_BIT('=') | ASCII_BIT('>');
    const uint64_t high = ASCII_BIT('[') | ASCII_BIT('\\') | ASCII_BIT(']') | ASCII_BIT('_') |
                          ASCII_BIT('{') | ASCII_BIT('|') | ASCII_BIT('}');
    return ((byte < 64 ? low : high) & ASCII_BIT(byte)) != 0;
}

static bool is_ascii_upper(uint8_t byte) {
    return (unsigned)(byte - 'A') < 26;
}

static bool is_ascii_lower(uint8_t byte) {
    return (unsigned)(byte - 'a') < 26;
}

static character multibyte_character(uint8_t lead) {
    const uint8_t continuations = (uint8_t)((lead >= 0xC0) + (lead >= 0xE0) + (lead >= 0xF0));
    if (smp_leads_alphabet(lead)) {
        return (character){SMP_UNIT_WORD, 1, continuations};
    }
    if (smp_leads_ideograph(lead)) {
        return (character){SMP_UNIT_IDEOGRAPH, SMP_UNIT_FULL_WIDTH, continuations};
    }
    /* Symbols and box drawing are narrow beside emoji, which take a token or more each. */
    return (character){SMP_UNIT_PUNCTUATION, lead >= 0xF0 ? 6 : 2, continuations};
}

static character character_of(uint8_t byte) {
    if (is_ascii_lower(byte | 0x20)) {
        return (character){SMP_UNIT_WORD, 1, 0};
    }
    if (byte <= ' ') {
        return (character){SMP_UNIT_BLANK, byte == ' ' ? 1 : 3, 0};
    }
    if ((unsigned)(byte - '0') < 10) {
        return (character){SMP_UNIT_NUMBER, 2, 0};
    }
    if (byte < 0x80) {
        return (character){is_ascii_syntax(byte) ? SMP_UNIT_SYNTAX : SMP_UNIT_PUNCTUATION, 2, 0};
    }
    return multibyte_character(byte);
}

static uint32_t hash_unit_byte(uint32_t hash, uint8_t byte) {
    return (hash + byte + 1) * UINT32_C(0x01000193);
}

uint32_t smp_unit_value_of_word(const char *word) {
    uint32_t hash = 0;
    for (; *word != 0; word++) {
        hash = hash_unit_byte(hash, (uint8_t)*word);
    }
    return hash;
}

void smp_split_end(smp_splitter *splitter, smp_unit_sink *sink, void *context) {
    const smp_unit *unit = &splitter->open;
    const bool is_lone_space = unit->kind == SMP_UNIT_BLANK && unit->width == 1;
    if (unit->width > 0 && !is_lone_space) {
        sink(context, unit);
    }
    splitter->open.width = 0;
}

static bool extends_unit(const smp_splitter *splitter, character next, uint8_t byte) {
    const smp_unit *unit = &splitter->open;
    if (unit->width == 0 || unit->width >= SMP_UNIT_FULL_WIDTH) {
        return false;
    }
    if (smp_unit_is_gap(unit)) {
        return next.kind >= SMP_UNIT_BLANK;
    }
    return next.kind == unit->kind &&
           !(is_ascii_upper(byte) && is_ascii_lower(splitter->last_byte));
}

/* Most bytes are these, so they have a loop of their own. Returns the last byte that it took. */
static size_t take_small_letters(smp_unit *word, smp_piece piece, size_t at) {
    uint32_t hash = word->value;
    unsigned width = word->width;
    for (; at + 1 < piece.length && width < SMP_UNIT_FULL_WIDTH &&
           is_ascii_lower(piece.bytes[at + 1]);
         width++) {
        hash = hash_unit_byte(hash, piece.bytes[++at]);
    }
    word->value = hash;
    word->width = (uint8_t)width;
    return at;
}

void smp_split_token(smp_splitter *splitter, const sampler_vocab *vocab,
                     const sampler_token *tokens, size_t index, smp_unit_sink *sink,
                     void *context) {
    const smp_piece piece = smp_vocab_piece(vocab, tokens[index]);
    smp_unit *unit = &splitter->open;
    if (piece.length == 0) {
        smp_split_end(splitter, sink, context);
        splitter->continuations = 0;
        sink(context, &(smp_unit){(uint32_t)tokens[index], (uint32_t)index, SMP_UNIT_ID, 1, false});
        return;
    }
    for (size_t at = 0; at < piece.length; at++) {
        const uint8_t byte = piece.bytes[at];
        if (splitter->continuations > 0 && (byte & 0xC0) == 0x80) {
            splitter->continuations--;
            unit->value = hash_unit_byte(unit->value, byte);
            continue;
        }
        const character next = character_of(byte);
        if (!extends_unit(splitter, next, byte)) {
            smp_split_end(splitter, sink, context);
            *unit = (smp_unit){.token = (uint32_t)index};
        }
        unit->kind = next.kind > unit->kind ? next.kind : unit->kind;
        unit->width = (uint8_t)(unit->width + next.width);
        unit->breaks_line |= byte == '\n';
        unit->value = next.kind == SMP_UNIT_NUMBER
                          ? unit->value * 10 + (uint32_t)(byte - '0')
                          : hash_unit_byte(unit->value, is_ascii_upper(byte) ? byte | 0x20 : byte);
        splitter->continuations = next.continuations;
        if (next.kind == SMP_UNIT_WORD && next.continuations == 0) {
            at = take_small_letters(unit, piece, at);
        }
        splitter->last_byte = piece.bytes[at];
    }
}
