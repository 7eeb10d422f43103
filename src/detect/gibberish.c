#include "detect/gibberish.h"

#include "base/bits.h"

enum { SCRIPT_STRETCH_WORDS = 32, GARBAGE_SCRIPTS = 4 };

/* Language keeps coming back to its common words, and ends its sentences. Salad does neither. */
static int32_t salad_gain(const smp_sighting *seen) {
    const smp_word *word = seen->word;
    const bool is_rare = seen->distances[SMP_GRAM_WORD] - 1 >= SMP_SALAD_REACH;
    const unsigned sentence = SMP_GAP_STOP | SMP_GAP_BLANK;
    if (!is_rare || (word->gap & sentence) == sentence || (word->gap & SMP_GAP_LINE) ||
        (seen->drew & SMP_DREW_WORD)) {
        return -SMP_SALAD_COMMON;
    }
    return word->kind == SMP_WORD_LETTERS && word->gap == SMP_GAP_BLANK;
}

/* A table of translations changes script too, but at a line's start or after punctuation. */
static int32_t garbage_gain(smp_gibberish *gibberish, const smp_sighting *seen, uint32_t words) {
    const smp_word *word = seen->word;
    if (words % SCRIPT_STRETCH_WORDS == 0) {
        gibberish->scripts[1] = gibberish->scripts[0];
        gibberish->scripts[0] = 0;
    }
    if (word->script == SMP_SCRIPT_NONE) {
        return -1;
    }
    const bool mixes = word->script != gibberish->last_script &&
                       (word->gap & ~SMP_GAP_BLANK) == 0 && (seen->drew & SMP_DREW_WORD) == 0;
    gibberish->scripts[0] |= UINT32_C(1) << word->script;
    gibberish->last_script = word->script;
    return mixes && smp_count_ones(gibberish->scripts[0] | gibberish->scripts[1]) >= GARBAGE_SCRIPTS
               ? SMP_GARBAGE_SPACING
               : -1;
}

void smp_gibberish_add(smp_gibberish *gibberish, const smp_sighting *seen, uint32_t words,
                       int32_t most) {
    smp_sum_add(&gibberish->salad, salad_gain(seen) * (SMP_SUM_FULL / SMP_SALAD_WORDS), most,
                seen->start);
    smp_sum_add(&gibberish->garbage,
                garbage_gain(gibberish, seen, words) *
                    (SMP_SUM_FULL / SMP_GARBAGE_MIXES / SMP_GARBAGE_SPACING),
                most, seen->start);
}
