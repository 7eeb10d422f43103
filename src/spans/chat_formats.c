#include "spans/chat_formats.h"

#include <string.h>

/* DeepSeek spells its tokens with U+FF5C for a bar, and U+2581 for a space. */
#define SMP_BAR "\xEF\xBD\x9C"
#define SMP_GAP "\xE2\x96\x81"
#define SMP_DEEPSEEK_CALLS(edge) "<" SMP_BAR "tool" SMP_GAP "calls" SMP_GAP edge SMP_BAR ">"
#define SMP_DSML SMP_BAR "DSML" SMP_BAR

/* A marker counts if the vocabulary has `token`. Formats with tokens of their own come first, since
 * a thought is closed with the first end marker that counts. */
static const struct known_marker {
    const char *token;
    smp_marker_kind kind;
    const char *marker;
} KNOWN_MARKERS[] = {
    /* gpt-oss */
    {"<|channel|>", SMP_MARKER_REASONING_START, "<|channel|>analysis<|message|>"},
    {"<|channel|>", SMP_MARKER_REASONING_END, "<|end|>"},
    {"<|channel|>", SMP_MARKER_TOOL_CALL_START, "<|channel|>commentary to="},
    {"<|channel|>", SMP_MARKER_TOOL_CALL_START, "<|channel|>analysis to="},
    {"<|channel|>", SMP_MARKER_TOOL_CALL_START, " to=functions."},
    {"<|channel|>", SMP_MARKER_TOOL_CALL_END, "<|call|>"},
    {"<|channel|>", SMP_MARKER_HEADER, "<|start|>assistant"},
    {"<|channel|>", SMP_MARKER_HEADER, "<|channel|>final<|message|>"},
    {"<|channel|>", SMP_MARKER_HEADER, "<|channel|>commentary<|message|>"},
    /* Gemma 4 */
    {"<channel|>", SMP_MARKER_REASONING_START, "<|channel>thought\n"},
    {"<channel|>", SMP_MARKER_REASONING_END, "<channel|>"},
    {"<tool_call|>", SMP_MARKER_TOOL_CALL_START, "<|tool_call>"},
    {"<tool_call|>", SMP_MARKER_TOOL_CALL_END, "<tool_call|>"},
    /* Mistral, whose call lasts until the next one or an end token */
    {"[/THINK]", SMP_MARKER_REASONING_START, "[THINK]"},
    {"[/THINK]", SMP_MARKER_REASONING_END, "[/THINK]"},
    {"[TOOL_CALLS]", SMP_MARKER_TOOL_CALL_START, "[TOOL_CALLS]"},
    {"[TOOL_CALLS]", SMP_MARKER_NEXT_CALL, "[TOOL_CALLS]"},
    /* Qwen and DeepSeek */
    {"</think>", SMP_MARKER_REASONING_START, "<think>"},
    {"</think>", SMP_MARKER_REASONING_END, "</think>"},
    {"</tool_call>", SMP_MARKER_TOOL_CALL_START, "<tool_call>"},
    {"</tool_call>", SMP_MARKER_TOOL_CALL_END, "</tool_call>"},
    {SMP_DEEPSEEK_CALLS("end"), SMP_MARKER_TOOL_CALL_START, SMP_DEEPSEEK_CALLS("begin")},
    {SMP_DEEPSEEK_CALLS("end"), SMP_MARKER_TOOL_CALL_END, SMP_DEEPSEEK_CALLS("end")},
    {SMP_DSML, SMP_MARKER_TOOL_CALL_START, "<" SMP_DSML "function_calls>"},
    {SMP_DSML, SMP_MARKER_TOOL_CALL_END, "</" SMP_DSML "function_calls>"},
    {SMP_DSML, SMP_MARKER_TOOL_CALL_START, "<" SMP_DSML "tool_calls>"},
    {SMP_DSML, SMP_MARKER_TOOL_CALL_END, "</" SMP_DSML "tool_calls>"},
};

_Static_assert(SMP_COUNT_OF(KNOWN_MARKERS) <= SMP_MOST_KNOWN_MARKERS, "each marker has a bit");

uint32_t smp_known_markers_in(const sampler_vocab *vocab) {
    bool begins_a_token[256] = {false};
    for (size_t at = 0; at < SMP_COUNT_OF(KNOWN_MARKERS); at++) {
        begins_a_token[(uint8_t)KNOWN_MARKERS[at].token[0]] = true;
    }
    uint32_t found = 0;
    for (size_t id = 0; id < vocab->piece_count; id++) {
        const smp_piece piece = smp_vocab_spelling(vocab, (sampler_token)id);
        if (piece.length == 0 || !begins_a_token[piece.bytes[0]]) {
            continue;
        }
        for (size_t at = 0; at < SMP_COUNT_OF(KNOWN_MARKERS); at++) {
            const char *token = KNOWN_MARKERS[at].token;
            if (strlen(token) == piece.length && memcmp(token, piece.bytes, piece.length) == 0) {
                found |= UINT32_C(1) << at;
            }
        }
    }
    return found;
}

size_t smp_known_markers(uint32_t found, smp_marker_kind kind, smp_list_entry *entries) {
    size_t count = 0;
    for (size_t at = 0; at < SMP_COUNT_OF(KNOWN_MARKERS); at++) {
        const char *marker = KNOWN_MARKERS[at].marker;
        if ((found >> at & 1) && KNOWN_MARKERS[at].kind == kind) {
            entries[count++] = (smp_list_entry){(const uint8_t *)marker, NULL, strlen(marker)};
        }
    }
    return count;
}
