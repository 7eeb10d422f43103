/* What an escape does to a row. It bans, since no finite penalty moves logits that have collapsed
 * onto the loop. Where the last tokens are new, the row is left as it is.
 *
 * A ban in the wrong place mangles the text: the model misspells a word to get round it, or leaves
 * a string unclosed. So in a loop of words, only the token that begins a word is banned, and never
 * that of a JSON key. A loop of digits or layout, or one without bytes, has no such places, and
 * there any token may be banned.
 *
 * A small model is back in a loop soon after the bans lift. So in prose, milder ones follow them:
 * the *recovery*. It ends as many answers as drawing flatter would, with likelier text. */
#include "guard/escape.h"
#include "text/words.h"

#include <string.h>

/* How many tokens the bans last. They are all new, unless a mask forces a repeat. */
enum { BAN_TOKENS = 64 };

/* How many tokens the recovery lasts, and how far back its bans look. */
enum { RECOVERY_TOKENS = 512 };

/* How long a repeat may grow. Where any token may be banned, one inside a word waits longer. */
enum { BAN_PHRASE = 2, RECOVERY_PHRASE = 3, BAN_PHRASE_IN_WORD = 8 };

/* The most tokens in a JSON key, and before an item's first word. */
enum { LONGEST_KEY_TOKENS = 6, LONGEST_LEAD_IN = 12 };

/* A model that can only repeat itself has often said all it had to. */
#define ESCAPE_END_BONUS 4.0

typedef struct escape_step {
    const smp_guard *guard;
    const smp_event *event;
    const sampler_token *tokens; /* the output */
    size_t length;
    size_t ban_count;
    bool is_mild; /* only the recovery's bans are left */
} escape_step;

static smp_piece piece_at(const escape_step *step, size_t position) {
    return smp_vocab_piece(step->guard->vocab, step->tokens[position]);
}

/* 0 at the output's start, and after a token without bytes. */
static uint8_t byte_before(const escape_step *step, size_t position) {
    const smp_piece before = position > 0 ? piece_at(step, position - 1) : (smp_piece){NULL, 0};
    return before.length > 0 ? before.bytes[before.length - 1] : 0;
}

static bool is_word_byte(uint8_t byte) {
    return byte >= 0x80 || (unsigned)((byte | 0x20) - 'a') < 26 || smp_is_ascii_digit(byte);
}

static bool may_continue_a_word(smp_piece piece) {
    return piece.length > 0 && is_word_byte(piece.bytes[0]);
}

/* Whether the word that begins at `position` is closed by a quote and a colon. Mild bans also spare
 * one with no quote, such as a key in YAML or a speaker's name, but not an item such as "7. Oak:".
 */
static bool is_key(const escape_step *step, size_t position) {
    const bool may_be_label = step->is_mild && byte_before(step, position) != '.';
    bool is_closed = false;
    for (size_t at = position; at < smp_min_size(position + LONGEST_KEY_TOKENS, step->length);
         at++) {
        const smp_piece piece = piece_at(step, at);
        for (size_t index = at == position ? 1 : 0; index < piece.length; index++) {
            const uint8_t byte = piece.bytes[index];
            if (is_closed || !(is_word_byte(byte) || byte == '_' || byte == '"')) {
                return (is_closed || may_be_label) && byte == ':';
            }
            is_closed = byte == '"';
        }
    }
    return false;
}

/* Whether the token at `position` begins a word that the model could choose otherwise. In scripts
 * without spaces, from U+3000 up, each character does. */
static bool begins_word(const escape_step *step, size_t position) {
    const smp_piece piece = piece_at(step, position);
    if (!smp_bytes_have_letter(piece.bytes, piece.length) || (piece.bytes[0] & 0xC0) == 0x80) {
        return false;
    }
    const bool after_word = is_word_byte(byte_before(step, position));
    const bool stands_apart = smp_is_blank(piece.bytes[0]) || piece.bytes[0] >= 0xE3;
    return (stands_apart || !after_word) && !is_key(step, position);
}

static bool begins_item(const escape_step *step, size_t position) {
    const sampler_token next = position < step->length ? step->tokens[position] : -1;
    return step->event->boundary >= SMP_BOUNDARY_VALUE &&
           smp_guard_boundary(step->guard, position, next) >=
               smp_min_size(step->event->boundary, SMP_BOUNDARY_SENTENCE);
}

/* Whether a line, sentence or value has begun, with no word in it yet. */
static bool awaits_first_word(const escape_step *step) {
    for (size_t at = step->length; at > 0 && step->length - at < LONGEST_LEAD_IN; at--) {
        if (begins_item(step, at)) {
            return true;
        }
        if (begins_word(step, at - 1)) {
            break;
        }
    }
    return false;
}

/* After these, JSON and code need something more, so the text cannot end or take another turn. */
static bool must_go_on(const escape_step *step) {
    return strchr(",:[{(", smp_last_visible_byte(step->guard->vocab,
                                                 &step->guard->transcript.history)) != NULL;
}

static void ban_token(escape_step *step, sampler_token token) {
    smp_guard_add_ban(step->guard, &step->ban_count, token);
}

/* Bans each token that would go on with a phrase said since `start`, and in a loop of words, each
 * word that has opened an item since then from opening another. */
