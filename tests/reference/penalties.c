/* The stages that look at ids and the history. Each maps one token's logit to its new value. */
#include "reference/reference.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define ENTRIES(array) (sizeof(array) / sizeof((array)[0]))

static double saturate(double logit) {
    return fmin(fmax(logit, -FLT_MAX), FLT_MAX);
}

static bool same_ids(const int32_t *a, const int32_t *b, size_t count) {
    return memcmp(a, b, count * sizeof *a) == 0;
}

static size_t window_length(double window, size_t available) {
    return window < 0 || window > (double)available ? available : (size_t)window;
}

static double bias(const ref_settings *s, int32_t id, double logit) {
    double sum = 0;
    for (size_t i = 0; i < s->bias_count; i++) {
        if (s->bias_ids[i] == id && s->biases[i] == -INFINITY) {
            return -INFINITY;
        }
        sum += s->bias_ids[i] == id ? s->biases[i] : 0;
    }
    return logit + sum;
}

static bool ends_bad_word(const ref_settings *s, const ref_sequence *q, int32_t id) {
    const size_t seen = s->dialect == REF_VLLM ? q->output_length : q->length;
    for (size_t i = 0; i < ENTRIES(s->bad_words_ids) && s->bad_words_ids[i].count > 0; i++) {
        const ref_ids *word = &s->bad_words_ids[i];
        const size_t lead = word->count - 1;
        const bool passed_over =
            s->dialect == REF_TRANSFORMERS && lead == 0 && ref_contains(&q->end_tokens, id);
        if (word->at[lead] == id && lead <= seen && !passed_over &&
            same_ids(word->at, q->history + q->length - lead, lead)) {
            return true;
        }
    }
    return false;
}

static bool repeats_ngram(const ref_settings *s, const ref_sequence *q, int32_t id) {
    const size_t lead = (size_t)s->no_repeat_ngram_size - 1;
    for (size_t last = lead; last < q->length; last++) {
        if (q->history[last] == id &&
            same_ids(q->history + last - lead, q->history + q->length - lead, lead)) {
            return true;
        }
    }
    return false;
}

static bool ends_too_soon(const ref_settings *s, const ref_sequence *q, int32_t id) {
    return ((double)q->output_length < s->min_tokens || (double)q->length < s->min_length) &&
           (ref_contains(&q->end_tokens, id) || ref_contains(&q->stop_token_ids, id));
}

static double occurrences(const ref_sequence *q, int32_t id, double window, bool with_prompt) {
    const size_t length = window_length(window, with_prompt ? q->length : q->output_length);
    double count = 0;
    for (size_t i = q->length - length; i < q->length; i++) {
        count += q->history[i] == id;
    }
    return count;
}

static double penalties(const ref_settings *s, const ref_sequence *q, int32_t id, double logit) {
    const bool repetition_sees_prompt = s->penalize_prompt != 0;
    const bool counts_see_prompt = repetition_sees_prompt && s->dialect != REF_VLLM;
    const bool repeated = occurrences(q, id, s->penalty_window, repetition_sees_prompt) > 0;
    const double count = occurrences(q, id, s->frequency_window, counts_see_prompt);
    const bool present = occurrences(q, id, s->presence_window, counts_see_prompt) > 0;
    if (ref_contains(&s->penalty_exempt, id) || !(repeated || count > 0 || present)) {
        return logit;
    }
    if (repeated) {
        logit = logit > 0 ? logit / s->repetition_penalty : logit * s->repetition_penalty;
    }
    return saturate(logit - (count * s->frequency_penalty + (present ? s->presence_penalty : 0)));
}

/* How many tokens `text` takes if it begins `offset` bytes into the first of them, or else 0. */
static size_t string_span(const ref_sequence *q, const int32_t *tokens, size_t count, size_t offset,
                          const char *text) {
    for (size_t used = 0; used < count; used++, offset = 0) {
        for (const char *byte = q->pieces[tokens[used]] + offset; *byte; byte++) {
            if (*byte != *text++) {
                return 0;
            }
            if (*text == '\0') {
                return used + 1;
            }
        }
    }
    return 0;
}

