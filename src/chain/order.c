#include "chain/order.h"

#include "chain/dialect.h"

/* llama.cpp's spellings. The last two are stages that we lack. */
static const struct stage_spelling {
    const char *stage;
    const char *names;
    char letter;
} STAGE_SPELLINGS[] = {
    {"penalties", "", 'e'},
    {"dry", "", 'd'},
    {"top_n_sigma", "top-n-sigma topnsigma top_nsigma", 's'},
    {"top_k", "top-k topk", 'k'},
    {"typical", "typ_p typical_p typ-p typical-p typ typp typicalp", 'y'},
    {"top_p", "top-p topp nucleus", 'p'},
    {"min_p", "min-p minp", 'm'},
    {"xtc", "", 'x'},
    {"temperature", "temp", 't'},
    {"adaptive_p", "adaptive-p adaptivep", 'a'},
    {"tfs_z", "tfs_z tfs-z tfs", 'f'},
    {"infill", "infill", 'i'},
};

static const struct stage_spelling *spelling_of_name(smp_word name) {
    for (size_t at = 0; at < SMP_COUNT_OF(STAGE_SPELLINGS); at++) {
        if (smp_word_index(name, STAGE_SPELLINGS[at].names) >= 0) {
            return &STAGE_SPELLINGS[at];
        }
    }
    return NULL;
}

static const struct stage_spelling *spelling_of_letter(char letter) {
    for (size_t at = 0; at < SMP_COUNT_OF(STAGE_SPELLINGS); at++) {
        if (STAGE_SPELLINGS[at].letter == letter) {
            return &STAGE_SPELLINGS[at];
        }
    }
    return NULL;
}

const smp_stage_kind *smp_stage_kind_called(smp_word name) {
    const struct stage_spelling *spelling = spelling_of_name(name);
    if (spelling != NULL) {
        name = smp_word_trimmed(spelling->stage);
    }
    return smp_stage_kind_named(name.text, name.length);
}

bool smp_stage_kind_is_among(const smp_stage_kind *kind, const char *names) {
    return smp_word_index(smp_word_trimmed(kind->name), names) >= 0;
}

bool smp_stage_list_has(const smp_stage_list *order, const smp_stage_kind *kind) {
    for (size_t at = 0; at < order->count; at++) {
        if (order->kinds[at] == kind) {
            return true;
        }
    }
    return false;
}

sampler_status smp_too_many_stages(const char *key, sampler_error *error) {
    return SMP_FAIL(error, SAMPLER_ERROR_LIMIT,
                    "%s makes a chain of more than the limit of %d stages", key,
                    SAMPLER_MAX_STAGES);
}

/* A stage that the engine lacks goes just before the next stage, in native order, that it has. */
static void list_dialect_order(smp_dialect dialect, smp_stage_list *listed) {
    const char *const own = smp_dialect_order(dialect);
    const char *rest = own;
    if (*own == '\0') {
        while ((listed->kinds[listed->count] = smp_stage_kind_at(listed->count)) != NULL) {
            listed->count++;
        }
    }
    for (smp_word name; (name = smp_word_next(&rest, " ")).length > 0;) {
        const smp_stage_kind *wanted = smp_stage_kind_called(name);
        size_t first = 0;
        size_t last = 0;
        for (; smp_stage_kind_at(last) != wanted; last++) {
            first = smp_stage_kind_is_among(smp_stage_kind_at(last), own) ? last + 1 : first;
        }
        while (first <= last) {
            listed->kinds[listed->count++] = smp_stage_kind_at(first++);
        }
    }
}

static sampler_status list_named_stage(sampler_settings *resolved, smp_word name,
                                       smp_stage_list *listed, sampler_error *error) {
    const char *key = smp_settings_key(resolved, SMP_SET_ORDER);
    const smp_stage_kind *kind = smp_stage_kind_called(name);
    if (kind != NULL) {
        if (listed->count == SAMPLER_MAX_STAGES) {
            return smp_too_many_stages(key, error);
        }
        listed->kinds[listed->count++] = kind;
        return SAMPLER_OK;
    }
    if (spelling_of_name(name) == NULL && smp_dialect_of(resolved) != SMP_DIALECT_LLAMA_CPP) {
        return SMP_FAIL(error, SAMPLER_ERROR_SETTING, "%s names \"%.*s\", which is not a stage",
                        key, smp_word_shown(name), name.text);
    }
    SMP_WARN(resolved, error, "%s names %.*s, which is not supported", key, smp_word_shown(name),
             name.text);
    return SAMPLER_OK;
}

static bool is_letter_sequence(smp_word word) {
    for (size_t at = 0; at < word.length; at++) {
        if (spelling_of_letter(word.text[at]) == NULL) {
            return false;
        }
    }
    return smp_stage_kind_called(word) == NULL && spelling_of_name(word) == NULL;
}

static sampler_status list_given_order(sampler_settings *resolved, smp_stage_list *listed,
                                       sampler_error *error) {
    const size_t count = smp_settings_list_length(resolved, SMP_SET_ORDER);
    for (size_t index = 0; index < count; index++) {
        const smp_list_entry entry = smp_settings_list_entry(resolved, SMP_SET_ORDER, index);
        const smp_word word = {(const char *)entry.bytes, entry.length};
        if (count > 1 || !is_letter_sequence(word)) {
            SMP_TRY(list_named_stage(resolved, word, listed, error));
            continue;
        }
        for (size_t at = 0; at < word.length; at++) {
            const char *stage = spelling_of_letter(word.text[at])->stage;
            SMP_TRY(list_named_stage(resolved, smp_word_trimmed(stage), listed, error));
        }
    }
    return SAMPLER_OK;
}

sampler_status smp_list_stages(sampler_settings *resolved, smp_stage_list *listed,
                               sampler_error *error) {
    listed->count = 0;
    if (smp_settings_has(resolved, SMP_SET_ORDER)) {
        return list_given_order(resolved, listed, error);
    }
    list_dialect_order(smp_dialect_of(resolved), listed);
    return SAMPLER_OK;
}
