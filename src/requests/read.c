/* Finds the settings in a request's body, a model's file or a preset.
 *
 * A member is looked up as "parent.key" and then as "key". One that names no setting is entered if
 * it is a known wrapper, and otherwise reported if it is about sampling. An object of no known kind
 * is only searched for settings to warn of, since it may as well be the user's data. */
#include "requests/other_keys.h"
#include "requests/values.h"

#include <stdio.h>
#include <string.h>

enum { DEEPEST_WRAPPER = 8 };

/* Two names for the limit on the output, and the engines that let the first win over any other. */
static const struct winning_name {
    char key[24];
    unsigned dialects;
} WINNING_NAMES[] = {
    {"n_predict", 1U << SMP_DIALECT_LLAMA_CPP},
    {"max_completion_tokens", 1U << SMP_DIALECT_LLAMA_CPP | 1U << SMP_DIALECT_VLLM},
};

typedef struct tree_walk {
    smp_tree tree;
    size_t keys_read;
    size_t keys_searched; /* in objects of no known kind */
} tree_walk;

/* The object whose members are being read. */
typedef struct tree_level {
    const sampler_value *object;
    smp_scope scope;
    size_t depth;
    bool is_setting; /* such as in_reasoning, whose members count only under its name */
} tree_level;

/* `before` is the value that another key gave. Leaves the winner in the setting, and the loser in
 * `before`. */
static sampler_status settle_conflict(const smp_target *to, smp_value *before) {
    smp_value *value = &to->owner->values[to->setting];
    sampler_error *error = to->tree->error;
    const smp_value_text later = smp_settings_shown(to->owner, to->setting);
    const bool agree = !value->present || smp_values_are_equal(value, before);
    smp_values_swap(value, before);
    if (agree) {
        return SAMPLER_OK;
    }
    smp_set_error(error, SAMPLER_ERROR_SETTING,
                  "%.90s and %.90s are one setting, and they disagree",
                  smp_settings_shown(to->owner, to->setting).text, later.text);
    if (value->yields || before->yields) {
        if (!before->yields) {
            smp_values_swap(value, before);
        }
        return smp_warn(to->tree->settings, error, "%s; %s counts", error->message, value->key);
    }
    for (size_t at = 0; at < SMP_COUNT_OF(WINNING_NAMES); at++) {
        if (strcmp(before->key, WINNING_NAMES[at].key) == 0) {
            smp_values_swap(value, before);
        }
        if (strcmp(value->key, WINNING_NAMES[at].key) == 0) {
            return smp_value_doubt(&to->owner->allocator, value, WINNING_NAMES[at].dialects, false,
                                   error);
        }
    }
    return SAMPLER_ERROR_SETTING;
}

static sampler_status read_setting(const smp_tree *tree, const char *key,
                                   const sampler_value *given, bool yields) {
    smp_target to = {tree, key, tree->settings, SMP_SETTING_COUNT};
    SMP_TRY(smp_settings_look_up(&to.owner, key, &to.setting, tree->error));
    smp_value *value = &to.owner->values[to.setting];
    smp_value before = {0};
    if (value->present) {
        smp_values_swap(value, &before);
        smp_settings_clear(to.owner, to.setting);
    }
    sampler_status status = smp_target_read(&to, given);
    value->yields = yields;
    if (status == SAMPLER_OK && before.present) {
        status = settle_conflict(&to, &before);
    }
    smp_value_release(&to.owner->allocator, &before);
    return status;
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
    const tree_level inner = {object, scope, outer->depth + 1, is_setting};
    return scope == SMP_SCOPE_DATA || outer->depth == DEEPEST_WRAPPER ? SAMPLER_OK
                                                                      : read_object(walk, inner);
}

static sampler_status search_member(tree_walk *walk, const tree_level *level, const char *path,
                                    const sampler_value *member) {
    if (member->type == SAMPLER_VALUE_OBJECT) {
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
    return smp_warn(walk->tree.settings, walk->tree.error,
                    "%.80s %s has no effect: settings are not read from %.40s", path,
                    smp_tree_shown(&walk->tree, member).text, level->object->key);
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
    if (member->type == SAMPLER_VALUE_LIST && strcmp(member->key, "fields") == 0) {
        return enter_object(walk, level, member, SMP_SCOPE_BODY, false);
    }
    if (!is_object && strcmp(smp_snake_case(member->key).text, "repetition_detection") == 0) {
        return SMP_FAIL(walk->tree.error, SAMPLER_ERROR_SETTING, "%s takes an object; got %s",
                        member->key, smp_tree_shown(&walk->tree, member).text);
    }
    bool is_about_sampling = false;
    SMP_TRY(
        smp_report_key(&walk->tree, level->object, level->scope, path, member, &is_about_sampling));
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
        return read_setting(tree, key, &member, false); /* an operator's slip must not pass */
    }
    if (named.setting == SMP_SETTING_COUNT) {
        return smp_tree_is_false(&checked) ? SAMPLER_OK
                                           : read_other_member(walk, level, path, &member);
    }
    if (smp_setting_type_of(named.setting) == SMP_TYPE_OBJECT &&
        named.object == SMP_SETTING_COUNT && member.type == SAMPLER_VALUE_OBJECT) {
        return enter_object(walk, level, &member, SMP_SCOPE_SAMPLING, true);
    }
    /* In KoboldAI's and NovelAI's bodies, which these keys give away, it leaves out the prompt. */
    if (named.setting == SMP_SET_MAX_LENGTH && named.object == SMP_SETTING_COUNT &&
        smp_tree_member(tree, level->object, "max_context_length max_context").type !=
            SAMPLER_VALUE_NULL) {
        return read_setting(tree, "max_tokens", &member, true);
    }
    return read_setting(tree, key, &member, named.yields);
}

/* Also reads LM Studio's list of {"key": ..., "value": ...} as the object that it stands for. */
static sampler_status read_object(tree_walk *walk, tree_level level) {
    const smp_tree *tree = &walk->tree;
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
    tree_walk walk = {{reader, context, NULL, &fault, false}, 0, 0};
    SMP_TRY(sampler_settings_create(allocator, &walk.tree.settings, error));
    const sampler_value body = {.type = SAMPLER_VALUE_OBJECT, .key = "", .handle = handle};
    const sampler_value dialect = smp_tree_member(&walk.tree, &body, "dialect");
    walk.tree.is_lenient =
        strcmp(dialect.key, "dialect") == 0 &&
        smp_word_index(smp_word_trimmed(dialect.text), "llama.cpp transformers") >= 0;
    const sampler_status status = read_object(&walk, (tree_level){&body, SMP_SCOPE_BODY, 0, false});
    if (status != SAMPLER_OK) {
        sampler_settings_destroy(walk.tree.settings);
        return SMP_FAIL(error, status, "%s", fault.message);
    }
    *settings = walk.tree.settings;
    return SAMPLER_OK;
}
