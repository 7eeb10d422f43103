/* What a loop detector reports. Part of <libsampler/sampler.h>. */
#ifndef LIBSAMPLER_LOOP_H
#define LIBSAMPLER_LOOP_H

#include "step.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum sampler_loop_rule {
    SAMPLER_LOOP_PATTERN = 1,
    SAMPLER_LOOP_CONSECUTIVE = 2,
    SAMPLER_LOOP_NGRAM = 3,
    SAMPLER_LOOP_AUTO = 4
} sampler_loop_rule;

typedef enum sampler_loop_kind {
    SAMPLER_LOOP_KIND_REPEAT = 0,     /* a block, word for word or with changing numbers */
    SAMPLER_LOOP_KIND_PARAPHRASE = 1, /* the same thing, reworded without end */
    SAMPLER_LOOP_KIND_WORD_SALAD = 2,
    SAMPLER_LOOP_KIND_GARBAGE = 3 /* from many scripts */
} sampler_loop_kind;

/* What was done about a loop. */
typedef enum sampler_loop_action {
    SAMPLER_LOOP_REPORTED = 0, /* nothing */
    SAMPLER_LOOP_STOPPED = 1,  /* it finished the output */
    SAMPLER_LOOP_ESCAPED = 2,  /* it began an escape */
    SAMPLER_LOOP_CLOSED_THOUGHT = 3
} sampler_loop_action;

/* A loop that a detector found. The library owns it, and later releases may add fields. Positions
 * and lengths count tokens of the output, or bytes for a sampler_text_detector. For a kind other
 * than a repeat, `period` and `count` are 0, and `keep` is `start`. */
typedef struct sampler_loop {
    size_t start;    /* where the first copy begins */
    size_t period;   /* the shortest that explains the repeat */
    size_t count;    /* whole copies */
    size_t keep;     /* cut the output to this length to keep one copy and trim the rest */
    size_t found_at; /* the output's length when the detector fired */
    sampler_loop_rule rule;
    bool exact; /* false if the copies differ, and then start, period and count are estimates */

    sampler_loop_kind kind;
    sampler_span span; /* the one that was open at `found_at` */
    sampler_loop_action action;
    size_t resumed_at; /* the output went on from this length: `found_at`, or less if rewound */

    /* The text's length at `start`, `keep` and `found_at`, before any repeats were hidden. They are
     * 0 without the vocabulary's bytes. */
    uint64_t start_byte;
    uint64_t keep_byte;
    uint64_t found_byte;

    uint32_t evidence; /* sampler_evidence, for `auto`; 0 for the other rules */
    int32_t score;     /* likewise */
} sampler_loop;

/* "repeat", "paraphrase", "word_salad" or "garbage"; null for another value. */
SAMPLER_API const char *sampler_loop_kind_name(sampler_loop_kind kind);

/* "reported", "stopped", "escaped" or "closed_thought"; null for another value. */
SAMPLER_API const char *sampler_loop_action_name(sampler_loop_action action);

/* Bits that say what `auto` sees. It fires on any reason for, if there is none against. */
typedef enum sampler_evidence {
    /* How the output repeats itself, if it does: one of these. */
    SAMPLER_EVIDENCE_VERBATIM = 0x1, /* a block, word for word */
    SAMPLER_EVIDENCE_NUMBERED = 0x2, /* a block whose numbers change */
    SAMPLER_EVIDENCE_PHRASES = 0x4,  /* phrases, in a template or in any order */
    SAMPLER_EVIDENCE_BLANKS = 0x8,

    /* For. */
    SAMPLER_EVIDENCE_SCORE = 0x100,         /* the fitted score is high enough */
    SAMPLER_EVIDENCE_LENGTH = 0x200,        /* the repeat has outlasted a fixed limit */
    SAMPLER_EVIDENCE_RARE_WORDS = 0x400,    /* hardly a word comes twice, as in word salad */
    SAMPLER_EVIDENCE_MIXED_SCRIPTS = 0x800, /* it keeps changing script within a line */

    /* Against. */
    SAMPLER_EVIDENCE_FEW_COPIES = 0x10000,  /* it is brief so far, or short of three copies */
    SAMPLER_EVIDENCE_USES_PROMPT = 0x20000, /* it is copying the prompt, or taking rows from it */
    SAMPLER_EVIDENCE_ASKED_FOR = 0x40000,   /* the prompt gives a count that is not yet reached */
    SAMPLER_EVIDENCE_PATIENCE = 0x80000,    /* a thought, or `loop_patience`, gives it longer */
    SAMPLER_EVIDENCE_CHANGING = 0x100000    /* data that keeps changing, as a puzzle's moves do */
} sampler_evidence;

/* The score is 0 while the output does not repeat itself, and is evidence of a loop from here. */
#define SAMPLER_LOOP_SCORE_ENOUGH 100

#ifdef __cplusplus
}
#endif
#endif
