/* A sampler's record. Every position in it is checked before anything is built from it. */
#include "base/error.h"
#include "base/memory.h"
#include "snapshot/parts.h"

enum { SMALLEST_SAVED_TURN = 18 };

static void put_turn(smp_byte_writer *writer, const smp_turn *turn) {
    const smp_outcome *outcome = &turn->outcome;
    smp_put(writer, turn->output_start, 4);
    smp_put(writer, turn->output_end, 4);
    smp_put(writer, outcome->finish, 1);
    smp_put(writer, outcome->text_end, 8);
    if (outcome->has_loop) {
        smp_put_loop(writer, &outcome->loop);
    } else {
        smp_put(writer, 0, 1);
    }
}

static bool learned_changes_at(const smp_record *record, size_t at) {
    return record->learned != NULL &&
           smp_double_bits(record->learned[at]) != smp_double_bits(record->learned[at - 1]);
}

static void put_learned(smp_byte_writer *writer, const smp_record *record) {
    size_t changes = 0;
    for (size_t at = 1; at <= record->history.length; at++) {
        changes += learned_changes_at(record, at);
    }
    smp_put(writer, changes, 4);
    for (size_t at = 1; changes > 0 && at <= record->history.length; at++) {
        if (learned_changes_at(record, at)) {
            smp_put(writer, at, 4);
            smp_put(writer, smp_double_bits(record->learned[at]), 8);
        }
    }
    smp_put(writer, (uint32_t)record->pending.token, 4);
    smp_put(writer, smp_double_bits(record->pending.value), 8);
}

void smp_put_record(smp_byte_writer *writer, const smp_record *record) {
    const smp_history *history = &record->history;
    smp_put(writer, record->seed, 8);
    smp_put_ids(writer, history->tokens, history->length);
    smp_put(writer, record->turn_count, 4);
    for (size_t at = 0; at < record->turn_count; at++) {
        put_turn(writer, &record->turns[at]);
    }
    put_turn(writer, &(smp_turn){history->output_start, history->length, record->outcome});
    smp_put_events(writer, &record->log);
    put_learned(writer, record);
}

static smp_turn take_turn(smp_reader *reader, const sampler_vocab *vocab,
                          const smp_history *history, size_t earliest) {
    smp_turn turn = {0};
    const size_t start = (size_t)smp_take(reader, 4);
    const size_t end = (size_t)smp_take(reader, 4);
    const uint64_t finish = smp_take(reader, 1);
    if (!smp_expect(reader, earliest <= start && start <= end && end <= history->length,
                    "its turns do not fit the history") ||
        !smp_expect(reader, finish <= SAMPLER_FINISH_LOOP, "a finish is unknown")) {
        return turn;
    }
    turn.output_start = start;
    turn.output_end = end;
    turn.outcome.finish = (sampler_finish)finish;
    turn.outcome.text_end = smp_take(reader, 8);
    uint64_t text_length = 0;
    for (size_t at = start; finish != SAMPLER_FINISH_NONE && at < end; at++) {
        text_length += smp_vocab_piece(vocab, history->tokens[at]).length;
    }
    smp_expect(reader, turn.outcome.text_end <= 3 * text_length, "a text runs past its tokens");
    const uint64_t rule = smp_take(reader, 1);
    turn.outcome.has_loop = rule != 0;
    if (turn.outcome.has_loop) {
        turn.outcome.loop = smp_take_loop(reader, rule, end - start);
    }
    return turn;
}

static sampler_status take_turns(smp_reader *reader, const sampler_vocab *vocab, smp_record *record,
                                 sampler_error *error) {
    const size_t count = smp_take_count(reader, SMALLEST_SAVED_TURN);
    smp_expect(reader, count <= record->history.length, "it has more turns than tokens");
    SMP_TRY(smp_reader_status(reader, error));
    record->turns = smp_allocate(&vocab->allocator, count, sizeof *record->turns);
    if (record->turns == NULL) {
        return smp_out_of_memory(error, "a snapshot's turns");
    }
    size_t earliest = 0;
    for (; record->turn_count < count; record->turn_count++) {
        const smp_turn turn = take_turn(reader, vocab, &record->history, earliest);
        record->turns[record->turn_count] = turn;
        record->earlier_output += turn.output_end - turn.output_start;
        earliest = turn.output_end + 1; /* a turn begins with some prompt */
    }
    const smp_turn current = take_turn(reader, vocab, &record->history, earliest);
    smp_expect(reader, current.output_end == record->history.length, "its last turn ends early");
    record->history.output_start = current.output_start;
    record->outcome = current.outcome;
    return smp_reader_status(reader, error);
}

static double take_finite(smp_reader *reader) {
    const double value = smp_double_from_bits(smp_take(reader, 8));
    smp_expect(reader, smp_abs(value) <= DBL_MAX, "a learned value is not finite");
    return value;
}

/* `record` is a sampler's own, in which a stage that learns has its first value throughout. */
static void take_learned(smp_reader *reader, const sampler_vocab *vocab, smp_record *record) {
    size_t next = 1;
    for (size_t left = smp_take_count(reader, 12); left > 0; left--) {
        const size_t at = (size_t)smp_take(reader, 4);
        if (record->learned == NULL || at < next || at > record->history.length) {
            smp_expect(reader, false, "its learned values do not fit the history");
            return;
        }
        for (; next < at; next++) {
            record->learned[next] = record->learned[next - 1];
        }
        record->learned[next++] = take_finite(reader);
    }
    for (; record->learned != NULL && next <= record->history.length; next++) {
        record->learned[next] = record->learned[next - 1];
    }
    record->pending.token = (sampler_token)smp_take(reader, 4);
    record->pending.value = take_finite(reader);
    smp_expect(reader, record->pending.token == -1 || (size_t)record->pending.token < vocab->size,
               "its drawn token is outside the vocabulary");
}

sampler_status smp_take_sampler(smp_reader *reader, size_t version, const sampler_chain *chain,
                                sampler_state **sampler, sampler_error *error) {
    const sampler_vocab *vocab = chain->vocab;
    smp_record record = {.seed = smp_take(reader, 8)};
    smp_history *history = &record.history;
    history->tokens =
        smp_take_ids(reader, &vocab->allocator, SAMPLER_MAX_HISTORY, &history->length);
    if (history->tokens == NULL) {
        return smp_out_of_memory(error, "a snapshot's history");
    }
    sampler_status status = smp_vocab_check_prompt(history->tokens, history->length, error);
    if (status == SAMPLER_OK) {
        status = take_turns(reader, vocab, &record, error);
    }
    if (status == SAMPLER_OK) {
        status = smp_take_events(reader, version, vocab, &record, error);
    }
    if (status == SAMPLER_OK) {
        status = smp_sampler_from_record(chain, &record, NULL, sampler, error);
    }
    smp_release(&vocab->allocator, history->tokens);
    smp_release(&vocab->allocator, record.turns);
    smp_release(&vocab->allocator, record.log.events);
    if (status == SAMPLER_OK) {
        take_learned(reader, vocab, &(*sampler)->record);
    }
    return status;
}
