#include "guard/detectors.h"

#include "base/bits.h"
#include "base/memory.h"

bool smp_detectors_init(smp_detectors *detectors, const smp_loop_config *config,
                        const sampler_vocab *vocab) {
    *detectors = (smp_detectors){.config = config, .vocab = vocab};
    detectors->patterns[0] = (smp_pattern){.min_period = config->min_pattern_size,
                                           .max_period = config->max_pattern_size,
                                           .count = config->min_count,
                                           .min_layout_run = config->min_layout_run,
                                           .vocab = vocab};
    detectors->patterns[1] = (smp_pattern){.min_period = 1,
                                           .max_period = config->max_consecutive > 0 ? 1 : 0,
                                           .count = config->max_consecutive};
    detectors->patterns[2] = (smp_pattern){
        .min_period = 2, .max_period = config->ngram_size, .count = config->ngram_repeats};
    const smp_detect_config text = {.patience = config->patience, .finds_loops = true};
    detectors->text = config->reads_text ? smp_detect_create(&text, &vocab->allocator) : NULL;
    return detectors->text != NULL || !config->reads_text;
}

void smp_detectors_release(smp_detectors *detectors) {
    const sampler_allocator *allocator = &detectors->vocab->allocator;
    for (size_t index = 0; index < SMP_EXACT_RULES; index++) {
        smp_pattern_release(&detectors->patterns[index], allocator);
    }
    smp_detect_destroy(detectors->text);
    smp_release(allocator, detectors->restarts);
}

bool smp_detectors_reserve(smp_detectors *detectors, size_t capacity) {
    const sampler_vocab *vocab = detectors->vocab;
    if (!smp_loop_config_is_on(detectors->config)) {
        return true;
    }
    for (size_t index = 0; index < SMP_EXACT_RULES; index++) {
        if (!smp_pattern_reserve(&detectors->patterns[index], &vocab->allocator, capacity)) {
            return false;
        }
    }
    return smp_grow(&vocab->allocator, &detectors->restarts, &detectors->capacity,
                    detectors->now.end.tokens, capacity, sizeof(bool)) &&
           (detectors->text == NULL ||
            (smp_detect_reserve_prompt(detectors->text, capacity) &&
             smp_detect_reserve(detectors->text, capacity, smp_max_size(vocab->longest_piece, 1))));
}

/* The exact rules forget all but the first `length` tokens that they have watched. */
static void rewind_patterns(smp_detectors *detectors, const sampler_token *watched, size_t length) {
    for (size_t index = 0; index < SMP_EXACT_RULES; index++) {
        smp_pattern_rewind(&detectors->patterns[index], watched, length);
    }
}

bool smp_detectors_copy(smp_detectors *to, const smp_detectors *from, const smp_history *history) {
    if (from->text != NULL && !smp_detect_copy(to->text, from->text)) {
        return false;
    }
    to->now = from->now;
    smp_copy_items(to->restarts, from->restarts, smp_output_length(history), sizeof(bool));
    rewind_patterns(to, NULL, 0);
    return true;
}

static bool read_prompt_token(const smp_detectors *detectors, sampler_token token,
                              smp_token_label label) {
    if (label.is_marker || smp_vocab_is_special(detectors->vocab, token)) {
        /* It is no word, but it parts those around it. */
        return smp_detect_prompt_bytes(detectors->text, label.span, (const uint8_t *)"\n", 1);
    }
    const smp_piece piece = smp_vocab_piece(detectors->vocab, token);
    return piece.length > 0
               ? smp_detect_prompt_bytes(detectors->text, label.span, piece.bytes, piece.length)
               : smp_detect_prompt_id(detectors->text, token);
}

/* Earlier turns' output is the assistant's, and the chat format tells the other tokens' roles. */
static bool read_more_prompt(smp_detectors *detectors, const smp_transcript *transcript,
                             const smp_spans *spans) {
    struct smp_detectors_state *now = &detectors->now;
    size_t index = transcript->turn_count;
    while (index > 0 && transcript->turns[index - 1].output_end > now->prompt_read) {
        index--;
    }
    for (; index <= transcript->turn_count; index++) {
        const smp_turn turn = smp_transcript_turn(transcript, index);
        while (now->prompt_read < smp_min_size(turn.output_end, transcript->history.output_start)) {
            const size_t at = now->prompt_read++;
            const smp_token_label label = smp_spans_label(spans, at);
            const sampler_role role = at >= turn.output_start ? SAMPLER_ROLE_ASSISTANT : label.role;
            if (role != now->role || at == turn.output_start) {
                smp_detect_begin_message(detectors->text, role);
                now->role = role;
            }
            if (!read_prompt_token(detectors, transcript->history.tokens[at], label)) {
                return false;
            }
        }
    }
    return true;
}

