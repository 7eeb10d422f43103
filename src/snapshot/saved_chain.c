/* A chain as its settings, by name, and its stages. It comes back through the public setters, so a
 * snapshot can hold nothing that a caller could not have set. */
#include "base/error.h"
#include "base/memory.h"
#include "settings/decimal.h"
#include "snapshot/parts.h"

enum { SAVED_NUMBER = 1, SAVED_INTEGER, SAVED_STRING, SAVED_IDS, SAVED_LIST, SAVED_BIASES };

enum { LONGEST_SAVED_STRING = SAMPLER_MAX_ENTRY_LENGTH };

static void put_name(smp_byte_writer *writer, const char *name) {
    smp_put_string(writer, name, strlen(name));
}

static void put_list(smp_byte_writer *writer, const sampler_settings *resolved,
                     smp_setting setting) {
    const size_t count = smp_settings_list_length(resolved, setting);
    smp_put(writer, count, 4);
    for (size_t at = 0; at < count; at++) {
        const smp_list_entry entry = smp_settings_list_entry(resolved, setting, at);
        smp_put(writer, entry.bytes != NULL ? SAVED_STRING : SAVED_IDS, 1);
        if (entry.bytes != NULL) {
            smp_put_string(writer, entry.bytes, entry.length);
        } else {
            smp_put_ids(writer, entry.ids, entry.length);
        }
    }
}

static void put_biases(smp_byte_writer *writer, const sampler_settings *resolved) {
    size_t count = 0;
    const smp_bias *biases = smp_settings_biases(resolved, &count);
    smp_put(writer, count, 4);
    for (size_t at = 0; at < count; at++) {
        smp_put(writer, (uint32_t)biases[at].token, 4);
        smp_put(writer, smp_double_bits(biases[at].bias), 8);
    }
}

static void put_value(smp_byte_writer *writer, const sampler_settings *resolved,
                      smp_setting setting) {
    if (setting == SMP_SET_SEED) {
        /* As an integer, the largest seed would be -1, which means none. */
        smp_put(writer, SAVED_STRING, 1);
        put_name(writer,
                 smp_integer_text(false, (uint64_t)smp_settings_integer(resolved, setting)).text);
        return;
    }
    switch (smp_setting_type_of(setting)) {
    case SMP_TYPE_NUMBER:
        smp_put(writer, SAVED_NUMBER, 1);
        smp_put(writer, smp_double_bits(smp_settings_number(resolved, setting)), 8);
        break;
    case SMP_TYPE_INTEGER:
    case SMP_TYPE_FLAG:
        smp_put(writer, SAVED_INTEGER, 1);
        smp_put(writer, (uint64_t)smp_settings_integer(resolved, setting), 8);
        break;
    case SMP_TYPE_CHOICE:
    case SMP_TYPE_STRING:
        smp_put(writer, SAVED_STRING, 1);
        put_name(writer, smp_settings_string(resolved, setting));
        break;
    case SMP_TYPE_ID_SET:
        smp_put(writer, SAVED_IDS, 1);
        smp_put_ids(writer, smp_settings_id_set(resolved, setting).ids,
                    smp_settings_id_set(resolved, setting).count);
        break;
    case SMP_TYPE_LIST:
        smp_put(writer, SAVED_LIST, 1);
        put_list(writer, resolved, setting);
        break;
    case SMP_TYPE_BIASES:
        smp_put(writer, SAVED_BIASES, 1);
        put_biases(writer, resolved);
        break;
    }
}

static void put_settings(smp_byte_writer *writer, const sampler_settings *resolved) {
    for (int setting = 0; setting < SMP_SETTING_COUNT; setting++) {
        if (smp_settings_has(resolved, (smp_setting)setting)) {
            put_name(writer, smp_setting_name((smp_setting)setting));
            put_value(writer, resolved, (smp_setting)setting);
        }
    }
    put_name(writer, "");
}

void smp_put_chain(smp_byte_writer *writer, const sampler_chain *chain) {
    put_settings(writer, chain->resolved[0]);
    smp_put(writer, chain->slot_count, 4);
    size_t written = 1;
    for (size_t at = 0; at < chain->slot_count; at++) {
        const smp_stage *stage = smp_chain_stage_at(chain, at);
        const size_t resolved = smp_chain_resolved_index(chain, stage->settings);
        put_name(writer, stage->kind->name);
        smp_put(writer, resolved, 4);
        if (resolved == written) {
            put_settings(writer, chain->resolved[written++]);
        }
    }
}

static void take_name(smp_reader *reader, char name[LONGEST_SAVED_STRING + 1]) {
    size_t length = 0;
    const char *bytes = smp_take_string(reader, &length);
    if (!smp_expect(reader, length <= LONGEST_SAVED_STRING && memchr(bytes, 0, length) == NULL,
                    "a name is not text")) {
        length = 0;
    }
    memcpy(name, bytes, length);
    name[length] = '\0';
}

typedef struct saved_setting {
    smp_reader *reader;
    const sampler_allocator *allocator;
    sampler_settings *resolved;
    const char *name;
    sampler_error *error;
} saved_setting;

