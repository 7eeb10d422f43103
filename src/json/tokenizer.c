/* A vocabulary from tokenizer.json. Three of its members matter:
 *
 *     "model":        {"type": "BPE",     "vocab": {"NAME": ID, ...}}
 *                     {"type": "Unigram", "vocab": [["NAME", SCORE], ...]}     in id order
 *     "added_tokens": [{"id": ID, "content": "NAME", "special": true}, ...]    over the model's
 *     "decoder":      the steps that turn names into text
 *
 * A token's bytes are what the decoder makes of its name in the middle of a text. */
#include "libsampler/tokenizer_json.h"

#include "base/memory.h"
#include "base/sized_struct.h"
#include "tokenizer_scan.h"
#include "vocab/piece_format.h"

#include <string.h>

typedef struct decoding {
    bool is_byte_level;
    bool has_space_sign; /* U+2581 stands for a space */
    bool has_byte_names; /* <0x0A> stands for one byte */
    bool is_fused;       /* the steps from here on see the whole text, not each token */
} decoding;

/* The tokens are read twice: first only to count, and then into arrays of that size. */
typedef struct token_list {
    decoding decoding;
    size_t count; /* the highest id plus 1 */
    size_t byte_count;
    size_t special_count;
    char *bytes; /* null while counting, as are the arrays below */
    const char **pieces;
    size_t *lengths;
    sampler_token *specials;
} token_list;

static sampler_status refuse_tokenizer(const char *part, const char *type, sampler_error *error) {
    char name[48] = "";
    (void)smp_scan_string(type, name, sizeof name - 1);
    return SMP_FAIL(error, SAMPLER_ERROR_ARGUMENT,
                    "tokenizer.json's %s \"%s\" is not supported: it takes a BPE or Unigram model "
                    "whose decoder is byte-level or SentencePiece's",
                    part, name);
}

static sampler_status read_decoder_step(const char *step, decoding *how, sampler_error *error) {
    const char *type = smp_scan_member(step, "type");
    const char *sign = NULL;
    if (smp_scan_says(type, "Metaspace")) {
        sign = smp_scan_member(step, "replacement");
    } else if (smp_scan_says(type, "Replace") &&
               smp_scan_says(smp_scan_member(step, "content"), " ")) {
        sign = smp_scan_member(smp_scan_member(step, "pattern"), "String");
    }
    if (smp_scan_says(sign, "\xE2\x96\x81") && !how->is_byte_level) {
        how->has_space_sign = true;
    } else if (smp_scan_says(type, "ByteFallback") && !how->is_byte_level) {
        how->has_byte_names = true;
    } else if (smp_scan_says(type, "ByteLevel") && !how->has_space_sign && !how->has_byte_names) {
        how->is_byte_level = how->is_fused = true;
    } else if (smp_scan_says(type, "Fuse")) {
        how->is_fused = true;
    } else if (!smp_scan_says(type, "Strip") || !how->is_fused) {
        /* Stripping the whole text changes no token in its middle. */
        return refuse_tokenizer("decoder", type, error);
    }
    return SAMPLER_OK;
}

static sampler_status read_decoder(const char *decoder, decoding *how, sampler_error *error) {
    if (decoder == NULL) {
        return SMP_FAIL(error, SAMPLER_ERROR_ARGUMENT,
                        "tokenizer.json has no decoder, so its tokens have no fixed bytes");
    }
    if (!smp_scan_says(smp_scan_member(decoder, "type"), "Sequence")) {
        return read_decoder_step(decoder, how, error);
    }
    const char *step = smp_scan_first(smp_scan_member(decoder, "decoders"));
    for (; step != NULL; step = smp_scan_next(step)) {
        SMP_TRY(read_decoder_step(step, how, error));
    }
    return SAMPLER_OK;
}

static sampler_status check_tokenizer_model(const char *model, const char *names,
                                            sampler_error *error) {
    if (smp_scan_first(names) == NULL) {
        return SMP_FAIL(error, SAMPLER_ERROR_ARGUMENT,
                        "the JSON has no tokens under model.vocab, so it is no tokenizer.json");
    }
    const char *type = smp_scan_member(model, "type"); /* early files have none */
    if (type != NULL && !smp_scan_says(type, "BPE") && !smp_scan_says(type, "Unigram")) {
        return refuse_tokenizer("model", type, error);
    }
    const char *suffix = smp_scan_member(model, "end_of_word_suffix");
    return smp_scan_string(suffix, NULL, 0) > 0
               ? refuse_tokenizer("end_of_word_suffix", suffix, error)
               : SAMPLER_OK;
}

/* In place. Returns the new length. */
static size_t decode_token_name(const decoding *how, char *name, size_t length) {
    uint8_t *bytes = (uint8_t *)name;
    const bool is_byte_name = length == 6 && memcmp(name, "<0x", 3) == 0 && name[5] == '>';
    const bool is_sentencepiece = is_byte_name ? how->has_byte_names : how->has_space_sign;
    return smp_decode_piece(how->is_byte_level ? SAMPLER_PIECES_BYTE_LEVEL
                            : is_sentencepiece ? SAMPLER_PIECES_SENTENCEPIECE
                                               : SAMPLER_PIECES_BYTES,
                            bytes, length, bytes);
}

