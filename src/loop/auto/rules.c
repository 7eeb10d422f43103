#include "loop/auto/rules.h"

#include "loop/auto/score.h"

/* Lengths are in units, and "lately" is the last two blocks. */
enum {
    THIRD_COPIES_LATELY = 12, /* fewer, and the output is not repeating itself */
    SYMBOL_FLOOD = 256,       /* so many with no word or number are a repeat, in any order */
    SHORTEST_LOOP = 80,       /* anything briefer may be emphasis, and costs little */
    LONGEST_ROUND = 512,      /* a name from the prompt pays for a round of at most this */
    STEADY_TAKINGS = 6,       /* so many show that the repeat is working through the prompt */
    PREAMBLE = 64,            /* what may come before the copies that a prompt asks for */
    LONGEST_RECORD = 256, /* a count pays for rounds that differ, if they are no longer than this */
    MOST_RECORDS = 1000   /* and no more than this */
};

/* Whatever the score, no repeat goes on for longer than these. All but the first grow by the
 * prompt's length, since an answer may be as large as the data that it was given. */
enum {
    ENDLESS_BLANKS = 96,
    ENDLESS_VERBATIM = 2048,
    ENDLESS_SYMBOLS = 2048,
    ENDLESS_FORESEEN = 6144,
    ENDLESS_PHRASES = 49152,
    ENDLESS_COPIES = 5, /* of a verbatim block, however long */
    MOST_FOR_PROMPT = 16384
};

/* How many blocks longer a loop must last. */
enum { THOUGHT_PATIENCE = 16, LONG_PATIENCE = 256 };

/* A score that stays suspect is raised, so that after so many blocks it is enough. */
enum { SUSPECT_SCORE = 60, SUSPECT_BLOCKS = 64, SHORT_SCORE_ENOUGH = 80 };

static bool is_in_third_copy(const smp_run *run) {
    return run->length >= 2 * SMP_BLOCK_UNITS && run->length >= 2 * run->distance;
}

static uint32_t shape_of_repeat(const smp_reading *reading) {
    const smp_matches *matches = &reading->matches;
    if (reading->tallies.ages[SMP_AGE_INK] >= 2 * SMP_BLOCK_UNITS) {
        return SAMPLER_EVIDENCE_BLANKS;
    }
    if (is_in_third_copy(&matches->exact)) {
        return SAMPLER_EVIDENCE_VERBATIM;
    }
    if (is_in_third_copy(&matches->masked)) {
        return SAMPLER_EVIDENCE_NUMBERED;
    }
    return smp_tallies_lately(&reading->tallies, SMP_SIGNAL_THIRD_COPY) >= THIRD_COPIES_LATELY ||
                   reading->tallies.ages[SMP_AGE_TEXT] >= SYMBOL_FLOOD
               ? SAMPLER_EVIDENCE_PHRASES
               : 0;
}

/* A run's distance may be a multiple of the loop's period, so it is passed over where the passage
 * has been seen more often than that. */
static bool awaits_third_copy(const smp_reading *reading) {
    const smp_run *run = &reading->matches.exact;
    const bool is_worn =
        reading->tallies.last_blocks[0][SMP_SIGNAL_WEAR + (int)SMP_GRAM_64] >= 2 * SMP_BLOCK_UNITS;
    return run->length >= (run->distance < SMP_LONG_COPY ? run->distance : SMP_LONG_COPY) &&
           run->length < 2 * run->distance && !is_worn;
}

static bool happened_within(const smp_reading *reading, smp_age age, uint32_t units) {
    return reading->tallies.ages[age] <= units &&
           reading->tallies.ages[age] < reading->matches.length;
}

/* A repeat that keeps taking names may go a round or two without, since names recur. */
static bool uses_up_prompt(const smp_reading *reading) {
    const uint32_t distance = reading->matches.masked.distance;
    const uint32_t round = distance < LONGEST_ROUND ? distance : LONGEST_ROUND;
    const uint32_t rounds = reading->finding.takings >= STEADY_TAKINGS ? 3 : 1;
    const uint32_t copied = smp_tallies_lately(&reading->tallies, SMP_SIGNAL_PAID_PHRASE);
    return happened_within(reading, SMP_AGE_TAKEN, rounds * round + round / 2 + SMP_BLOCK_UNITS) ||
           4 * copied > smp_tallies_lately(&reading->tallies, SMP_SIGNAL_WORDING);
}

