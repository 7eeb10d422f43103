/* Walking a caller's tree of values, and quoting them in messages. */
#include "config/requests/reader.h"

#include "base/bits.h"

#include <string.h>

enum { SHOWN_BYTES = 80 };

bool smp_items_next(smp_items *items) {
    const sampler_value *parent = items->parent;
    sampler_value *item = &items->item;
    if ((parent->type != SAMPLER_VALUE_LIST && parent->type != SAMPLER_VALUE_OBJECT) ||
        !items->tree->reader(items->tree->context, parent->handle, items->count, item)) {
        return false;
    }
    items->count++;
    item->key = item->key != NULL ? item->key : "";
    if (item->text == NULL ||
        (item->type != SAMPLER_VALUE_STRING && item->type != SAMPLER_VALUE_OTHER)) {
        item->text = "";
        item->length = 0;
    }
    return true;
}

sampler_value smp_tree_member(const smp_tree *tree, const sampler_value *object, const char *keys) {
    smp_items members = smp_items_of(tree, object);
    while (object != NULL && object->type == SAMPLER_VALUE_OBJECT &&
           members.count < SAMPLER_MAX_TREE_KEYS && smp_items_next(&members)) {
        if (smp_key_is_among(members.item.key, keys)) {
            return members.item;
        }
    }
    const sampler_value none = {.type = SAMPLER_VALUE_NULL, .key = "", .text = ""};
    return none;
}

bool smp_tree_number(const sampler_value *value, smp_number *number) {
    if (value->type == SAMPLER_VALUE_STRING) {
        return strlen(value->text) == value->length &&
               smp_number_parse(smp_slice_trimmed(value->text), number);
    }
    *number = value->type == SAMPLER_VALUE_NUMBER ? smp_number_of_double(value->number)
                                                  : smp_number_of_integer(value->integer);
    return value->type == SAMPLER_VALUE_NUMBER || value->type == SAMPLER_VALUE_INTEGER;
}

/* NOLINTBEGIN(misc-no-recursion): each level writes a bracket, and the bytes are limited */
static void write_tree(smp_writer *writer, const smp_tree *tree, const sampler_value *value) {
    const bool is_object = value->type == SAMPLER_VALUE_OBJECT;
    if (is_object || value->type == SAMPLER_VALUE_LIST) {
        smp_write(writer, is_object ? "{" : "[");
        for (smp_items items = smp_items_of(tree, value);
             writer->length < SHOWN_BYTES && smp_items_next(&items);) {
            smp_write(writer, items.count > 1 ? ", " : "");
            if (is_object) {
                smp_write_quoted(writer, (const uint8_t *)items.item.key,
                                 smp_min_size(strlen(items.item.key), SHOWN_BYTES));
                smp_write(writer, ": ");
            }
            write_tree(writer, tree, &items.item);
        }
        smp_write(writer, is_object ? "}" : "]");
    } else if (value->type == SAMPLER_VALUE_STRING) {
        smp_write_quoted(writer, (const uint8_t *)value->text,
                         smp_min_size(value->length, SHOWN_BYTES));
    } else if (value->type == SAMPLER_VALUE_INTEGER) {
        smp_write_integer(writer, value->integer);
    } else if (value->type == SAMPLER_VALUE_NUMBER) {
        smp_write(writer, smp_double_text(value->number).text);
    } else if (value->type == SAMPLER_VALUE_FLAG) {
        smp_write(writer, value->integer != 0 ? "true" : "false");
    } else {
        smp_write(writer, value->type == SAMPLER_VALUE_NULL ? "null" : value->text);
    }
}
/* NOLINTEND(misc-no-recursion) */

smp_value_text smp_tree_shown(const smp_tree *tree, const sampler_value *value) {
    smp_value_text shown;
    smp_writer writer = smp_writer_start(shown.text, SHOWN_BYTES + 1);
    write_tree(&writer, tree, value);
    if (writer.length > SHOWN_BYTES) {
        memcpy(shown.text + SHOWN_BYTES, "...", sizeof "...");
    }
    return shown;
}
