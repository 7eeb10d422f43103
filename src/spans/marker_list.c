#include "spans/marker_list.h"

#include "base/memory.h"
#include "spans/chat_formats.h"
#include "spans/named_tokens.h"

#include <string.h>

typedef struct list_builder {
    smp_marker_list *list;
    const sampler_vocab *vocab;
    smp_named_tokens named;
    size_t known_count; /* the formats' markers, which come before the given ones */
    size_t marker_room, symbol_room, closing_room, by_id_room;
    bool lacks_memory; /* from then on nothing is added */
} list_builder;

/* Makes room for one more item in one of the list's arrays. */
static bool has_room(list_builder *builder, void *array, size_t *room, size_t count, size_t size) {
    builder->lacks_memory = builder->lacks_memory || !smp_grow(&builder->vocab->allocator, array,
                                                               room, count, count + 1, size);
    return !builder->lacks_memory;
}

static void add_symbol(list_builder *builder, smp_symbol symbol) {
    smp_marker_list *list = builder->list;
    if (has_room(builder, &list->symbols, &builder->symbol_room, list->symbol_count,
                 sizeof symbol)) {
        list->symbols[list->symbol_count++] = symbol;
    }
}

static void add_marker(list_builder *builder, smp_marker marker) {
    smp_marker_list *list = builder->list;
    if (has_room(builder, &list->markers, &builder->marker_room, list->count, sizeof marker)) {
        list->markers[list->count++] = marker;
    }
}

static void add_closing(list_builder *builder, size_t at, smp_marker end) {
    smp_marker_list *list = builder->list;
    if (has_room(builder, &list->closings, &builder->closing_room, list->closing_count,
                 sizeof *list->closings)) {
        list->closings[list->closing_count++] =
            (smp_closing_text){at, list->symbol_count - at, end, end.format};
    }
}

static void add_token_by_id(list_builder *builder, sampler_token token) {
    smp_marker_list *list = builder->list;
    if (!smp_id_set_has((smp_ids){list->by_id, list->by_id_count}, token) &&
        has_room(builder, &list->by_id, &builder->by_id_room, list->by_id_count, sizeof token)) {
        size_t at = list->by_id_count++;
        for (; at > 0 && list->by_id[at - 1] > token; at--) {
            list->by_id[at] = list->by_id[at - 1];
        }
        list->by_id[at] = token;
    }
    add_symbol(builder, smp_id_symbol(token));
}

/* Gives `marker` the symbols that were added since its `at`. */
static smp_marker measured(const list_builder *builder, smp_marker marker) {
    const smp_marker_list *list = builder->list;
    marker.length = list->symbol_count - marker.at;
    marker.spelled = 0;
    for (size_t at = marker.at; at < list->symbol_count; at++) {
        const sampler_token token = list->symbols[at] - SMP_FIRST_ID_SYMBOL;
        marker.spelled += token < 0 ? 1 : smp_vocab_spelling(builder->vocab, token).length;
    }
    return marker;
}

/* The first of the formats' markers that has the same kind and symbols, or null. */
static smp_marker *known_twin(const list_builder *builder, smp_marker marker) {
    const smp_marker_list *list = builder->list;
    for (size_t at = 0; at < builder->known_count; at++) {
        smp_marker *known = &list->markers[at];
        if (known->kind == marker.kind && known->length == marker.length &&
            memcmp(list->symbols + known->at, list->symbols + marker.at,
                   marker.length * sizeof *list->symbols) == 0) {
            return known;
        }
    }
    return NULL;
}

/* ---- The formats' markers, from the notation of chat_formats.h ---- */

static smp_piece piece_of(const char *text) {
    return (smp_piece){(const uint8_t *)text, text != NULL ? strlen(text) : 0};
}

/* Takes the first marker off a field's list. It is empty after the last. */
static smp_piece take_notation(const char **field) {
    smp_piece first = piece_of(*field);
    const char *comma = *field != NULL ? strstr(*field, ", ") : NULL;
    first.length = comma != NULL ? (size_t)(comma - *field) : first.length;
    *field = comma != NULL ? comma + 2 : NULL;
    return first;
}

