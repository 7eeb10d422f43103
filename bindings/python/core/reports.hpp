// The memory that the library reports log-probabilities in, and its contents for Python.
#pragma once

#include "values.hpp"

namespace binding {

// Neither class can be copied, since its C struct points into it.
class Logprobs {
  public:
    // `scored` must outlast it.
    Logprobs(size_t top, const std::vector<sampler_token> &scored);
    Logprobs(const Logprobs &) = delete;
    Logprobs &operator=(const Logprobs &) = delete;

    [[nodiscard]] Top top() const;
    [[nodiscard]] List<hint::Score> scores() const;

    sampler_logprobs report{};

  private:
    std::vector<sampler_token> top_ids_;
    std::vector<double> top_logprobs_;
    std::vector<double> scored_logprobs_;
    std::vector<size_t> scored_ranks_;
};

class Details {
  public:
    Details(const sampler_state *sampler, size_t top, const std::vector<sampler_token> &scored);

    [[nodiscard]] nb::object to_python(sampler_token token) const;

    sampler_details report = sampler_details_init();

  private:
    Logprobs raw_;
    Logprobs final_;
    std::vector<size_t> kept_;
};

} // namespace binding
