#include "chain/row_rules.h"

#include "base/bits.h"
#include "base/error.h"
#include "base/memory.h"

sampler_status smp_row_rules_create(smp_row_rules *rules, const sampler_settings *settings,
                                    const sampler_vocab *vocab, sampler_error *error) {
    SMP_TRY(smp_check_setting(vocab, settings, SMP_SET_ALLOWED_TOKEN_IDS, error));
    SMP_TRY(smp_check_setting(vocab, settings, SMP_SET_FORCED_BOS_TOKEN_ID, error));
    SMP_TRY(smp_check_setting(vocab, settings, SMP_SET_FORCED_EOS_TOKEN_ID, error));
    rules->forced_first = smp_settings_id_set(settings, SMP_SET_FORCED_BOS_TOKEN_ID);
    rules->forced_last = smp_settings_id_set(settings, SMP_SET_FORCED_EOS_TOKEN_ID);
    const size_t forced = smp_max_size(rules->forced_first.count, rules->forced_last.count);
    if (forced > 0) {
        rules->zeros = smp_allocate_zeroed(&vocab->allocator, forced, sizeof *rules->zeros);
        if (rules->zeros == NULL) {
            return smp_out_of_memory(error, "forced tokens");
        }
    }
    const smp_ids allowed = smp_settings_id_set(settings, SMP_SET_ALLOWED_TOKEN_IDS);
    if (allowed.count == 0) {
        return SAMPLER_OK;
    }
    rules->mask_words = (size_t)allowed.ids[allowed.count - 1] / 32 + 1;
    rules->mask = smp_allocate_zeroed(&vocab->allocator, rules->mask_words, sizeof *rules->mask);
    if (rules->mask == NULL) {
        return smp_out_of_memory(error, "allowed_token_ids");
    }
    for (size_t at = 0; at < allowed.count; at++) {
        rules->mask[allowed.ids[at] / 32] |= UINT32_C(1) << allowed.ids[at] % 32;
    }
    return SAMPLER_OK;
}

void smp_row_rules_release(smp_row_rules *rules, const sampler_allocator *allocator) {
    smp_release(allocator, rules->mask);
    smp_release(allocator, rules->zeros);
}

void smp_row_rules_mask(const smp_row_rules *rules, sampler_row *row, uint32_t *scratch) {
    if (rules->mask == NULL) {
        return;
    }
    if (row->mask == NULL) {
        row->mask = rules->mask;
        row->mask_words = rules->mask_words;
        return;
    }
    row->mask_words = smp_min_size(row->mask_words, rules->mask_words);
    for (size_t at = 0; at < row->mask_words; at++) {
        scratch[at] = row->mask[at] & rules->mask[at];
    }
    row->mask = scratch;
}

bool smp_row_rules_force(const smp_row_rules *rules, const smp_stopping *stopping,
                         const smp_history *history, sampler_row *row) {
    const size_t output_length = smp_output_length(history);
    const bool is_last = rules->forced_last.count > 0 &&
                         smp_stopping_is_full(stopping, output_length + 1, history->length + 1);
    const bool is_first =
        rules->forced_first.count > 0 && output_length == 0 && history->length <= 1;
    if (is_first || is_last) {
        const smp_ids forced = is_last ? rules->forced_last : rules->forced_first;
        *row = sampler_row_f32(rules->zeros, forced.count);
        row->ids = forced.ids;
    }
    return is_first || is_last;
}
