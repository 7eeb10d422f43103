#include "spans/script.h"

#include "base/memory.h"

/* The script's offsets are chained by the bytes that begin there, so that a piece is compared only
 * where it may fit. Single bytes have the first 256 chains, and pairs are hashed to the others. */
enum { BYTE_CHAINS = 256, PAIR_CHAINS = 4096 };

static size_t pair_chain(size_t first, size_t second) {
    return BYTE_CHAINS + (first * 131 + second) % PAIR_CHAINS;
}

typedef struct speller {
    smp_script *script;
    const sampler_vocab *vocab;
    smp_ids by_id;
    smp_ids end_tokens;
    size_t message_length;

    /* Offset n has two links: 2n for its byte and 2n + 1 for its pair. These hold a link's number
     * plus 1, or 0 at a chain's end. */
    uint32_t *firsts;
    uint32_t *links;
} speller;

static bool is_byte(smp_symbol symbol) {
    return symbol >= 0 && symbol < SMP_FIRST_ID_SYMBOL;
}

/* Returns where the text begins. */
static uint32_t append_text(smp_script *script, const smp_symbol *symbols, const uint8_t *bytes,
                            size_t length) {
    const uint32_t start = (uint32_t)script->step_count;
    for (size_t at = 0; at <= length; at++) {
        const smp_symbol symbol = at == length      ? SMP_SYMBOL_BREAK
                                  : symbols != NULL ? symbols[at]
                                                    : bytes[at];
        const bool is_id = symbol >= SMP_FIRST_ID_SYMBOL;
        script->steps[script->step_count++] = (smp_script_step){
            symbol, is_id ? symbol - SMP_FIRST_ID_SYMBOL : -1, start + (uint32_t)at + is_id};
    }
    return start;
}

static void chain_offsets(speller *spelling) {
    const smp_script_step *steps = spelling->script->steps;
    for (uint32_t link = 0; link < 2 * spelling->script->step_count; link++) {
        const smp_script_step *step = &steps[link / 2];
        if (is_byte(step->symbol) && (link % 2 == 0 || is_byte(step[1].symbol))) {
            uint32_t *first = &spelling->firsts[link % 2 == 0 ? (size_t)step->symbol
                                                              : pair_chain((size_t)step->symbol,
                                                                           (size_t)step[1].symbol)];
            spelling->links[link] = *first;
            *first = link + 1;
        }
    }
}

/* A message is a user's text, so it is never spelt with a token that has a meaning of its own. */
static bool may_spell(const speller *spelling, sampler_token token, size_t at) {
    return !smp_id_set_has(spelling->by_id, token) &&
           (at >= spelling->message_length || (!smp_vocab_is_special(spelling->vocab, token) &&
                                               !smp_id_set_has(spelling->end_tokens, token)));
}

/* Of equal pieces the highest id wins, since byte-fallback tokens come first. */
static void try_piece(const speller *spelling, sampler_token token, smp_piece piece) {
    const size_t chain =
        piece.length == 1 ? piece.bytes[0] : pair_chain(piece.bytes[0], piece.bytes[1]);
    for (uint32_t link = spelling->firsts[chain]; link > 0; link = spelling->links[link - 1]) {
        const size_t at = (link - 1) / 2;
        smp_script_step *step = &spelling->script->steps[at];
        size_t same = 0;
        while (at + piece.length >= step->next && same < piece.length &&
               step[same].symbol == piece.bytes[same]) {
            same++;
        }
        if (same == piece.length && may_spell(spelling, token, at)) {
            step->token = token;
            step->next = (uint32_t)(at + piece.length);
        }
    }
}

static void spell_script(speller *spelling) {
    chain_offsets(spelling);
    for (sampler_token id = 0; (size_t)id < spelling->vocab->piece_count; id++) {
        const smp_piece piece = smp_vocab_spelling(spelling->vocab, id);
        if (piece.length > 0) {
            try_piece(spelling, id, piece);
        }
    }
    smp_script_step *steps = spelling->script->steps;
    for (size_t at = spelling->script->step_count; at-- > 0;) {
        const smp_script_step *next = &steps[steps[at].next];
        if (next->token < 0 && next->symbol != SMP_SYMBOL_BREAK) {
            steps[at].token = -1;
        }
    }
}

static uint32_t tokens_from(const smp_script *script, uint32_t at) {
    uint32_t count = 0;
    for (; script->steps[at].token >= 0; at = script->steps[at].next) {
        count++;
    }
    return count;
}

bool smp_script_create(smp_script *script, const sampler_vocab *vocab, const smp_marker_list *list,
                       smp_piece message, smp_ids end_tokens) {
    size_t length = message.length + 1;
    for (size_t at = 0; at < list->closing_count; at++) {
        length += list->closings[at].length + list->closings[at].end.length + 2;
    }
    const sampler_allocator *allocator = &vocab->allocator;
    speller spelling = {script, vocab, {list->by_id, list->by_id_count}, end_tokens, message.length,
                        NULL,   NULL};
    *script = (smp_script){
        .steps = smp_allocate(allocator, length, sizeof *script->steps),
        .closings = smp_allocate(allocator, list->closing_count, sizeof *script->closings)};
    if (script->steps != NULL && script->closings != NULL) {
        spelling.firsts = smp_allocate_zeroed(allocator, BYTE_CHAINS + PAIR_CHAINS + 2 * length,
                                              sizeof(uint32_t));
    }
    if (spelling.firsts == NULL) {
        return false;
    }
    spelling.links = spelling.firsts + BYTE_CHAINS + PAIR_CHAINS;
    append_text(script, NULL, message.bytes, message.length);
    for (; script->closing_count < list->closing_count; script->closing_count++) {
        const smp_closing_text *text = &list->closings[script->closing_count];
        append_text(script, list->symbols + text->end.at, NULL, text->end.length);
        const uint32_t start = append_text(script, list->symbols + text->at, NULL, text->length);
        script->closings[script->closing_count] =
            (smp_closing){start,
                          start + (uint32_t)(text->end.at - text->at),
                          (uint32_t)text->end.length,
                          0,
                          text->format,
                          text->end.is_run};
    }
    spell_script(&spelling);
    smp_release(allocator, spelling.firsts);

    script->message_tokens = tokens_from(script, 0);
    for (size_t at = 0; at < script->closing_count; at++) {
        smp_closing *closing = &script->closings[at];
        if (script->steps[closing->start].token < 0) {
            /* The bare marker lies just before the whole text. */
            closing->start = closing->marker_at = closing->start - closing->marker_length - 1;
        }
        closing->token_count = tokens_from(script, closing->start);
    }
    return true;
}