bool smp_detectors_read_prompt(smp_detectors *detectors, const smp_transcript *transcript,
                               const smp_spans *spans) {
    const struct smp_detectors_state was = detectors->now;
    detectors->now = (struct smp_detectors_state){.role = SAMPLER_ROLE_USER};
    if (was.end.tokens > 0) {
        rewind_patterns(detectors, NULL, 0);
    }
    if (detectors->text == NULL) {
        return true;
    }
    /* A reply ends the prompt's last word. If that reply was taken back, the word may go on. */
    if (was.prompt_read > transcript->history.output_start ||
        (was.has_replied && was.end.tokens == 0)) {
        smp_detect_reset(detectors->text);
    } else {
        detectors->now.prompt_read = was.prompt_read;
        detectors->now.role = was.role;
    }
    return read_more_prompt(detectors, transcript, spans);
}

/* How far a token moves the text detector's position. Each moves it, so each has its own. */
static size_t width_of(const smp_detectors *detectors, sampler_token token) {
    return smp_max_size(smp_vocab_piece(detectors->vocab, token).length, 1);
}

/* Moves `place` to the last one at or before `position`. */
static void move_place(const smp_detectors *detectors, const sampler_token *output,
                       smp_detect_place *place, uint64_t position) {
    while (place->position > position) {
        place->position -= width_of(detectors, output[--place->tokens]);
    }
    while (place->tokens < detectors->now.end.tokens &&
           place->position + width_of(detectors, output[place->tokens]) <= position) {
        place->position += width_of(detectors, output[place->tokens++]);
    }
}

/* Gives the text detector the tokens that it lacks. */
static void read_output(smp_detectors *detectors, const smp_history *history,
                        const smp_spans *spans) {
    smp_detect_place *end = &detectors->now.end;
    for (; end->tokens < smp_output_length(history); end->tokens++) {
        const sampler_token token = smp_output(history)[end->tokens];
        const smp_token_label label = smp_spans_label(spans, history->output_start + end->tokens);
        const smp_piece piece = smp_vocab_piece(detectors->vocab, token);
        if (piece.length > 0 && !label.is_marker) {
            smp_detect_push(detectors->text, label.span, piece.bytes, piece.length);
        } else {
            smp_detect_push_id(detectors->text, label.span, token, width_of(detectors, token));
        }
        end->position += smp_max_size(piece.length, 1);
        if (detectors->restarts[end->tokens]) {
            smp_detect_restart(detectors->text);
        }
    }
    move_place(detectors, smp_output(history), &detectors->now.held,
               smp_detect_held_from(detectors->text));
}

static void catch_up(smp_detectors *detectors, const smp_history *history, const smp_spans *spans) {
    struct smp_detectors_state *now = &detectors->now;
    const size_t length = smp_output_length(history);
    if (detectors->text != NULL) {
        read_output(detectors, history, spans);
    }
    now->end.tokens = length;
    for (size_t index = 0; index < SMP_EXACT_RULES; index++) {
        smp_pattern *pattern = &detectors->patterns[index];
        now->period = pattern->max_period == 0
                          ? 0
                          : smp_pattern_find(pattern, smp_output(history) + now->watched_from,
                                             length - now->watched_from);
        if (now->period != 0) {
            now->rule = (sampler_loop_rule)(SAMPLER_LOOP_PATTERN + index);
            return;
        }
    }
    now->rule = detectors->config->automatic && smp_detect_in_loop(detectors->text)
                    ? SAMPLER_LOOP_AUTO
                    : (sampler_loop_rule)0;
}

void smp_detectors_push(smp_detectors *detectors, const smp_history *history,
                        const smp_spans *spans, bool restarts) {
    const size_t length = smp_output_length(history);
    detectors->restarts[length - 1] = restarts;
    detectors->now.has_replied = true;
    if (restarts) {
        detectors->now.watched_from = length;
        rewind_patterns(detectors, NULL, 0);
    }
    catch_up(detectors, history, spans);
}