/* It counts, or its words are the request's. A formula that repeats its numbers is neither. */
static bool is_of_the_prompt(const smp_tallies *tallies) {
    const uint32_t numbers = smp_tallies_lately(tallies, SMP_SIGNAL_NUMBER);
    const uint32_t words = smp_tallies_lately(tallies, SMP_SIGNAL_WORDING) - numbers;
    const uint32_t counted = smp_tallies_lately(tallies, SMP_SIGNAL_COUNTS_ON);
    return 4 * smp_tallies_lately(tallies, SMP_SIGNAL_FOREIGN) <= words &&
           numbers <= 2 * counted + words / 3;
}

static bool is_within_count(uint32_t rounds, const smp_purse *purse) {
    const uint32_t miscount = purse->asked_count / 8 + 2;
    return purse->asked_count >= 3 && rounds <= purse->asked_count + miscount;
}

/* "Make up 50 users": rounds of one form, each with more that is new than its number, and little
 * before them. They are counted by their numbers if they have them, and otherwise by lines. */
static bool fills_a_count(const smp_reading *reading, const smp_purse *purse) {
    const smp_tallies *tallies = &reading->tallies;
    const uint32_t length = reading->matches.length;
    const bool is_numbered =
        tallies->item >= 3 && tallies->since_item / 2 <= length / tallies->item;
    const uint32_t rounds = is_numbered ? tallies->item : tallies->lines;
    if (rounds < 3 || purse->asked_count > MOST_RECORDS || !is_within_count(rounds, purse)) {
        return false;
    }
    const uint32_t round = length / rounds;
    const uint32_t fresh = length - reading->finding.blocks_repeating * SMP_BLOCK_UNITS;
    return round <= LONGEST_RECORD && fresh <= PREAMBLE + 3 * round &&
           tallies->ages[SMP_AGE_SURPRISE] < 2 * (round + SMP_BLOCK_UNITS);
}

/* "List 100 animals" does not ask for one animal a hundred times, after twenty others. So the
 * copies must begin the output, or else be made of what the request gave. */
static bool is_asked_for(const smp_reading *reading, const smp_purse *purse) {
    const smp_run *run = &reading->matches.masked;
    if (run->length < run->distance || !is_within_count(smp_run_copies(run), purse)) {
        return false;
    }
    const uint32_t preamble =
        reading->tallies.opening < PREAMBLE ? reading->tallies.opening : PREAMBLE;
    return reading->matches.length - run->length <= run->distance + preamble ||
           (run->length >= 2 * SMP_BLOCK_UNITS && is_of_the_prompt(&reading->tallies));
}

static bool is_brief(const smp_reading *reading) {
    return reading->finding.blocks_repeating * SMP_BLOCK_UNITS < SHORTEST_LOOP - SMP_BLOCK_UNITS &&
           reading->tallies.cusums[SMP_CUSUM_FORESEEN_LENIENT] < SMP_LONG_COPY;
}

static uint32_t evidence_against(const smp_reading *reading, const smp_purse *purse) {
    const bool has_few_copies = !smp_evidence_fires(reading->finding.evidence) &&
                                (awaits_third_copy(reading) || is_brief(reading));
    return (has_few_copies ? SAMPLER_EVIDENCE_FEW_COPIES : 0U) |
           (uses_up_prompt(reading) ? SAMPLER_EVIDENCE_USES_PROMPT : 0U) |
           (is_asked_for(reading, purse) || fills_a_count(reading, purse)
                ? SAMPLER_EVIDENCE_ASKED_FOR
                : 0U);
}

/* Whether the repeat would be past a limit at `factor` times its length. */
static bool is_endless(const smp_reading *reading, const smp_purse *purse, uint64_t factor) {
    const smp_tallies *tallies = &reading->tallies;
    const smp_run *exact = &reading->matches.exact;
    const uint32_t more = purse->units < MOST_FOR_PROMPT ? purse->units : MOST_FOR_PROMPT;
    return factor * tallies->ages[SMP_AGE_INK] >= ENDLESS_BLANKS ||
           factor * tallies->ages[SMP_AGE_TEXT] >= ENDLESS_SYMBOLS + more ||
           (factor * exact->length >= ENDLESS_VERBATIM + more &&
            factor * smp_run_copies(exact) >= ENDLESS_COPIES) ||
           factor * tallies->cusums[SMP_CUSUM_FORESEEN] >= ENDLESS_FORESEEN + more ||
           factor * reading->finding.blocks_repeating * SMP_BLOCK_UNITS >= ENDLESS_PHRASES + more;
}

