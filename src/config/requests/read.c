/* Finds the settings in a request's body, a model's file or a preset.
 *
 * A member is looked up as "parent.key" and then as "key". One that names no setting is entered if
 * it is a known wrapper, and otherwise reported if it is about sampling. An object of no known kind
 * is only searched for settings to warn of, since it may as well be the user's data. */
#include "config/requests/reader.h"

#include <stdio.h>
#include <string.h>

enum { DEEPEST_WRAPPER = 8 };

typedef struct tree_walk {
    smp_tree tree;
    size_t keys_read;
    size_t keys_searched; /* in objects of no known kind */

    /* The kind of name that gave each value, for the body and for each of its objects of settings.
     * A value of SMP_NAME_NONE gives way to any other without a word. */
    uint8_t kinds[4][SMP_SETTING_COUNT];
} tree_walk;

/* The object whose members are being read. */
typedef struct tree_level {
    const sampler_value *object;
    smp_scope scope;
    size_t depth;
    bool is_setting; /* such as in_reasoning, whose members count only under its name */

    /* Looked up once, since a key can come in thousands of spellings. */
    uint32_t switched_off;
    bool has_max_context; /* as KoboldAI's and NovelAI's bodies do */
} tree_level;

static uint8_t *kind_of_value(tree_walk *walk, smp_named named) {
    const size_t object = named.object == SMP_SETTING_COUNT      ? 0
                          : named.object == SMP_SET_IN_REASONING ? 1
                          : named.object == SMP_SET_IN_TOOL_CALL ? 2
                                                                 : 3;
    return &walk->kinds[object][named.setting];
}

/* Two names have given the setting a value: `earlier`, and the one that it has now. This leaves the
 * winner in the setting, and the loser in `earlier`. */
static sampler_status choose_between_names(const smp_member *m, smp_value *earlier,
                                           smp_name_kind earlier_kind, smp_name_kind kind) {
    const smp_target *to = &m->to;
    smp_value *value = smp_target_value(to);
    const smp_name_kind higher = kind > earlier_kind ? kind : earlier_kind;
    const smp_name_kind lower = kind > earlier_kind ? earlier_kind : kind;
    const bool conflicts = lower != SMP_NAME_NONE && !smp_values_are_equal(value, earlier);
    const smp_value_text later = smp_settings_shown(to->owner, to->setting);
    smp_values_swap(value, earlier);
    smp_set_error(to->error, SAMPLER_ERROR_SETTING,
                  "%.90s and %.90s are one setting, and they disagree",
                  smp_settings_shown(to->owner, to->setting).text, later.text);
    if (kind > earlier_kind || (earlier_kind == SMP_NAME_NONE && earlier->present)) {
        smp_values_swap(value, earlier);
    }
    if (!conflicts) {
        return SAMPLER_OK;
    }
    if (lower == SMP_NAME_WEAK) {
        return smp_warn(&m->tree->settings->warnings, to->error, "%s; %s counts",
                        to->error->message, value->key);
    }
    if (higher == lower || higher <= SMP_NAME_PLAIN) {
        return SAMPLER_ERROR_SETTING;
    }
    return smp_defer_error(to, higher == SMP_NAME_PREDICT_LIMIT ? SMP_FAULT_PREDICT_CONFLICT
                                                                : SMP_FAULT_COMPLETION_CONFLICT);
}

static sampler_status read_setting(tree_walk *walk, const char *key, smp_named named,
                                   const sampler_value *given) {
    smp_member m = {.tree = &walk->tree, .is_lenient = named.kind <= SMP_NAME_LENIENT};
    SMP_TRY(smp_target_find(walk->tree.settings, key, &m.to, walk->tree.error));
    smp_value *value = smp_target_value(&m.to);
    smp_value earlier = {0};
    if (value->present) {
        smp_values_swap(value, &earlier);
        smp_settings_clear(m.to.owner, m.to.setting);
    }
    sampler_status status = smp_member_read(&m, given);
    const bool is_empty =
        smp_type_in(m.to.owner, m.to.setting) > SAMPLER_SETTING_STRING && value->item_count == 0;
    const smp_name_kind kind =
        !value->present || (named.kind == SMP_NAME_WEAK && is_empty) ? SMP_NAME_NONE : named.kind;
    uint8_t *earlier_kind = kind_of_value(walk, named);
    if (status == SAMPLER_OK && earlier.present) {
        status = choose_between_names(&m, &earlier, (smp_name_kind)*earlier_kind, kind);
    }
    *earlier_kind = kind > *earlier_kind ? (uint8_t)kind : *earlier_kind;
    smp_value_release(&m.to.owner->allocator, &earlier);
    return status;
}

