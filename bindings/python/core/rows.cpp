// Rows of logits with their masks, from the arguments that every draw takes.
#include "rows.hpp"

#include <cstring>

namespace binding {
namespace {

struct RowType {
    const char *name;
    sampler_dtype code;
    Array::Kind kind;
    size_t width;
};

constexpr RowType ROW_TYPES[] = {
    {"float32", SAMPLER_F32, Array::Kind::Float, 4},
    {"float16", SAMPLER_F16, Array::Kind::Float, 2},
    {"bfloat16", SAMPLER_BF16, Array::Kind::Bfloat, 2},
    {"int8", SAMPLER_I8, Array::Kind::Signed, 1},
    {"uint8", SAMPLER_U8, Array::Kind::Unsigned, 1},
    {"int16", SAMPLER_I16, Array::Kind::Signed, 2},
    {"uint16", SAMPLER_U16, Array::Kind::Unsigned, 2},
};

const RowType &own_dtype(const Array &logits, bool has_scale) {
    for (const RowType &dtype : ROW_TYPES) {
        if (logits.holds(dtype.kind, dtype.width) && (has_scale || !logits.holds_integers())) {
            return dtype;
        }
    }
    logits.refuse_type("cannot be read as float32, float16 or bfloat16; raw bits need `dtype`, "
                       "and 8- or 16-bit integers a `scale`");
}

const RowType &named_dtype(const Array &logits, const char *name) {
    for (const RowType &dtype : ROW_TYPES) {
        const bool is_bytes =
            logits.holds(Array::Kind::Unsigned, 1) && logits.columns % dtype.width == 0;
        const bool is_bits = logits.holds_integers() && logits.width == 2 && dtype.width == 2;
        if (std::strcmp(name, dtype.name) == 0 &&
            (is_bytes || is_bits || logits.holds(dtype.kind, dtype.width))) {
            return dtype;
        }
    }
    logits.refuse_type(std::string("cannot be read as ") + name);
}

} // namespace

Rows::Rows(const RowArguments &arguments, size_t count, size_t vocab_size)
    : logits_(arguments.logits, "logits") {
    const RowType &dtype = arguments.dtype.is_none()
                               ? own_dtype(logits_, arguments.scale != 0)
                               : named_dtype(logits_, to_name(arguments.dtype));
    if (arguments.scale != 0 && dtype.code < SAMPLER_I8) {
        refuse(SAMPLER_ERROR_ARGUMENT,
               std::string("a scale is for a row of integers, not of ") + dtype.name);
    }
    logits_.require_rows(count);
    logits_.pack();
    first_ = sampler_row_quantized(logits_.data, dtype.code,
                                   logits_.columns * logits_.width / dtype.width, arguments.scale,
                                   arguments.zero_point);
    if (!arguments.mask.is_none()) {
        Array &mask = mask_.emplace(arguments.mask, "a mask");
        if (mask.columns >= vocab_size && vocab_size > 1) {
            mask.refuse_type("has an item for each token, but must have a bit for each: token t is "
                             "bit t % 32 of word t // 32");
        }
        if (!mask.holds_integers() || mask.width != sizeof(uint32_t)) {
            mask.refuse_type("does not hold 32-bit integers");
        }
        mask.require_rows(mask.rows == 1 ? 1 : count);
        mask.pack(alignof(uint32_t));
        // An empty array may have no address, and a null mask would allow every token.
        static const uint32_t no_words = 0;
        first_.mask = mask.columns > 0 ? reinterpret_cast<const uint32_t *>(mask.data) : &no_words;
        first_.mask_words = mask.columns;
    }
    if (!arguments.ids.is_none()) {
        ids_ = to_tokens(arguments.ids);
        if (ids_.size() != first_.length) {
            refuse(SAMPLER_ERROR_ARGUMENT, "a sparse row needs as many ids as logits");
        }
        ids_.reserve(1);
        first_.ids = ids_.data();
    }
}

sampler_row Rows::at(size_t index) const {
    sampler_row row = first_;
    row.logits = logits_.row(index);
    if (mask_ && row.mask_words > 0) {
        row.mask = reinterpret_cast<const uint32_t *>(mask_->row(index));
    }
    return row;
}

} // namespace binding
