// Rows of logits with their masks, from the arguments that every draw takes.
#pragma once

#include "arrays.hpp"

#include <optional>

namespace binding {

struct RowArguments {
    nb::handle logits;
    nb::handle mask;  // one row for all, or one for each
    nb::handle dtype; // a name, for raw bits
    nb::handle ids;   // for one sparse row
    float scale;
    int32_t zero_point;
};

class Rows {
  public:
    Rows(const RowArguments &arguments, size_t count, size_t vocab_size);

    [[nodiscard]] sampler_row at(size_t index) const;
    [[nodiscard]] size_t row_stride() const {
        return static_cast<size_t>(logits_.row_stride);
    }
    [[nodiscard]] size_t mask_stride() const {
        return mask_ ? static_cast<size_t>(mask_->row_stride) : 0;
    }

  private:
    Array logits_;
    std::optional<Array> mask_;
    std::vector<sampler_token> ids_;
    sampler_row first_{};
};

} // namespace binding
