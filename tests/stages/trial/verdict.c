/* A cut may differ from float64's when its boundary lies within 2e-6 of the setting. On a wide row
 * it nearly always does, so such cases are not skipped: the library's count must lie between the
 * counts at the setting -+ 2e-6, and the reference goes on from that count. */
#include "stages/trial/verdict.h"

#include <stdio.h>

#define SLACK 2e-6

static bool complain(verdict *v, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(v->complaint, sizeof v->complaint, format, arguments);
    va_end(arguments);
    return false;
}

static bool differ_by_rounding(double a, double b) {
    return a != b && fabs(a - b) <= 1e-12 * fmax(fabs(a), 1);
}

/* Typical's order turns on the entropy's last digits where a token from above it and one from below
 * meet at the cut. Other orders are in doubt only between logits that are all but equal. */
static bool order_is_in_doubt(ref_kind kind, const ref_candidates *c, size_t cut) {
    const ref_candidate *last = &c->at[cut - 1];
    for (size_t i = 0; i < c->count; i++) {
        const ref_candidate *other = &c->at[i];
        const double gap = fabs(other->distance - last->distance);
        if (differ_by_rounding(other->logit, last->logit) ||
            (kind == REF_TYPICAL && gap < 2 * SLACK &&
             fabs(other->log_p - last->log_p) > gap + 1e-9)) {
            return true;
        }
    }
    return false;
}

static void filter(ref_kind kind, const ref_settings *settings, const ref_sequence *sequence,
                   size_t kept, ref_candidates *c, verdict *v) {
    size_t count = ref_filter(kind, settings, sequence, c, 0);
    if (count != kept) {
        ref_settle(c);
        const size_t bound = ref_filter(kind, settings, sequence, c, kept > count ? SLACK : -SLACK);
        count = (kept > count ? kept <= bound : kept >= bound) ? kept : count;
    }
    v->close_call |= order_is_in_doubt(kind, c, count);
    c->count = count;
    ref_settle(c);
}

/* The coin is the library's own, and its count tells how that fell. */
static void xtc(const ref_settings *settings, size_t kept, ref_candidates *c, verdict *v) {
    const double threshold = settings->xtc_threshold;
    size_t above = 0;
    for (size_t i = 0; i < c->count; i++) {
        v->close_call |= fabs(c->at[i].p - threshold) < SLACK * fmin(1, 10 * threshold);
        above += c->at[i].p >= threshold;
    }
    v->close_call |= above > 0 && order_is_in_doubt(REF_XTC, c, above);
    if (settings->xtc_probability == 1 || kept != c->count) {
        ref_xtc(settings, c);
    }
}

static void run_stage(const scenario *s, size_t index, size_t kept, ref_candidates *c, verdict *v) {
    const ref_kind kind = s->kinds[index];
    const ref_settings *settings = &s->stages[index]->values;
    if (kind <= REF_DRY) {
        ref_penalize(kind, settings, &s->sequence, c);
        return;
    }
    ref_settle(c);
    if (kind == REF_XTC) {
        xtc(settings, kept, c, v);
    } else if (kind == REF_TEMPERATURE) {
        v->close_call |= settings->temperature == 0 && order_is_in_doubt(kind, c, 1);
        /* A dynamic temperature this low comes from an entropy that is mostly rounding. */
        v->close_call |= ref_temperature(settings, c) < 1e-4 && settings->dynatemp_range > 0;
    } else if (kind == REF_ADAPTIVE_P) {
        ref_adaptive_p(settings, s->sequence.learned, c);
    } else {
        filter(kind, settings, &s->sequence, kept, c, v);
    }
}

