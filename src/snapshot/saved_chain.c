/* A chain as its settings, by name, and its stages. It comes back through the public setters, so a
 * snapshot can hold nothing that a caller could not have set.
 *
 * Each stage names its settings by their index among the chain's, and they follow where they are
 * first used. A span that has an object in the chain's settings adds its resolved settings after
 * those, and an index to each stage. */
#include "base/error.h"
#include "base/memory.h"
#include "settings/store.h"
#include "snapshot/parts.h"

enum {
    SAVED_NUMBER = 1,
    SAVED_INTEGER,
    SAVED_STRING,
    SAVED_IDS,
    SAVED_LIST,
    SAVED_BIASES,
    SAVED_OBJECT
};

#define SMP_SAVED_AS_OFF UINT32_MAX
#define SMP_SAVED_AS_LEADING 0x80000000U /* on each id of a biased sequence but its last */

enum { LONGEST_SAVED_NAME = 255 };

static void put_name(smp_byte_writer *writer, const char *name) {
    smp_put_string(writer, name, strlen(name));
}

static void put_list(smp_byte_writer *writer, smp_list list) {
    smp_put(writer, list.count, 4);
    for (size_t at = 0; at < list.count; at++) {
        const smp_list_entry entry = smp_list_at(list, at);
        smp_put(writer, entry.bytes != NULL ? SAVED_STRING : SAVED_IDS, 1);
        if (entry.bytes != NULL) {
            smp_put_string(writer, entry.bytes, entry.length);
        } else {
            smp_put_ids(writer, entry.ids, entry.length);
        }
    }
}

static void put_biases(smp_byte_writer *writer, const sampler_settings *resolved,
                       smp_setting setting) {
    size_t count = 0;
    const smp_bias *biases = smp_settings_biases(resolved, setting, &count);
    smp_put(writer, count, 4);
    for (size_t at = 0; at < count; at++) {
        smp_put(writer, (uint32_t)biases[at].token | (biases[at].leads ? SMP_SAVED_AS_LEADING : 0),
                4);
        smp_put(writer, smp_double_bits(biases[at].bias), 8);
    }
}

/* NOLINTBEGIN(misc-no-recursion): an object holds no object */
static void put_settings(smp_byte_writer *writer, const sampler_settings *resolved);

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
    case SAMPLER_SETTING_NUMBER:
        smp_put(writer, SAVED_NUMBER, 1);
        smp_put(writer, smp_double_bits(smp_settings_number(resolved, setting)), 8);
        break;
    case SAMPLER_SETTING_INTEGER:
    case SAMPLER_SETTING_FLAG:
        smp_put(writer, SAVED_INTEGER, 1);
        smp_put(writer, (uint64_t)smp_settings_integer(resolved, setting), 8);
        break;
    case SAMPLER_SETTING_CHOICE:
    case SAMPLER_SETTING_STRING:
        smp_put(writer, SAVED_STRING, 1);
        put_name(writer, smp_settings_string(resolved, setting));
        break;
    case SAMPLER_SETTING_ID_SET:
        smp_put(writer, SAVED_IDS, 1);
        smp_put_ids(writer, smp_settings_id_set(resolved, setting).ids,
                    smp_settings_id_set(resolved, setting).count);
        break;
    case SAMPLER_SETTING_LIST:
        smp_put(writer, SAVED_LIST, 1);
        put_list(writer, smp_settings_list(resolved, setting));
        break;
    case SAMPLER_SETTING_BIASES:
        smp_put(writer, SAVED_BIASES, 1);
        put_biases(writer, resolved, setting);
        break;
    case SAMPLER_SETTING_OBJECT:
        smp_put(writer, SAVED_OBJECT, 1);
        put_settings(writer, resolved->values[setting].members);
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
/* NOLINTEND(misc-no-recursion) */

static size_t resolved_index(const sampler_chain *chain, const sampler_settings *resolved) {
    size_t index = 0;
    while (index < chain->resolved_count && chain->resolved[index] != resolved) {
        index++;
    }
    return index;
}

