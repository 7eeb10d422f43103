/* The prompt's half of detect.h: each word goes to the index, the request and the agent's steps. */
#include "detect/state.h"

static bool add_prompt_word(smp_detect *detect, const smp_word *word) {
    smp_conversation *conversation = &detect->conversation;
    const sampler_role role = (sampler_role)conversation->role;
    if (detect->config.finds_stuck &&
        !smp_stuck_add(&conversation->stuck, &detect->allocator, word->value, role,
                       (sampler_span)conversation->span)) {
        return false;
    }
    if (!detect->config.finds_loops ||
        (role == SAMPLER_ROLE_ASSISTANT && word->kind == SMP_WORD_NUMBER)) {
        return true;
    }
    const int before =
        smp_prompt_index_add(&conversation->index, &detect->allocator, word->value, role);
    if (role == SAMPLER_ROLE_USER || role == SAMPLER_ROLE_SYSTEM) {
        smp_request_add(&conversation->request, word, !conversation->has_words, before > 0);
    }
    conversation->has_words = true;
    return before >= 0;
}

/* Room for so many more words. */
static bool reserve_prompt_words(smp_detect *detect, size_t words) {
    smp_key_table *index = &detect->conversation.index.table;
    smp_key_table *triples = &detect->conversation.stuck.table;
    return (!detect->config.finds_loops ||
            smp_key_table_reserve(index, &detect->allocator, index->count + words)) &&
           (!detect->config.finds_stuck ||
            smp_key_table_reserve(triples, &detect->allocator, triples->count + words));
}

bool smp_detect_reserve_prompt(smp_detect *detect, size_t count) {
    const size_t has = detect->conversation.index.words;
    return reserve_prompt_words(detect, count > has ? count - has + 1 : 1);
}

bool smp_detect_reserve_part(smp_detect *detect, const uint8_t *bytes, size_t length) {
    smp_splitter splitter = {0};
    size_t words = 2;
    smp_word word;
    for (const uint8_t *end = bytes + length; smp_split(&splitter, &bytes, end, &word);) {
        words++;
    }
    return reserve_prompt_words(detect, words);
}

void smp_detect_end_part(smp_detect *detect) {
    smp_word word;
    if (smp_split_flush(&detect->conversation.splitter, &word)) {
        const bool had_room = add_prompt_word(detect, &word);
        SMP_ASSERT(had_room);
        (void)had_room;
    }
    detect->conversation.splitter = (smp_splitter){0};
}

void smp_detect_begin_message(smp_detect *detect, sampler_role role) {
    smp_detect_drop_reply(detect);
    smp_detect_end_part(detect);
    detect->conversation.role = (uint8_t)role;
    detect->conversation.has_words = false;
    smp_stuck_begin_message(&detect->conversation.stuck, role);
}

bool smp_detect_prompt_bytes(smp_detect *detect, sampler_span span, const uint8_t *bytes,
                             size_t length) {
    smp_detect_drop_reply(detect);
    if (span != detect->conversation.span) {
        smp_detect_end_part(detect);
        detect->conversation.span = (uint8_t)span;
    }
    smp_word word;
    const uint8_t *end = length > 0 ? bytes + length : bytes;
    while (smp_split(&detect->conversation.splitter, &bytes, end, &word)) {
        if (!add_prompt_word(detect, &word)) {
            return false;
        }
    }
    return reserve_prompt_words(detect, 1);
}

bool smp_detect_prompt_id(smp_detect *detect, sampler_token id) {
    smp_detect_drop_reply(detect);
    smp_splitter *splitter = &detect->conversation.splitter;
    smp_word word;
    if (smp_split_flush(splitter, &word) && !add_prompt_word(detect, &word)) {
        return false;
    }
    word = smp_split_id(splitter, (uint32_t)id, 0);
    return add_prompt_word(detect, &word);
}

/* The prompt's last word may still be open, and counts for nothing here. */
size_t smp_detect_stuck_at(const smp_detect *detect) {
    return detect->config.finds_stuck ? smp_stuck_first(&detect->conversation.stuck) : 0;
}

bool smp_detect_is_stuck(const smp_detect *detect) {
    return detect->config.finds_stuck && smp_stuck_now(&detect->conversation.stuck);
}
