/* The markers that count for one chain: those of the formats that fit its vocabulary, and the given
 * ones. This is the first step of compiling them; markers.c then builds the matchers.
 *
 * A marker is a string of symbols. A symbol is a byte of text, or a whole token that goes by its
 * id. Such a token is never read as bytes, and no other token is read as an id, so the letters of a
 * marker do not match when ordinary tokens spell them:
 *
 *     tokens     <|channel|>   final    <     think        >
 *     symbols    #200005       f i n a l  <   t h i n k    >
 */
#ifndef SMP_MARKER_LIST_H
#define SMP_MARKER_LIST_H

#include "base/id_set.h"
#include "base/list_entry.h"
#include "vocab/vocab.h"

typedef sampler_token smp_symbol;
enum { SMP_FIRST_ID_SYMBOL = 256, SMP_SYMBOL_BREAK = -1 };

static inline smp_symbol smp_id_symbol(sampler_token token) {
    return (smp_symbol)((uint32_t)token + SMP_FIRST_ID_SYMBOL);
}

typedef enum smp_marker_kind {
    SMP_MARKER_THOUGHT_START,
    SMP_MARKER_THOUGHT_END,
    SMP_MARKER_CALL_START,
    SMP_MARKER_CALL_END,
    SMP_MARKER_FRAMING,
    SMP_MARKER_TURN /* a turn opener; add its sampler_role */
} smp_marker_kind;

/* The kinds that settings can give. */
enum { SMP_GIVEN_KINDS = SMP_MARKER_FRAMING };

typedef enum smp_marker_place {
    SMP_ANYWHERE,
    SMP_AT_OPENING,
    SMP_IN_HEADER,
    SMP_IN_PROMPT,
    SMP_NOWHERE /* a format's marker that given ones replace */
} smp_marker_place;

typedef struct smp_marker {
    size_t at; /* where its symbols lie in the list's */
    size_t length;
    size_t spelled;  /* the bytes that it is spelt with */
    uint16_t format; /* the record's index plus 1, or 0 if it was given */
    uint8_t kind;
    uint8_t place;
    bool is_run; /* a given run of ids, which matches tokens whatever they spell */
    bool opens_header;
    bool is_also_given; /* a format's marker that the settings name too */
} smp_marker;

/* What is forced to close a thought, by its offsets in the list's symbols. */
typedef struct smp_closing_text {
    size_t at;
    size_t length;
    smp_marker end;  /* the end marker, which lies within it */
    uint16_t format; /* it closes this format's thoughts; the first one closes all others too */
} smp_closing_text;

typedef struct smp_marker_list {
    smp_marker *markers;
    size_t count;
    smp_symbol *symbols;
    size_t symbol_count;
    smp_closing_text *closings;
    size_t closing_count;
    sampler_token *by_id; /* the tokens that go by id, ascending */
    size_t by_id_count;
    bool found[SMP_GIVEN_KINDS]; /* a marker of this kind was given, or has a token of its own */
} smp_marker_list;

/* Without `finds_formats`, it takes only the formats' turn openers. It returns false if there is no
 * memory, and the list must be released either way. */
SMP_INTERNAL bool smp_marker_list_create(smp_marker_list *list, const sampler_vocab *vocab,
                                         const smp_list given[SMP_GIVEN_KINDS], bool finds_formats);
SMP_INTERNAL void smp_marker_list_release(smp_marker_list *list,
                                          const sampler_allocator *allocator);

#endif
