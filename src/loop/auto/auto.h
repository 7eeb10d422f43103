/* The `auto` detector. It cuts the output into units (units.h), finds what they repeat (matches.h)
 * and what the prompt pays for (purse.h), sums that up (features.h), and after each block asks the
 * fitted trees (score.h) and the rules around them (rules.h). Its calls mean what those of
 * detectors.h do. */
#ifndef SMP_LOOP_AUTO_H
#define SMP_LOOP_AUTO_H

#include "loop/auto/rules.h"
#include "loop/detectors.h"
#include "loop/pattern.h"

enum { SMP_CHECKPOINT_SPACING = 32, SMP_CHECKPOINT_COUNT = 64 };

typedef struct smp_checkpoint {
    smp_reading reading;
    uint64_t write_count;
} smp_checkpoint;

/* Rings and hash tables, whose size does not grow with the output. */
typedef struct smp_auto_tables {
    smp_checkpoint checkpoints[SMP_CHECKPOINT_COUNT];
    smp_trail trail;
    smp_cells cells;
} smp_auto_tables;

typedef struct smp_auto {
    const sampler_vocab *vocab;
    smp_patience patience;
    size_t unwatched;        /* an output of no more tokens than this is not read */
    smp_auto_tables *tables; /* null until there is room for a longer one */
    size_t length;           /* tokens read */
    smp_reading reading;
    smp_purse purse;

    /* What the latest push found. */
    uint32_t evidence;
    size_t phrase_period; /* if `short` has counted a phrase's copies; otherwise 0 */
    smp_pattern phrases;

    /* The furthest that reading has gone, which says what the rings have overwritten. */
    size_t most_length;
    uint64_t most_write_count;
} smp_auto;

SMP_INTERNAL smp_auto *smp_auto_create(const sampler_vocab *vocab, smp_patience patience);
SMP_INTERNAL void smp_auto_destroy(smp_auto *detector);
SMP_INTERNAL bool smp_auto_reserve(smp_auto *detector, size_t capacity);
SMP_INTERNAL bool smp_auto_push(smp_auto *detector, const smp_loop_view *view);
SMP_INTERNAL bool smp_auto_suspect(const smp_auto *detector);
SMP_INTERNAL void smp_auto_rewind(smp_auto *detector, const smp_loop_view *view);

/* In extent.c. */
SMP_INTERNAL sampler_loop smp_auto_describe(const smp_auto *detector, const sampler_token *output);

#endif
