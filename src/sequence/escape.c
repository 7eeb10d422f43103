/* When an escape begins, and what a caller sees of it. */
#include "sequence/escape.h"

#include "base/error.h"
#include "base/memory.h"
#include "loop/repeat.h"

/* A mask may force some of the loop's tokens before it offers a way out. An escape has failed once
 * a whole period has been forced, or this many tokens. */
enum { ESCAPE_PATIENCE = 32 };

/* `auto` takes about this many new tokens to forget the loop that it found. */
enum { ESCAPE_AUTO_GRACE = 96 };

bool smp_escapes_reserve(smp_record *record, const sampler_chain *chain) {
    return smp_grow(&chain->vocab->allocator, &record->escapes, &record->escape_capacity,
                    record->escape_count, record->escape_count + chain->stopping->max_escapes,
                    sizeof *record->escapes);
}

size_t sampler_escape_count(const sampler_state *sampler) {
    if (sampler == NULL) {
        return 0;
    }
    const smp_record *record = &sampler->record;
    size_t first = record->escape_count;
    while (first > 0 && record->escapes[first - 1].history_length > record->history.output_start) {
        first--;
    }
    return record->escape_count - first;
}

const sampler_escape *sampler_escape_at(const sampler_state *sampler, size_t index) {
    const size_t count = sampler_escape_count(sampler);
    return index < count
               ? &sampler->record.escapes[sampler->record.escape_count - count + index].report
               : NULL;
}

static bool escape_has_failed(const sampler_state *sampler, const sampler_escape *escape) {
    const smp_history *history = &sampler->record.history;
    const size_t length = smp_output_length(history);
    const size_t since = length - escape->resumed_at;
    if (since < smp_min_size(escape->loop.period, ESCAPE_PATIENCE)) {
        return false;
    }
    return smp_watch_rule(sampler->followers.watch) != SAMPLER_LOOP_AUTO ||
           since >= ESCAPE_AUTO_GRACE ||
           smp_repeat_extend(smp_output(history), escape->loop.period, escape->resumed_at,
                             length) == escape->resumed_at;
}

bool smp_escape_answer(sampler_state *sampler) {
    smp_record *record = &sampler->record;
    const smp_escape *latest = smp_latest_escape(record);
    if (latest != NULL && !escape_has_failed(sampler, &latest->report)) {
        return true;
    }
    if (sampler_escape_count(sampler) >= smp_chain_of(sampler)->stopping->max_escapes) {
        return false;
    }
    const sampler_token *output = smp_output(&record->history);
    const sampler_loop loop = smp_watch_describe(sampler->followers.watch, output);
    record->escapes[record->escape_count++] = (smp_escape){
        {loop, loop.found_at}, record->history.length, output[loop.found_at - loop.period]};
    if (!record->outcome.has_loop) {
        record->outcome.has_loop = true;
        record->outcome.loop = loop;
    }
    return true;
}

sampler_status sampler_rewind_loop(sampler_state *sampler, size_t *count, sampler_error *error) {
    SMP_REQUIRE(count, error);
    *count = 0;
    SMP_TRY(smp_check_sampler(sampler, error));
    smp_record *record = &sampler->record;
    if (!smp_escape_is_new(record) || record->outcome.finish != SAMPLER_FINISH_NONE) {
        return SAMPLER_OK;
    }
    /* Going back no further than the escape before keeps every one of them in the output. */
    smp_escape *escape = smp_latest_escape(record);
    const size_t earliest = sampler_escape_count(sampler) > 1 ? escape[-1].report.resumed_at : 0;
    const size_t length = smp_max_size(escape->report.loop.keep, earliest);
    if (length < escape->report.resumed_at) {
        *count = escape->report.resumed_at - length;
        escape->report.resumed_at = length;
        escape->history_length -= *count;
        escape->way_in = record->history.tokens[escape->history_length];
        smp_rewind_to(sampler, escape->history_length);
    }
    return SAMPLER_OK;
}
