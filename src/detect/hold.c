#include "detect/hold.h"

/* A run of marks has had its two copies by the time that it is a word, and may have one more. */
static bool is_past_third_copy(const smp_text_hold *hold, const smp_word *word) {
    return word->period != 0 && word->gap_length == 0 &&
           (hold->words > 2 || 2 * word->period < SMP_WORD_FULL_WIDTH ||
            (word->gap & SMP_GAP_LINE) == 0);
}

static uint8_t rank_of_boundary(const smp_text_hold *hold, const smp_word *word) {
    static const uint8_t worst_first[] = {SMP_GAP_BLANK, SMP_GAP_COMMA,
                                          SMP_GAP_COMMA | SMP_GAP_SYNTAX,
                                          SMP_GAP_STOP | SMP_GAP_BLANK, SMP_GAP_LINE};
    uint8_t rank = is_past_third_copy(hold, word) ? 0 : SMP_COUNT_OF(worst_first);
    while (rank > 0 && (word->gap & worst_first[rank - 1]) != worst_first[rank - 1]) {
        rank--;
    }
    return rank;
}

static bool is_slip(const smp_text_hold *hold, const smp_runs *runs, const smp_sighting *seen) {
    const bool is_old = seen->distances[SMP_GRAM_WORD] != 0 || seen->word->kind == SMP_WORD_NUMBER;
    return hold->words > SMP_LONG_HOLD_WORDS && hold->slips < SMP_MOST_SLIPS && is_old &&
           runs->change != SMP_SLOT_CHANGED;
}

void smp_text_hold_add(smp_text_hold *hold, const smp_runs *runs, const smp_sighting *seen,
                       uint32_t excuses) {
    const smp_run *periodic = smp_runs_periodic(runs);
    const bool is_repeat =
        periodic != NULL || seen->entry->passage_seen >= 2 || seen->word->period != 0;

    /* A prompt may end in the loop's first few copies. Those are held too, in case it goes on. */
    const bool is_exact = smp_run_has_copies(&runs->exact, 2);
    const bool may_run_out = (excuses & SAMPLER_EVIDENCE_ASKED_FOR) == 0 && is_exact &&
                             !smp_run_has_copies(&runs->exact, SMP_HELD_FROM_PROMPT);

    /* Numbers that have come round exactly only seem to be changing. */
    excuses &= is_exact ? ~(uint32_t)SAMPLER_EVIDENCE_CHANGING : UINT32_MAX;
    if ((excuses != 0 && !may_run_out) || !(is_repeat || is_slip(hold, runs, seen))) {
        *hold = (smp_text_hold){0};
        return;
    }
    hold->unexcused = excuses != 0 ? 0 : hold->unexcused + 1;
    hold->slips = is_repeat || seen->entry->phrase_seen >= 2 ? 0 : hold->slips + 1;
    if (hold->words++ == 0) {
        const bool ends_line =
            (seen->word->gap & SMP_GAP_LINE) && seen->start + seen->word->gap_break == seen->end;
        hold->from = seen->end;
        hold->boundary = ends_line ? UINT8_MAX : 0;
        return;
    }
    const bool may_move = periodic != NULL ? periodic->length <= 2 * periodic->distance &&
                                                 hold->words <= periodic->distance + 1
                                           : hold->words <= SMP_LONG_HOLD_WORDS;
    const uint8_t rank = may_move ? rank_of_boundary(hold, seen->word) : 0;
    if (rank > hold->boundary) {
        hold->boundary = rank;
        hold->from = seen->start + seen->word->gap_break;
    }
}
