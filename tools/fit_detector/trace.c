/* Gives the fitter each block's features, as the library's own code computes them. */
#include "detect/signs.h"
#include "detect/state.h"
#include "detect/verdict.h"

typedef struct trace_block {
    uint32_t end; /* in bytes, or ids */
    int32_t least_gain;
    uint8_t is_scored;
    uint8_t may_fire;
    uint8_t features[SMP_FEATURE_COUNT];
} trace_block;

SAMPLER_API int trace_feature_count(void);
SAMPLER_API int trace_direction(int feature);
SAMPLER_API smp_detect *trace_create(void);
SAMPLER_API void trace_destroy(smp_detect *detect);
SAMPLER_API bool trace_message(smp_detect *detect, sampler_role role, const void *items,
                               size_t count, bool are_ids);
SAMPLER_API long trace_reply(smp_detect *detect, const void *items, size_t count, bool are_ids,
                             trace_block *blocks);

int trace_feature_count(void) {
    return SMP_FEATURE_COUNT;
}

/* 1 if the feature can only raise the score, -1 if it can only lower it, and otherwise 0. */
int trace_direction(int feature) {
    if (feature < SMP_FEATURE_EXACT_LENGTH) {
        const int sign = feature % SMP_SIGN_COUNT;
        return sign < SMP_SIGN_SLOT_CHANGED ? 1 : sign < SMP_SIGN_SLOT_COUNTED ? -1 : 0;
    }
    return feature < SMP_FEATURE_WITHIN_COUNT ? 1 : feature < SMP_FEATURE_ROUND ? -1 : 0;
}

smp_detect *trace_create(void) {
    sampler_allocator allocator;
    if (smp_allocator_adopt(NULL, &allocator, NULL) != SAMPLER_OK) {
        return NULL;
    }
    return smp_detect_create(&(smp_detect_config){.finds_loops = true}, &allocator);
}

void trace_destroy(smp_detect *detect) {
    smp_detect_destroy(detect);
}

bool trace_message(smp_detect *detect, sampler_role role, const void *items, size_t count,
                   bool are_ids) {
    smp_detect_begin_message(detect, role);
    if (!are_ids) {
        return smp_detect_prompt_bytes(detect, SAMPLER_SPAN_ANSWER, items, count);
    }
    bool has_room = true;
    for (size_t at = 0; at < count && has_room; at++) {
        has_room = smp_detect_prompt_id(detect, ((const sampler_token *)items)[at]);
    }
    return has_room;
}

/* Returns how many blocks it filled, or -1 if there is no memory. */
long trace_reply(smp_detect *detect, const void *items, size_t count, bool are_ids,
                 trace_block *blocks) {
    if (!smp_detect_reserve(detect, 1, count)) {
        return -1;
    }
    const smp_judgement *judgement = &detect->reading.judgement;
    long filled = 0;
    for (size_t at = 0; at < count; at++) {
        if (are_ids) {
            smp_detect_push_id(detect, SAMPLER_SPAN_ANSWER, ((const sampler_token *)items)[at], 1);
        } else {
            smp_detect_push(detect, SAMPLER_SPAN_ANSWER, (const uint8_t *)items + at, 1);
        }
        if (judgement->signs.words / SMP_BLOCK_WORDS > (unsigned long)filled) {
            trace_block *block = &blocks[filled++];
            block->end = (uint32_t)at + 1;
            block->least_gain = smp_verdict_least_gain(judgement, &detect->conversation.request);
            block->is_scored = smp_verdict_needs_score(judgement);
            block->may_fire = (judgement->evidence & SMP_EVIDENCE_AGAINST) == 0;
            if (block->is_scored) {
                smp_signs_features(&judgement->signs, &judgement->runs,
                                   &detect->conversation.request, block->features);
            }
        }
    }
    return filled;
}
