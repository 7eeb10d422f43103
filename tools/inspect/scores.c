#include "scores.h"

#include "text.h"

#include <string.h>

enum { EVIDENCE_COLUMN = 30, ROW_BYTES = 56 };

json_t *evidence_names(uint32_t evidence) {
    static const struct {
        sampler_evidence bit;
        const char *name;
    } names[] = {
        {SAMPLER_EVIDENCE_VERBATIM, "verbatim"},     {SAMPLER_EVIDENCE_NUMBERED, "numbered"},
        {SAMPLER_EVIDENCE_PHRASES, "phrases"},       {SAMPLER_EVIDENCE_BLANKS, "blanks"},
        {SAMPLER_EVIDENCE_SCORE, "score"},           {SAMPLER_EVIDENCE_LENGTH, "length"},
        {SAMPLER_EVIDENCE_FEW_COPIES, "few_copies"}, {SAMPLER_EVIDENCE_USES_PROMPT, "uses_prompt"},
        {SAMPLER_EVIDENCE_ASKED_FOR, "asked_for"},   {SAMPLER_EVIDENCE_PATIENCE, "patience"}};
    json_t *list = json_array();
    for (size_t at = 0; at < sizeof names / sizeof *names; at++) {
        if ((evidence & (uint32_t)names[at].bit) != 0) {
            json_array_append_new(list, json_string(names[at].name));
        }
    }
    return list;
}

void note_score(json_t *scores, size_t length, int32_t score, uint32_t evidence) {
    if (scores == NULL) {
        return;
    }
    const json_t *last = json_array_get(scores, json_array_size(scores) - 1);
    json_t *names = evidence_names(evidence);
    const bool is_same = last != NULL ? json_equal(json_array_get(last, 2), names) : evidence == 0;
    if (!is_same || json_integer_value(json_array_get(last, 1)) != score) {
        json_array_append_new(scores, json_pack("[IiO]", (json_int_t)length, (int)score, names));
    }
    json_decref(names);
}

bool report_scores(const sampler_chain *chain, const sampler_state *sampler, json_t *reply,
                   sampler_error *error) {
    const sampler_token *history = sampler_history(sampler);
    const size_t length = sampler_output_length(sampler);
    const size_t prompt_length = sampler_history_length(sampler) - length;
    json_t *scores = json_array();
    json_object_set_new(reply, "scores", scores);
    sampler_detector *detector = NULL;
    bool served = !sampler_detector_create(chain, &detector, error) &&
                  !sampler_detector_set_prompt(detector, history, prompt_length, error);
    for (size_t at = 0; served && at < length; at++) {
        served = !sampler_detector_accept(detector, history[prompt_length + at], error);
        note_score(scores, at + 1, sampler_detector_score(detector),
                   sampler_detector_evidence(detector));
    }
    sampler_detector_destroy(detector);
    return served;
}

/* `change` is an entry of `scores`, or null before the first. */
static void print_score(const json_t *change) {
    const json_t *names = json_array_get(change, 2);
    int width = printf(" %5lld ", (long long)json_integer_value(json_array_get(change, 1)));
    for (size_t at = 0; at < json_array_size(names); at++) {
        width += printf(" %s", json_string_value(json_array_get(names, at)));
    }
    (void)printf("%*s  ", width < 7 + EVIDENCE_COLUMN ? 7 + EVIDENCE_COLUMN - width : 0, "");
}

static size_t length_at_change(const json_t *scores, size_t index) {
    const json_t *change = json_array_get(scores, index);
    return change != NULL ? (size_t)json_integer_value(json_array_get(change, 0)) : SIZE_MAX;
}

static void print_changes(const json_t *scores) {
    for (size_t at = 0; at < json_array_size(scores); at++) {
        (void)printf("%6zu", length_at_change(scores, at));
        print_score(json_array_get(scores, at));
        (void)putchar('\n');
    }
}

/* A long line takes several rows, which end between characters. */
static void print_lines(const char *text, size_t length, const json_t *scores) {
    size_t changes = 0;
    for (size_t at = 1, start = 0, line = 1; at <= length; at++) {
        const bool ends_line = text[at - 1] == '\n';
        const bool is_full =
            at - start >= ROW_BYTES && text[at] != '\n' && (text[at] & 0xC0) != 0x80;
        changes += length_at_change(scores, changes) == at;
        if (ends_line || is_full || at == length) {
            (void)printf("%6zu", line);
            print_score(changes > 0 ? json_array_get(scores, changes - 1) : NULL);
            print_text(stdout, text + start, at - start - ends_line);
            (void)putchar('\n');
            line += ends_line;
            start = at;
        }
    }
}

void print_scores(const request *asked, const json_t *reply) {
    const json_t *scores = json_object_get(reply, "scores");
    const json_t *finished_at = json_object_get(reply, "finished_at");
    (void)printf("%6s score  %-*s%s\n",
                 asked->is_from_text       ? "line"
                 : asked->messages != NULL ? "byte"
                                           : "token",
                 EVIDENCE_COLUMN, "evidence", asked->is_from_text ? " text" : "");
    if (asked->is_from_text) {
        const json_t *text = json_object_get(json_array_get(asked->messages, 1), "content");
        print_lines(json_string_value(text),
                    finished_at != NULL ? (size_t)json_integer_value(finished_at)
                                        : json_string_length(text),
                    scores);
    } else {
        print_changes(scores);
    }
}
