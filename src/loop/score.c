#include "loop/score.h"

#include "base/bits.h"
#include "loop/features.h"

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
enum {
    REPEAT_SCORE_THIRD = 2,
    REPEAT_SCORE_LATER = 32,
    REPEAT_SCORE_PER_PERIOD = 3,
    REPEAT_SCORE_LEAST = 64
};

/* A copy is recognized by its first two tokens, which so count as misses. */
enum { COPY_LEAD_IN = 2, LONG_COPY_TOKENS = 200 };

/* The ceiling lets a cusum fall back soon after a loop has ended. */
static void add_to_cusum(smp_cusum *cusum, int32_t points, int32_t enough) {
    const int32_t sum = cusum->points + points;
    cusum->points = sum < 0 ? 0 : sum > 2 * enough ? 2 * enough : sum;
    cusum->age = sum > 0 ? cusum->age + 1 : 0;
}

static int32_t points_for_a_miss(smp_score *score, const smp_token_features *features,
                                 smp_copy_kind kind) {
    if (!score->past_margin && features->letters == 0 && !features->is_fragment) {
        return 0;
    }
    int32_t cost = kind == SMP_COPY_NEW ? WORDING_NEW_TOKEN + features->letters : 0;
    if (features->is_fragment) {
        cost += WORDING_NEW_CHARACTER;
    }
    if (features->has_digit && !score->number_changed) {
        cost += WORDING_NEW_NUMBER;
        score->number_changed = true;
    }
    return -cost;
}

static int32_t points_for_features(smp_score *score, const smp_token_features *features,
                                   smp_copy_kind kind) {
    const bool in_phrase = score->after_word && features->starts_word;
    const int32_t points = kind == SMP_COPY_FOLLOWED
                               ? features->letters + (in_phrase ? WORDING_PHRASE : 0)
                               : points_for_a_miss(score, features, kind);
    score->number_changed &= features->has_digit;
    score->after_word = features->ends_word;
    score->past_margin = !features->has_newline && (score->past_margin || !features->is_margin);
    return features->has_syntax ? points - WORDING_SYNTAX : points;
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

static int32_t points_for_passage(smp_score *score, size_t bytes, smp_copy_kind kind) {
    const size_t copied = kind == SMP_COPY_FOLLOWED ? score->copied_bytes + bytes : 0;
    score->copied_bytes = (uint8_t)smp_min_size(copied, SHORTEST_COPY_BYTES);
    if (copied >= SHORTEST_COPY_BYTES) {
        score->new_tokens = 0;
    }
    if (kind != SMP_COPY_NEW) {
        return 0;
    }
    if (score->new_tokens == LONGEST_SLOT_TOKENS) {
        return -WORDING_NEW_PASSAGE;
    }
    score->new_tokens++;
    return 0;
}

void smp_score_add(smp_score *score, const sampler_vocab *vocab, const sampler_token *output,
                   size_t position, const smp_copy *copy) {
    const smp_copy_kind kind = (smp_copy_kind)copy->kind;
    int32_t width = ID_WIDTH;
    int32_t points = 0;
    if (smp_vocab_has_bytes(vocab)) {
        const smp_piece piece = smp_vocab_piece(vocab, output[position]);
        const smp_token_features features = smp_token_features_of(piece);
        width = features.width;
        points = points_for_features(score, &features, kind);
        points += points_for_passage(score, piece.length, kind);
    } else {
        points = points_for_id(output, position, kind);
        points += points_for_passage(score, ID_BYTES, kind);
    }
    const int32_t miss = kind == SMP_COPY_NEW ? VERBATIM_NEW : VERBATIM_JUMP;
    add_to_cusum(&score->wording, points, WORDING_ENOUGH);
    add_to_cusum(&score->verbatim, kind == SMP_COPY_FOLLOWED ? width : -miss, VERBATIM_ENOUGH);

    score->copied_tokens = kind == SMP_COPY_FOLLOWED ? score->copied_tokens + 1 : 0;
    if (score->wording.points == 0 && score->verbatim.points == 0) {
        score->repeat_score = 0;
    } else if (copy->depth > 1) {
        score->repeat_score += copy->depth == 2 ? REPEAT_SCORE_THIRD : REPEAT_SCORE_LATER;
    }
}

static bool cusum_suffices(const smp_cusum *cusum, int32_t enough, uint32_t min_age) {
    return cusum->points >= enough && cusum->age >= min_age;
}

/* A passage that is being copied word for word is given its three whole copies. */
static bool awaits_third_copy(const smp_score *score, size_t distance) {
    return score->copied_tokens + COPY_LEAD_IN >= smp_min_size(distance, LONG_COPY_TOKENS) &&
           score->copied_tokens < 2 * distance;
}

bool smp_score_suffices(const smp_score *score, const smp_copy *copy) {
    const size_t distance = copy->distance;
    return (cusum_suffices(&score->verbatim, VERBATIM_ENOUGH, VERBATIM_MIN_AGE) ||
            cusum_suffices(&score->wording, WORDING_ENOUGH, WORDING_MIN_AGE)) &&
           copy->kind == SMP_COPY_FOLLOWED && !awaits_third_copy(score, distance) &&
           score->repeat_score >=
               smp_max_size(REPEAT_SCORE_LEAST, distance * REPEAT_SCORE_PER_PERIOD);
}
