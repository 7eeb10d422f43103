// Errors, integers and text on their way between Python and C.
#include "values.hpp"

#include <cstring>

namespace binding {
namespace {

// Python refuses to print a very long integer.
std::string shown_integer(nb::handle integer) {
    const auto bits = nb::cast<size_t>(integer.attr("bit_length")());
    return bits <= 128 ? nb::str(integer).c_str() : "of " + std::to_string(bits) + " bits";
}

// A long prompt often comes as such a buffer, and then needs no Python integers.
bool copy_int32_buffer(nb::handle values, std::vector<sampler_token> &tokens) {
    if (PyObject_CheckBuffer(values.ptr()) == 0) {
        return false;
    }
    const nb::object view = nb::steal(PyMemoryView_FromObject(values.ptr()));
    if (!view.is_valid()) {
        PyErr_Clear();
        return false;
    }
    const Py_buffer *buffer = PyMemoryView_GET_BUFFER(view.ptr());
    if (buffer->ndim != 1 || std::strcmp(buffer->format, "i") != 0 || buffer->len == 0 ||
        PyBuffer_IsContiguous(buffer, 'C') == 0) {
        return false;
    }
    tokens.resize(static_cast<size_t>(buffer->shape[0]));
    std::memcpy(tokens.data(), buffer->buf, tokens.size() * sizeof(sampler_token));
    return true;
}

} // namespace

void refuse(sampler_status status, const std::string &message) {
    const nb::object type = python_name("libsampler.native", "SamplerError");
    PyErr_SetObject(type.ptr(), type(static_cast<int>(status), to_text(message)).ptr());
    throw nb::python_error();
}

void raise(const sampler_error &error) {
    if (PyErr_Occurred() != nullptr) {
        throw nb::python_error();
    }
    refuse(error.status, error.message);
}

sampler_token to_token(nb::handle value) {
    const nb::object integer = checked(PyNumber_Index(value.ptr()));
    int overflow = 0;
    const long long token = PyLong_AsLongLongAndOverflow(integer.ptr(), &overflow);
    if (overflow != 0 || token < INT32_MIN || token > INT32_MAX) {
        refuse(SAMPLER_ERROR_TOKEN,
               "token " + shown_integer(integer) + " is outside the vocabulary");
    }
    return static_cast<sampler_token>(token);
}

uint64_t to_unsigned(nb::handle value, const char *what, uint64_t most) {
    const nb::object integer = checked(PyNumber_Index(value.ptr()));
    const uint64_t result = PyLong_AsUnsignedLongLong(integer.ptr());
    if (result > most || (result == UINT64_MAX && PyErr_Occurred() != nullptr)) {
        PyErr_Clear();
        refuse(SAMPLER_ERROR_ARGUMENT, std::string(what) + " " + shown_integer(integer) +
                                           " is not in 0.." + std::to_string(most));
    }
    return result;
}

nb::object to_sequence(nb::handle values) {
    if (PyList_Check(values.ptr()) || PyTuple_Check(values.ptr())) {
        return nb::borrow(values);
    }
    // Iterating over a tensor would make a tensor of each item.
    const nb::object items =
        nb::hasattr(values, "tolist") ? values.attr("tolist")() : nb::borrow(values);
    return checked(PySequence_Fast(items.ptr(), "expected an iterable of integers"));
}

std::vector<sampler_token> to_tokens(nb::handle values) {
    if (std::vector<sampler_token> copied; copy_int32_buffer(values, copied)) {
        return copied;
    }
    const nb::object items = to_sequence(values);
    std::vector<sampler_token> tokens;
    tokens.reserve(nb::len(items));
    for (const nb::handle item : items) {
        tokens.push_back(to_token(item));
    }
    return tokens;
}

const char *to_name(nb::handle text) {
    Py_ssize_t length = 0;
    const char *name = PyUnicode_AsUTF8AndSize(text.ptr(), &length);
    if (name == nullptr || std::strlen(name) != static_cast<size_t>(length)) {
        PyErr_Clear();
        const std::string shown = nb::str(checked(PyObject_ASCII(text.ptr()))).c_str();
        const char *fault = name != nullptr                 ? " contains a NUL"
                            : nb::isinstance<nb::str>(text) ? " has a lone surrogate"
                                                            : " is not a string";
        refuse(SAMPLER_ERROR_SETTING, shown.substr(0, 80) + fault);
    }
    return name;
}

size_t to_choice(nb::handle text, const char *what, std::initializer_list<const char *> names) {
    const char *given = to_name(text);
    size_t index = 0;
    for (const char *name : names) {
        if (std::strcmp(name, given) == 0) {
            return index;
        }
        index++;
    }
    std::string listed;
    for (const char *name : names) {
        listed += (listed.empty() ? "" : ", ") + std::string(name);
    }
    throw nb::value_error(
        (std::string("the ") + what + " '" + given + "' is not one of " + listed).c_str());
}

Result<nb::str> to_text(const std::string &bytes) {
    const auto length = static_cast<Py_ssize_t>(bytes.size());
    return checked(PyUnicode_DecodeUTF8(bytes.data(), length, "replace"));
}

} // namespace binding
