// Borrows the memory of a Python buffer or a DLPack tensor.
#pragma once

#include "values.hpp"

#include <dlpack/dlpack.h>
#include <nanobind/ndarray.h>

#include <memory>

namespace binding {

// A matrix on the CPU. The last axis gives the columns, and at most one other is longer than 1.
class Array {
  public:
    enum class Kind : uint8_t { Float, Bfloat, Signed, Unsigned, Other };

    Array(nb::handle source, const char *what, bool is_writable = false);

    [[nodiscard]] bool holds(Kind of_kind, size_t of_width) const {
        return kind == of_kind && width == of_width;
    }
    [[nodiscard]] bool holds_integers() const {
        return kind == Kind::Signed || kind == Kind::Unsigned;
    }
    [[nodiscard]] bool is_strided() const {
        return columns > 1 && column_stride != static_cast<ptrdiff_t>(width);
    }
    [[nodiscard]] char *row(size_t index) const {
        return data + static_cast<ptrdiff_t>(index) * row_stride;
    }

    // Goes on with a copy, unless each row is contiguous, aligned, and after the one before.
    void pack(size_t alignment = 1);

    // Refuses the array, naming it and its type.
    [[noreturn]] void refuse_type(const std::string &fault) const;
    void require_rows(size_t count) const;

    char *data = nullptr;
    size_t rows = 1;
    size_t columns = 1;
    ptrdiff_t row_stride = 0; // in bytes, as the next two are
    ptrdiff_t column_stride = 0;
    size_t width = 1;
    Kind kind = Kind::Other;

  private:
    struct Buffer : Py_buffer {
        Buffer() : Py_buffer() {
        }
        Buffer(const Buffer &) = delete;
        Buffer &operator=(const Buffer &) = delete;
        ~Buffer() {
            PyBuffer_Release(this);
        }
    };

    bool borrow_buffer(nb::handle source, bool is_writable);
    bool borrow_exchanged(nb::handle source);
    void borrow_dlpack(nb::handle source, bool is_writable);
    void describe(const DLTensor &tensor);
    template <class Integer>
    void set_shape(int axes, const Integer *shape, const Integer *strides, size_t stride_unit);

    const char *what_;
    Buffer buffer_;
    nb::object exchanged_;
    nb::ndarray<nb::ro> tensor_;
    std::vector<char> copy_;
};

} // namespace binding
