/* The tokens that close a thought by force, worked out once for a chain.
 *
 * The message and each format's closing text lie in one array, with a step for each symbol and a
 * break after each text. A step has the longest token that spells the text from there on, so that
 * forcing can begin in the middle of a marker that the model has begun:
 *
 *     symbols   E n o u g h |  \n  <   /  t h i n k  >  \n  |
 *     token     Enough         \n  </  /  think      >\n
 *     next      ----------->   --> -----> ---------> ------>
 */
#ifndef SMP_SCRIPT_H
#define SMP_SCRIPT_H

#include "spans/marker_list.h"

typedef struct smp_script_step {
    smp_symbol symbol;
    sampler_token token; /* -1 at a break, and where the vocabulary cannot spell the rest */
    uint32_t next;
} smp_script_step;

/* One closing text, by its offsets in the script. */
typedef struct smp_closing {
    uint32_t start;
    uint32_t marker_at;
    uint32_t marker_length;
    uint32_t token_count; /* 0 if it cannot be spelt */
    uint16_t format;
    bool is_run;
} smp_closing;

typedef struct smp_script {
    smp_script_step *steps; /* the message comes first */
    size_t step_count;
    size_t message_tokens; /* 0 if it is empty, or cannot be spelt */
    smp_closing *closings;
    size_t closing_count;
} smp_script;

/* A closing text that cannot be spelt gives way to its bare marker. It returns false if there is no
 * memory, and the caller releases `steps` and `closings` either way. */
SMP_INTERNAL bool smp_script_create(smp_script *script, const sampler_vocab *vocab,
                                    const smp_marker_list *list, smp_piece message,
                                    smp_ids end_tokens);

#endif
