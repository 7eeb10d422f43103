/* The built-in stages, in native order. A new one is a file and a row here. */
#ifndef SMP_REGISTRY_H
#define SMP_REGISTRY_H

#include "stages/stage.h"

#define SMP_EACH_STAGE(ROW)                                                                        \
    ROW(bias)                                                                                      \
    ROW(bad_words)                                                                                 \
    ROW(banned_strings)                                                                            \
    ROW(no_repeat_ngram)                                                                           \
    ROW(min_tokens)                                                                                \
    ROW(penalties)                                                                                 \
    ROW(dry)                                                                                       \
    ROW(top_n_sigma)                                                                               \
    ROW(top_h)                                                                                     \
    ROW(top_k)                                                                                     \
    ROW(typical)                                                                                   \
    ROW(top_p)                                                                                     \
    ROW(min_p)                                                                                     \
    ROW(top_a)                                                                                     \
    ROW(epsilon)                                                                                   \
    ROW(eta)                                                                                       \
    ROW(xtc)                                                                                       \
    ROW(temperature)                                                                               \
    ROW(mirostat)                                                                                  \
    ROW(adaptive_p)

#define SMP_DECLARE_STAGE(name) SMP_INTERNAL const smp_stage_kind *smp_##name##_stage(void);
SMP_EACH_STAGE(SMP_DECLARE_STAGE)

#endif