static sampler_status take_id_value(const saved_setting *saved, bool is_entry) {
    size_t count = 0;
    sampler_token *ids =
        smp_take_ids(saved->reader, saved->allocator, SAMPLER_MAX_SETTING_ITEMS, &count);
    if (ids == NULL) {
        return smp_out_of_memory(saved->error, "a snapshot's settings");
    }
    const sampler_status status =
        is_entry ? sampler_settings_add_ids(saved->resolved, saved->name, ids, count, saved->error)
                 : sampler_settings_set_ids(saved->resolved, saved->name, ids, count, saved->error);
    smp_release(saved->allocator, ids);
    return status;
}

static sampler_status take_list_entry(const saved_setting *saved) {
    const uint64_t kind = smp_take(saved->reader, 1);
    if (kind == SAVED_IDS) {
        return take_id_value(saved, true);
    }
    smp_expect(saved->reader, kind == SAVED_STRING, "a list's entry is of no known kind");
    size_t length = 0;
    const char *bytes = smp_take_string(saved->reader, &length);
    SMP_TRY(smp_reader_status(saved->reader, saved->error));
    return sampler_settings_add_string(saved->resolved, saved->name, bytes, length, saved->error);
}

static sampler_status take_bias(const saved_setting *saved) {
    const sampler_token token = (sampler_token)smp_take(saved->reader, 4);
    const double bias = smp_double_from_bits(smp_take(saved->reader, 8));
    return sampler_settings_add_bias(saved->resolved, token, bias, saved->error);
}

static sampler_status take_value(const saved_setting *saved) {
    smp_reader *reader = saved->reader;
    const uint64_t kind = smp_take(reader, 1);
    if (kind == SAVED_NUMBER) {
        return sampler_settings_set_number(saved->resolved, saved->name,
                                           smp_double_from_bits(smp_take(reader, 8)), saved->error);
    }
    if (kind == SAVED_INTEGER) {
        return sampler_settings_set_integer(saved->resolved, saved->name,
                                            (int64_t)smp_take(reader, 8), saved->error);
    }
    if (kind == SAVED_STRING) {
        char value[LONGEST_SAVED_STRING + 1];
        take_name(reader, value);
        return sampler_settings_set_string(saved->resolved, saved->name, value, saved->error);
    }
    if (kind == SAVED_IDS) {
        return take_id_value(saved, false);
    }
    smp_expect(reader, kind == SAVED_LIST || kind == SAVED_BIASES, "a value is of no known kind");
    SMP_TRY(sampler_settings_set_empty(saved->resolved, saved->name, saved->error));
    for (size_t left = smp_take_count(reader, kind == SAVED_LIST ? 5 : 12); left > 0; left--) {
        SMP_TRY(kind == SAVED_LIST ? take_list_entry(saved) : take_bias(saved));
    }
    return SAMPLER_OK;
}

static sampler_status take_settings(smp_reader *reader, const sampler_allocator *allocator,
                                    sampler_settings **resolved, sampler_error *error) {
    SMP_TRY(sampler_settings_create(allocator, resolved, error));
    char name[LONGEST_SAVED_STRING + 1];
    const saved_setting saved = {reader, allocator, *resolved, name, error};
    sampler_status status = SAMPLER_OK;
    for (take_name(reader, name); name[0] != '\0' && status == SAMPLER_OK;
         take_name(reader, name)) {
        status = take_value(&saved);
    }
    status = status != SAMPLER_OK ? status : smp_reader_status(reader, error);
    if (status != SAMPLER_OK) {
        sampler_settings_destroy(*resolved);
    }
    return status;
}

static sampler_status take_stage(smp_reader *reader, sampler_chain *chain, sampler_error *error) {
    char name[LONGEST_SAVED_STRING + 1];
    take_name(reader, name);
    const size_t index = (size_t)smp_take(reader, 4);
    smp_expect(reader, index <= chain->resolved_count, "a stage's settings are missing");
    SMP_TRY(smp_reader_status(reader, error));
    const smp_stage_kind *kind = smp_stage_kind_named(name, strlen(name));
    if (kind == NULL) {
        return SMP_FAIL(error, SAMPLER_ERROR_SETTING, "the stage \"%s\" is unknown", name);
    }
    if (index < chain->resolved_count) {
        return smp_chain_append(chain, kind, chain->resolved[index], error);
    }
    sampler_settings *resolved = NULL;
    SMP_TRY(take_settings(reader, &chain->vocab->allocator, &resolved, error));
    const sampler_status status = smp_chain_append(chain, kind, resolved, error);
    if (status != SAMPLER_OK) {
        sampler_settings_destroy(resolved);
    }
    return status;
}

sampler_status smp_take_chain(smp_reader *reader, const sampler_vocab *vocab, sampler_chain **chain,
                              sampler_error *error) {
    sampler_settings *resolved = NULL;
    SMP_TRY(take_settings(reader, &vocab->allocator, &resolved, error));
    SMP_TRY(smp_chain_new(vocab, resolved, chain, error));
    for (size_t left = smp_take_count(reader, 8); left > 0; left--) {
        SMP_TRY(take_stage(reader, *chain, error));
    }
    return SAMPLER_OK;
}
