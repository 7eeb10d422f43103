#include "candidates/plain.h"

void smp_plain_select_blocks(const smp_candidates *c, float low, smp_selection *selection) {
    SMP_ASSERT(c->has_plain && low >= -FLT_MAX);
    c->kernels->select_reaching(c->maxima, smp_padded_blocks(c->block_count), low, c->words,
                                selection);
}

size_t smp_plain_select(const smp_candidates *c, float low, float high, smp_selection *selection) {
    smp_plain_select_blocks(c, low, selection);
    return c->kernels->narrow(&c->row, selection, low, high, selection);
}

void smp_plain_refresh(smp_candidates *c) {
    if (!c->has_plain) {
        return;
    }
    const size_t padded = smp_padded_blocks(c->block_count);
    for (size_t group = 0; group < padded / 64; group++) {
        uint64_t left = c->stale[group];
        if (smp_count_ones(left) > 24) {
            c->kernels->scan(&c->row, c->words, group * 64,
                             smp_min_size(group * 64 + 64, c->block_count), c->maxima);
            left = 0;
        }
        for (; left != 0; left &= left - 1) {
            const size_t block = group * 64 + smp_trailing_zeros(left);
            c->kernels->scan(&c->row, c->words, block, block + 1, c->maxima);
        }
        c->stale[group] = 0;
    }
    c->plain_max = c->kernels->largest(c->maxima, padded);
    c->has_plain = c->plain_max > -INFINITY;
}

void smp_plain_lift(smp_candidates *c, const smp_selection *selection) {
    const smp_entry *entry = c->list + c->listed;
    c->listed += c->kernels->gather(&c->row, selection, c->list + c->listed);
    for (; entry < c->list + c->listed; entry++) {
        const size_t block = (size_t)entry->id / SMP_BLOCK;
        if (entry->logit >= c->maxima[block]) {
            smp_mark_stale(c, block);
        }
    }
    for (size_t at = 0; at < selection->count; at++) {
        c->words[selection->parts[at].block] &= ~selection->parts[at].word;
    }
}

void smp_plain_lift_only(smp_candidates *c, const smp_selection *selection) {
    c->listed += c->kernels->gather(&c->row, selection, c->list + c->listed);
    c->has_plain = false;
}

void smp_plain_keep(smp_candidates *c, const smp_selection *selection, bool lowers_maxima) {
    size_t block = 0;
    for (size_t at = 0; at <= selection->count; at++) {
        const size_t next = at < selection->count ? selection->parts[at].block : c->block_count;
        for (; block < next; block++) {
            c->words[block] = 0;
            c->maxima[block] = -INFINITY;
        }
        if (at < selection->count) {
            if (lowers_maxima && c->words[block] != selection->parts[at].word) {
                smp_mark_stale(c, block);
            }
            c->words[block++] &= selection->parts[at].word;
        }
    }
    smp_plain_refresh(c);
}

void smp_candidates_lift_from(smp_candidates *c, double low) {
    if (!c->has_plain || low > c->plain_max) {
        return;
    }
    smp_plain_select(c, smp_float_at_least(low), INFINITY, &c->selections[0]);
    if (low <= -FLT_MAX) {
        smp_plain_lift_only(c, &c->selections[0]);
    } else {
        smp_plain_lift(c, &c->selections[0]);
        smp_plain_refresh(c);
    }
}
