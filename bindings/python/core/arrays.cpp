// Three ways to borrow an array, fastest first: the buffer protocol (numpy, MLX, the standard
// library), DLPack's table of C functions (torch from 2.10), and a call of __dlpack__.
#include "arrays.hpp"

#include <cstring>
#include <string_view>

namespace binding {
namespace {

Array::Kind kind_of_format(const char *format) {
    const char *native_order = PY_LITTLE_ENDIAN ? "@=<" : "@=>";
    format += std::strspn(format, native_order);
    if (format[0] == '\0' || format[1] != '\0') {
        return Array::Kind::Other;
    }
    return std::strchr("efd", *format) != nullptr     ? Array::Kind::Float
           : std::strchr("bhilq", *format) != nullptr ? Array::Kind::Signed
           : std::strchr("BHILQ", *format) != nullptr ? Array::Kind::Unsigned
                                                      : Array::Kind::Other;
}

Array::Kind kind_of_dtype(DLDataType dtype) {
    return dtype.lanes != 1          ? Array::Kind::Other
           : dtype.code == kDLFloat  ? Array::Kind::Float
           : dtype.code == kDLBfloat ? Array::Kind::Bfloat
           : dtype.code == kDLInt    ? Array::Kind::Signed
           : dtype.code == kDLUInt   ? Array::Kind::Unsigned
                                     : Array::Kind::Other;
}

} // namespace

Array::Array(nb::handle source, const char *what, bool is_writable) : what_(what) {
    if (!borrow_buffer(source, is_writable) && !borrow_exchanged(source)) {
        borrow_dlpack(source, is_writable);
    }
}

bool Array::borrow_buffer(nb::handle source, bool is_writable) {
    if (PyObject_CheckBuffer(source.ptr()) == 0) {
        return false;
    }
    if (PyObject_GetBuffer(source.ptr(), &buffer_, PyBUF_RECORDS_RO) != 0) {
        PyErr_Clear();
        return false;
    }
    if (is_writable && buffer_.readonly != 0) {
        refuse(SAMPLER_ERROR_ARGUMENT, std::string(what_) + " must be writable");
    }
    data = static_cast<char *>(buffer_.buf);
    width = static_cast<size_t>(buffer_.itemsize);
    kind = kind_of_format(buffer_.format);
    // The protocol has no letter for bfloat16, so MLX spells it out, or says "B" of two-byte items.
    const std::string_view format = buffer_.format;
    if (width == 2 && (format == "bfloat16" || format == "B")) {
        kind = Kind::Bfloat;
    }
    set_shape(buffer_.ndim, buffer_.shape, buffer_.strides, 1);
    return true;
}

bool Array::borrow_exchanged(nb::handle source) {
    static PyObject *const name = PyUnicode_InternFromString("__dlpack_c_exchange_api__");
    const nb::object capsule = nb::getattr(source.type(), name, nb::none());
    if (PyCapsule_IsValid(capsule.ptr(), "dlpack_exchange_api") == 0) {
        return false;
    }
    const auto *table = static_cast<DLPackExchangeAPI *>(
        PyCapsule_GetPointer(capsule.ptr(), "dlpack_exchange_api"));
    DLTensor tensor{};
    if (table->header.version.major != DLPACK_MAJOR_VERSION ||
        table->dltensor_from_py_object_no_sync == nullptr ||
        table->dltensor_from_py_object_no_sync(source.ptr(), &tensor) != 0) {
        PyErr_Clear();
        return false;
    }
    exchanged_ = nb::borrow(source);
    describe(tensor);
    return true;
}

void Array::borrow_dlpack(nb::handle source, bool is_writable) {
    const bool has_gradient = !is_writable && nb::hasattr(source, "detach");
    if (!nb::try_cast(has_gradient ? source.attr("detach")() : nb::borrow(source), tensor_,
                      false) ||
        !tensor_.is_valid()) {
        throw nb::type_error((std::string(what_) + " must be a buffer or an array in memory, not " +
                              nb::inst_name(source).c_str())
                                 .c_str());
    }
    DLTensor tensor{};
    tensor.data = const_cast<void *>(tensor_.data());
    tensor.device.device_type = static_cast<DLDeviceType>(tensor_.device_type());
    tensor.ndim = static_cast<int32_t>(tensor_.ndim());
    tensor.dtype = {tensor_.dtype().code, tensor_.dtype().bits, tensor_.dtype().lanes};
    tensor.shape = const_cast<int64_t *>(tensor_.shape_ptr());
    tensor.strides = const_cast<int64_t *>(tensor_.stride_ptr());
    describe(tensor);
}

void Array::describe(const DLTensor &tensor) {
    const DLDeviceType device = tensor.device.device_type;
    if (device != kDLCPU && device != kDLCUDAHost) {
        refuse(SAMPLER_ERROR_ARGUMENT,
               std::string(what_) + " must be on the CPU: copy the array there, or use Edits");
    }
    data = static_cast<char *>(tensor.data) + tensor.byte_offset;
    width = (tensor.dtype.bits + 7U) / 8U;
    kind = kind_of_dtype(tensor.dtype);
    set_shape(tensor.ndim, tensor.shape, tensor.strides, width);
    if (tensor.data == nullptr && rows * columns > 0) {
        refuse(SAMPLER_ERROR_ARGUMENT, std::string(what_) + " must have memory of its own");
    }
}

template <class Integer>
void Array::set_shape(int axes, const Integer *shape, const Integer *strides, size_t stride_unit) {
    auto contiguous = static_cast<ptrdiff_t>(width);
    for (int axis = axes - 1; axis >= 0; axis--) {
        const ptrdiff_t stride =
            strides != nullptr ? strides[axis] * static_cast<ptrdiff_t>(stride_unit) : contiguous;
        contiguous *= shape[axis];
        if (axis == axes - 1) {
            columns = static_cast<size_t>(shape[axis]);
            column_stride = stride;
        } else if (shape[axis] != 1 && rows == 1) {
            rows = static_cast<size_t>(shape[axis]);
            row_stride = stride;
        } else if (shape[axis] != 1) {
            refuse(SAMPLER_ERROR_ARGUMENT, std::string(what_) +
                                               " must have one axis of rows at most; for a "
                                               "model's last position, take [:, -1]");
        }
    }
}

void Array::pack(size_t alignment) {
    const auto offsets = reinterpret_cast<uintptr_t>(data) | static_cast<uintptr_t>(row_stride);
    if (!is_strided() && row_stride >= 0 && offsets % alignment == 0) {
        return;
    }
    copy_.resize(rows * columns * width + 1);
    char *to = copy_.data();
    for (size_t at = 0; at < rows; at++) {
        const char *from = row(at);
        for (size_t column = 0; column < columns; column++, to += width) {
            std::memcpy(to, from + static_cast<ptrdiff_t>(column) * column_stride, width);
        }
    }
    data = copy_.data();
    column_stride = static_cast<ptrdiff_t>(width);
    row_stride = static_cast<ptrdiff_t>(columns * width);
}

void Array::refuse_type(const std::string &fault) const {
    static const char *const kinds[] = {"float", "bfloat", "int", "uint", "unknown"};
    std::string type = kinds[static_cast<size_t>(kind)] + std::to_string(8 * width);
    if (buffer_.obj != nullptr) {
        type += std::string(" (format '") + buffer_.format + "')";
    }
    refuse(SAMPLER_ERROR_ARGUMENT, std::string(what_) + " of " + type + " " + fault);
}

void Array::require_rows(size_t count) const {
    if (rows != count) {
        const std::string wanted =
            count == 1 ? "one contiguous row or one strided row" : std::to_string(count) + " rows";
        refuse(SAMPLER_ERROR_ARGUMENT,
               std::string(what_) + " must be " + wanted + ", not " + std::to_string(rows));
    }
}

} // namespace binding