/* The length of the longest breaker that starts in tokens[0] and ends within `count` tokens. */
static size_t breaker_span(const ref_settings *s, const ref_sequence *q, const int32_t *tokens,
                           size_t count) {
    size_t longest = 0;
    for (size_t i = 0; i < ENTRIES(s->id_breakers); i++) {
        const ref_ids *ids = &s->id_breakers[i];
        if (ids->count > longest && ids->count <= count && same_ids(ids->at, tokens, ids->count)) {
            longest = ids->count;
        }
    }
    for (size_t i = 0; i < ENTRIES(s->string_breakers) && s->string_breakers[i]; i++) {
        for (size_t offset = 0; q->pieces[tokens[0]][offset]; offset++) {
            const size_t span = string_span(q, tokens, count, offset, s->string_breakers[i]);
            longest = span > longest ? span : longest;
        }
    }
    return longest;
}

static size_t tokens_after_breaker(const ref_settings *s, const ref_sequence *q, const int32_t *w,
                                   size_t n) {
    for (size_t start = n; start-- > 0;) {
        const size_t span = breaker_span(s, q, w + start, n - start);
        if (span > 0) {
            return n - start - span;
        }
    }
    return n;
}

static double dry(const ref_settings *s, const ref_sequence *q, int32_t id, double logit) {
    const size_t n =
        window_length(s->dry_window, s->penalize_prompt != 0 ? q->length : q->output_length);
    const int32_t *w = q->history + q->length - n;
    double longest = -1;
    for (size_t j = 1; j < n; j++) {
        size_t match = 0;
        while (w[j] == id && match < j && w[j - 1 - match] == w[n - 1 - match]) {
            match++;
        }
        longest = w[j] == id ? fmax(longest, (double)match) : longest;
    }
    const double length = fmin(longest, (double)tokens_after_breaker(s, q, w, n));
    if (length < s->dry_allowed_length || breaker_span(s, q, &id, 1) > 0) {
        return logit;
    }
    return saturate(logit - s->dry_multiplier * pow(s->dry_base, length - s->dry_allowed_length));
}

static double new_logit(ref_kind kind, const ref_settings *s, const ref_sequence *q, int32_t id,
                        double logit) {
    switch (kind) {
    case REF_BIAS:
        return bias(s, id, logit);
    case REF_BAD_WORDS:
        return ends_bad_word(s, q, id) ? -INFINITY : logit;
    case REF_NO_REPEAT_NGRAM:
        return repeats_ngram(s, q, id) ? -INFINITY : logit;
    case REF_MIN_TOKENS:
        return ends_too_soon(s, q, id) ? -INFINITY : logit;
    case REF_PENALTIES:
        return logit == INFINITY ? logit : penalties(s, q, id, logit);
    default:
        return logit == INFINITY ? logit : dry(s, q, id, logit);
    }
}

void ref_penalize(ref_kind kind, const ref_settings *settings, const ref_sequence *sequence,
                  ref_candidates *candidates) {
    /* The one shortcut: the slow rules are put only to tokens that a bias or the history names. */
    bool *named = calloc(sequence->vocab_size, sizeof *named);
    if (named == NULL) {
        abort();
    }
    for (size_t i = 0; i < settings->bias_count; i++) {
        named[settings->bias_ids[i]] = true;
    }
    for (size_t i = 0; i < sequence->length; i++) {
        named[sequence->history[i]] = true;
    }
    for (size_t i = 0; i < candidates->count; i++) {
        ref_candidate *candidate = &candidates->at[i];
        if (candidate->logit > -INFINITY &&
            (named[candidate->id] || kind == REF_BAD_WORDS || kind == REF_MIN_TOKENS)) {
            candidate->logit = new_logit(kind, settings, sequence, candidate->id, candidate->logit);
        }
    }
    free(named);
}