static bool span_is_saved(const sampler_chain *chain, size_t span) {
    return span == 0 || smp_settings_has(chain->resolved[0], smp_setting_of_span(span));
}

void smp_put_chain(smp_byte_writer *writer, const sampler_chain *chain) {
    size_t written = 0;
    for (size_t span = 0; span < SMP_CHAIN_SPANS; span++) {
        if (span_is_saved(chain, span)) {
            put_settings(writer, chain->resolved[written++]);
        }
    }
    smp_put(writer, chain->slot_count, 4);
    for (size_t at = 0; at < chain->slot_count; at++) {
        put_name(writer, smp_chain_stage_at(chain, at)->kind->name);
        for (size_t span = 0; span < SMP_CHAIN_SPANS; span++) {
            const smp_stage *stage = smp_chain_stage_in(chain, span, at);
            const size_t index =
                stage != NULL ? resolved_index(chain, stage->settings) : SMP_SAVED_AS_OFF;
            if (span_is_saved(chain, span)) {
                smp_put(writer, index, 4);
            }
            if (index == written) {
                put_settings(writer, chain->resolved[written++]);
            }
        }
    }
}

/* Returns its length. `text` has room for `longest` bytes and a NUL. */
static size_t take_text(smp_reader *reader, char *text, size_t longest) {
    size_t length = 0;
    const char *bytes = smp_take_string(reader, &length);
    if (!smp_expect(reader, length <= longest && memchr(bytes, 0, length) == NULL,
                    "a name is not text")) {
        length = 0;
    }
    memcpy(text, bytes, length);
    text[length] = '\0';
    return length;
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

static sampler_status take_bias(const saved_setting *saved, bool is_last) {
    const uint32_t word = (uint32_t)smp_take(saved->reader, 4);
    const double bias = smp_double_from_bits(smp_take(saved->reader, 8));
    const sampler_token token = (sampler_token)(word & ~SMP_SAVED_AS_LEADING);
    const bool leads = (word & SMP_SAVED_AS_LEADING) != 0;
    const smp_setting setting = smp_setting_named(saved->name).setting;
    smp_expect(saved->reader,
               setting == SMP_SET_SEQUENCE_BIAS ? !leads || !is_last
                                                : setting == SMP_SET_LOGIT_BIAS && !leads,
               "a bias is out of place");
    SMP_TRY(smp_reader_status(saved->reader, saved->error));
    const smp_target to = {saved->resolved, setting, saved->name, saved->error};
    SMP_TRY(smp_target_add_bias(&to, (smp_ids){&token, 1}, bias));
    const smp_value *value = smp_target_value(&to);
    ((smp_bias *)(void *)value->bytes)[value->item_count - 1].leads = leads;
    return SAMPLER_OK;
}

/* NOLINTBEGIN(misc-no-recursion): an object holds no object */
static sampler_status take_members(smp_reader *reader, sampler_settings *resolved, bool is_nested,
                                   sampler_error *error);

static sampler_status take_object(const saved_setting *saved) {
    const smp_setting object = smp_setting_named(saved->name).setting;
    smp_expect(saved->reader, object == SMP_SET_IN_REASONING || object == SMP_SET_IN_TOOL_CALL,
               "a value is no object");
    SMP_TRY(smp_reader_status(saved->reader, saved->error));
    sampler_settings *members = NULL;
    SMP_TRY(smp_settings_open(saved->resolved, object, &members, saved->error));
    return take_members(saved->reader, members, true, saved->error);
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
        char value[SAMPLER_MAX_ENTRY_LENGTH + 1];
        take_text(reader, value, SAMPLER_MAX_ENTRY_LENGTH);
        return sampler_settings_set_string(saved->resolved, saved->name, value, saved->error);
    }
    if (kind == SAVED_OBJECT) {
        return take_object(saved);
    }
    if (kind == SAVED_IDS) {
        return take_id_value(saved, false);
    }
    smp_expect(reader, kind == SAVED_LIST || kind == SAVED_BIASES, "a value is of no known kind");
    SMP_TRY(sampler_settings_set_empty(saved->resolved, saved->name, saved->error));
    for (size_t left = smp_take_count(reader, kind == SAVED_LIST ? 5 : 12); left > 0; left--) {
        SMP_TRY(kind == SAVED_LIST ? take_list_entry(saved) : take_bias(saved, left == 1));
    }
    return SAMPLER_OK;
}

