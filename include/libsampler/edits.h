/* For an engine whose logits stay on a GPU, and that draws there. Part of <libsampler/sampler.h>.
 */
#ifndef LIBSAMPLER_EDITS_H
#define LIBSAMPLER_EDITS_H

#include "state.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Makes this turn's output, from index `start` on, equal to `tokens`: it rewinds to where they
 * part, and accepts the rest. It stops at a finish, so compare sampler_output_length with what was
 * given. `start` is at most the output's length, and spares comparing tokens that cannot have
 * changed. */
SAMPLER_API sampler_status sampler_sync(sampler_state *sampler, size_t start,
                                        const sampler_token *tokens, size_t count,
                                        sampler_error *error);

typedef enum sampler_edit_mode {
    SAMPLER_EDIT_LISTED = 0, /* the other tokens keep their logits */
    SAMPLER_EDIT_ALLOW = 1,  /* the other tokens are banned */
    SAMPLER_EDIT_FORCE = 2   /* the others are banned, and the listed ones get a logit of 0 */
} sampler_edit_mode;

/* What to do to a float32 row. For each i, with l the logit of token ids[i]:
 *
 *     l += before[i];   l = l > 0 ? l / repetition[i] : l * repetition[i];   l += after[i]
 *
 * The ids are distinct. A ban is -INFINITY in `after`, and all else lies within 1e30 of 0. An
 * escape's ban is -10,000, so that it yields if the host's grammar leaves nothing else. */
typedef struct sampler_edits {
    size_t count;
    const sampler_token *ids;
    const float *before;
    const float *repetition;
    const float *after;
    sampler_edit_mode mode;
} sampler_edits;

/* Lists all that the history alone does to the next row: biases, bans, penalties, DRY, an escape
 * and forced tokens. Filters, temperature and a caller's own stages are left to the host, to run
 * after these. The list belongs to the sampler, and lasts until its next such call or its end. It
 * allocates only for a longer list than before, and needs no workspace. It fails once the output
 * has finished, and for a token that two repetition penalties would scale with a sum in between. */
SAMPLER_API sampler_status sampler_get_edits(sampler_state *sampler, const sampler_edits **edits,
                                             sampler_error *error);

#ifdef __cplusplus
}
#endif
#endif
