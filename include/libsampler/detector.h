/* The loop detector on its own. Part of <libsampler/sampler.h>. */
#ifndef LIBSAMPLER_DETECTOR_H
#define LIBSAMPLER_DETECTOR_H

#include "chain.h"
#include "loop.h"
#include "text_detector.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The chain's loop detectors alone, for an engine that samples elsewhere. It never finishes: the
 * host decides what to do once there is a report. It knows the chain's spans and roles, so it finds
 * the loop that a sampler would. */
typedef struct sampler_detector sampler_detector;

SAMPLER_API sampler_status sampler_detector_create(const sampler_chain *chain,
                                                   sampler_detector **detector,
                                                   sampler_error *error);
SAMPLER_API sampler_status sampler_detector_clone(const sampler_detector *detector,
                                                  sampler_detector **clone, sampler_error *error);
SAMPLER_API void sampler_detector_destroy(sampler_detector *detector);

/* Resets the detector, and copies the prompt that the next outputs answer, in place of any before.
 * Without its prompt, `auto` cannot tell repetition that was asked for. */
SAMPLER_API sampler_status sampler_detector_set_prompt(sampler_detector *detector,
                                                       const sampler_token *tokens, size_t count,
                                                       sampler_error *error);

/* These act on the output, and leave the prompt as it is. */
SAMPLER_API sampler_status sampler_detector_accept(sampler_detector *detector, sampler_token token,
                                                   sampler_error *error);
SAMPLER_API sampler_status sampler_detector_rewind(sampler_detector *detector, size_t count,
                                                   sampler_error *error);
SAMPLER_API sampler_status sampler_detector_reset(sampler_detector *detector, sampler_error *error);

/* The first loop found, or null. It lasts until the detector next changes. */
SAMPLER_API const sampler_loop *sampler_detector_report(const sampler_detector *detector);

/* What `auto` makes of the output as it now ends, before or after a loop: its score, and bits of
 * sampler_evidence. Both are 0 if `auto` is off. */
SAMPLER_API int32_t sampler_detector_score(const sampler_detector *detector);
SAMPLER_API uint32_t sampler_detector_evidence(const sampler_detector *detector);

/* Resets the detector, accepts a whole output, and sets `loop` to its report. */
SAMPLER_API sampler_status sampler_detector_scan(sampler_detector *detector,
                                                 const sampler_token *tokens, size_t count,
                                                 const sampler_loop **loop, sampler_error *error);

#ifdef __cplusplus
}
#endif
#endif
