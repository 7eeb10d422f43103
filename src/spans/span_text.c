#include "spans/span_text.h"

#include "base/bits.h"

static const smp_span_mark *output_marks(const smp_control *control) {
    return control->tracker->spans.marks + control->history->output_start;
}

static size_t switches_within(const smp_control *control, size_t tokens) {
    return output_marks(control)[tokens].switches - output_marks(control)->switches;
}

/* Where the output's marker with this number, counting from 1, lies in the text. */
static smp_span_text marker_text(const smp_control *control, size_t number) {
    size_t length = 1;
    for (size_t high = smp_output_length(control->history); length < high;) {
        const size_t middle = length + (high - length) / 2;
        if (switches_within(control, middle) < number) {
            length = middle + 1;
        } else {
            high = middle;
        }
    }
    const smp_history *history = control->history;
    const smp_text *text = &control->tracker->text;
    const smp_switch found =
        smp_spans_switch(&control->tracker->spans, history->tokens, history->output_start + length,
                         output_marks(control)->switches + number);
    const size_t first = length - smp_min_size(found.run_length, length);
    return (smp_span_text){found.span,
                           smp_text_offset_before(text, smp_output(history), first, found.start),
                           smp_text_offset_before(text, smp_output(history), length, found.end)};
}

/* Where the text ends before a marker that the shown tokens have begun, and may yet complete. */
static uint64_t end_before_partial_marker(const smp_control *control, size_t tokens) {
    const smp_span_mark *mark = &output_marks(control)[tokens];
    const smp_span_exits *exits = &control->tracker->spans.markers->exits[mark->span];
    const smp_text *text = &control->tracker->text;
    const size_t ids = exits->runs.nodes != NULL ? exits->runs.nodes[mark->run_node].partial : 0;
    const size_t bytes =
        exits->strings.nodes != NULL ? exits->strings.nodes[mark->string_node].partial : 0;
    return smp_min_u64(smp_text_end(text, tokens - smp_min_size(ids, tokens)),
                       smp_text_offset_before(text, smp_output(control->history), tokens, bytes));
}

size_t smp_span_text_count(const smp_control *control, smp_shown shown) {
    if (control->tracker->spans.marks == NULL) {
        return 1;
    }
    size_t switches = switches_within(control, shown.tokens);
    while (switches > 0 && marker_text(control, switches).start > shown.bytes) {
        switches--;
    }
    return switches + 1;
}

smp_span_text smp_span_text_at(const smp_control *control, smp_shown shown, size_t index) {
    smp_span_text found = {SAMPLER_SPAN_ANSWER, 0, 0};
    if (index >= smp_span_text_count(control, shown)) {
        return found;
    }
    found.end = shown.bytes;
    if (control->tracker->spans.marks == NULL) {
        return found;
    }
    found.span = (sampler_span)output_marks(control)->span;
    if (index > 0) {
        const smp_span_text opening = marker_text(control, index);
        found.span = opening.span;
        found.start = opening.end;
    }
    if (index < switches_within(control, shown.tokens)) {
        found.end = smp_min_u64(found.end, marker_text(control, index + 1).start);
    } else if (!shown.is_final) {
        found.end = smp_min_u64(found.end, end_before_partial_marker(control, shown.tokens));
    }
    found.start = smp_min_u64(found.start, found.end);
    return found;
}