/* The name within the braces that open at `at`. */
static smp_piece braced_name(smp_piece notation, size_t at) {
    const uint8_t *name = notation.bytes + at + 1;
    return (smp_piece){name, strcspn((const char *)name, "}")};
}

static bool has_tokens_of(const list_builder *builder, smp_piece notation) {
    for (size_t at = 0; at < notation.length; at++) {
        if (notation.bytes[at] == '{' &&
            smp_named_token_spelt(&builder->named, braced_name(notation, at)) < 0) {
            return false;
        }
    }
    return true;
}

/* A token that the vocabulary lacks is added as its letters. */
static void add_notation(list_builder *builder, smp_piece notation) {
    for (size_t at = 0; at < notation.length; at++) {
        const uint8_t byte = notation.bytes[at];
        const sampler_token token =
            byte == '{' ? smp_named_token_spelt(&builder->named, braced_name(notation, at)) : -1;
        if (token >= 0) {
            add_token_by_id(builder, token);
            at += braced_name(notation, at).length + 1;
        } else if (strchr("{}^*", byte) == NULL) {
            add_symbol(builder, byte);
        }
    }
}

/* Adds a field's markers, each with `suffix` and otherwise like `model`. Returns whether the
 * vocabulary can have any of them. */
static bool add_field(list_builder *builder, const char *field, const char *suffix,
                      smp_marker model) {
    smp_marker_list *list = builder->list;
    const bool is_end = model.kind == SMP_MARKER_THOUGHT_END || model.kind == SMP_MARKER_CALL_END;
    bool has_any = false;
    for (smp_piece notation; (notation = take_notation(&field)).length > 0;) {
        if (!is_end && !has_tokens_of(builder, notation)) {
            continue;
        }
        smp_marker marker = model;
        marker.at = list->symbol_count;
        add_notation(builder, notation);
        add_notation(builder, piece_of(suffix));
        marker = measured(builder, marker);
        marker.opens_header = notation.bytes[notation.length - 1] == '*';
        marker.place = notation.bytes[0] == '^'   ? SMP_AT_OPENING
                       : notation.bytes[0] == '*' ? SMP_IN_HEADER
                                                  : model.place;
        const smp_marker *twin = builder->lacks_memory ? NULL : known_twin(builder, marker);
        if (twin == NULL || twin->place != marker.place) {
            add_marker(builder, marker);
            builder->known_count = list->count;
            has_any = true;
        }
    }
    return has_any;
}

static void add_turn_openers(list_builder *builder, const smp_chat_format *format,
                             smp_marker model) {
    static const struct {
        char name[10];
        uint8_t role;
    } roles[] = {{"user", SAMPLER_ROLE_USER},       {"assistant", SAMPLER_ROLE_ASSISTANT},
                 {"model", SAMPLER_ROLE_ASSISTANT}, {"ai", SAMPLER_ROLE_ASSISTANT},
                 {"system", SAMPLER_ROLE_SYSTEM},   {"developer", SAMPLER_ROLE_SYSTEM},
                 {"tool", SAMPLER_ROLE_TOOL},       {"ipython", SAMPLER_ROLE_TOOL},
                 {"functions", SAMPLER_ROLE_TOOL}};
    const char *const fields[] = {[SAMPLER_ROLE_USER] = format->user,
                                  [SAMPLER_ROLE_ASSISTANT] = format->assistant,
                                  [SAMPLER_ROLE_SYSTEM] = format->system,
                                  [SAMPLER_ROLE_TOOL] = format->tool};
    /* A model that writes a tool's tag or another role's name is writing text. */
    for (size_t role = 0; role < SMP_COUNT_OF(fields); role++) {
        model.kind = (uint8_t)(SMP_MARKER_TURN + (int)role);
        model.place = role == SAMPLER_ROLE_TOOL ? SMP_IN_PROMPT : SMP_ANYWHERE;
        add_field(builder, fields[role], NULL, model);
    }
    model.kind = SMP_MARKER_TURN + (int)SAMPLER_ROLE_USER;
    model.place = SMP_ANYWHERE;
    const bool has_turn = add_field(builder, format->turn, NULL, model);
    for (size_t at = 0; has_turn && at < SMP_COUNT_OF(roles); at++) {
        model.kind = (uint8_t)(SMP_MARKER_TURN + (int)roles[at].role);
        model.place = roles[at].role == SAMPLER_ROLE_ASSISTANT ? SMP_ANYWHERE : SMP_IN_PROMPT;
        add_field(builder, format->turn, roles[at].name, model);
    }
}