static void ban_repeated_phrases(escape_step *step, size_t start) {
    const sampler_token *tokens = step->tokens;
    const size_t since = step->length - start;
    const size_t phrase = step->is_mild ? RECOVERY_PHRASE : BAN_PHRASE;
    const bool bans_words = step->event->bans_words;
    const bool bans_openers = bans_words && awaits_first_word(step);
    bool is_opener = false;
    for (size_t next = step->length - smp_min_size(since, SMP_BAN_REACH) + 1; next < step->length;
         next++) {
        size_t matched = 0;
        while (matched < smp_min_size(next, BAN_PHRASE_IN_WORD) &&
               tokens[next - 1 - matched] == tokens[step->length - 1 - matched]) {
            matched++;
        }
        is_opener = is_opener || (bans_openers && begins_item(step, next));
        if (!bans_words) {
            if (matched == BAN_PHRASE_IN_WORD ||
                (matched >= phrase && !may_continue_a_word(piece_at(step, next)))) {
                ban_token(step, tokens[next]);
            }
        } else if ((is_opener || matched >= phrase) && begins_word(step, next)) {
            ban_token(step, tokens[next]);
            is_opener = false;
        }
    }
}

/* Where an escape begins, a loop of words may also lose a bullet or a comma, which ends its list.
 */
static bool may_ban_at_start(const escape_step *step, sampler_token token) {
    const smp_piece piece = smp_vocab_piece(step->guard->vocab, token);
    if (!step->event->bans_words) {
        return true;
    }
    return smp_bytes_have_letter(piece.bytes, piece.length) ||
           !(must_go_on(step) ||
             (piece.length > 0 && smp_is_ascii_digit(piece.bytes[piece.length - 1])));
}

/* Bans the token that the loop would go on with. Once the output has left the loop, it takes a
 * phrase to be back in it. */
static void ban_next_token(escape_step *step) {
    const size_t period = step->event->loop.period;
    const size_t since = step->length - step->event->began_at;
    const size_t from = step->length - smp_min_size(since, BAN_PHRASE_IN_WORD);
    const size_t next = step->length - period;
    if (period > 0 && smp_repeat_extend(step->tokens, period, from, step->length) == from &&
        (since == 0 ? may_ban_at_start(step, step->tokens[next])
                    : !step->event->bans_words || begins_word(step, next))) {
        ban_token(step, step->tokens[next]);
    }
}

/* Several escapes may have been rewound to here, and each knows a token that led into a loop. */
static void ban_entry_tokens(escape_step *step) {
    const smp_event_log *log = &step->guard->transcript.log;
    for (size_t at = smp_guard_events_since(step->guard, step->length); at < log->count; at++) {
        const smp_event *event = &log->events[at];
        if (event->kind == SMP_EVENT_ESCAPE && may_ban_at_start(step, event->entry_token)) {
            ban_token(step, event->entry_token);
        }
    }
}

static bool is_at_sentence_end(const escape_step *step) {
    return !must_go_on(step) &&
           smp_guard_boundary(step->guard, step->length, -1) >= SMP_BOUNDARY_SENTENCE;
}

/* Where the text that the recovery reads begins. A thought's drafts are left out. */
static size_t recovery_start(const escape_step *step) {
    return smp_max_size(step->length - smp_min_size(step->length, RECOVERY_TOKENS),
                        step->guard->detectors.now.watched_from);
}

/* Code, tables and formulas must repeat their phrases, so one of their marks ends the recovery. */
static bool is_plain_prose(const escape_step *step) {
    static const char marks[] = "={}[]<>_|\\`";
    for (size_t at = smp_max_size(recovery_start(step), step->event->loop.start); at < step->length;
         at++) {
        const smp_piece piece = piece_at(step, at);
        for (size_t index = 0; index < piece.length; index++) {
            if (memchr(marks, piece.bytes[index], sizeof marks - 1) != NULL) {
                return false;
            }
        }
    }
    return true;
}

/* Where a repeat's copies stay in the history, the recovery ends no more answers than the first
 * bans do, and so is left out. */
static bool is_recovering(const escape_step *step) {
    const smp_event *event = step->event;
    const bool was_rewound = event->at < event->loop.found_at;
    return (was_rewound || event->loop.kind == SAMPLER_LOOP_KIND_PARAPHRASE) && event->bans_words &&
           step->length - event->began_at < RECOVERY_TOKENS &&
           smp_spans_open(&step->guard->spans) == SAMPLER_SPAN_ANSWER && is_plain_prose(step);
}

void smp_escape_list_edits(const smp_guard *guard, smp_guard_edits *edits) {
    const smp_event *event = smp_escape_latest(guard);
    if (event == NULL || event->state != SMP_EVENT_BEGUN) {
        return;
    }
    const size_t length = smp_guard_length(guard);
    const size_t firm = edits->ban_counts[SMP_BANS_FIRM];
    const bool is_mild = length - event->began_at >= BAN_TOKENS;
    escape_step step = {guard, event, smp_guard_output(guard), length, firm, is_mild};
    const bool recovers = is_recovering(&step);
    bool favours_end = recovers && is_at_sentence_end(&step);
    if (!is_mild) {
        ban_next_token(&step);
        edits->ban_counts[SMP_BANS_NEXT_TOKEN] = step.ban_count;
        ban_repeated_phrases(&step, event->loop.start);
        /* In a loop of words that has sentences or lines, the output ends only where one does. */
        favours_end |=
            step.ban_count > firm && (!event->bans_words || event->boundary < SMP_BOUNDARY_VALUE ||
                                      is_at_sentence_end(&step));
        ban_entry_tokens(&step);
    } else if (recovers) {
        ban_repeated_phrases(&step, recovery_start(&step));
    }
    edits->ban_counts[SMP_BANS_ALL] = step.ban_count;
    edits->end_bonus = favours_end && !guard->rules->ignores_end_tokens ? ESCAPE_END_BONUS : 0;
}
