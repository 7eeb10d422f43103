/* What an escape does to a row. It bans, since no finite penalty moves logits that have collapsed
 * onto the loop. Where the last tokens are new, the row is left as it is. */
#include "loop/repeat.h"
#include "sequence/escape.h"

/* How many tokens the pressure lasts. They are all new, unless a mask forces a repeat. */
enum { PRESSURE_TOKENS = 64 };

/* How long a repeat may grow. Breaking one inside a word misspells it, so that waits longer. */
enum { PRESSURE_PHRASE = 2, PRESSURE_PHRASE_IN_WORD = 8 };

/* Phrases from further back are forgotten, which bounds the cost of a step. */
enum { PRESSURE_REACH = 2 * SMP_MAX_PERIOD };

/* A model that can only repeat itself has often said all it had to. */
#define PRESSURE_END_BONUS 4.0

smp_pressure smp_escape_pressure(const sampler_state *sampler) {
    const smp_escape *escape = smp_latest_escape(&sampler->record);
    return escape != NULL &&
                   sampler->record.history.length - escape->history_length < PRESSURE_TOKENS &&
                   smp_chain_of(sampler)->stopping->loop_action == SMP_LOOP_ACTION_ESCAPE
               ? SMP_PRESSURE_PHRASES
               : SMP_PRESSURE_NONE;
}

static bool may_continue_a_word(const sampler_vocab *vocab, sampler_token token) {
    const smp_piece piece = smp_vocab_piece(vocab, token);
    const uint8_t first = piece.length > 0 ? piece.bytes[0] : ' ';
    return first >= 0x80 || (unsigned)((first | 0x20) - 'a') < 26 || (unsigned)(first - '0') < 10;
}

/* Each of these returns whether it banned anything. */
static bool ban_repeated_phrases(const sampler_vocab *vocab, const sampler_token *output,
                                 size_t start, size_t length, smp_candidates *candidates) {
    bool banned = false;
    const size_t from = length - smp_min_size(length - start, PRESSURE_REACH);
    for (size_t next = from + 1; next < length; next++) {
        size_t matched = 0;
        while (matched < smp_min_size(next, PRESSURE_PHRASE_IN_WORD) &&
               output[next - 1 - matched] == output[length - 1 - matched]) {
            matched++;
        }
        if (matched == PRESSURE_PHRASE_IN_WORD ||
            (matched >= PRESSURE_PHRASE && !may_continue_a_word(vocab, output[next]))) {
            smp_candidates_ban(candidates, output[next]);
            banned = true;
        }
    }
    return banned;
}

static bool ban_next_token(const smp_record *record, smp_candidates *candidates) {
    const smp_history *history = &record->history;
    const sampler_escape *escape = &smp_latest_escape(record)->report;
    const size_t length = smp_output_length(history);
    const size_t period = escape->loop.period;

    /* Once the output has left the loop, it takes a phrase to be back in it. */
    const size_t from = length - smp_min_size(length - escape->resumed_at, PRESSURE_PHRASE_IN_WORD);
    if (smp_repeat_extend(smp_output(history), period, from, length) > from) {
        return false;
    }
    smp_candidates_ban(candidates, smp_output(history)[length - period]);
    return true;
}

/* Several escapes may have been rewound to here, and each knows a token that led into a loop. */
static void ban_ways_in(const smp_record *record, smp_candidates *candidates) {
    for (size_t at = record->escape_count;
         at > 0 && record->escapes[at - 1].history_length == record->history.length; at--) {
        smp_candidates_ban(candidates, record->escapes[at - 1].way_in);
    }
}

static void favour_the_end(const smp_stopping *rules, smp_candidates *candidates) {
    for (size_t at = 0; !rules->ignores_end_tokens && at < rules->end_tokens.count; at++) {
        smp_entry *entry = smp_candidates_touch(candidates, rules->end_tokens.ids[at]);
        if (entry != NULL) {
            smp_move_logit(candidates, entry, entry->logit, entry->logit + PRESSURE_END_BONUS);
        }
    }
}

void smp_escape_press(const sampler_state *sampler, smp_pressure pressure,
                      smp_candidates *candidates) {
    const smp_record *record = &sampler->record;
    const sampler_chain *chain = smp_chain_of(sampler);
    bool banned = ban_next_token(record, candidates);
    if (pressure == SMP_PRESSURE_PHRASES) {
        ban_ways_in(record, candidates);
        banned |= ban_repeated_phrases(chain->vocab, smp_output(&record->history),
                                       smp_latest_escape(record)->report.loop.start,
                                       smp_output_length(&record->history), candidates);
    }
    if (banned) {
        favour_the_end(chain->stopping, candidates);
    }
}