/* Adds the markers of a format's thoughts or of its calls, if the vocabulary can start one. */
static bool add_span_markers(list_builder *builder, const smp_chat_format *format,
                             const char *starts, const char *ends, smp_marker model) {
    bool *found = &builder->list->found[model.kind];
    if ((format->is_fallback && *found) || !add_field(builder, starts, NULL, model)) {
        return false;
    }
    *found |= !format->is_fallback;
    model.kind++;
    add_field(builder, ends, NULL, model);
    return true;
}

static void add_format_spans(list_builder *builder, const smp_chat_format *format,
                             smp_marker model) {
    model.kind = SMP_MARKER_THOUGHT_START;
    if (add_span_markers(builder, format, format->thought_start, format->thought_end, model)) {
        const size_t at = builder->list->symbol_count;
        const char *ends = format->thought_end;
        add_notation(builder, piece_of(format->before_end));
        model.at = builder->list->symbol_count;
        add_notation(builder, take_notation(&ends));
        const smp_marker end = measured(builder, model);
        add_notation(builder, piece_of(format->after_end));
        add_closing(builder, at, end);
    }
    model.kind = SMP_MARKER_CALL_START;
    add_span_markers(builder, format, format->call_start, format->call_end, model);
    model.kind = SMP_MARKER_FRAMING;
    add_field(builder, format->framing, NULL, model);
}

/* ---- Given markers ---- */

/* A token goes by id if it is special, or if a format's marker has it. */
static void add_given_text(list_builder *builder, const uint8_t *bytes, size_t length) {
    for (size_t at = 0; at < length;) {
        const smp_ids by_id = {builder->list->by_id, builder->list->by_id_count};
        const sampler_token token =
            smp_named_token_at(&builder->named, (smp_piece){bytes + at, length - at});
        if (smp_vocab_is_special(builder->vocab, token) || smp_id_set_has(by_id, token)) {
            add_token_by_id(builder, token);
            at += smp_vocab_spelling(builder->vocab, token).length;
        } else {
            add_symbol(builder, bytes[at++]);
        }
    }
}

/* How many bytes at the start of `text` are the letters of `notation`, or 0. */
static size_t letters_matched(smp_piece notation, const uint8_t *text, size_t length) {
    size_t matched = 0;
    for (size_t at = 0; at < notation.length; at++) {
        if (notation.bytes[at] != '{' && notation.bytes[at] != '}' &&
            (matched == length || text[matched++] != notation.bytes[at])) {
            return 0;
        }
    }
    return matched;
}

/* A given end may have words around its marker, as in "Time is up.</think>". The marker is some
 * known format's, or else a special token that follows words. If more special tokens follow that,
 * they frame the answer, and only a format's own markers would keep them out of its text. */
static smp_piece marker_within(const list_builder *builder, smp_list_entry end,
                               bool finds_formats) {
    smp_piece found = {end.bytes, 0};
    bool has_special = false;
    for (size_t at = 0; at < end.length; at++) {
        const smp_piece rest = {end.bytes + at, end.length - at};
        const sampler_token token = smp_named_token_at(&builder->named, rest);
        const bool is_special = smp_vocab_is_special(builder->vocab, token);
        if (found.length > 0 && is_special && !finds_formats &&
            rest.bytes >= found.bytes + found.length) {
            return (smp_piece){end.bytes, end.length};
        }
        const smp_chat_format *format = NULL;
        for (size_t index = 0; found.length == 0 && (format = smp_chat_format_at(index)); index++) {
            const char *ends = format->thought_end;
            found = (smp_piece){rest.bytes,
                                letters_matched(take_notation(&ends), rest.bytes, rest.length)};
        }
        if (found.length == 0 && is_special && at > 0 && !has_special) {
            found.length = smp_vocab_spelling(builder->vocab, token).length;
        }
        has_special |= is_special;
    }
    return found.length > 0 ? found : (smp_piece){end.bytes, end.length};
}

