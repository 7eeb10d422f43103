#include "loop/evidence.h"

#include "base/bits.h"
#include "loop/spelling.h"

/* A copied token adds its width, and a miss costs that of several. */
enum { VERBATIM_ENOUGH = 1024, VERBATIM_JUMP = 15, VERBATIM_NEW = 30, VERBATIM_MIN_AGE = 128 };

/* Copied letters add their weight and new ones cost as much; the rest comes on top. */
enum {
    WORDING_ENOUGH = 1600,
    WORDING_MIN_AGE = 256,
    WORDING_PHRASE = 16, /* a copied word that follows a word: prose has these, and data does not */
    WORDING_NEW_TOKEN = 6,
    WORDING_NEW_CHARACTER = 12, /* takes back what the character's first bytes added */
    WORDING_NEW_NUMBER = 32,
    WORDING_SYNTAX = 48,     /* copied or not: code and data repeat themselves by nature */
    WORDING_NEW_PASSAGE = 80 /* for each new token past the length of a slot, as in a verse */
};
enum { LONGEST_SLOT_TOKENS = 16, SHORTEST_COPY_BYTES = 8 };

/* Without bytes, a token that also came just before is taken for layout, and others for words. */
enum { ID_WORD = 14, ID_LAYOUT = 24, ID_JUMP = 36, ID_NEW = 48, ID_LAYOUT_REACH = 3 };
enum { ID_WIDTH = 3, ID_BYTES = 4 };

/* A whole third copy gives two thirds of what is needed, and a little of a fourth the rest. */
enum { RETOLD_THIRD = 2, RETOLD_LATER = 32, RETOLD_PER_PERIOD = 3, RETOLD_LEAST = 64 };

/* A copy is recognized by its first two tokens, which so count as misses. */
enum { COPY_LEAD_IN = 2, LONG_COPY_TOKENS = 200 };

/* The ceiling lets a tally fall back soon after a loop has ended. */
static void add_to_tally(smp_tally *tally, int32_t points, int32_t enough) {
    const int32_t sum = tally->points + points;
    tally->points = sum < 0 ? 0 : sum > 2 * enough ? 2 * enough : sum;
    tally->age = sum > 0 ? tally->age + 1 : 0;
}

static int32_t points_for_a_miss(smp_evidence *evidence, const smp_spelling *spelling,
                                 smp_copy_kind kind) {
    if (!evidence->past_margin && spelling->letters == 0 && !spelling->is_fragment) {
        return 0;
    }
    int32_t cost = kind == SMP_COPY_NEW ? WORDING_NEW_TOKEN + spelling->letters : 0;
    if (spelling->is_fragment) {
        cost += WORDING_NEW_CHARACTER;
    }
    if (spelling->has_digit && !evidence->number_changed) {
        cost += WORDING_NEW_NUMBER;
        evidence->number_changed = true;
    }
    return -cost;
}

static int32_t points_for_spelling(smp_evidence *evidence, const smp_spelling *spelling,
                                   smp_copy_kind kind) {
    const bool in_phrase = evidence->after_word && spelling->starts_word;
    const int32_t points = kind == SMP_COPY_FOLLOWED
                               ? spelling->letters + (in_phrase ? WORDING_PHRASE : 0)
                               : points_for_a_miss(evidence, spelling, kind);
    evidence->number_changed &= spelling->has_digit;
    evidence->after_word = spelling->ends_word;
    evidence->past_margin =
        !spelling->has_newline && (evidence->past_margin || !spelling->is_margin);
    return spelling->has_syntax ? points - WORDING_SYNTAX : points;
}

static int32_t points_for_id(const sampler_token *output, size_t position, smp_copy_kind kind) {
    if (kind != SMP_COPY_FOLLOWED) {
        return kind == SMP_COPY_NEW ? -ID_NEW : -ID_JUMP;
    }
    for (size_t back = 1; back <= smp_min_size(position, ID_LAYOUT_REACH); back++) {
        if (output[position - back] == output[position]) {
            return -ID_LAYOUT;
        }
    }
    return ID_WORD;
}

static int32_t points_for_passage(smp_evidence *evidence, size_t bytes, smp_copy_kind kind) {
    const size_t copied = kind == SMP_COPY_FOLLOWED ? evidence->copied_bytes + bytes : 0;
    evidence->copied_bytes = (uint8_t)smp_min_size(copied, SHORTEST_COPY_BYTES);
    if (copied >= SHORTEST_COPY_BYTES) {
        evidence->new_tokens = 0;
    }
    if (kind != SMP_COPY_NEW) {
        return 0;
    }
    if (evidence->new_tokens == LONGEST_SLOT_TOKENS) {
        return -WORDING_NEW_PASSAGE;
    }
    evidence->new_tokens++;
    return 0;
}

void smp_evidence_add(smp_evidence *evidence, const sampler_vocab *vocab,
                      const sampler_token *output, size_t position, const smp_copy *copy) {
    const smp_copy_kind kind = (smp_copy_kind)copy->kind;
    int32_t width = ID_WIDTH;
    int32_t points = 0;
    if (smp_vocab_has_bytes(vocab)) {
        const smp_piece piece = smp_vocab_piece(vocab, output[position]);
        const smp_spelling spelling = smp_spell(piece);
        width = spelling.width;
        points = points_for_spelling(evidence, &spelling, kind);
        points += points_for_passage(evidence, piece.length, kind);
    } else {
        points = points_for_id(output, position, kind);
        points += points_for_passage(evidence, ID_BYTES, kind);
    }
    const int32_t miss = kind == SMP_COPY_NEW ? VERBATIM_NEW : VERBATIM_JUMP;
    add_to_tally(&evidence->wording, points, WORDING_ENOUGH);
    add_to_tally(&evidence->verbatim, kind == SMP_COPY_FOLLOWED ? width : -miss, VERBATIM_ENOUGH);

    evidence->copied_tokens = kind == SMP_COPY_FOLLOWED ? evidence->copied_tokens + 1 : 0;
    if (evidence->wording.points == 0 && evidence->verbatim.points == 0) {
        evidence->retold = 0;
    } else if (copy->depth > 1) {
        evidence->retold += copy->depth == 2 ? RETOLD_THIRD : RETOLD_LATER;
    }
}

static bool tally_suffices(const smp_tally *tally, int32_t enough, uint32_t min_age) {
    return tally->points >= enough && tally->age >= min_age;
}

/* A passage that is being copied word for word is given its three whole copies. */
static bool awaits_third_copy(const smp_evidence *evidence, size_t lag) {
    return evidence->copied_tokens + COPY_LEAD_IN >= smp_min_size(lag, LONG_COPY_TOKENS) &&
           evidence->copied_tokens < 2 * lag;
}

bool smp_evidence_suffices(const smp_evidence *evidence, const smp_copy *copy) {
    const size_t lag = copy->lag;
    return (tally_suffices(&evidence->verbatim, VERBATIM_ENOUGH, VERBATIM_MIN_AGE) ||
            tally_suffices(&evidence->wording, WORDING_ENOUGH, WORDING_MIN_AGE)) &&
           copy->kind == SMP_COPY_FOLLOWED && !awaits_third_copy(evidence, lag) &&
           evidence->retold >= smp_max_size(RETOLD_LEAST, lag * RETOLD_PER_PERIOD);
}