static uint32_t count_block(uint32_t count, bool gains, uint32_t most) {
    return gains ? count + (count < most) : count - (count > 0);
}

/* A loop lasts while it is suspect, so that one whose score wavers is not reported many times. */
static int32_t score_enough(const smp_finding *before, smp_patience patience) {
    if (smp_evidence_fires(before->evidence)) {
        return SUSPECT_SCORE;
    }
    return patience == SMP_PATIENCE_SHORT ? SHORT_SCORE_ENOUGH : SAMPLER_LOOP_SCORE_ENOUGH;
}

smp_finding smp_rules_find(const smp_reading *reading, const smp_purse *purse,
                           smp_patience patience, bool has_bytes) {
    smp_finding finding = {.evidence = shape_of_repeat(reading)};
    finding.blocks_repeating = count_block(reading->finding.blocks_repeating, finding.evidence != 0,
                                           (ENDLESS_PHRASES + MOST_FOR_PROMPT) / SMP_BLOCK_UNITS);
    if (finding.blocks_repeating > 0) {
        finding.takings =
            reading->finding.takings + (reading->tallies.last_blocks[0][SMP_SIGNAL_TAKEN] > 0);
    }
    if (finding.evidence != 0) {
        uint8_t features[SMP_FEATURE_COUNT];
        smp_features_read(&reading->tallies, &reading->matches, purse, features);
        finding.score = smp_score(features, has_bytes);
        finding.evidence |= evidence_against(reading, purse);
    }
    const bool is_suspect =
        finding.score >= SUSPECT_SCORE && (finding.evidence & SMP_EVIDENCE_AGAINST) == 0;
    finding.blocks_suspect =
        count_block(reading->finding.blocks_suspect, is_suspect, SUSPECT_BLOCKS);
    if (is_suspect) {
        finding.score += (SAMPLER_LOOP_SCORE_ENOUGH - SUSPECT_SCORE) *
                         (int32_t)finding.blocks_suspect / SUSPECT_BLOCKS;
    }
    if (finding.score >= score_enough(&reading->finding, patience)) {
        finding.evidence |= SAMPLER_EVIDENCE_SCORE;
    }
    if (finding.evidence != 0 && is_endless(reading, purse, 1)) {
        finding.evidence |= SAMPLER_EVIDENCE_LENGTH;
    }
    finding.blocks_firing = count_block(reading->finding.blocks_firing,
                                        smp_evidence_fires(finding.evidence), 2 * LONG_PATIENCE);
    return finding;
}

uint32_t smp_rules_weigh(const smp_finding *finding, smp_patience patience, bool in_reasoning) {
    const uint32_t needed = patience == SMP_PATIENCE_LONG                     ? LONG_PATIENCE
                            : patience == SMP_PATIENCE_NORMAL && in_reasoning ? THOUGHT_PATIENCE
                                                                              : 0;
    const bool waits = smp_evidence_fires(finding->evidence) && finding->blocks_firing <= needed;
    return finding->evidence | (waits ? SAMPLER_EVIDENCE_PATIENCE : 0U);
}

uint32_t smp_rules_weigh_phrase(const smp_reading *reading, const smp_purse *purse) {
    const bool is_copying = happened_within(reading, SMP_AGE_PAID_PHRASE, 2);
    return SAMPLER_EVIDENCE_VERBATIM | SAMPLER_EVIDENCE_LENGTH |
           (is_copying ? SAMPLER_EVIDENCE_USES_PROMPT : 0U) |
           (is_asked_for(reading, purse) ? SAMPLER_EVIDENCE_ASKED_FOR : 0U);
}

bool smp_rules_suspect(const smp_reading *reading, const smp_purse *purse) {
    const smp_finding *finding = &reading->finding;
    return finding->evidence != 0 &&
           (finding->score >= SUSPECT_SCORE || is_endless(reading, purse, 2));
}
