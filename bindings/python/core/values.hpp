// Errors, integers and text on their way between Python and C.
#pragma once

#include "hints.hpp"

#include <libsampler/sampler.h>

#include <string>
#include <vector>

namespace binding {

using namespace nb::literals;

// Raises SamplerError.
[[noreturn]] void refuse(sampler_status status, const std::string &message);

// Raises the library's error, or the exception of the Python callback that caused it.
[[noreturn]] void raise(const sampler_error &error);

// Calls a function whose last parameter is its error.
template <class Function, class... Arguments> void call(Function function, Arguments... arguments) {
    sampler_error error;
    if (function(arguments..., &error) != SAMPLER_OK) {
        raise(error);
    }
}

// The same, for work that is long enough to let other threads run.
template <class Function, class... Arguments>
void call_unlocked(Function function, Arguments... arguments) {
    sampler_error error;
    sampler_status status = SAMPLER_OK;
    {
        const nb::gil_scoped_release unlocked;
        status = function(arguments..., &error);
    }
    if (status != SAMPLER_OK) {
        raise(error);
    }
}

// Takes over the result of a CPython call, which is null after an exception.
inline nb::object checked(PyObject *result) {
    if (result == nullptr) {
        throw nb::python_error();
    }
    return nb::steal(result);
}

// These take whatever has __index__, and refuse a value that would wrap.
sampler_token to_token(nb::handle value);
uint64_t to_unsigned(nb::handle value, const char *what, uint64_t most);

inline size_t to_size(nb::handle value, const char *what) {
    return static_cast<size_t>(to_unsigned(value, what, SIZE_MAX));
}

inline uint64_t to_seed(nb::handle value) {
    return to_unsigned(value, "seed", UINT64_MAX);
}

// A list or tuple with the items of an iterable or an array.
nb::object to_sequence(nb::handle values);
std::vector<sampler_token> to_tokens(nb::handle values);

// The string's own UTF-8. One with a NUL or a lone surrogate is refused.
const char *to_name(nb::handle text);

// Which of `names` the string is. Anything else is refused, as a `what`.
size_t to_choice(nb::handle text, const char *what, std::initializer_list<const char *> names);

// Bytes that are not UTF-8 become U+FFFD.
Result<nb::str> to_text(const std::string &bytes);

template <class Item> List<Item> to_list(const Item *items, size_t count) {
    nb::list list;
    for (size_t at = 0; at < count; at++) {
        list.append(items[at]);
    }
    return list;
}

// Runs a function that works as snprintf does.
template <class Function, class... Arguments>
Result<nb::str> printed(Function function, Arguments... arguments) {
    std::string text(function(arguments..., nullptr, 0), '\0');
    function(arguments..., text.data(), text.size() + 1);
    return to_text(text);
}

// The Python half of the package has the classes of errors and reports.
inline nb::object python_name(const char *module, const char *name) {
    return nb::module_::import_(module).attr(name);
}

} // namespace binding
