/* The memory of `auto`'s hash tables, with a journal of the latest writes so that they can be
 * undone. */
#ifndef SMP_LOOP_AUTO_CELLS_H
#define SMP_LOOP_AUTO_CELLS_H

#include <stddef.h>
#include <stdint.h>

enum { SMP_GRAM_CELLS = 1 << 16, SMP_JOURNAL_LENGTH = 1 << 14 };

/* An index counts the n-grams' cells first, and then the purse's. */
typedef struct smp_cells {
    uint32_t *purse;
    size_t purse_capacity;
    uint64_t write_count;
    uint32_t grams[SMP_GRAM_CELLS];
    struct smp_cell_write {
        uint32_t index;
        uint32_t before;
    } journal[SMP_JOURNAL_LENGTH];
} smp_cells;

static inline uint32_t *smp_cell_at(smp_cells *cells, size_t index) {
    return index < SMP_GRAM_CELLS ? &cells->grams[index] : &cells->purse[index - SMP_GRAM_CELLS];
}

static inline void smp_cells_write(smp_cells *cells, size_t index, uint32_t value) {
    uint32_t *cell = smp_cell_at(cells, index);
    cells->journal[cells->write_count++ % SMP_JOURNAL_LENGTH] =
        (struct smp_cell_write){(uint32_t)index, *cell};
    *cell = value;
}

/* The journal must still hold every write since then. */
static inline void smp_cells_undo(smp_cells *cells, uint64_t write_count) {
    while (cells->write_count > write_count) {
        const struct smp_cell_write *write =
            &cells->journal[--cells->write_count % SMP_JOURNAL_LENGTH];
        *smp_cell_at(cells, write->index) = write->before;
    }
}

#endif
