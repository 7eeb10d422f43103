/* Statuses, limits, the allocator and the vocabulary. Part of <libsampler/sampler.h>. */
#ifndef LIBSAMPLER_BASE_H
#define LIBSAMPLER_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SAMPLER_VERSION "0.3.0"

#ifndef SAMPLER_API
#if defined(_WIN32) && defined(SAMPLER_BUILDING_SHARED)
#define SAMPLER_API __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define SAMPLER_API __attribute__((visibility("default")))
#else
#define SAMPLER_API
#endif
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef int32_t sampler_token;

/* Input past a limit is refused with SAMPLER_ERROR_LIMIT. Later releases may raise them. */
#define SAMPLER_MAX_VOCAB_SIZE 16777216    /* tokens */
#define SAMPLER_MAX_PIECE_BYTES 65536      /* one token's bytes */
#define SAMPLER_MAX_VOCAB_BYTES 1073741824 /* all tokens' bytes */
#define SAMPLER_MAX_HISTORY 16777216       /* prompt and output, over all turns */
#define SAMPLER_MAX_STAGES 256             /* in one chain */
#define SAMPLER_MAX_SETTING_ITEMS 1048576  /* ids, biases or string bytes in one setting */
#define SAMPLER_MAX_LIST_ENTRIES 65536     /* stop strings, breakers or bad words */
#define SAMPLER_MAX_ENTRY_LENGTH 4096      /* bytes or ids in one of those */
#define SAMPLER_MAX_SNAPSHOT_BYTES 1073741824

typedef enum sampler_status {
    SAMPLER_OK = 0,
    SAMPLER_ERROR_ARGUMENT = 1,      /* a null pointer, a short row, a call out of turn */
    SAMPLER_ERROR_SETTING = 2,       /* unknown, malformed, out of range or in conflict */
    SAMPLER_ERROR_TOKEN = 3,         /* an id outside the vocabulary */
    SAMPLER_ERROR_NAN = 4,           /* a logit is NaN */
    SAMPLER_ERROR_NO_CANDIDATES = 5, /* every token is banned */
    SAMPLER_ERROR_FINISHED = 6,      /* the output has already finished */
    SAMPLER_ERROR_MEMORY = 7,        /* the allocator returned null */
    SAMPLER_ERROR_LIMIT = 8,         /* past one of the limits above */
    SAMPLER_ERROR_SNAPSHOT = 9,      /* damaged, newer, or for another vocabulary */
    SAMPLER_ERROR_CUSTOM_STAGE = 10, /* a caller's own stage reported a failure */
    SAMPLER_ERROR_BUILD = 11         /* the library was compiled with unsound arithmetic */
} sampler_status;

/* Written only when a call fails. Its size is fixed, so that it needs no initializing. */
typedef struct sampler_error {
    sampler_status status;
    uint32_t reserved[7];
    char message[480]; /* valid UTF-8, NUL-terminated, without control characters */
} sampler_error;

/* `allocate` returns null, or memory aligned as malloc's is. `release` is never given null.
 * Wherever an allocator is taken it is copied, and null means malloc and free. */
typedef struct sampler_allocator {
    size_t struct_size;
    void *(*allocate)(void *context, size_t size);
    void (*release)(void *context, void *memory);
    void *context;
} sampler_allocator;

static inline sampler_allocator sampler_allocator_init(void *(*allocate)(void *, size_t),
                                                       void (*release)(void *, void *),
                                                       void *context) {
    sampler_allocator allocator = {sizeof(sampler_allocator), allocate, release, context};
    return allocator;
}

/* The version of the library that was linked, which may be later than SAMPLER_VERSION. */
SAMPLER_API const char *sampler_version(void);

/* Checks that this build computes the same bits as every other, on each kernel table that the CPU
 * can run. Worth calling once in a host that compiles the library with flags of its own. */
SAMPLER_API sampler_status sampler_self_test(const sampler_allocator *allocator,
                                             sampler_error *error);

/* A model's tokens. It never changes, so create it once per model and share it. */
typedef struct sampler_vocab sampler_vocab;

/* How the pieces are written. In the last two they are the tokenizer's own strings, in UTF-8. */
typedef enum sampler_piece_format {
    SAMPLER_PIECES_BYTES = 0,        /* the token's bytes as they are */
    SAMPLER_PIECES_BYTE_LEVEL = 1,   /* byte-level BPE, in which U+0120 is a space */
    SAMPLER_PIECES_SENTENCEPIECE = 2 /* U+2581 is a space, and <0x0A> is one byte */
} sampler_piece_format;

typedef struct sampler_vocab_def {
    size_t struct_size;
    size_t size; /* ids run from 0 to size - 1; a row's further columns are padding */

    /* Optional: each token's bytes, which text, stop strings and string breakers need. Tokens
     * from `piece_count` on have none. Null `piece_lengths` means NUL-terminated pieces. A
     * tokenizer may have more tokens than a row: pieces and special tokens past `size` are passed
     * over. */
    const char *const *pieces;
    const size_t *piece_lengths;
    size_t piece_count;

    const sampler_token *end_tokens;
    size_t end_token_count;

    /* Also serves the chains, samplers, detectors and workspaces made from this vocabulary. */
    const sampler_allocator *allocator;

    sampler_piece_format piece_format;

    /* Optional: tokens whose piece is a spelling, such as "<|im_start|>". Stop strings and markers
     * match it, and the text leaves it out. */
    const sampler_token *special_tokens;
    size_t special_token_count;
} sampler_vocab_def;

static inline sampler_vocab_def sampler_vocab_def_init(size_t size) {
    sampler_vocab_def def = {sizeof(sampler_vocab_def), size, NULL, NULL, 0, NULL, 0, NULL,
                             SAMPLER_PIECES_BYTES,      NULL, 0};
    return def;
}

SAMPLER_API sampler_status sampler_vocab_create(const sampler_vocab_def *def, sampler_vocab **vocab,
                                                sampler_error *error);
SAMPLER_API void sampler_vocab_destroy(sampler_vocab *vocab);
SAMPLER_API size_t sampler_vocab_size(const sampler_vocab *vocab);

/* A token's bytes, or a special token's spelling, without a NUL. They belong to the vocabulary. An
 * id outside it gives null. */
SAMPLER_API const char *sampler_vocab_piece(const sampler_vocab *vocab, sampler_token token,
                                            size_t *length);

#ifdef __cplusplus
}
#endif
#endif
