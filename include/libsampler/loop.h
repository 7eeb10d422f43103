/* What a loop detector reports. Part of <libsampler/sampler.h>. */
#ifndef LIBSAMPLER_LOOP_H
#define LIBSAMPLER_LOOP_H

#include "base.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum sampler_loop_rule {
    SAMPLER_LOOP_PATTERN = 1,
    SAMPLER_LOOP_CONSECUTIVE = 2,
    SAMPLER_LOOP_NGRAM = 3,
    SAMPLER_LOOP_AUTO = 4
} sampler_loop_rule;

/* What a detector saw. Positions and lengths count tokens of the output. */
typedef struct sampler_loop {
    size_t start;    /* where the first copy begins */
    size_t period;   /* the shortest that explains the repeat */
    size_t count;    /* whole copies */
    size_t keep;     /* cut the output to this length to keep one copy and trim the rest */
    size_t found_at; /* the output's length when the detector fired */
    sampler_loop_rule rule;
    bool exact; /* false if the copies differ, and then start, period and count are estimates */
} sampler_loop;

/* Bits that say what `auto` sees. It fires on either reason for, if there is none against. */
typedef enum sampler_evidence {
    /* How the output repeats itself, if it does: one of these. */
    SAMPLER_EVIDENCE_VERBATIM = 0x1, /* a block, word for word */
    SAMPLER_EVIDENCE_NUMBERED = 0x2, /* a block whose numbers change */
    SAMPLER_EVIDENCE_PHRASES = 0x4,  /* phrases, in a template or in any order */
    SAMPLER_EVIDENCE_BLANKS = 0x8,

    /* For. */
    SAMPLER_EVIDENCE_SCORE = 0x100,  /* the fitted score is high enough */
    SAMPLER_EVIDENCE_LENGTH = 0x200, /* the repeat has outlasted a fixed limit */

    /* Against. */
    SAMPLER_EVIDENCE_FEW_COPIES = 0x10000,  /* it is brief so far, or short of three copies */
    SAMPLER_EVIDENCE_USES_PROMPT = 0x20000, /* it is copying the prompt, or taking rows from it */
    SAMPLER_EVIDENCE_ASKED_FOR = 0x40000,   /* the prompt gives a count that is not yet reached */
    SAMPLER_EVIDENCE_PATIENCE = 0x80000     /* a thought, or `loop_patience`, gives it longer */
} sampler_evidence;

/* The score is 0 while the output does not repeat itself, and is evidence of a loop from here. */
#define SAMPLER_LOOP_SCORE_ENOUGH 100

/* A loop with its evidence, and its place in the output's text. The library owns it, and later
 * releases may add fields. */
typedef struct sampler_loop_details {
    sampler_loop loop;

    /* The text's length at `start`, `keep` and `found_at`; 0 without the vocabulary's bytes. */
    uint64_t start_byte;
    uint64_t keep_byte;
    uint64_t found_byte;

    uint32_t evidence; /* sampler_evidence, for `auto`; 0 for the other rules */
    int32_t score;     /* for `auto`; 0 for the other rules */
} sampler_loop_details;

#ifdef __cplusplus
}
#endif
#endif