/* A given marker that has a turn opener within it could never match while that one counts. */
static void drop_openers_within(list_builder *builder, smp_marker given) {
    smp_marker_list *list = builder->list;
    for (size_t at = given.at; at < given.at + given.length; at++) {
        for (size_t known = 0;
             list->symbols[at] >= SMP_FIRST_ID_SYMBOL && known < builder->known_count; known++) {
            smp_marker *opener = &list->markers[known];
            if (opener->kind >= SMP_MARKER_TURN && list->symbols[opener->at] == list->symbols[at]) {
                opener->place = SMP_NOWHERE;
            }
        }
    }
}

/* Returns whether it is one of the formats' markers, which then stands for it. The first end marker
 * is the one to force, unless it is just a format's. */
static bool add_given(list_builder *builder, smp_list_entry entry, smp_marker marker,
                      bool is_first_end, bool finds_formats) {
    smp_marker_list *list = builder->list;
    const size_t at = marker.at = list->symbol_count;
    marker.is_run = entry.ids != NULL;
    if (marker.is_run) {
        for (size_t index = 0; index < entry.length; index++) {
            add_symbol(builder, smp_id_symbol(entry.ids[index]));
        }
        marker = measured(builder, marker);
    } else {
        const smp_piece within = is_first_end ? marker_within(builder, entry, finds_formats)
                                              : (smp_piece){entry.bytes, entry.length};
        const size_t before = (size_t)(within.bytes - entry.bytes);
        add_given_text(builder, entry.bytes, before);
        marker.at = list->symbol_count;
        add_given_text(builder, within.bytes, within.length);
        marker = measured(builder, marker);
        add_given_text(builder, within.bytes + within.length,
                       entry.length - before - within.length);
    }
    smp_marker *twin = builder->lacks_memory ? NULL : known_twin(builder, marker);
    const bool is_known = twin != NULL;
    if (is_known) {
        twin->is_also_given = true;
    }
    if (is_first_end && (!is_known || list->symbol_count - at > marker.length)) {
        list->closing_count = 0;
        add_closing(builder, at, marker);
    }
    if (!is_known) {
        drop_openers_within(builder, marker);
        add_marker(builder, marker);
    }
    return is_known;
}

/* Given markers replace the formats' of their kind, unless one of them is among those. */
static void add_given_kind(list_builder *builder, smp_list given, size_t kind, bool finds_formats) {
    bool keeps_known = given.count == 0;
    for (size_t at = 0; at < given.count; at++) {
        keeps_known |=
            add_given(builder, smp_list_at(given, at), (smp_marker){.kind = (uint8_t)kind},
                      kind == SMP_MARKER_THOUGHT_END && at == 0, finds_formats);
        builder->list->found[kind] = true;
    }
    for (size_t at = 0; !keeps_known && at < builder->known_count; at++) {
        if (builder->list->markers[at].kind == kind) {
            builder->list->markers[at].place = SMP_NOWHERE;
        }
    }
}

bool smp_marker_list_create(smp_marker_list *list, const sampler_vocab *vocab,
                            const smp_list given[SMP_GIVEN_KINDS], bool finds_formats) {
    *list = (smp_marker_list){0};
    list_builder builder = {.list = list, .vocab = vocab};
    builder.lacks_memory = !smp_named_tokens_collect(&builder.named, vocab);
    const smp_chat_format *format = NULL;
    for (size_t at = 0; smp_vocab_has_bytes(vocab) && (format = smp_chat_format_at(at)); at++) {
        const smp_marker model = {.format = (uint16_t)(at + 1)};
        if (has_tokens_of(&builder, piece_of(format->needs))) {
            add_turn_openers(&builder, format, model);
            if (finds_formats) {
                add_format_spans(&builder, format, model);
            }
        }
    }
    for (size_t kind = 0; kind < SMP_GIVEN_KINDS; kind++) {
        add_given_kind(&builder, given[kind], kind, finds_formats);
    }
    smp_release(&vocab->allocator, builder.named.sorted);
    return !builder.lacks_memory;
}

void smp_marker_list_release(smp_marker_list *list, const sampler_allocator *allocator) {
    smp_release(allocator, list->markers);
    smp_release(allocator, list->symbols);
    smp_release(allocator, list->closings);
    smp_release(allocator, list->by_id);
}
