/* Lists of stages: a dialect's, or the one that the `order` setting spells. */
#include "config/dialect.h"

/* llama.cpp's stages that we lack. A list may name them, for a warning. */
static const char MISSING_STAGES[] = "tfs_z tfs infill";

/* Null if the letter is no stage's. */
static const char *stage_of_letter(char letter) {
    const smp_stage_kind *kind = NULL;
    for (size_t index = 0; letter != '\0' && (kind = smp_stage_kind_at(index)) != NULL; index++) {
        if (kind->letter == letter) {
            return kind->name;
        }
    }
    return letter == 'f' ? "tfs_z" : letter == 'i' ? "infill" : NULL;
}

bool smp_stage_list_has(const smp_stage_list *order, const smp_stage_kind *kind) {
    for (size_t at = 0; at < order->count; at++) {
        if (order->kinds[at] == kind) {
            return true;
        }
    }
    return false;
}

sampler_status smp_too_many_stages(const smp_resolver *r) {
    return SMP_FAIL(r->error, SAMPLER_ERROR_LIMIT,
                    "%s makes a chain of more than the limit of %d stages",
                    smp_settings_key(r->values, SMP_SET_ORDER), SAMPLER_MAX_STAGES);
}

/* Each of the engine's stages brings along those that it lacks and that precede it natively. */
static void list_engines_order(const char *own, smp_stage_list *listed) {
    const char *rest = own;
    for (smp_slice name; (name = smp_slice_next(&rest, " ")).length > 0;) {
        const smp_stage_kind *wanted = smp_stage_kind_named(name);
        size_t first = 0;
        size_t last = 0;
        for (; smp_stage_kind_at(last) != wanted; last++) {
            const smp_slice earlier = smp_slice_trimmed(smp_stage_kind_at(last)->name);
            first = smp_slice_index(earlier, own) >= 0 ? last + 1 : first;
        }
        while (first <= last) {
            listed->kinds[listed->count++] = smp_stage_kind_at(first++);
        }
    }
}

static sampler_status list_named_stage(const smp_resolver *r, smp_slice name,
                                       smp_stage_list *listed) {
    const char *key = smp_settings_key(r->values, SMP_SET_ORDER);
    const smp_stage_kind *kind = smp_stage_kind_named(name);
    if (kind != NULL) {
        if (listed->count == SAMPLER_MAX_STAGES) {
            return smp_too_many_stages(r);
        }
        listed->kinds[listed->count++] = kind;
        return SAMPLER_OK;
    }
    if (!smp_name_is_among(name, MISSING_STAGES) &&
        (r->dialect->tolerated_faults & SMP_FAULT_UNKNOWN_STAGE) == 0) {
        return SMP_FAIL(r->error, SAMPLER_ERROR_SETTING, "%s names \"%.*s\", which is not a stage",
                        key, smp_slice_shown(name), name.text);
    }
    return smp_warn(r->warnings, r->error, "%s names %.*s, which is not supported", key,
                    smp_slice_shown(name), name.text);
}

static bool is_letter_sequence(smp_slice word) {
    for (size_t at = 0; at < word.length; at++) {
        if (stage_of_letter(word.text[at]) == NULL) {
            return false;
        }
    }
    return smp_stage_kind_named(word) == NULL && !smp_name_is_among(word, MISSING_STAGES);
}

static sampler_status list_given_order(const smp_resolver *r, smp_stage_list *listed) {
    const smp_list order = smp_settings_list(r->values, SMP_SET_ORDER);
    for (size_t index = 0; index < order.count; index++) {
        const smp_list_entry entry = smp_list_at(order, index);
        SMP_ASSERT(entry.bytes != NULL);
        const smp_slice word = {(const char *)entry.bytes, entry.length};
        if (order.count > 1 || !is_letter_sequence(word)) {
            SMP_TRY(list_named_stage(r, word, listed));
            continue;
        }
        for (size_t at = 0; at < word.length; at++) {
            SMP_TRY(list_named_stage(r, smp_slice_trimmed(stage_of_letter(word.text[at])), listed));
        }
    }
    return SAMPLER_OK;
}

sampler_status smp_list_stages(const smp_resolver *r, smp_stage_list *listed) {
    listed->count = 0;
    if (smp_settings_has(r->values, SMP_SET_ORDER)) {
        return list_given_order(r, listed);
    }
    if (r->dialect->order != NULL) {
        list_engines_order(r->dialect->order, listed);
        return SAMPLER_OK;
    }
    while ((listed->kinds[listed->count] = smp_stage_kind_at(listed->count)) != NULL) {
        listed->count++;
    }
    return SAMPLER_OK;
}
