/* A sampler's seed, transcript and learned values. Nothing is built from what has not been checked.
 */
#include "base/error.h"
#include "snapshot/parts.h"

static bool learned_changes_at(const sampler_state *sampler, size_t at) {
    return sampler->learned != NULL &&
           smp_double_bits(sampler->learned[at]) != smp_double_bits(sampler->learned[at - 1]);
}

static void put_learned(smp_byte_writer *writer, const sampler_state *sampler) {
    size_t changes = 0;
    for (size_t at = 1; at <= smp_history_of(sampler)->length; at++) {
        changes += learned_changes_at(sampler, at);
    }
    smp_put(writer, changes, 4);
    for (size_t at = 1; changes > 0 && at <= smp_history_of(sampler)->length; at++) {
        if (learned_changes_at(sampler, at)) {
            smp_put(writer, at, 4);
            smp_put(writer, smp_double_bits(sampler->learned[at]), 8);
        }
    }
    smp_put(writer, (uint32_t)sampler->pending.token, 4);
    smp_put(writer, smp_double_bits(sampler->pending.value), 8);
}

void smp_put_sampler(smp_byte_writer *writer, const sampler_state *sampler) {
    const smp_history *history = smp_history_of(sampler);
    smp_put(writer, sampler->seed, 8);
    smp_put_ids(writer, history->tokens, history->length);
    smp_put_turns_and_events(writer, &sampler->guard.transcript);
    put_learned(writer, sampler);
}

static double take_finite(smp_reader *reader) {
    const double value = smp_double_from_bits(smp_take(reader, 8));
    smp_expect(reader, smp_abs(value) <= DBL_MAX, "a learned value is not finite");
    return value;
}

/* In a sampler that has just been loaded, a stage that learns has its first value throughout. */
static void take_learned(smp_reader *reader, const sampler_vocab *vocab, sampler_state *sampler) {
    size_t next = 1;
    for (size_t left = smp_take_count(reader, 12); left > 0; left--) {
        const size_t at = (size_t)smp_take(reader, 4);
        if (sampler->learned == NULL || at < next || at > smp_history_of(sampler)->length) {
            smp_expect(reader, false, "its learned values do not fit the history");
            return;
        }
        for (; next < at; next++) {
            sampler->learned[next] = sampler->learned[next - 1];
        }
        sampler->learned[next++] = take_finite(reader);
    }
    for (; sampler->learned != NULL && next <= smp_history_of(sampler)->length; next++) {
        sampler->learned[next] = sampler->learned[next - 1];
    }
    sampler->pending.token = (sampler_token)smp_take(reader, 4);
    sampler->pending.value = take_finite(reader);
    smp_expect(reader, sampler->pending.token == -1 || (size_t)sampler->pending.token < vocab->size,
               "its drawn token is outside the vocabulary");
}

static sampler_status take_transcript(smp_reader *reader, size_t version,
                                      const sampler_vocab *vocab, smp_transcript *transcript,
                                      sampler_error *error) {
    smp_history *history = &transcript->history;
    history->tokens =
        smp_take_ids(reader, &vocab->allocator, SAMPLER_MAX_HISTORY, &history->length);
    transcript->token_capacity = history->length;
    if (history->tokens == NULL ||
        !(version < 3 ? smp_take_old_turns_and_events(reader, version, vocab, transcript)
                      : smp_take_turns_and_events(reader, vocab, transcript))) {
        return smp_out_of_memory(error, "a snapshot's history");
    }
    smp_expect(reader, smp_transcript_is_sound(transcript),
               "its turns and events do not fit the history");
    for (size_t at = 0; at < transcript->log.count; at++) {
        smp_expect(reader, (size_t)transcript->log.events[at].entry_token < vocab->size,
                   "an event's token is outside the vocabulary");
    }
    SMP_TRY(smp_reader_status(reader, error));
    for (size_t at = 0; at <= transcript->turn_count; at++) {
        const smp_turn turn = smp_transcript_turn(transcript, at);
        SMP_TRY(smp_vocab_check_ids(vocab, history->tokens + turn.output_start,
                                    turn.output_end - turn.output_start, "output token", error));
    }
    return smp_vocab_check_prompt(history->tokens, history->length, error);
}

sampler_status smp_take_sampler(smp_reader *reader, size_t version, const sampler_chain *chain,
                                sampler_state **sampler, sampler_error *error) {
    const uint64_t seed = smp_take(reader, 8);
    smp_transcript transcript = {0};
    sampler_status status = take_transcript(reader, version, chain->vocab, &transcript, error);
    if (status == SAMPLER_OK) {
        status = smp_sampler_load(chain, &transcript, 0, sampler, error);
    }
    smp_transcript_release(&transcript, &chain->vocab->allocator);
    if (status == SAMPLER_OK) {
        (*sampler)->seed = seed;
        take_learned(reader, chain->vocab, *sampler);
    }
    return status;
}
