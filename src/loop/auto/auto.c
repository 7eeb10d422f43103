/* A rewind undoes the tables' writes back to a checkpoint, and reads on from there. The journal and
 * the checkpoints are rings, so memory does not grow with the output. A rewind that goes back
 * further than they reach, some two thousand tokens, reads the output again from its start. */
#include "loop/auto/auto.h"

#include "base/bits.h"
#include "base/memory.h"

#include <string.h>

/* Most outputs are over by then, and so never pay for the tables or for reading the prompt. */
enum { UNWATCHED_TOKENS = 128 };

/* Under `short`. The first copy or two are often spelt differently, and 12 are promised. */
enum { SHORT_PHRASE_TOKENS = 256, SHORT_PHRASE_COPIES = 10 };

_Static_assert(SMP_TRAIL_REACH + SMP_JOURNAL_LENGTH / SMP_GRAM_COUNT < SMP_TRAIL_LENGTH,
               "units that are rewound must not have overwritten those that are read");

smp_auto *smp_auto_create(const sampler_vocab *vocab, smp_patience patience) {
    smp_auto *detector = smp_allocate_zeroed(&vocab->allocator, 1, sizeof *detector);
    if (detector == NULL) {
        return NULL;
    }
    detector->vocab = vocab;
    detector->patience = patience;
    if (patience == SMP_PATIENCE_SHORT) {
        detector->phrases = (smp_pattern){
            .min_period = 1, .max_period = SHORT_PHRASE_TOKENS, .count = SHORT_PHRASE_COPIES};
    } else {
        detector->unwatched = UNWATCHED_TOKENS;
    }
    return detector;
}

void smp_auto_destroy(smp_auto *detector) {
    if (detector != NULL) {
        const sampler_allocator *allocator = &detector->vocab->allocator;
        smp_pattern_release(&detector->phrases, allocator);
        smp_release(allocator, detector->tables != NULL ? detector->tables->cells.purse : NULL);
        smp_release(allocator, detector->tables);
        smp_release(allocator, detector);
    }
}

bool smp_auto_reserve(smp_auto *detector, size_t capacity) {
    const sampler_allocator *allocator = &detector->vocab->allocator;
    if (capacity <= detector->unwatched) {
        return true;
    }
    if (detector->tables == NULL) {
        /* All of it is written before it is read, so its pages are left untouched. */
        detector->tables = smp_allocate(allocator, 1, sizeof *detector->tables);
        if (detector->tables == NULL) {
            return false;
        }
        detector->tables->cells.purse = NULL;
        detector->tables->cells.purse_capacity = 0;
    }
    smp_cells *cells = &detector->tables->cells;
    return smp_grow(allocator, &cells->purse, &cells->purse_capacity, detector->purse.cell_count,
                    smp_purse_cells(capacity), sizeof *cells->purse) &&
           smp_pattern_reserve(&detector->phrases, allocator, capacity);
}

static void read_output_unit(void *context, const smp_unit *unit) {
    smp_auto *detector = context;
    smp_reading *reading = &detector->reading;
    const smp_payment payment =
        smp_purse_pay(&detector->purse, &detector->tables->cells, &reading->phrase, unit);
    const smp_match match = smp_matches_push(&reading->matches, &detector->tables->cells,
                                             &detector->tables->trail, unit);
    smp_tallies_add(&reading->tallies, &reading->matches, unit, &match, payment);
    if (reading->matches.length % SMP_BLOCK_UNITS == 0) {
        smp_tallies_end_block(&reading->tallies);
        reading->finding = smp_rules_find(reading, &detector->purse, detector->patience,
                                          smp_vocab_has_bytes(detector->vocab));
    }
}

static void begin_reading(smp_auto *detector, const smp_loop_view *view) {
    smp_cells *cells = &detector->tables->cells;
    memset(cells->grams, 0, sizeof cells->grams);
    cells->write_count = 0;
    detector->purse = smp_purse_fill(cells, detector->vocab, view->prompt, view->prompt_length);
    detector->most_write_count = 0;
    detector->most_length = 0;
}

static smp_checkpoint *checkpoint_before(smp_auto *detector, size_t length) {
    return &detector->tables->checkpoints[length / SMP_CHECKPOINT_SPACING % SMP_CHECKPOINT_COUNT];
}

static void read_to_end(smp_auto *detector, const smp_loop_view *view) {
    for (; detector->length < view->length; detector->length++) {
        if (detector->length % SMP_CHECKPOINT_SPACING == 0) {
            *checkpoint_before(detector, detector->length) =
                (smp_checkpoint){detector->reading, detector->tables->cells.write_count};
        }
        smp_split_token(&detector->reading.splitter, detector->vocab, view->output,
                        detector->length, read_output_unit, detector);
    }
}

static bool read_and_judge(smp_auto *detector, const smp_loop_view *view) {
    read_to_end(detector, view);
    detector->evidence =
        smp_rules_weigh(&detector->reading.finding, detector->patience, view->in_reasoning);
    detector->phrase_period = 0;
    if (detector->patience == SMP_PATIENCE_SHORT && !smp_evidence_fires(detector->evidence)) {
        detector->phrase_period = smp_pattern_find(&detector->phrases, view->output, view->length);
        if (detector->phrase_period != 0) {
            detector->evidence = smp_rules_weigh_phrase(&detector->reading, &detector->purse);
        }
    }
    return smp_evidence_fires(detector->evidence);
}

bool smp_auto_push(smp_auto *detector, const smp_loop_view *view) {
    if (view->length <= detector->unwatched) {
        return false;
    }
    if (detector->length == 0) {
        begin_reading(detector, view);
    }
    return read_and_judge(detector, view);
}

bool smp_auto_suspect(const smp_auto *detector) {
    return detector->phrase_period != 0 || smp_rules_suspect(&detector->reading, &detector->purse);
}

static bool rings_reach(smp_auto *detector, size_t length) {
    detector->most_length = smp_max_size(detector->most_length, detector->length);
    if (detector->tables->cells.write_count > detector->most_write_count) {
        detector->most_write_count = detector->tables->cells.write_count;
    }
    return detector->most_length - length < SMP_CHECKPOINT_SPACING * (SMP_CHECKPOINT_COUNT - 1) &&
           detector->most_write_count - checkpoint_before(detector, length)->write_count <=
               SMP_JOURNAL_LENGTH;
}

void smp_auto_rewind(smp_auto *detector, const smp_loop_view *view) {
    if (view->length >= detector->length) {
        return;
    }
    smp_pattern_rewind(&detector->phrases, view->output, view->length);
    if (view->length > detector->unwatched && rings_reach(detector, view->length)) {
        const smp_checkpoint *checkpoint = checkpoint_before(detector, view->length);
        smp_cells_undo(&detector->tables->cells, checkpoint->write_count);
        detector->reading = checkpoint->reading;
        detector->length = view->length - view->length % SMP_CHECKPOINT_SPACING;
        read_and_judge(detector, view);
        return;
    }
    detector->reading = (smp_reading){0};
    detector->length = 0;
    detector->evidence = 0;
    detector->phrase_period = 0;
    smp_auto_push(detector, view);
}
