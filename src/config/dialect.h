/* A dialect: all that an engine does otherwise than the native rules say. Each is one record in
 * dialects/, in which whatever is left zero means "as native". */
#ifndef SMP_DIALECT_H
#define SMP_DIALECT_H

#include "config/resolver.h"

#include <float.h>

/* In the order of the names in the `dialect` setting's row. */
#define SMP_EACH_DIALECT(ROW)                                                                      \
    ROW(native) ROW(llama_cpp) ROW(transformers) ROW(vllm) ROW(mlx) ROW(openai)

typedef enum smp_verdict { SMP_READ_SILENTLY, SMP_READ_WITH_WARNING, SMP_REFUSE } smp_verdict;

/* Numbers that the engine reads in a way of its own: `from`, and those between it and `below`. */
typedef struct smp_reinterpretation {
    smp_setting setting;
    double from;
    double below;
    smp_verdict verdict;
    double meant; /* the native value that means the same */
} smp_reinterpretation;

struct smp_dialect {
    /* The engine's stages in its order, with spaces between them; null for the native order. A
     * stage that it lacks goes just before the next stage, in native order, that it has. */
    const char *order;

    /* Both lists end at the first entry that is zero. Of two reinterpretations the first counts. */
    struct {
        smp_setting setting;
        double value;
    } defaults[6];
    smp_reinterpretation reinterpretations[12];

    smp_edge_rules edge_rules;
    unsigned tolerated_faults; /* each an smp_fault */

    bool checks_only_running_stages;  /* a number out of range passes while its stage is off */
    bool clamps_shares;               /* what must lie in 0..1 is brought there */
    bool reads_model_do_sample;       /* in generation_config.json, which is transformers' file */
    bool reads_model_counts;          /* max_length and n, likewise */
    bool do_sample_beats_temperature; /* even that of a higher layer */
    bool greedy_skips_filters;        /* at a temperature of 0 */
    bool mirostat_skips_stages;       /* only bans and a plain temperature run before it */
    bool ignore_eos_bans;             /* other engines go on past an end token */
    bool order_names_no_bans;         /* so leaving them out of a list is no mistake */
    bool has_separate_windows;        /* repetition_context_size leaves the other penalties alone */

    /* Optional: rewrites in native terms whatever else the engine reads in a way of its own. */
    sampler_status (*translate)(const smp_resolver *r);
};

#define SMP_DECLARE_DIALECT(name) SMP_INTERNAL smp_dialect smp_##name##_dialect(void);
SMP_EACH_DIALECT(SMP_DECLARE_DIALECT)

/* The one that the `dialect` setting names. */
SMP_INTERNAL smp_dialect smp_dialect_of(const sampler_settings *settings);

/* Gives newly resolved settings their dialect's edge rules. */
SMP_INTERNAL void smp_set_edge_rules(sampler_settings *resolved);

#endif
