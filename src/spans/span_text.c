#include "spans/span_text.h"

#include "base/bits.h"

/* One history's spans and text, and the scanner's state after the tokens that are shown. */
typedef struct span_reader {
    const smp_spans *spans;
    const smp_text *text;
    const smp_history *history;
    smp_span_state last;
} span_reader;

static span_reader start_reading(const smp_spans *spans, const smp_text *text,
                                 const smp_history *history, smp_shown shown) {
    span_reader reader = {spans, text, history, {0}};
    if (spans->markers != NULL && spans->markers->has_spans) {
        reader.last = smp_spans_state_at(spans, history->tokens,
                                         history->output_start + shown.tokens, 0, SIZE_MAX);
    }
    return reader;
}

/* A state whose latest marker is the output's with this number, counting from 1. */
static smp_span_state state_with_marker(const span_reader *reader, size_t number) {
    return number == reader->last.turn.markers
               ? reader->last
               : smp_spans_state_at(reader->spans, reader->history->tokens, reader->last.length,
                                    reader->history->output_start, number);
}

static uint64_t text_offset_of(const span_reader *reader, smp_point point) {
    const size_t start = reader->history->output_start;
    return smp_text_offset_before(reader->text, smp_output(reader->history),
                                  smp_max_size(point.length, start) - start, point.before);
}

/* Where the text ends before a marker or a header that the shown tokens may yet complete. */
static uint64_t end_before_partial_marker(const span_reader *reader) {
    const smp_markers *markers = reader->spans->markers;
    const smp_span_state *state = &reader->last;
    if (state->length == state->turn.start || state->mode == SMP_MODE_HEADER) {
        return text_offset_of(reader, state->marker_end);
    }
    smp_point point = {state->length, 0};
    size_t symbols = smp_scan_partial_symbols(markers, state);
    for (; symbols > 0 && point.length > state->turn.start; point.length--) {
        const sampler_token token = reader->history->tokens[point.length - 1];
        const size_t size =
            smp_goes_by_id(markers, token) ? 1 : smp_vocab_spelling(markers->vocab, token).length;
        if (size > symbols) {
            point.before = (uint32_t)symbols;
            break;
        }
        symbols -= size;
    }
    const smp_match_node *runs = markers->runs[state->mode].nodes;
    const smp_point run = {state->length - (runs != NULL ? runs[state->run_node].partial : 0U), 0};
    return smp_min_u64(text_offset_of(reader, point), text_offset_of(reader, run));
}

/* A stop string may have cut the text short of the last markers. */
static size_t markers_shown(const span_reader *reader, smp_shown shown) {
    size_t count = reader->last.turn.markers;
    while (count > 0 &&
           text_offset_of(reader, state_with_marker(reader, count).marker_start) > shown.bytes) {
        count--;
    }
    return count;
}

size_t smp_span_text_count(const smp_spans *spans, const smp_text *text, const smp_history *history,
                           smp_shown shown) {
    const span_reader reader = start_reading(spans, text, history, shown);
    return markers_shown(&reader, shown) + 1;
}

smp_span_text smp_span_text_at(const smp_spans *spans, const smp_text *text,
                               const smp_history *history, smp_shown shown, size_t index) {
    const span_reader reader = start_reading(spans, text, history, shown);
    if (index > markers_shown(&reader, shown)) {
        return (smp_span_text){SAMPLER_SPAN_ANSWER, 0, 0};
    }
    const smp_span_state opening = state_with_marker(&reader, index);
    uint64_t end = shown.bytes;
    if (index < reader.last.turn.markers) {
        end = smp_min_u64(
            end, text_offset_of(&reader, state_with_marker(&reader, index + 1).marker_start));
    } else if (!shown.is_final && reader.last.length > 0) {
        end = smp_min_u64(end, end_before_partial_marker(&reader));
    }
    const uint64_t start = index > 0 ? text_offset_of(&reader, opening.marker_end) : 0;
    return (smp_span_text){smp_span_of(&opening), smp_min_u64(start, end), end};
}
