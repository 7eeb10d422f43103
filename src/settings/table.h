/* The one table that describes every setting. */
#ifndef SMP_SETTINGS_TABLE_H
#define SMP_SETTINGS_TABLE_H

#include "base/linkage.h"
#include "sampler.h"

/* Snapshots store names, never these numbers, so the order is free. */
typedef enum smp_setting {
    SMP_SET_DIALECT, /* choice: smp_dialect */
    SMP_SET_ORDER,   /* list of stage names */
    SMP_SET_SEED,    /* integer, whose bits are the seed; setting -1 makes it absent */
    SMP_SET_N,
    SMP_SET_ISA,        /* choice: auto, scalar, avx2, avx512, neon, wasm */
    SMP_SET_NAN_POLICY, /* choice: smp_nan_policy */
    SMP_SET_MIN_KEEP,
    SMP_SET_DO_SAMPLE,
    SMP_SET_CEILINGS, /* an object of numbers; absent once resolved */
    SMP_SET_HOST_REWINDS,
    SMP_SET_DRAFT_COST, /* absent: no drafts */
    SMP_SET_ALLOWED_TOKEN_IDS,
    SMP_SET_FORCED_BOS_TOKEN_ID,
    SMP_SET_FORCED_EOS_TOKEN_ID,
    SMP_SET_LOGIT_BIAS,
    SMP_SET_SEQUENCE_BIAS,
    SMP_SET_SUPPRESS_TOKENS, /* once resolved, part of logit_bias */
    SMP_SET_BEGIN_SUPPRESS_TOKENS,
    SMP_SET_BAD_WORDS_IDS,
    SMP_SET_BANNED_STRINGS,
    SMP_SET_NO_REPEAT_NGRAM_SIZE,
    SMP_SET_NO_REPEAT_NGRAM_WINDOW,
    SMP_SET_NO_REPEAT_NGRAM_EXEMPT,
    SMP_SET_MIN_TOKENS,
    SMP_SET_MIN_LENGTH, /* as min_tokens, but it counts the prompt too */
    SMP_SET_REPETITION_PENALTY,
    SMP_SET_FREQUENCY_PENALTY,
    SMP_SET_PRESENCE_PENALTY,
    SMP_SET_PENALTY_WINDOW,
    SMP_SET_FREQUENCY_WINDOW, /* absent: penalty_window */
    SMP_SET_PRESENCE_WINDOW,  /* absent: penalty_window */
    SMP_SET_PENALIZE_PROMPT,
    SMP_SET_PENALTY_EXEMPT,
    SMP_SET_DRY_MULTIPLIER,
    SMP_SET_DRY_BASE,
    SMP_SET_DRY_ALLOWED_LENGTH,
    SMP_SET_DRY_WINDOW,
    SMP_SET_DRY_SEQUENCE_BREAKERS,
    SMP_SET_TOP_N_SIGMA,
    SMP_SET_TOP_H,
    SMP_SET_TOP_K,
    SMP_SET_TYPICAL_P,
    SMP_SET_TOP_P,
    SMP_SET_MIN_P,
    SMP_SET_TOP_A,
    SMP_SET_EPSILON_CUTOFF,
    SMP_SET_ETA_CUTOFF,
    SMP_SET_XTC_PROBABILITY,
    SMP_SET_XTC_THRESHOLD,
    SMP_SET_XTC_PROTECTED,
    SMP_SET_TEMPERATURE,
    SMP_SET_DYNATEMP_RANGE,
    SMP_SET_DYNATEMP_EXPONENT,
    SMP_SET_MIROSTAT,
    SMP_SET_MIROSTAT_TAU,
    SMP_SET_MIROSTAT_ETA,
    SMP_SET_ADAPTIVE_TARGET,
    SMP_SET_ADAPTIVE_DECAY,
    SMP_SET_MAX_TOKENS, /* 0 or less is no limit */
    SMP_SET_MAX_LENGTH,
    SMP_SET_STOP,
    SMP_SET_INCLUDE_STOP_STR_IN_OUTPUT,
    SMP_SET_STOP_TOKEN_IDS,
    SMP_SET_EOS_TOKEN_ID,
    SMP_SET_IGNORE_EOS,
    SMP_SET_LOOP_DETECTION, /* once resolved, present only if `auto` is on */
    SMP_SET_LOOP_PATIENCE,  /* choice: smp_patience */
    SMP_SET_MAX_PATTERN_SIZE,
    SMP_SET_MIN_PATTERN_SIZE,
    SMP_SET_MIN_COUNT,
    SMP_SET_MIN_LAYOUT_RUN,
    SMP_SET_MAX_CONSECUTIVE_TOKENS,
    SMP_SET_MAX_NGRAM_REPEATS,
    SMP_SET_NGRAM_SIZE,
    SMP_SET_LOOP_ACTION, /* choice: smp_loop_action */
    SMP_SET_MAX_ESCAPES,
    SMP_SET_HIDE_LOOPS,
    SMP_SET_STUCK_DETECTION, /* choice: off, auto */
    SMP_SET_SPANS,           /* choice: off, auto */
    SMP_SET_REASONING_START,
    SMP_SET_REASONING_END,
    SMP_SET_TOOL_CALL_START,
    SMP_SET_TOOL_CALL_END,
    SMP_SET_REASONING_BUDGET,      /* -1 is none */
    SMP_SET_REASONING_SOFT_BUDGET, /* -1 is none */
    SMP_SET_ANSWER_TOKENS,
    SMP_SET_REASONING_BUDGET_MESSAGE,
    SMP_SET_STOP_IN_REASONING,
    SMP_SET_IN_REASONING, /* objects of stage settings */
    SMP_SET_IN_TOOL_CALL,
    SMP_LISTED_SETTING_COUNT,

    /* Resolving sets it, and snapshots keep it. Those of version 0.1.0 lack it, and so go on by the
     * native rules for stopping, which every dialect then had. */
    SMP_SET_STOPS_AS_DIALECT = SMP_LISTED_SETTING_COUNT,

    /* These are only ceilings. */
    SMP_SET_ORDER_REPEATS, /* on the entries of `order` that name a stage again */
    SMP_SET_XTC_CHOICES,   /* on the tokens that can reach xtc_threshold, which is 1 over it */
    SMP_SETTING_COUNT
} smp_setting;