static sampler_status take_members(smp_reader *reader, sampler_settings *resolved, bool is_nested,
                                   sampler_error *error) {
    char name[LONGEST_SAVED_NAME + 1];
    const saved_setting saved = {reader, &resolved->allocator, resolved, name, error};
    while (take_text(reader, name, LONGEST_SAVED_NAME) > 0) {
        const smp_named named = smp_setting_named(name);
        const smp_setting setting = named.setting;
        smp_expect(reader,
                   named.object == SMP_SETTING_COUNT && setting != SMP_SET_CEILINGS &&
                       (!is_nested || setting == SMP_SETTING_COUNT ||
                        smp_setting_may_differ_by_span(setting)),
                   "a setting is out of place");
        SMP_TRY(smp_reader_status(reader, error));
        SMP_TRY(take_value(&saved));
    }
    return smp_reader_status(reader, error);
}
/* NOLINTEND(misc-no-recursion) */

/* The chain owns them from the start, so a failure leaves nothing else to release. */
static sampler_status take_next_settings(smp_reader *reader, sampler_chain *chain,
                                         sampler_error *error) {
    smp_expect(reader, chain->resolved_count < SMP_COUNT_OF(chain->resolved),
               "there are too many settings");
    SMP_TRY(smp_reader_status(reader, error));
    sampler_settings *resolved = NULL;
    SMP_TRY(sampler_settings_create(&chain->vocab->allocator, &resolved, error));
    chain->resolved[chain->resolved_count++] = resolved;
    SMP_TRY(take_members(reader, resolved, false, error));
    smp_restore_edge_rules(resolved);
    return SAMPLER_OK;
}

static sampler_status take_stage(smp_reader *reader, sampler_chain *chain, sampler_error *error) {
    char name[LONGEST_SAVED_NAME + 1];
    const size_t length = take_text(reader, name, LONGEST_SAVED_NAME);
    const smp_stage_kind *kind = smp_stage_kind_named((smp_slice){name, length});
    SMP_TRY(smp_reader_status(reader, error));
    if (kind == NULL) {
        return SMP_FAIL(error, SAMPLER_ERROR_SETTING, "the stage \"%s\" is unknown", name);
    }
    const sampler_settings *by_span[SMP_CHAIN_SPANS] = {NULL};
    for (size_t span = 0; span < SMP_CHAIN_SPANS; span++) {
        if (!span_is_saved(chain, span)) {
            by_span[span] = by_span[0];
            continue;
        }
        const size_t index = (size_t)smp_take(reader, 4);
        smp_expect(reader, index < chain->resolved_count + (span == 0) || index == SMP_SAVED_AS_OFF,
                   "a stage's settings are missing");
        SMP_TRY(smp_reader_status(reader, error));
        if (index == chain->resolved_count) {
            SMP_TRY(take_next_settings(reader, chain, error));
        }
        by_span[span] = index != SMP_SAVED_AS_OFF ? chain->resolved[index] : NULL;
    }
    smp_expect(reader, by_span[0] != NULL || by_span[1] != NULL || by_span[2] != NULL,
               "a stage is off everywhere");
    SMP_TRY(smp_reader_status(reader, error));
    return smp_chain_append(chain, kind, by_span, error);
}

sampler_status smp_take_chain(smp_reader *reader, const sampler_vocab *vocab, sampler_chain **chain,
                              sampler_error *error) {
    SMP_TRY(smp_chain_new(vocab, chain, error));
    for (size_t span = 0; span < SMP_CHAIN_SPANS; span++) {
        if (span_is_saved(*chain, span)) {
            SMP_TRY(take_next_settings(reader, *chain, error));
        }
    }
    SMP_TRY(smp_chain_make_rules(*chain, error));
    for (size_t left = smp_take_count(reader, 8); left > 0; left--) {
        SMP_TRY(take_stage(reader, *chain, error));
    }
    return SAMPLER_OK;
}
