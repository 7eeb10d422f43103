/* generate() in Hugging Face's transformers. */
#include "base/memory.h"
#include "base/random.h"
#include "config/dialect.h"

static bool is_same_sequence(const smp_bias *a, const smp_bias *b) {
    for (; a->leads && b->leads && a->token == b->token; a++) {
        b++;
    }
    return a->leads == b->leads && a->token == b->token;
}

/* It puts the sequences in a dictionary, so the last bias for each wins. The earlier ones
 * become 0. */
static sampler_status keep_last_sequence_biases(const smp_resolver *r) {
    const smp_value *value = smp_value_of(r, SMP_SET_SEQUENCE_BIAS);
    smp_bias *items = (smp_bias *)(void *)value->bytes;
    const size_t slots = 2 * value->item_count;
    if (slots == 0) {
        return SAMPLER_OK;
    }
    /* Where each sequence starts, plus 1, by its hash. */
    uint32_t *starts = smp_allocate_zeroed(&r->values->allocator, slots, sizeof *starts);
    if (starts == NULL) {
        return smp_out_of_memory(r->error, value->key);
    }
    uint64_t hash = 0;
    for (size_t last = 0, first = 0; last < value->item_count; last++) {
        hash = smp_random_at(hash, (uint64_t)items[last].token);
        if (items[last].leads) {
            continue;
        }
        size_t slot = (size_t)(hash % slots);
        while (starts[slot] != 0 && !is_same_sequence(&items[starts[slot] - 1], &items[first])) {
            slot = (slot + 1) % slots;
        }
        if (starts[slot] != 0) {
            items[starts[slot] - 1 + last - first].bias = 0;
        }
        starts[slot] = (uint32_t)first + 1;
        first = last + 1;
        hash = 0;
    }
    smp_release(&r->values->allocator, starts);
    return SAMPLER_OK;
}

static sampler_status translate_transformers(const smp_resolver *r) {
    if (smp_settings_has(r->values, SMP_SET_MIN_TOKENS)) {
        smp_settings_clear(r->values, SMP_SET_MIN_LENGTH);
    }
    return keep_last_sequence_biases(r);
}

static const smp_dialect TRANSFORMERS_DIALECT = {
    .order = "bias penalties no_repeat_ngram bad_words min_tokens temperature top_h top_k "
             "top_p min_p typical epsilon eta",
    .defaults = {{SMP_SET_DO_SAMPLE, 0}, {SMP_SET_TOP_K, 50}, {SMP_SET_PENALTY_WINDOW, -1}},
    .reinterpretations =
        {
            {SMP_SET_MAX_TOKENS, 0, 0, SMP_REFUSE, 0},
            {SMP_SET_MAX_LENGTH, 0, 0, SMP_REFUSE, 0},
            {SMP_SET_DRY_MULTIPLIER, -DBL_MAX, 0, SMP_REFUSE, 0},
            {SMP_SET_MIN_LENGTH, -DBL_MAX, 0, SMP_READ_WITH_WARNING, 0},
            {SMP_SET_EPSILON_CUTOFF, 1, 1, SMP_READ_SILENTLY, 0},
            {SMP_SET_EPSILON_CUTOFF, 1, DBL_MAX, SMP_READ_WITH_WARNING, 0},
            {SMP_SET_ETA_CUTOFF, 1, 1, SMP_READ_SILENTLY, 0},
            {SMP_SET_ETA_CUTOFF, 1, DBL_MAX, SMP_READ_WITH_WARNING, 0},
        },
    .edge_rules = {.top_k_keeps_ties = true,
                   .cutoffs_keep_ties = true,
                   .typical_keeps_ties = true,
                   .bad_words_spare_end = true,
                   .stop_ignores_min_tokens = true,
                   .eos_replaces_end_tokens = true,
                   .refuses_prompt_at_max_length = true},
    .tolerated_faults = SMP_FAULT_ID_FOR_NONE,
    .checks_only_running_stages = true,
    .reads_model_do_sample = true,
    .reads_model_counts = true,
    .do_sample_beats_temperature = true,
    .translate = translate_transformers,
};

smp_dialect smp_transformers_dialect(void) {
    return TRANSFORMERS_DIALECT;
}
