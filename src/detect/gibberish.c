#include "detect/gibberish.h"

#include "base/bits.h"

static uint64_t lately_seen(const uint64_t stretches[2]) {
    return stretches[0] | stretches[1];
}

/* Language keeps coming back to its common words, and ends its sentences and lines. Salad does
 * neither. Nor does a list of words, so the more regular its gaps are, the more time a text gets.
 */
static int32_t salad_gain(const smp_gibberish *gibberish, const smp_sighting *seen) {
    const smp_word *word = seen->word;
    const bool is_rare = seen->distances[SMP_GRAM_WORD] - 1 >= SMP_SALAD_REACH;
    if (!is_rare || (seen->drew & SMP_DREW_PHRASE) || smp_word_begins_sentence(word) ||
        (word->gap & SMP_GAP_LINE)) {
        return -SMP_SUM_FULL / SMP_SALAD_ENDED;
    }
    if (word->kind != SMP_WORD_LETTERS || word->is_rest || word->script == SMP_SCRIPT_UNSPACED ||
        gibberish->unspaced > SMP_UNSPACED_WORDS || (seen->drew & SMP_DREW_WORD)) {
        return 0;
    }
    if ((lately_seen(gibberish->gaps) >> word->gap_hash % 64 & 1) == 0) {
        return SMP_SUM_FULL / SMP_SALAD_JUMBLED;
    }
    if ((word->gap & ~SMP_GAP_BLANK) == 0) {
        return SMP_SUM_FULL / SMP_SALAD_WORDS;
    }
    return word->gap_length <= 2 ? SMP_SUM_FULL / SMP_SALAD_LISTED : 0;
}

/* A table of translations changes script too, but at a line's start or after punctuation. */
static int32_t garbage_gain(const smp_gibberish *gibberish, const smp_sighting *seen) {
    const smp_word *word = seen->word;
    const bool mixes = word->script != SMP_SCRIPT_NONE && word->script != gibberish->last_script &&
                       (word->gap & ~SMP_GAP_BLANK) == 0 && (seen->drew & SMP_DREW_WORD) == 0 &&
                       smp_count_ones(lately_seen(gibberish->scripts)) >= SMP_GARBAGE_SCRIPTS;
    const int32_t gain = SMP_SUM_FULL / (word->gap == 0 ? SMP_GARBAGE_JOINS : SMP_GARBAGE_SPACED);
    return mixes ? gain : -SMP_SUM_FULL / SMP_GARBAGE_ENDED;
}

static void note_in_stretch(uint64_t stretches[2], unsigned bit, uint32_t words) {
    if (words % SMP_STRETCH_WORDS == 0) {
        stretches[1] = stretches[0];
        stretches[0] = 0;
    }
    stretches[0] |= UINT64_C(1) << bit % 64;
}

void smp_gibberish_add(smp_gibberish *gibberish, const smp_sighting *seen, uint32_t words,
                       int32_t most) {
    const smp_word *word = seen->word;
    gibberish->unspaced = word->gap & SMP_GAP_BLANK ? 0 : gibberish->unspaced + 1;
    smp_sum_add(&gibberish->salad, salad_gain(gibberish, seen), most, seen->start);
    smp_sum_add(&gibberish->garbage, garbage_gain(gibberish, seen), most, seen->start);
    if (word->script != SMP_SCRIPT_NONE) {
        gibberish->last_script = word->script;
    }
    note_in_stretch(gibberish->gaps, word->gap_hash, words);
    note_in_stretch(gibberish->scripts, gibberish->last_script, words);
}