void smp_detectors_rewind(smp_detectors *detectors, const smp_history *history,
                          const smp_spans *spans) {
    struct smp_detectors_state *now = &detectors->now;
    const size_t length = smp_output_length(history);
    if (now->watched_from > length) {
        now->watched_from = length;
        while (now->watched_from > 0 && !detectors->restarts[now->watched_from - 1]) {
            now->watched_from--;
        }
        rewind_patterns(detectors, NULL, 0);
    } else {
        rewind_patterns(detectors, smp_output(history) + now->watched_from,
                        length - now->watched_from);
    }
    if (detectors->text != NULL) {
        const size_t kept = smp_detect_rewind(detectors->text, length);
        while (now->end.tokens > kept) {
            now->end.position -= width_of(detectors, smp_output(history)[--now->end.tokens]);
        }
        now->held = now->held.tokens < kept ? now->held : now->end;
        if (kept > 0 && detectors->restarts[kept - 1]) {
            smp_detect_restart(detectors->text);
        }
    }
    catch_up(detectors, history, spans);
}

static sampler_loop describe_exact(const smp_detectors *detectors, const smp_history *history,
                                   size_t period) {
    const size_t from = detectors->now.watched_from;
    sampler_loop loop =
        smp_repeat_describe(smp_output(history) + from, smp_output_length(history) - from, period);
    loop.start += from;
    loop.keep += from;
    loop.found_at += from;
    return loop;
}

static size_t tokens_before(const smp_detectors *detectors, const smp_history *history,
                            uint64_t position) {
    smp_detect_place place = detectors->now.end;
    move_place(detectors, smp_output(history), &place, position);
    return place.tokens;
}

/* Turns the text detector's report into tokens. It is exact if the tokens repeat as the text does,
 * from the second copy on: the first may begin inside a token.
 */
static sampler_loop describe_text(const smp_detectors *detectors, const smp_history *history,
                                  const smp_detect_report *report) {
    const size_t length = smp_output_length(history);
    const uint64_t end = detectors->now.end.position;
    sampler_loop loop = {.found_at = length, .count = report->count};
    loop.start = loop.keep = tokens_before(detectors, history, smp_min_u64(report->start, end - 1));
    if (report->kind == SAMPLER_LOOP_KIND_REPEAT) {
        const uint64_t period = report->period > 0 ? smp_min_u64(report->period, end) : 1;
        loop.period =
            length - smp_max_size(tokens_before(detectors, history, end - period), loop.start);
        loop.keep = smp_max_size(tokens_before(detectors, history, report->keep),
                                 smp_max_size(loop.start + 1, loop.period));
        const size_t from = smp_max_size(loop.keep, detectors->now.watched_from) + loop.period;
        if (report->exact && from + loop.period <= length &&
            smp_repeat_extend(smp_output(history), loop.period, from, length) == from) {
            loop = describe_exact(detectors, history, loop.period);
        }
    }
    loop.rule = SAMPLER_LOOP_AUTO;
    loop.kind = report->kind;
    loop.evidence = report->evidence;
    loop.score = report->score;
    return loop;
}

sampler_loop smp_detectors_describe(const smp_detectors *detectors, const smp_history *history) {
    if (detectors->now.rule == SAMPLER_LOOP_AUTO) {
        return describe_text(detectors, history, smp_detect_loop(detectors->text));
    }
    sampler_loop loop = describe_exact(detectors, history, detectors->now.period);
    loop.rule = detectors->now.rule;
    return loop;
}

bool smp_detectors_hold_loop(const smp_detectors *detectors, const smp_history *history,
                             sampler_loop *loop) {
    smp_detect_report report;
    if (detectors->text == NULL || !smp_detect_holds_loop(detectors->text, &report)) {
        return false;
    }
    *loop = describe_text(detectors, history, &report);
    return true;
}

bool smp_detectors_suspect_loop(const smp_detectors *detectors, const smp_history *history,
                                sampler_loop *loop) {
    smp_detect_report report;
    if (smp_detectors_in_loop(detectors)) {
        *loop = smp_detectors_describe(detectors, history);
    } else if (detectors->config->automatic && smp_detect_suspects_loop(detectors->text, &report)) {
        *loop = describe_text(detectors, history, &report);
    } else {
        return false;
    }
    return true;
}