typedef enum smp_setting_type {
    SMP_TYPE_NUMBER = SAMPLER_SETTING_NUMBER,
    SMP_TYPE_INTEGER = SAMPLER_SETTING_INTEGER,
    SMP_TYPE_FLAG = SAMPLER_SETTING_FLAG,
    SMP_TYPE_CHOICE = SAMPLER_SETTING_CHOICE,
    SMP_TYPE_STRING = SAMPLER_SETTING_STRING,
    SMP_TYPE_ID_SET = SAMPLER_SETTING_ID_SET,
    SMP_TYPE_LIST = SAMPLER_SETTING_LIST,
    SMP_TYPE_BIASES = SAMPLER_SETTING_BIASES,
    SMP_TYPE_OBJECT = SAMPLER_SETTING_OBJECT
} smp_setting_type;

typedef enum smp_dialect {
    SMP_DIALECT_NATIVE,
    SMP_DIALECT_LLAMA_CPP,
    SMP_DIALECT_TRANSFORMERS,
    SMP_DIALECT_VLLM,
    SMP_DIALECT_MLX,
    SMP_DIALECT_OPENAI /* smp_dialect_of gives vLLM for it */
} smp_dialect;

typedef enum smp_nan_policy { SMP_NAN_ERROR, SMP_NAN_BAN } smp_nan_policy;

typedef enum smp_loop_action {
    SMP_LOOP_ACTION_STOP,
    SMP_LOOP_ACTION_REPORT,
    SMP_LOOP_ACTION_ESCAPE
} smp_loop_action;

typedef enum smp_patience {
    SMP_PATIENCE_NORMAL,
    SMP_PATIENCE_SHORT,
    SMP_PATIENCE_LONG
} smp_patience;

/* How much of the key that gave a value is kept for messages, with its NUL. */
enum { SMP_KEY_CAPACITY = 62 };

enum {
    SMP_TAKES_STRINGS = 1,      /* a list's entries may be these */
    SMP_TAKES_RUNS = 2,         /* or runs of ids */
    SMP_REFUSES_ONE = 4,        /* a count of copies, where one copy is no repeat */
    SMP_KEEPS_SPACE = 8,        /* a string that is text, not a word */
    SMP_UNLIMITED_BELOW_0 = 16, /* such a value is past every ceiling */
    SMP_UNLIMITED_AT_0 = 32
};

typedef struct smp_setting_row {
    sampler_setting_info info; /* a choice's `values` are its names, with ", " between them */
    double low;
    double high;
    unsigned traits;
    double fallback;
} smp_setting_row;

SMP_INTERNAL const smp_setting_row *smp_setting_row_of(smp_setting setting);

/* Whether a request may hold it out of range, until the dialect is known. */
SMP_INTERNAL bool smp_setting_is_checked_late(smp_setting setting);

/* Whether `in_reasoning` and `in_tool_call` may hold it. */
SMP_INTERNAL bool smp_setting_may_differ_by_span(smp_setting setting);

/* `group` is a stage's name, "chain", "stopping", "loops" or "spans". */
SMP_INTERNAL bool smp_setting_is_in(smp_setting setting, const char *group);

SMP_INTERNAL const char *smp_setting_name(smp_setting setting);
SMP_INTERNAL smp_setting_type smp_setting_type_of(smp_setting setting);

#endif
