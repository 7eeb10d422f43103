/* The detector's lifetime, room and rewinds.
 *
 * A rewind undoes the words since a checkpoint, and puts that checkpoint's reading back. Words and
 * checkpoints lie in rings, which have room beyond the window for a sixteenth of the reply:
 *
 *     |  overwritten  |<--- window --->|<- can be undone ->|
 *                                      checkpoint          now
 *
 * A rewind that goes back further starts from nothing, which then costs no more than a few times
 * what it takes back. The verdict reads only the window, so it never depends on the room. */
#include "base/bits.h"
#include "detect/state.h"

#include <string.h>

enum { REWOUND_SHARE = 16, LEAST_REWOUND_PIECES = 2048 };

smp_detect *smp_detect_create(const smp_detect_config *config, const sampler_allocator *allocator) {
    smp_detect *detect = smp_allocate_zeroed(allocator, 1, sizeof *detect);
    if (detect != NULL) {
        detect->allocator = *allocator;
        detect->config = *config;
    }
    return detect;
}

void smp_detect_destroy(smp_detect *detect) {
    if (detect != NULL) {
        const sampler_allocator allocator = detect->allocator;
        smp_release(&allocator, detect->conversation.index.table.slots);
        smp_release(&allocator, detect->conversation.stuck.table.slots);
        smp_release(&allocator, detect->recent.cells);
        smp_release(&allocator, detect->recent.ring);
        smp_release(&allocator, detect->checkpoints);
        smp_release(&allocator, detect);
    }
}

void smp_detect_drop_reply(smp_detect *detect) {
    if (detect->has_reply) {
        smp_prompt_index_refund_all(&detect->conversation.index);
        memset(&detect->reading, 0, sizeof detect->reading);
        detect->recent.oldest = 0;
        detect->oldest_checkpoint = 0;
        detect->pieces = 0;
        detect->has_reply = false;
    }
}

/* Gives `to` the conversation `from`, and keeps the tables of its own. */
static void replace_conversation(smp_conversation *to, const smp_conversation *from) {
    smp_key_table index = to->index.table;
    smp_key_table triples = to->stuck.table;
    smp_key_table_copy(&index, &from->index.table);
    smp_key_table_copy(&triples, &from->stuck.table);
    *to = *from;
    to->index.table = index;
    to->stuck.table = triples;
}

void smp_detect_reset(smp_detect *detect) {
    detect->conversation.index.is_drawn_on = false;
    smp_detect_drop_reply(detect);
    replace_conversation(&detect->conversation, &(smp_conversation){0});
}

/* Checkpoint 0 is all zeros, and is not kept. */
static void copy_checkpoints(smp_reading *to, size_t capacity, const smp_detect *from) {
    for (size_t number = smp_max_size(from->oldest_checkpoint, 1);
         from->checkpoint_capacity > 0 && number <= from->pieces / SMP_CHECKPOINT_PIECES;
         number++) {
        to[number % capacity] = from->checkpoints[number % from->checkpoint_capacity];
    }
}

static bool reserve_checkpoints(smp_detect *detect, size_t count) {
    if (count <= detect->checkpoint_capacity) {
        return true;
    }
    count = smp_max_size(count, detect->checkpoint_capacity * 3 / 2);
    smp_reading *larger = smp_allocate(&detect->allocator, count, sizeof *larger);
    if (larger == NULL) {
        return false;
    }
    copy_checkpoints(larger, count, detect);
    smp_release(&detect->allocator, detect->checkpoints);
    detect->checkpoints = larger;
    detect->checkpoint_capacity = count;
    return true;
}

static bool reserve_reply(smp_detect *detect, size_t words, size_t checkpoints) {
    return smp_recent_reserve(&detect->recent, &detect->allocator, detect->reading.cursor.words,
                              words) &&
           reserve_checkpoints(detect, checkpoints);
}

bool smp_detect_reserve(smp_detect *detect, size_t pieces, size_t longest_piece) {
    if (!detect->config.finds_loops) {
        return true;
    }
    const size_t rewound = smp_max_size(pieces / REWOUND_SHARE, LEAST_REWOUND_PIECES);
    const uint64_t most_words = (uint64_t)pieces * (longest_piece + (longest_piece == 0));
    return reserve_reply(detect, (size_t)smp_min_u64(most_words, SMP_RECENT_REACH + rewound),
                         pieces < SMP_CHECKPOINT_PIECES
                             ? 0
                             : smp_min_size(pieces, rewound) / SMP_CHECKPOINT_PIECES + 1);
}

static bool reserve_like(smp_detect *to, smp_key_table *table, const smp_key_table *from) {
    return from->capacity == 0 ||
           smp_key_table_reserve(table, &to->allocator,
                                 table->capacity == 0 ? from->capacity / 4 * 3 : from->count + 1);
}

bool smp_detect_copy(smp_detect *to, const smp_detect *from) {
    if (!reserve_like(to, &to->conversation.index.table, &from->conversation.index.table) ||
        !reserve_like(to, &to->conversation.stuck.table, &from->conversation.stuck.table) ||
        !reserve_reply(to, from->recent.capacity, from->checkpoint_capacity)) {
        return false;
    }
    replace_conversation(&to->conversation, &from->conversation);
    smp_recent_copy(&to->recent, &from->recent, from->reading.cursor.words);
    copy_checkpoints(to->checkpoints, to->checkpoint_capacity, from);
    to->reading = from->reading;
    to->has_reply = from->has_reply;
    to->oldest_checkpoint = from->oldest_checkpoint;
    to->pieces = from->pieces;
    return true;
}

static void refund_since(smp_detect *detect, const smp_reading *checkpoint) {
    const smp_reading *now = &detect->reading;
    smp_drawing drawing = checkpoint->drawing;
    for (uint32_t word = checkpoint->cursor.words; word < now->cursor.words; word++) {
        const smp_recent_word *entry = smp_recent_at(&detect->recent, word);
        drawing.has_restarted = now->drawing.has_restarted && word >= now->first_restart;
        smp_prompt_index_refund(&detect->conversation.index, &drawing,
                                entry->identity & SMP_VALUE_MASK, entry->drew);
    }
}

/* The checkpoint, if it and the window before it are still there. */
static const smp_reading *reachable_checkpoint(const smp_detect *detect, size_t number) {
    static const smp_reading first = {0};
    if (number > 0 && (detect->checkpoint_capacity == 0 || number < detect->oldest_checkpoint)) {
        return NULL;
    }
    const smp_reading *checkpoint =
        number == 0 ? &first : &detect->checkpoints[number % detect->checkpoint_capacity];
    const uint32_t oldest = detect->recent.oldest;
    return oldest == 0 || checkpoint->cursor.words >= oldest + SMP_RECENT_REACH ? checkpoint : NULL;
}

size_t smp_detect_rewind(smp_detect *detect, size_t pieces) {
    SMP_ASSERT(pieces <= detect->pieces);
    const size_t number = pieces / SMP_CHECKPOINT_PIECES;
    const smp_reading *checkpoint = reachable_checkpoint(detect, number);
    if (checkpoint == NULL) {
        smp_detect_drop_reply(detect);
        return 0;
    }
    refund_since(detect, checkpoint);
    smp_recent_undo(&detect->recent, checkpoint->cursor.words, detect->reading.cursor.words);
    detect->reading = *checkpoint;
    detect->oldest_checkpoint = smp_min_size(detect->oldest_checkpoint, number);
    detect->pieces = number * SMP_CHECKPOINT_PIECES;
    return detect->pieces;
}