/* LM Studio's list of {"key": ..., "value": ...}, which stands for an object. */
static bool is_list_of_fields(const sampler_value *member) {
    return member->type == SAMPLER_VALUE_LIST && smp_key_is_among(member->key, "fields");
}

/* NOLINTBEGIN(misc-no-recursion): at most DEEPEST_WRAPPER deep */
static sampler_status read_object(tree_walk *walk, tree_level level);

static sampler_status enter_object(tree_walk *walk, const tree_level *outer,
                                   const sampler_value *object, smp_scope scope, bool is_setting) {
    if (outer->depth == DEEPEST_WRAPPER && scope > SMP_SCOPE_UNKNOWN) {
        return SMP_FAIL(walk->tree.error, SAMPLER_ERROR_LIMIT,
                        "%.80s is nested deeper than the limit of %d objects", object->key,
                        DEEPEST_WRAPPER);
    }
    const tree_level inner = {object, scope, outer->depth + 1, is_setting, 0, false};
    return scope == SMP_SCOPE_DATA || outer->depth == DEEPEST_WRAPPER ? SAMPLER_OK
                                                                      : read_object(walk, inner);
}

static sampler_status search_member(tree_walk *walk, const tree_level *level, const char *path,
                                    const sampler_value *member) {
    if (member->type == SAMPLER_VALUE_OBJECT || is_list_of_fields(member)) {
        const bool is_data = smp_scope_of_key(member->key) == SMP_SCOPE_DATA;
        return enter_object(walk, level, member, is_data ? SMP_SCOPE_DATA : SMP_SCOPE_UNKNOWN,
                            false);
    }
    const smp_named named = smp_setting_named(member->key);
    smp_number number;
    smp_items items = smp_items_of(&walk->tree, member);
    if (named.setting == SMP_SETTING_COUNT ||
        (smp_tree_number(member, &number) &&
         number.value == smp_setting_row_of(named.setting)->fallback) ||
        (member->type == SAMPLER_VALUE_LIST && !smp_items_next(&items))) {
        return SAMPLER_OK;
    }
    return smp_warn(&walk->tree.settings->warnings, walk->tree.error,
                    "%.80s %s has no effect: settings are not read from %.40s", path,
                    smp_tree_shown(&walk->tree, member).text, level->object->key);
}

/* LM Studio's stack of layers, each of which lies over those before it. */
static sampler_status read_layers(tree_walk *walk, const tree_level *level,
                                  const sampler_value *layers) {
    for (smp_items items = smp_items_of(&walk->tree, layers);
         items.count < SAMPLER_MAX_TREE_KEYS && smp_items_next(&items);) {
        if (smp_tree_member(&walk->tree, &items.item, "layer_name config").type !=
            SAMPLER_VALUE_NULL) {
            memset(walk->kinds, SMP_NAME_NONE, sizeof walk->kinds);
            SMP_TRY(enter_object(walk, level, &items.item, SMP_SCOPE_BODY, false));
        }
    }
    return SAMPLER_OK;
}

static sampler_status read_other_member(tree_walk *walk, const tree_level *level, const char *path,
                                        const sampler_value *member) {
    sampler_value nested = *member;
    nested.key = smp_without_namespace(member->key);
    const smp_scope scope = smp_scope_of_key(nested.key);
    const bool is_object = member->type == SAMPLER_VALUE_OBJECT;
    if (is_object && scope > SMP_SCOPE_UNKNOWN && !level->is_setting) {
        return enter_object(walk, level, &nested, scope, false);
    }
    if (is_list_of_fields(member)) {
        return enter_object(walk, level, member, SMP_SCOPE_BODY, false);
    }
    if (member->type == SAMPLER_VALUE_LIST && smp_key_is_among(member->key, "layers")) {
        return read_layers(walk, level, member);
    }
    if (!is_object && smp_key_is_among(member->key, "repetition_detection")) {
        return SMP_FAIL(walk->tree.error, SAMPLER_ERROR_SETTING, "%s takes an object; got %s",
                        member->key, smp_tree_shown(&walk->tree, member).text);
    }
    bool is_about_sampling = false;
    SMP_TRY(smp_report_key(&walk->tree, level->switched_off, level->scope, path, member,
                           &is_about_sampling));
    return is_object && !is_about_sampling ? enter_object(walk, level, &nested, scope, false)
                                           : SAMPLER_OK;
}