/* `place` and `index` say, for a message, where in the file the token stands. */
static sampler_status list_token(token_list *list, const char *name, int32_t id, bool is_special,
                                 const char *place, size_t index, sampler_error *error) {
    if (!smp_scan_starts(name, '"') || id < 0) {
        return SMP_FAIL(error, SAMPLER_ERROR_ARGUMENT, "entry %zu of tokenizer.json's %s lacks %s",
                        index + 1, place,
                        id < 0 ? "an id that is a whole number from 0 on" : "its token's string");
    }
    if (id >= SAMPLER_MAX_VOCAB_SIZE) {
        return SMP_FAIL(error, SAMPLER_ERROR_LIMIT,
                        "entry %zu of tokenizer.json's %s has an id past the limit of %d tokens",
                        index + 1, place, SAMPLER_MAX_VOCAB_SIZE);
    }
    char *piece = list->bytes != NULL ? list->bytes + list->byte_count : NULL;
    const size_t length = smp_scan_string(name, piece, piece != NULL ? SIZE_MAX : 0);
    if (piece != NULL) {
        list->pieces[id] = piece;
        list->lengths[id] = is_special ? length : decode_token_name(&list->decoding, piece, length);
        list->specials[list->special_count] = id;
    }
    list->count = (size_t)id < list->count ? list->count : (size_t)id + 1;
    list->byte_count += length;
    list->special_count += is_special;
    return SAMPLER_OK;
}

static sampler_status list_tokens(token_list *list, const char *names, const char *added,
                                  sampler_error *error) {
    list->byte_count = list->special_count = 0;
    size_t index = 0;
    for (const char *item = smp_scan_first(names); item != NULL; item = smp_scan_next(item)) {
        const char *name = smp_scan_first(item);
        int32_t id = (int32_t)index;
        if (*names == '{') {
            name = item;
            item = smp_scan_next(item);
            id = smp_scan_index(item);
        }
        if (list->pieces != NULL && list->pieces[id] != NULL) {
            return SMP_FAIL(error, SAMPLER_ERROR_ARGUMENT,
                            "tokenizer.json's model.vocab gives the id %ld to two tokens",
                            (long)id);
        }
        SMP_TRY(list_token(list, name, id, false, "model.vocab", index++, error));
    }
    if (added != NULL && *added != '[') {
        return SMP_FAIL(error, SAMPLER_ERROR_ARGUMENT, "tokenizer.json's added_tokens is no list");
    }
    index = 0;
    for (const char *item = smp_scan_first(added); item != NULL; item = smp_scan_next(item)) {
        SMP_TRY(list_token(list, smp_scan_member(item, "content"),
                           smp_scan_index(smp_scan_member(item, "id")),
                           smp_scan_starts(smp_scan_member(item, "special"), 't'), "added_tokens",
                           index++, error));
    }
    return SAMPLER_OK;
}

/* `def` has the caller's fields, and `list` has been counted. */
static sampler_status create_from_tokens(token_list *list, const char *names, const char *added,
                                         sampler_vocab_def def, sampler_vocab **vocab,
                                         sampler_error *error) {
    sampler_allocator allocator;
    SMP_TRY(smp_allocator_adopt(def.allocator, &allocator, error));
    list->bytes = smp_allocate(&allocator, list->byte_count, 1);
    list->pieces = smp_allocate_zeroed(&allocator, list->count, sizeof *list->pieces);
    list->lengths = smp_allocate_zeroed(&allocator, list->count, sizeof *list->lengths);
    list->specials = smp_allocate(&allocator, list->special_count + 1, sizeof *list->specials);
    sampler_status status = list->bytes && list->pieces && list->lengths && list->specials
                                ? list_tokens(list, names, added, error)
                                : smp_out_of_memory(error, "the tokenizer");
    if (status == SAMPLER_OK) {
        def.size = def.size > 0 && def.size < list->count ? def.size : list->count;
        def.pieces = list->pieces;
        def.piece_lengths = list->lengths;
        def.piece_count = list->count;
        def.piece_format = SAMPLER_PIECES_BYTES;
        def.special_tokens = list->specials;
        def.special_token_count = list->special_count;
        status = sampler_vocab_create(&def, vocab, error);
    }
    smp_release(&allocator, list->bytes);
    smp_release(&allocator, list->pieces);
    smp_release(&allocator, list->lengths);
    smp_release(&allocator, list->specials);
    return status;
}

sampler_status sampler_vocab_from_tokenizer_json(const char *text, size_t length,
                                                 const sampler_vocab_def *def,
                                                 sampler_vocab **vocab, sampler_error *error) {
    SMP_REQUIRE(vocab, error);
    *vocab = NULL;
    SMP_REQUIRE(text, error);
    sampler_vocab_def whole = sampler_vocab_def_init(0);
    if (def != NULL) {
        SMP_TRY(SMP_READ_STRUCT(sampler_vocab_def, allocator, def, &whole, "the vocabulary's def",
                                error));
        whole.struct_size = sizeof whole;
    }
    if (length > SAMPLER_MAX_TOKENIZER_BYTES) {
        return SMP_FAIL(error, SAMPLER_ERROR_LIMIT,
                        "tokenizer.json has %zu bytes, past the limit of %d", length,
                        SAMPLER_MAX_TOKENIZER_BYTES);
    }
    const char *root = NULL;
    SMP_TRY(smp_scan_open(text, length, &root, error));
    const char *model = smp_scan_member(root, "model");
    const char *names = smp_scan_member(model, "vocab");
    const char *added = smp_scan_member(root, "added_tokens");
    SMP_TRY(check_tokenizer_model(model, names, error));
    token_list list = {0};
    SMP_TRY(read_decoder(smp_scan_member(root, "decoder"), &list.decoding, error));
    SMP_TRY(list_tokens(&list, names, added, error));
    return create_from_tokens(&list, names, added, whole, vocab, error);
}
