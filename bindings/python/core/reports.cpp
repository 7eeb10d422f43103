// The memory that the library reports log-probabilities in, and its contents for Python.
#include "reports.hpp"

namespace binding {

Logprobs::Logprobs(size_t top, const std::vector<sampler_token> &scored)
    : top_ids_(top), top_logprobs_(top), scored_logprobs_(scored.size()),
      scored_ranks_(scored.size()) {
    report = sampler_logprobs_init(top, top_ids_.data(), top_logprobs_.data());
    report.scored_ids = scored.data();
    report.scored_count = scored.size();
    report.scored_logprobs = scored_logprobs_.data();
    report.scored_ranks = scored_ranks_.data();
}

Top Logprobs::top() const {
    nb::list pairs;
    for (size_t at = 0; at < report.top_count; at++) {
        pairs.append(nb::make_tuple(top_ids_[at], top_logprobs_[at]));
    }
    return pairs;
}

List<hint::Score> Logprobs::scores() const {
    nb::list scores;
    if (report.scored_count > 0) {
        const nb::object type = python_name("libsampler.reports", "Score");
        for (size_t at = 0; at < report.scored_count; at++) {
            scores.append(type(report.scored_ids[at], scored_logprobs_[at], scored_ranks_[at]));
        }
    }
    return scores;
}

Details::Details(const sampler_state *sampler, size_t top, const std::vector<sampler_token> &scored)
    : raw_(top, scored), final_(top, scored),
      kept_(sampler_chain_stage_count(sampler_get_chain(sampler))) {
    report.raw_logprobs = &raw_.report;
    report.final_logprobs = &final_.report;
    report.kept = kept_.data();
    report.kept_count = kept_.size();
}

nb::object Details::to_python(sampler_token token) const {
    const nb::object type = python_name("libsampler.reports", "Details");
    return type(token, to_list(kept_.data(), kept_.size()), raw_.report.token_logprob,
                final_.report.token_logprob, raw_.top(), final_.top(), raw_.scores(),
                final_.scores());
}

} // namespace binding
