#include "detect/prompt.h"

static uint32_t key_of_word(uint32_t value) {
    return smp_key_of(~(uint64_t)value);
}

static void count_entry(smp_key_entry *entry, sampler_role role) {
    if (entry->count < (role == SAMPLER_ROLE_ASSISTANT ? 1 : UINT8_MAX)) {
        entry->count++;
    }
    entry->is_users |= role == SAMPLER_ROLE_USER;
}

int smp_prompt_index_add(smp_prompt_index *index, const sampler_allocator *allocator,
                         uint32_t value, sampler_role role) {
    index->words++;
    index->triple = smp_triple_after(index->triple, value);
    smp_key_entry *entry = smp_key_table_enter(&index->table, allocator, key_of_word(value));
    if (entry == NULL) {
        return -1;
    }
    const bool is_new = entry->count == 0;
    count_entry(entry, role);
    if (is_new || role == SAMPLER_ROLE_ASSISTANT) {
        return 0;
    }
    entry = smp_key_table_enter(&index->table, allocator, smp_key_of(index->triple));
    if (entry == NULL) {
        return -1;
    }
    const int before = entry->count;
    count_entry(entry, role);
    return before;
}

/* A count that has overflowed lasts until the reply has drawn as many words as the prompt has. */
static unsigned draw_entry(const smp_prompt_index *index, const smp_drawing *drawing,
                           smp_key_entry *entry, unsigned drew, unsigned raised) {
    uint8_t *used = &entry->used[drawing->has_restarted];
    if (*used < entry->count) {
        return drew | raised | ((*used)++ == 0 ? SMP_DREW_FIRST : 0);
    }
    return entry->count == UINT8_MAX && drawing->words <= index->words + 1 ? drew : 0;
}

unsigned smp_prompt_index_draw(smp_prompt_index *index, smp_drawing *drawing, uint32_t value,
                               bool needs_user) {
    if (index->table.count == 0) {
        return 0;
    }
    smp_key_entry *word = smp_key_table_slot(&index->table, key_of_word(value));
    if (word->count == 0 || (needs_user && !word->is_users)) {
        return 0;
    }
    index->is_drawn_on = true;
    unsigned drew = draw_entry(index, drawing, word, SMP_DREW_WORD, SMP_USED_WORD);
    if (drew != 0) {
        drawing->words++;
        drawing->triple = smp_triple_after(drawing->triple, value);
    }
    if (drew != 0 && (drew & SMP_DREW_FIRST) == 0) {
        smp_key_entry *phrase = smp_key_table_slot(&index->table, smp_key_of(drawing->triple));
        drew |= draw_entry(index, drawing, phrase, SMP_DREW_PHRASE, SMP_USED_PHRASE);
    }
    return drew | SMP_IS_IN_PROMPT;
}

void smp_prompt_index_refund(smp_prompt_index *index, smp_drawing *drawing, uint32_t value,
                             unsigned drew) {
    if (drew & SMP_DREW_WORD) {
        drawing->triple = smp_triple_after(drawing->triple, value);
    }
    if (drew & SMP_USED_WORD) {
        smp_key_table_slot(&index->table, key_of_word(value))->used[drawing->has_restarted]--;
    }
    if (drew & SMP_USED_PHRASE) {
        smp_key_table_slot(&index->table, smp_key_of(drawing->triple))
            ->used[drawing->has_restarted]--;
    }
}

void smp_prompt_index_refund_all(smp_prompt_index *index) {
    for (size_t slot = 0; index->is_drawn_on && slot < index->table.capacity; slot++) {
        index->table.slots[slot].used[0] = 0;
        index->table.slots[slot].used[1] = 0;
    }
    index->is_drawn_on = false;
}
