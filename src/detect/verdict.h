/* The rules around the scorer. A fitted function is unsure far from its data, so whatever the
 * manual promises is decided here: what is never cut, and what always is in the end. */
#ifndef SMP_DETECT_VERDICT_H
#define SMP_DETECT_VERDICT_H

#include "detect/reading.h"

enum {
    SMP_EVIDENCE_EXCUSES =
        SAMPLER_EVIDENCE_USES_PROMPT | SAMPLER_EVIDENCE_ASKED_FOR | SAMPLER_EVIDENCE_CHANGING,
    SMP_EVIDENCE_AGAINST = SMP_EVIDENCE_EXCUSES | SAMPLER_EVIDENCE_FEW_COPIES
};

/* Judges the word that the runs have just taken in. Returns the kind of loop that it completes, if
 * it does, in `kind`. */
SMP_INTERNAL bool smp_verdict_add(smp_judgement *judgement, const smp_sighting *seen,
                                  smp_request *request, sampler_patience patience,
                                  sampler_loop_kind *kind);

/* Whether the scorer is asked about the block that has just ended. */
SMP_INTERNAL bool smp_verdict_needs_score(const smp_judgement *judgement);

/* The least that this block gains, whatever the scorer says. */
SMP_INTERNAL int32_t smp_verdict_least_gain(const smp_judgement *judgement,
                                            const smp_request *request);

/* Whether a periodic run's copies say nothing new. In data that counts, the numbers are the news.
 */
SMP_INTERNAL bool smp_verdict_says_nothing(const smp_judgement *judgement, const smp_run *run,
                                           const smp_request *request);

/* Whether the reply ends in a repeat that nothing excuses, with over half the sum that is enough.
 */
SMP_INTERNAL bool smp_verdict_is_halfway(const smp_judgement *judgement, sampler_patience patience,
                                         sampler_loop_kind *kind);

SMP_INTERNAL int32_t smp_verdict_score(const smp_judgement *judgement, sampler_patience patience);
SMP_INTERNAL uint32_t smp_verdict_evidence(const smp_judgement *judgement,
                                           sampler_patience patience);

#endif
