/* What an escape does to a row. It bans, since no finite penalty moves logits that have collapsed
 * onto the loop. Where the last tokens are new, the row is left as it is. */
#include "candidates/candidates.h"
#include "control/escape.h"
#include "loop/repeat.h"

/* How many tokens the bans last. They are all new, unless a mask forces a repeat. */
enum { BAN_TOKENS = 64 };

/* How long a repeat may grow. Breaking one inside a word misspells it, so that waits longer. */
enum { BAN_PHRASE = 2, BAN_PHRASE_IN_WORD = 8 };

/* Phrases from further back are forgotten, which bounds the cost of a step. */
enum { BAN_REACH = 2 * SMP_MAX_PERIOD };

/* A model that can only repeat itself has often said all it had to. */
#define ESCAPE_END_BONUS 4.0

bool smp_escape_is_banning(const smp_control *control) {
    const smp_event *event = smp_events_latest(control->log, control->history);
    return event != NULL && control->history->length - event->history_length < BAN_TOKENS &&
           control->rules->loop_action == SMP_LOOP_ACTION_ESCAPE;
}

static bool may_continue_a_word(const sampler_vocab *vocab, sampler_token token) {
    const smp_piece piece = smp_vocab_piece(vocab, token);
    const uint8_t first = piece.length > 0 ? piece.bytes[0] : ' ';
    return first >= 0x80 || (unsigned)((first | 0x20) - 'a') < 26 || (unsigned)(first - '0') < 10;
}

/* Bans each token that would go on with a phrase said since `start`. Returns whether there was one.
 */
static bool ban_repeated_phrases(const sampler_vocab *vocab, const sampler_token *output,
                                 size_t start, size_t length, smp_candidates *candidates) {
    bool banned = false;
    const size_t from = length - smp_min_size(length - start, BAN_REACH);
    for (size_t next = from + 1; next < length; next++) {
        size_t matched = 0;
        while (matched < smp_min_size(next, BAN_PHRASE_IN_WORD) &&
               output[next - 1 - matched] == output[length - 1 - matched]) {
            matched++;
        }
        if (matched == BAN_PHRASE_IN_WORD ||
            (matched >= BAN_PHRASE && !may_continue_a_word(vocab, output[next]))) {
            smp_candidates_ban(candidates, output[next]);
            banned = true;
        }
    }
    return banned;
}

/* Bans the token that the loop would go on with. Returns whether the output is still in the loop.
 */
static bool ban_next_token(const smp_history *history, const sampler_escape *escape,
                           smp_candidates *candidates) {
    const size_t length = smp_output_length(history);
    const size_t period = escape->loop.period;

    /* Once the output has left the loop, it takes a phrase to be back in it. */
    const size_t from = length - smp_min_size(length - escape->resumed_at, BAN_PHRASE_IN_WORD);
    if (smp_repeat_extend(smp_output(history), period, from, length) > from) {
        return false;
    }
    smp_candidates_ban(candidates, smp_output(history)[length - period]);
    return true;
}

/* Several escapes may have been rewound to here, and each knows a token that led into a loop. */
static void ban_entry_tokens(const smp_event_log *log, size_t length, smp_candidates *candidates) {
    for (size_t at = log->count; at > 0 && log->events[at - 1].history_length == length; at--) {
        smp_candidates_ban(candidates, log->events[at - 1].entry_token);
    }
}

static void favour_the_end(const smp_stopping *rules, smp_candidates *candidates) {
    for (size_t at = 0; !rules->ignores_end_tokens && at < rules->end_tokens.count; at++) {
        smp_candidates_add(candidates, rules->end_tokens.ids[at], ESCAPE_END_BONUS);
    }
}

void smp_escape_ban(const smp_control *control, bool with_phrases, smp_candidates *candidates) {
    const smp_history *history = control->history;
    const sampler_escape *escape = &smp_events_latest(control->log, history)->escape;
    bool banned = ban_next_token(history, escape, candidates);
    if (with_phrases) {
        ban_entry_tokens(control->log, history->length, candidates);
        banned |= ban_repeated_phrases(control->vocab, smp_output(history), escape->loop.start,
                                       smp_output_length(history), candidates);
    }
    if (banned) {
        favour_the_end(control->rules, candidates);
    }
}