static sampler_status read_member(tree_walk *walk, const tree_level *level, sampler_value member) {
    const smp_tree *tree = &walk->tree;
    const char *parent = level->object->type == SAMPLER_VALUE_OBJECT ? level->object->key : "";
    char path[128];
    (void)snprintf(path, sizeof path, "%.40s%s%.80s", parent, *parent != '\0' ? "." : "",
                   member.key);
    if (level->scope == SMP_SCOPE_UNKNOWN) {
        return search_member(walk, level, path, &member);
    }
    const char *key = path;
    smp_named named = smp_setting_named(key);
    if (named.setting == SMP_SETTING_COUNT && !level->is_setting) {
        key = member.key;
        named = smp_setting_named(key);
    }
    if (named.setting >= SMP_LISTED_SETTING_COUNT && named.object != SMP_SET_CEILINGS) {
        named.setting = SMP_SETTING_COUNT;
    }
    /* LM Studio's {"checked": false, "value": 0.9} is a value that is turned off. */
    const sampler_value checked = smp_tree_member(tree, &member, "checked");
    if (checked.type == SAMPLER_VALUE_FLAG) {
        const char *own_key = member.key;
        member = checked.integer != 0 ? smp_tree_member(tree, &member, "value") : checked;
        member.key = own_key;
    }
    if (member.type == SAMPLER_VALUE_NULL) {
        return SAMPLER_OK;
    }
    if (named.setting == SMP_SETTING_COUNT && named.object == SMP_SET_CEILINGS) {
        return read_setting(walk, key, named, &member); /* an operator's typo must not pass */
    }
    if (named.setting == SMP_SETTING_COUNT) {
        return smp_tree_is_false(&checked) ? SAMPLER_OK
                                           : read_other_member(walk, level, path, &member);
    }
    if (smp_setting_type_of(named.setting) == SAMPLER_SETTING_OBJECT &&
        named.object == SMP_SETTING_COUNT && member.type == SAMPLER_VALUE_OBJECT) {
        return enter_object(walk, level, &member, SMP_SCOPE_SAMPLING, true);
    }
    /* In such a body it leaves out the prompt. */
    if (named.setting == SMP_SET_MAX_LENGTH && named.object == SMP_SETTING_COUNT &&
        level->has_max_context) {
        named = (smp_named){SMP_SET_MAX_TOKENS, SMP_SETTING_COUNT, SMP_NAME_WEAK};
        key = "max_tokens";
    }
    return read_setting(walk, key, named, &member);
}

static sampler_status read_object(tree_walk *walk, tree_level level) {
    const smp_tree *tree = &walk->tree;
    if (level.scope != SMP_SCOPE_UNKNOWN) {
        level.switched_off = smp_switched_off_keys(tree, level.object);
        level.has_max_context =
            smp_tree_member(tree, level.object, "max_context_length max_context").type !=
            SAMPLER_VALUE_NULL;
    }
    for (smp_items items = smp_items_of(tree, level.object); smp_items_next(&items);) {
        if (level.scope == SMP_SCOPE_UNKNOWN && ++walk->keys_searched > SAMPLER_MAX_TREE_KEYS) {
            break;
        }
        if (level.scope != SMP_SCOPE_UNKNOWN && ++walk->keys_read > SAMPLER_MAX_TREE_KEYS) {
            return SMP_FAIL(tree->error, SAMPLER_ERROR_LIMIT,
                            "the settings have more than the limit of %d keys",
                            SAMPLER_MAX_TREE_KEYS);
        }
        sampler_value member = items.item;
        if (level.object->type == SAMPLER_VALUE_LIST) {
            member = smp_tree_member(tree, &items.item, "value");
            member.key = smp_tree_member(tree, &items.item, "key").text;
        }
        if (member.type != SAMPLER_VALUE_NULL) {
            SMP_TRY(read_member(walk, &level, member));
        }
    }
    return SAMPLER_OK;
}
/* NOLINTEND(misc-no-recursion) */

sampler_status sampler_settings_from_tree(sampler_tree_reader *reader, void *context, void *handle,
                                          const sampler_allocator *allocator,
                                          sampler_settings **settings, sampler_error *error) {
    SMP_REQUIRE(settings, error);
    *settings = NULL;
    SMP_REQUIRE(reader, error);
    /* A fault may turn out to be none, and the caller's error is written only if the call fails. */
    sampler_error fault;
    tree_walk walk = {.tree = {reader, context, NULL, &fault}};
    SMP_TRY(sampler_settings_create(allocator, &walk.tree.settings, error));
    const sampler_value body = {.type = SAMPLER_VALUE_OBJECT, .key = "", .handle = handle};
    const sampler_status status =
        read_object(&walk, (tree_level){.object = &body, .scope = SMP_SCOPE_BODY});
    if (status != SAMPLER_OK) {
        sampler_settings_destroy(walk.tree.settings);
        return SMP_FAIL(error, status, "%s", fault.message);
    }
    *settings = walk.tree.settings;
    return SAMPLER_OK;
}
