/* The plain rules around the fitted score. Trees extrapolate badly, so whatever the manual promises
 * is decided here: what is never cut, and what always is in the end. */
#ifndef SMP_LOOP_AUTO_RULES_H
#define SMP_LOOP_AUTO_RULES_H

#include "loop/auto/features.h"
#include "settings/table.h"

enum {
    SMP_EVIDENCE_ENOUGH = SAMPLER_EVIDENCE_SCORE | SAMPLER_EVIDENCE_LENGTH,
    SMP_EVIDENCE_AGAINST = SAMPLER_EVIDENCE_FEW_COPIES | SAMPLER_EVIDENCE_USES_PROMPT |
                           SAMPLER_EVIDENCE_ASKED_FOR | SAMPLER_EVIDENCE_PATIENCE
};

static inline bool smp_evidence_fires(uint32_t evidence) {
    return (evidence & SMP_EVIDENCE_ENOUGH) != 0 && (evidence & SMP_EVIDENCE_AGAINST) == 0;
}

/* What was found at the end of the latest block. Zero it to start. */
typedef struct smp_finding {
    uint32_t evidence; /* 0 unless the output is repeating itself */
    int32_t score;
    uint32_t takings; /* blocks of this repeat that took a name or a row from the prompt */

    /* Each gains 1 in a block where it is so, and loses 1 in any other. */
    uint32_t blocks_repeating;
    uint32_t blocks_suspect;
    uint32_t blocks_firing;
} smp_finding;

/* All that `auto` has made of an output, but for its tables. Zero it to start. */
typedef struct smp_reading {
    smp_splitter splitter;
    smp_matches matches;
    smp_phrase phrase;
    smp_tallies tallies;
    smp_finding finding;
} smp_reading;

/* At the end of a block. */
SMP_INTERNAL smp_finding smp_rules_find(const smp_reading *reading, const smp_purse *purse,
                                        smp_patience patience, bool has_bytes);

/* The finding's evidence, with SAMPLER_EVIDENCE_PATIENCE if it has not yet lasted long enough. */
SMP_INTERNAL uint32_t smp_rules_weigh(const smp_finding *finding, smp_patience patience,
                                      bool in_reasoning);

/* The evidence for a phrase that has had all the copies that `short` allows. */
SMP_INTERNAL uint32_t smp_rules_weigh_phrase(const smp_reading *reading, const smp_purse *purse);

SMP_INTERNAL bool smp_rules_suspect(const smp_reading *reading, const smp_purse *purse);

#endif
