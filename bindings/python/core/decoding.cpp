// From rows of logits to tokens: one row, or a draft.
#include "objects.hpp"
#include "reports.hpp"
#include "rows.hpp"

#include <array>
#include <cmath>

namespace binding {
namespace {

// For an array that is written in place, and so cannot be packed.
float *float_row(const Array &array) {
    if (!array.holds(Array::Kind::Float, sizeof(float)) || array.is_strided() ||
        reinterpret_cast<uintptr_t>(array.data) % alignof(float) != 0) {
        array.refuse_type("are not a contiguous, aligned float32 buffer");
    }
    array.require_rows(1);
    return reinterpret_cast<float *>(array.data);
}

sampler_token sample(Sampler &self, nb::handle logits, nb::handle mask, Dtype dtype, Ids ids,
                     float scale, int32_t zero_point) {
    const Rows rows({logits, mask, dtype, ids, scale, zero_point}, 1, self.vocab_size());
    const sampler_row row = rows.at(0);
    sampler_token token = 0;
    call(sampler_sample, Drawing(self).get(), &row, &token);
    return token;
}

Step next_step(Sampler &self, nb::handle logits, nb::handle mask, Dtype dtype, Ids ids, float scale,
               int32_t zero_point) {
    const Rows rows({logits, mask, dtype, ids, scale, zero_point}, 1, self.vocab_size());
    const sampler_row row = rows.at(0);
    const sampler_step *step = nullptr;
    call(sampler_next, Drawing(self).get(), &row, &step);
    return step_report(self, *step);
}

Result<hint::Details> sample_details(Sampler &self, nb::handle logits, nb::handle mask, Dtype dtype,
                                     Ids ids, float scale, int32_t zero_point, Integer top,
                                     Ids score, nb::handle probabilities) {
    const Rows rows({logits, mask, dtype, ids, scale, zero_point}, 1, self.vocab_size());
    const std::vector<sampler_token> scored = to_tokens(score);
    Details details(self.get(), to_top_count(top, self), scored);
    std::optional<Array> distribution;
    if (!probabilities.is_none()) {
        const Array &array = distribution.emplace(probabilities, "probabilities", true);
        details.report.probabilities = float_row(array);
        details.report.probability_count = array.columns;
    }
    const sampler_row row = rows.at(0);
    sampler_token token = 0;
    call(sampler_sample_details, Drawing(self).get(), &row, &details.report, &token);
    return details.to_python(token);
}

// The token, its raw log-probability and the raw top. Unlike details, these force no deferred cut.
Tuple<int, double, Top> sample_raw(Sampler &self, nb::handle logits, nb::handle mask, Dtype dtype,
                                   Ids ids, float scale, int32_t zero_point, Integer top) {
    const Rows rows({logits, mask, dtype, ids, scale, zero_point}, 1, self.vocab_size());
    const std::vector<sampler_token> none;
    Logprobs raw(to_top_count(top, self), none);
    sampler_details details = sampler_details_init();
    details.raw_logprobs = &raw.report;
    const sampler_row row = rows.at(0);
    sampler_token token = 0;
    call(sampler_sample_details, Drawing(self).get(), &row, &details, &token);
    return nb::make_tuple(token, raw.report.token_logprob, raw.top());
}

List<hint::Score> score_tokens(Sampler &self, nb::handle logits, Ids tokens, nb::handle mask,
                               Dtype dtype, Ids ids, float scale, int32_t zero_point) {
    const Rows rows({logits, mask, dtype, ids, scale, zero_point}, 1, self.vocab_size());
    const std::vector<sampler_token> scored = to_tokens(tokens);
    Logprobs raw(0, scored);
    const sampler_row row = rows.at(0);
    call(sampler_score, Drawing(self).get(), &row, &raw.report);
    return raw.scores();
}

// Whole words go through a loop of fixed length with no branch, which compilers vectorize.
void ban_outside(const std::vector<uint32_t> &mask, float *logits, size_t count) {
    static constexpr auto bits = [] {
        std::array<uint32_t, 32> each{};
        for (size_t at = 0; at < each.size(); at++) {
            each[at] = uint32_t{1} << at;
        }
        return each;
    }();
    for (size_t first = 0; first + 32 <= count; first += 32) {
        if (const uint32_t word = mask[first / 32]; word != UINT32_MAX) {
            for (size_t at = 0; at < 32; at++) {
                const float logit = logits[first + at];
                logits[first + at] = (word & bits[at]) != 0 ? logit : -INFINITY;
            }
        }
    }
    for (size_t id = count - count % 32; id < count; id++) {
        logits[id] = (mask[id / 32] & bits[id % 32]) != 0 ? logits[id] : -INFINITY;
    }
}

void filter_row(Sampler &self, nb::handle source, Ids ids) {
    const Array logits(source, "logits", true);
    float *values = float_row(logits);
    const std::vector<sampler_token> tokens =
        ids.is_none() ? std::vector<sampler_token>() : to_tokens(ids);
    sampler_row row = sampler_row_f32(values, logits.columns);
    if (!ids.is_none()) {
        if (tokens.size() != logits.columns || tokens.empty()) {
            refuse(SAMPLER_ERROR_ARGUMENT, "a sparse row needs as many ids as logits");
        }
        row.ids = tokens.data();
    }
    std::vector<uint32_t> mask((self.vocab_size() + 31) / 32);
    sampler_details details = sampler_details_init();
    details.final_mask = mask.data();
    details.final_mask_words = mask.size();
    call(sampler_sample_details, Drawing(self).get(), &row, &details, nullptr);
    if (ids.is_none()) {
        ban_outside(mask, values, self.vocab_size());
    }
    for (size_t at = 0; at < tokens.size(); at++) {
        const auto id = static_cast<size_t>(tokens[at]);
        values[at] = (mask[id / 32] >> (id % 32) & 1U) != 0 ? values[at] : -INFINITY;
    }
}

List<sampler_token> propose(Sampler &self, Integer capacity, std::optional<double> draft_cost) {
    std::vector<sampler_token> tokens(to_unsigned(capacity, "capacity", 65536));
    size_t count = 0;
    call(sampler_propose, Drawing(self).get(), draft_cost.value_or(-1), tokens.data(),
         tokens.size(), &count);
    return to_list(tokens.data(), count);
}

List<sampler_token> speculate(Sampler &self, Ids drafted, nb::handle logits,
                              nb::handle probabilities, nb::handle mask, Dtype dtype, float scale,
                              int32_t zero_point) {
    const std::vector<sampler_token> tokens = to_tokens(drafted);
    const Rows rows({logits, mask, dtype, nb::none(), scale, zero_point}, tokens.size() + 1,
                    self.vocab_size());
    std::vector<sampler_row> targets;
    for (size_t at = 0; at <= tokens.size(); at++) {
        targets.push_back(rows.at(at));
    }
    sampler_draft draft = sampler_draft_init(tokens.data(), tokens.size(), targets.data());

    std::optional<Array> distributions;
    std::vector<const float *> starts;
    if (!probabilities.is_none()) {
        Array &array = distributions.emplace(probabilities, "probabilities");
        if (!array.holds(Array::Kind::Float, sizeof(float)) || array.columns < self.vocab_size()) {
            array.refuse_type("are not float32 rows as long as the vocabulary");
        }
        array.require_rows(tokens.size());
        array.pack(alignof(float));
        for (size_t at = 0; at < tokens.size(); at++) {
            starts.push_back(reinterpret_cast<const float *>(array.row(at)));
        }
        draft.probabilities = starts.data();
    }
    std::vector<sampler_token> accepted(tokens.size() + 1);
    size_t count = 0;
    call_unlocked(sampler_speculate, Drawing(self).get(), &draft, accepted.data(), &count);
    return to_list(accepted.data(), count);
}

} // namespace

void define_decoding(nb::class_<Sampler> &type) {
    const auto mask = "mask"_a = nb::none();
    const auto dtype = "dtype"_a = nb::none();
    const auto ids = "ids"_a = nb::none();
    const auto scale = "scale"_a = 0.0F;
    const auto zero_point = "zero_point"_a = 0;
    const auto probabilities = "probabilities"_a = nb::none();
    type.def(
        "sample", sample, "logits"_a, nb::kw_only(), mask, dtype, ids, scale, zero_point,
        "Draws from one row. Raw bits need `dtype`, integers `scale`, and a sparse row `ids`.");
    type.def("sample_details", sample_details, "logits"_a, nb::kw_only(), mask, dtype, ids, scale,
             zero_point, "top"_a = 0, "score"_a = nb::tuple(), probabilities,
             "As sample. It also scores the tokens in `score`, and fills `probabilities`, a "
             "float32\narray, with the distribution.");
    type.def("_next", next_step, "logits"_a, nb::kw_only(), mask, dtype, ids, scale, zero_point);
    type.def("_sample_raw", sample_raw, "logits"_a, nb::kw_only(), mask, dtype, ids, scale,
             zero_point, "top"_a);
    type.def("score", score_tokens, "logits"_a, "tokens"_a, nb::kw_only(), mask, dtype, ids, scale,
             zero_point,
             "These tokens' log-probabilities and ranks in the model's row, with no draw.");
    type.def(
        "filter_row", filter_row, "logits"_a, ids,
        "For an engine that draws: writes -inf over each float32 logit that the chain removes.\n\n"
        "Give it the row before any edits, since the chain makes those too.");
    type.def("propose", propose, "capacity"_a = 16, "draft_cost"_a = nb::none(),
             "Guesses the next tokens, for speculate. The cost defaults to the setting's.");
    type.def(
        "speculate", speculate, "draft"_a, "logits"_a, nb::kw_only(), probabilities, mask, dtype,
        scale, zero_point,
        "Takes a row more than the draft has tokens, and returns the tokens that it accepted.");
}

} // namespace binding
