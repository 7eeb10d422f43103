/* Strings that the output may not contain: where the text holds one, and which tokens would
 * complete one. It keeps no state for a sequence. Each call reads the output's end again, as far
 * back as the longest string reaches, so rewinding, cloning and restoring need nothing from it.
 *
 * A token completes a string if it holds all of it, or if the string splits into a *head* that ends
 * the text and a *rest* that the token starts with. Compiling sorts the tokens so that those that
 * start with any one rest lie together, and notes that range at the head's node in a matcher:
 *
 *     "delve"    head    rest      tokens:  ... lve | ve  vel  ves | ... e  ed  es ... | delve
 * delves "de"    "lve"  ----------------^^^                                     (the holders) "del"
 * "ve"   ----------------------^^^^^^^^^^^^ "delv"  "e"
 * -----------------------------------------^^^^^^^^^
 *
 * A step runs the matcher over the text's end, and its state and fallbacks are all the heads that
 * end the text. So the work is in proportion to the tokens banned, not to the strings or the
 * vocabulary. */
#ifndef SMP_BANNED_H
#define SMP_BANNED_H

#include "base/id_set.h"
#include "history/matcher.h"
#include "vocab/vocab.h"

typedef struct smp_banned_def {
    const sampler_vocab *vocab;
    smp_list strings; /* an entry that is an id bans that token */

    /* vLLM's rule for bad words: a string counts only in its own case, and only if whole tokens
     * spell it, with or without a space before it. Otherwise it counts anywhere in the text, and
     * ASCII letters match in either case. */
    bool are_words;

    /* Optional: a token whose bytes are no text, such as an end token. It is never banned, and no
     * string reaches across it. */
    bool (*is_control)(const void *context, sampler_token token);
    const void *context;
} smp_banned_def;

typedef struct smp_banned {
    smp_banned_def def;
    size_t longest; /* string, in bytes */
    smp_matcher heads;
    uint32_t *first_range; /* by node: its ranges end where the next node's begin */
    smp_ids *ranges;       /* in `tokens`, as `holders` is */
    sampler_token *tokens;
    smp_ids holders; /* the tokens that hold a whole string */
    uint32_t *mask;  /* a bit for each token that is no holder */
} smp_banned;

/* `banned` is zeroed, and must be released even if this fails. False if there is no memory. */
SMP_INTERNAL bool smp_banned_compile(smp_banned *banned, const smp_banned_def *def);
SMP_INTERNAL void smp_banned_release(smp_banned *banned);

/* In these, `output` is this turn's, since a string never begins in the prompt. With an empty one,
 * the tokens that would complete a string are the holders. */

typedef struct smp_banned_tail {
    /* Of the strings that end in the last token, the one that starts first: the tokens that it
     * touches, and the bytes from its start to the text's end. Both are 0 if there is none. */
    size_t match_tokens;
    size_t match_bytes;
    size_t open_bytes; /* the longest end of the text that is the start of a string */
} smp_banned_tail;

SMP_INTERNAL smp_banned_tail smp_banned_read(const smp_banned *banned, smp_ids output);

typedef void smp_banned_visitor(const void *context, smp_ids tokens);

/* Shows `visit` the tokens that would complete a string, some at a time, and some more than once.
 */
SMP_INTERNAL void smp_banned_visit(const smp_banned *banned, smp_ids output,
                                   smp_banned_visitor *visit, const void *context);

/* Joins the ban on those tokens to the row's mask. `scratch` has a bit for each token, must last as
 * long as the row, and may be the row's mask already. */
SMP_INTERNAL void smp_banned_mask(const smp_banned *banned, smp_ids output, sampler_row *row,
                                  uint32_t *scratch);

/* A token's bytes as the strings are compared with them. A bad word may be a special token. */
static inline smp_piece smp_banned_piece(const smp_banned *banned, sampler_token token) {
    return banned->def.are_words ? smp_vocab_spelling(banned->def.vocab, token)
                                 : smp_vocab_piece(banned->def.vocab, token);
}

static inline uint8_t smp_banned_fold(const smp_banned *banned, uint8_t byte) {
    return !banned->def.are_words && byte >= 'A' && byte <= 'Z' ? (uint8_t)(byte - 'A' + 'a')
                                                                : byte;
}

static inline bool smp_banned_is_control(const smp_banned *banned, sampler_token token) {
    return banned->def.is_control != NULL && banned->def.is_control(banned->def.context, token);
}

#endif
