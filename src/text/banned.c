/* The work of each step. banned_index.c compiles the tables. */
#include "text/banned.h"

#include "base/bits.h"

#include <string.h>

/* The matcher's state after the output. */
static uint32_t state_after(const smp_banned *banned, smp_ids output) {
    size_t first = output.count;
    for (size_t bytes = 0; first > 0 && bytes < banned->longest &&
                           !smp_banned_is_control(banned, output.ids[first - 1]);) {
        bytes += smp_banned_piece(banned, output.ids[--first]).length;
    }
    uint32_t node = 0;
    for (; first < output.count; first++) {
        const smp_piece piece = smp_banned_piece(banned, output.ids[first]);
        for (size_t at = 0; at < piece.length; at++) {
            node = smp_matcher_step(&banned->heads, node, smp_banned_fold(banned, piece.bytes[at]));
        }
    }
    return node;
}

smp_banned_tail smp_banned_read(const smp_banned *banned, smp_ids output) {
    smp_banned_tail tail = {0, 0, 0};
    if (output.count == 0 || banned->longest == 0 ||
        smp_banned_is_control(banned, output.ids[output.count - 1])) {
        return tail;
    }
    uint32_t node = state_after(banned, (smp_ids){output.ids, output.count - 1});
    const smp_piece last = smp_banned_piece(banned, output.ids[output.count - 1]);
    for (size_t at = 0; at < last.length; at++) {
        node = smp_matcher_step(&banned->heads, node, smp_banned_fold(banned, last.bytes[at]));
        const size_t matched = banned->heads.nodes[node].matched;
        if (matched > 0) {
            tail.match_bytes = smp_max_size(tail.match_bytes, matched + last.length - 1 - at);
        }
    }
    for (size_t bytes = 0; bytes < tail.match_bytes;) {
        bytes += smp_banned_piece(banned, output.ids[output.count - ++tail.match_tokens]).length;
    }
    tail.open_bytes = banned->heads.nodes[node].partial;
    return tail;
}

static void visit_completions(const smp_banned *banned, smp_ids output, smp_banned_visitor *visit,
                              const void *context) {
    const smp_match_node *nodes = banned->heads.nodes;
    size_t first = output.count; /* the text from this token on has `bytes` bytes */
    size_t bytes = 0;
    for (uint32_t node = state_after(banned, output); node != 0; node = nodes[node].fallback) {
        /* A node that has ranges has children, so `partial` is the length of its head. */
        const size_t head = nodes[node].partial;
        while (banned->def.are_words && bytes < head) {
            bytes += smp_banned_piece(banned, output.ids[--first]).length;
        }
        while (bytes > head && bytes - smp_banned_piece(banned, output.ids[first]).length >= head) {
            bytes -= smp_banned_piece(banned, output.ids[first++]).length;
        }
        if (banned->def.are_words && bytes != head) {
            continue; /* the head starts inside a token */
        }
        for (size_t at = banned->first_range[node]; at < banned->first_range[node + 1]; at++) {
            visit(context, banned->ranges[at]);
        }
    }
}

void smp_banned_visit(const smp_banned *banned, smp_ids output, smp_banned_visitor *visit,
                      const void *context) {
    visit(context, banned->holders);
    visit_completions(banned, output, visit, context);
}

static void clear_mask_bits(const void *context, smp_ids tokens) {
    uint32_t *mask = *(uint32_t *const *)context;
    for (size_t at = 0; at < tokens.count; at++) {
        const uint32_t id = (uint32_t)tokens.ids[at];
        mask[id / 32] &= ~(UINT32_C(1) << id % 32);
    }
}

void smp_banned_mask(const smp_banned *banned, smp_ids output, sampler_row *row,
                     uint32_t *scratch) {
    const size_t words = (banned->def.vocab->size + 31) / 32;
    if (row->mask == NULL) {
        memcpy(scratch, banned->mask, words * sizeof *scratch);
    } else {
        for (size_t at = 0; at < words; at++) {
            scratch[at] = at < row->mask_words ? row->mask[at] & banned->mask[at] : 0;
        }
    }
    visit_completions(banned, output, clear_mask_bits, &scratch);
    row->mask = scratch;
    row->mask_words = words;
}
