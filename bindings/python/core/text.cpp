// The sampler's finish, safe text and spans.
#include "objects.hpp"

#include <algorithm>
#include <string_view>

namespace binding {
namespace {

// Runs sampler_read_text or sampler_read_span to the end.
template <class Function, class... Arguments>
std::string read_from(size_t offset, Function read, Arguments... arguments) {
    std::string text;
    char chunk[4096];
    while (const size_t count = read(arguments..., offset + text.size(), chunk, sizeof chunk)) {
        text.append(chunk, count);
    }
    return text;
}

nb::bytes read_text(const Sampler &self, nb::handle value) {
    const size_t offset = to_size(value, "offset");
    const std::string text = read_from(offset, sampler_read_text, self.get());
    return nb::bytes(text.data(), text.size());
}

nb::bytes read_span(const Sampler &self, nb::handle index, nb::handle offset) {
    const size_t span = to_size(index, "index");
    const size_t start = to_size(offset, "offset");
    const std::string text = read_from(start, sampler_read_span, self.get(), span);
    return nb::bytes(text.data(), text.size());
}

// The kind and text of each span from a place on, and the place where that text ends.
nb::tuple read_spans(const Sampler &self, size_t span, size_t offset) {
    nb::list texts;
    for (;; span++, offset = 0) {
        const std::string text = read_from(offset, sampler_read_span, self.get(), span);
        if (!text.empty()) {
            const char *kind = sampler_span_name(sampler_span_at(self.get(), span));
            texts.append(nb::make_tuple(kind, to_text(text)));
        }
        if (span + 1 >= sampler_span_count(self.get())) {
            return nb::make_tuple(texts, span, offset + text.size());
        }
    }
}

nb::object finish_on(const Sampler &self, sampler_wire wire) {
    const char *name = sampler_finish_name(sampler_finish_reason(self.get()), wire);
    return name != nullptr ? nb::object(nb::str(name)) : nb::none();
}

nb::object finish_name(const Sampler &self, const nb::str &wire) {
    static constexpr std::array<std::string_view, 4> wires = {"native", "vllm", "openai",
                                                              "openai_strict"};
    const auto *found = std::find(wires.begin(), wires.end(), to_name(wire));
    if (found == wires.end()) {
        throw nb::value_error((std::string("the wire '") + to_name(wire) +
                               "' is not one of native, vllm, openai, openai_strict")
                                  .c_str());
    }
    return finish_on(self, static_cast<sampler_wire>(found - wires.begin()));
}

nb::dict span_tokens(const Sampler &self) {
    nb::dict counts;
    for (const auto span : {SAMPLER_SPAN_ANSWER, SAMPLER_SPAN_REASONING, SAMPLER_SPAN_TOOL_CALL}) {
        counts[sampler_span_name(span)] = sampler_span_tokens(self.get(), span);
    }
    return counts;
}

template <auto function> auto of_state(const Sampler &self) {
    return function(self.get());
}

template <auto function> auto at_index(const Sampler &self, nb::handle value) {
    const size_t index = to_size(value, "index");
    return function(self.get(), index);
}

} // namespace

void define_text(nb::class_<Sampler> &type) {
    type.def_prop_ro("finish",
                     [](const Sampler &self) { return finish_on(self, SAMPLER_WIRE_NATIVE); })
        .def("finish_name", finish_name, "wire"_a)
        .def("read_text", read_text, "offset"_a = 0)
        .def("read_span", read_span, "index"_a, "offset"_a = 0)
        .def("_read_spans", read_spans)
        .def_prop_ro("text_length", of_state<sampler_text_length>)
        .def_prop_ro("safe_tokens", of_state<sampler_safe_tokens>)
        .def("text_offset", at_index<sampler_text_offset>, "index"_a)
        .def("token_is_hidden", at_index<sampler_token_is_hidden>, "index"_a)
        .def_prop_ro("span_count", of_state<sampler_span_count>)
        .def_prop_ro("span_tokens", span_tokens)
        .def_prop_ro(
            "open_span",
            [](const Sampler &self) { return sampler_span_name(sampler_open_span(self.get())); })
        .def(
            "span_at",
            [](const Sampler &self, nb::handle index) {
                return sampler_span_name(at_index<sampler_span_at>(self, index));
            },
            "index"_a);
}

} // namespace binding