static bool run_stages(const scenario *s, const outcome *got, ref_candidates *c, verdict *v) {
    const bool served = got->status == SAMPLER_OK;
    for (size_t i = 0; i < s->stage_count && ref_count(c) > 0; i++) {
        /* A call that failed tells neither its cuts nor its coins. */
        v->close_call |= !served && s->kinds[i] > REF_DRY;
        run_stage(s, i, served ? got->kept[i] : 1, c, v);
        if (served && ref_count(c) != got->kept[i]) {
            return complain(v, "stage %d kept %d; wanted %d", (int)i, (int)got->kept[i],
                            (int)ref_count(c));
        }
    }
    ref_settle(c);
    if (got->status != (c->count > 0 ? SAMPLER_OK : SAMPLER_ERROR_NO_CANDIDATES)) {
        return complain(v, "status %d with %d candidates", (int)got->status, (int)c->count);
    }
    return served;
}

static bool logprobs_agree(double got, double wanted) {
    return fabs(got - wanted) <= 1e-5 * (1 + fabs(wanted));
}

static const ref_candidate *find(const ref_candidates *c, sampler_token id) {
    for (size_t i = 0; i < c->count; i++) {
        if (c->at[i].id == id) {
            return &c->at[i];
        }
    }
    return NULL;
}

static bool check_listing(const char *name, const listing *list, sampler_token token,
                          const ref_candidates *c, bool ties_are_exact, verdict *v) {
    const size_t capacity = list->report.top_capacity;
    if (list->report.top_count != (c->count < capacity ? c->count : capacity)) {
        return complain(v, "%s lists %d of %d", name, (int)list->report.top_count, (int)c->count);
    }
    for (size_t i = 0; i < list->report.top_count; i++) {
        const ref_candidate *wanted = &c->at[i];
        const ref_candidate *listed = list->ids[i] == wanted->id ? wanted : find(c, list->ids[i]);
        const bool in_place =
            listed == wanted ||
            (listed && (ties_are_exact ? order_is_in_doubt(REF_TOP_K, c, i + 1)
                                       : logprobs_agree(listed->log_p, wanted->log_p)));
        if (!in_place || !logprobs_agree(list->logprobs[i], wanted->log_p)) {
            return complain(v, "%s rank %d is %d at %.9g; wanted %d at %.9g", name, (int)i,
                            (int)list->ids[i], list->logprobs[i], (int)wanted->id, wanted->log_p);
        }
    }
    const ref_candidate *drawn = find(c, token);
    if (drawn && !logprobs_agree(list->report.token_logprob, drawn->log_p)) {
        return complain(v, "the token's %s log-probability is %.9g; wanted %.9g", name,
                        list->report.token_logprob, drawn->log_p);
    }
    return true;
}

static bool check_distribution(const outcome *got, const ref_candidates *c, size_t size,
                               verdict *v) {
    size_t strays = 0;
    for (size_t id = 0; id < size; id++) {
        strays += got->probabilities[id] != 0;
    }
    for (size_t i = 0; i < c->count; i++) {
        const ref_candidate *wanted = &c->at[i];
        const double p = got->probabilities[wanted->id];
        strays -= p != 0;
        if (!(fabs(p - wanted->p) <= 1e-5 * (1 - wanted->log_p) * wanted->p + 1e-12)) {
            return complain(v, "token %d has p = %.9g; wanted %.9g", (int)wanted->id, p, wanted->p);
        }
    }
    const ref_candidate *drawn = find(c, got->token);
    if (strays > 0 || drawn == NULL || drawn->p < 1e-12) {
        return complain(v, "%d tokens should be out; drew %d", (int)strays, (int)got->token);
    }
    v->drawn = *drawn;
    return true;
}

verdict judge(const scenario *s, const random_row *row, const outcome *got) {
    const size_t size = s->sequence.vocab_size;
    const bool adapts = s->stage_count > 0 && s->kinds[s->stage_count - 1] == REF_ADAPTIVE_P;
    verdict v = {"", false, {0}};
    ref_candidates c = {must_allocate(size, sizeof(ref_candidate)), 0};
    ref_load(&c, row->visible, size);
    if (run_stages(s, got, &c, &v) && check_distribution(got, &c, size, &v) &&
        check_listing("final", &got->final, got->token, &c, !adapts, &v)) {
        v.close_call = false;
        ref_load(&c, row->raw, size);
        ref_settle(&c);
        check_listing("raw", &got->raw, got->token, &c, true, &v);
    }
    free(c.at);
    return v;
}
