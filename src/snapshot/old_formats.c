/* Turns and events as formats 1 and 2 have them, brought into today's form. In format 2:
 *
 *     turn    u32 output start, end; u8 finish, u64 text length, u8 0 or its first loop
 *     loop    u8 rule, exact; u32 start, period, count, keep, found_at
 *     event   u8 3 (the host closed a thought), u32 position; or
 *             u8 0 (loop), 1 (escape) or 2 (closing), loop, u32 resumed_at, position, entry token;
 *             u8 flags (1 hides, 2 bans words, 4 waiting), boundary; u32 cut, hidden_to, began_at;
 *             u64 start, keep and found byte; u32 evidence, score
 *
 * An event's positions count the whole history, and a turn's first loop may have no event. A text's
 * length counts its tokens' bytes, whether or not they are UTF-8. In format 1 every event is an
 * escape, without its kind or the fields after the entry token: it began at once, hid nothing, and
 * would be rewound to the end of its first copy. */
#include "base/error.h"
#include "base/memory.h"
#include "snapshot/parts.h"
#include "text/decoder.h"

enum { SMALLEST_OLD_TURN = 18, SMALLEST_OLD_EVENT = 5 };
enum { OLD_LOOP, OLD_ESCAPE, OLD_LOOP_CLOSE, OLD_HOST_CLOSE };
enum { OLD_HIDES = 1, OLD_BANS_WORDS = 2, OLD_WAITING = 4 };

static size_t take_old_position(smp_reader *reader, size_t origin) {
    const size_t position = smp_take_position(reader);
    return position - smp_min_size(position, origin);
}

static void take_format_2_fields(smp_reader *reader, smp_event *event) {
    const unsigned flags = smp_take_choice(reader, OLD_HIDES | OLD_BANS_WORDS | OLD_WAITING);
    event->hides = (flags & OLD_HIDES) != 0;
    event->bans_words = (flags & OLD_BANS_WORDS) != 0;
    event->state = flags & OLD_WAITING ? SMP_EVENT_REPEATING : SMP_EVENT_BEGUN;
    event->boundary = (uint8_t)smp_take_choice(reader, SMP_BOUNDARY_SPAN);
    event->cut = take_old_position(reader, event->origin);
    const size_t hidden_to = take_old_position(reader, event->origin);
    event->hidden_to = event->hides ? hidden_to : event->cut;
    event->diverged_at = event->began_at = take_old_position(reader, event->origin);
    smp_take_evidence(reader, &event->loop);
}

/* A host's closing is left with its position in the history as its origin. */
static smp_event take_old_event(smp_reader *reader, size_t version, const smp_event *before) {
    static const smp_event_kind kinds[] = {SMP_EVENT_REPORT, SMP_EVENT_ESCAPE,
                                           SMP_EVENT_LOOP_CLOSE};
    const unsigned kind = version == 1 ? OLD_ESCAPE : smp_take_choice(reader, OLD_HOST_CLOSE);
    if (kind == OLD_HOST_CLOSE) {
        return (smp_event){.kind = SMP_EVENT_HOST_CLOSE, .origin = smp_take_position(reader)};
    }
    smp_event event = {.kind = kinds[kind]};
    event.loop = smp_take_extent(reader, smp_take_choice(reader, SAMPLER_LOOP_AUTO));
    event.loop.span = kind == OLD_LOOP_CLOSE ? SAMPLER_SPAN_REASONING : SAMPLER_SPAN_ANSWER;
    smp_event_place(&event, smp_take_position(reader));
    event.origin = take_old_position(reader, event.at);
    event.entry_token = (sampler_token)smp_take_position(reader);
    if (version == 1) {
        const size_t earliest = before != NULL && before->origin == event.origin ? before->at : 0;
        event.cut = event.hidden_to = smp_max_size(earliest, event.loop.keep);
    } else {
        take_format_2_fields(reader, &event);
    }
    return event;
}

/* Moves a turn's events from `*next` on to the log's end, with one for `first` if it has no loop.
 */
static void add_old_events(smp_event_log *log, const smp_event **next, const smp_event *end,
                           smp_turn turn, const sampler_loop *first) {
    const smp_event *turn_end = *next;
    bool lacks_loop = first->rule != 0;
    for (; turn_end < end && smp_event_position(turn_end) <= turn.output_end; turn_end++) {
        lacks_loop &= turn_end->kind == SMP_EVENT_HOST_CLOSE;
    }
    size_t rewound = 0;
    while (*next < turn_end || lacks_loop) {
        smp_event event = {.kind = SMP_EVENT_REPORT, .origin = turn.output_start, .loop = *first};
        if (lacks_loop &&
            (*next == turn_end || (*next)->origin >= event.origin + first->found_at)) {
            smp_event_place(&event, first->found_at);
            lacks_loop = false;
        } else {
            event = *(*next)++;
        }
        if (event.kind == SMP_EVENT_HOST_CLOSE) {
            smp_event_place(&event, event.origin - turn.output_start);
            event.origin = turn.output_start;
        } else {
            if (event.kind == SMP_EVENT_REPORT && turn.outcome.finish == SAMPLER_FINISH_LOOP &&
                smp_event_position(&event) == turn.output_end) {
                event.kind = SMP_EVENT_STOP;
            }
            event.loop.action = (sampler_loop_action)event.kind;
            rewound = smp_min_size(rewound + (event.loop.found_at - event.at), INT32_MAX);
        }
        event.rewound = rewound;
        log->events[log->count++] = event;
    }
}

/* The length, as UTF-8, of the first `bytes` bytes of a turn's text. `event` is its first. */
static uint64_t repaired_length(const sampler_vocab *vocab, const smp_transcript *transcript,
                                smp_turn turn, size_t event, uint64_t bytes) {
    const smp_event_log *log = &transcript->log;
    smp_decoder decoder = {{0}, 0};
    uint64_t length = 0;
    for (size_t at = 0; at < turn.output_end - turn.output_start && bytes > 0; at++) {
        while (event < log->count && log->events[event].origin == turn.output_start &&
               log->events[event].hidden_to <= at) {
            event++;
        }
        if (event < log->count && log->events[event].origin == turn.output_start &&
            log->events[event].cut <= at) {
            continue;
        }
        const smp_piece piece =
            smp_vocab_piece(vocab, transcript->history.tokens[turn.output_start + at]);
        for (size_t index = 0; index < piece.length && bytes > 0; index++, bytes--) {
            uint8_t unused[SMP_DECODED_MAX];
            length += smp_decode_byte(&decoder, piece.bytes[index], unused);
        }
    }
    return length + decoder.length;
}

static bool take_old_events(smp_reader *reader, size_t version, const sampler_vocab *vocab,
                            smp_transcript *transcript, const sampler_loop *firsts) {
    /* They are read into the log's far end, past the room for one more in each turn. */
    const size_t turns = transcript->turn_count + 1;
    const size_t count = smp_take_count(reader, SMALLEST_OLD_EVENT);
    if (!smp_transcript_reserve(transcript, &vocab->allocator, 0, 0, turns + count)) {
        return false;
    }
    smp_event *old = transcript->log.events + turns;
    for (size_t at = 0; at < count; at++) {
        old[at] = take_old_event(reader, version, at > 0 ? &old[at - 1] : NULL);
    }
    const smp_event *next = old;
    for (size_t at = 0; at < turns; at++) {
        const smp_turn turn = smp_transcript_turn(transcript, at);
        const size_t first = transcript->log.count;
        if (!smp_expect(reader,
                        turn.output_start <= turn.output_end &&
                            turn.output_end <= transcript->history.length &&
                            (at == 0 || transcript->turns[at - 1].output_end < turn.output_start),
                        "its turns do not fit the history")) {
            break;
        }
        add_old_events(&transcript->log, &next, old + count, turn, &firsts[at]);
        (at + 1 < turns ? &transcript->turns[at].outcome : &transcript->outcome)->text_end =
            repaired_length(vocab, transcript, turn, first, turn.outcome.text_end);
    }
    smp_expect(reader, next == old + count, "its events do not fit its turns");
    return true;
}

bool smp_take_old_turns_and_events(smp_reader *reader, size_t version, const sampler_vocab *vocab,
                                   smp_transcript *transcript) {
    const size_t turns = smp_take_count(reader, SMALLEST_OLD_TURN);
    sampler_loop *firsts = smp_allocate_zeroed(&vocab->allocator, turns + 1, sizeof *firsts);
    bool has_memory =
        firsts != NULL && smp_transcript_reserve(transcript, &vocab->allocator, 0, turns + 1, 0);
    for (size_t at = 0; has_memory && at <= turns; at++) {
        smp_take_turn(reader, transcript, at == turns);
        const unsigned rule = smp_take_choice(reader, SAMPLER_LOOP_AUTO);
        if (rule != 0) {
            firsts[at] = smp_take_extent(reader, rule);
        }
    }
    has_memory = has_memory && take_old_events(reader, version, vocab, transcript, firsts);
    smp_release(&vocab->allocator, firsts);
    return has_memory;
}
