// The sampler's finish, safe text and spans.
#include "objects.hpp"

#include <algorithm>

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

nb::bytes read_text(const Sampler &self, Integer value) {
    const size_t offset = to_size(value, "offset");
    const std::string text = read_from(offset, sampler_read_text, self.get());
    return nb::bytes(text.data(), text.size());
}

nb::bytes read_span(const Sampler &self, Integer index, Integer offset) {
    const size_t span = to_size(index, "index");
    const size_t start = to_size(offset, "offset");
    const std::string text = read_from(start, sampler_read_span, self.get(), span);
    return nb::bytes(text.data(), text.size());
}

// SentencePiece puts a space before a text's first word, and decoding drops it. The output begins a
// text if it follows a special token or nothing. After a prompt's own words, the space is real.
void drop_first_space(const Sampler &self, std::string &text) {
    const size_t start = sampler_history_length(self.get()) - sampler_output_length(self.get());
    const std::vector<sampler_token> &specials = self.vocab->special_tokens;
    if (self.vocab->drops_first_space && text[0] == ' ' &&
        (start == 0 || std::count(specials.begin(), specials.end(),
                                  sampler_history(self.get())[start - 1]) > 0)) {
        text.erase(0, 1);
    }
}

Result<nb::str> whole_text(const Sampler &self) {
    std::string text = read_from(0, sampler_read_text, self.get());
    drop_first_space(self, text);
    return to_text(text);
}

void append_text(nb::list &spans, sampler_span span, const std::string &text) {
    if (!text.empty()) {
        spans.append(nb::make_tuple(sampler_span_name(span), to_text(text)));
    }
}

Spans all_spans(const Sampler &self) {
    nb::list spans;
    for (size_t index = 0; index < sampler_span_count(self.get()); index++) {
        std::string text = read_from(0, sampler_read_span, self.get(), index);
        if (index == 0) {
            drop_first_space(self, text);
        }
        append_text(spans, sampler_span_at(self.get(), index), text);
    }
    return spans;
}

Step take_text(Sampler &self) {
    const sampler_step *step = nullptr;
    call(sampler_take_text, self.get(), &step);
    return step_report(self, *step);
}

Maybe<nb::str> finish_on(const Sampler &self, sampler_wire wire) {
    const char *name = sampler_finish_name(sampler_finish_reason(self.get()), wire);
    return name != nullptr ? nb::object(nb::str(name)) : nb::none();
}

Maybe<nb::str> finish_name(const Sampler &self, Name wire) {
    const size_t index = to_choice(wire, "wire", {"native", "vllm", "openai", "openai_strict"});
    return finish_on(self, static_cast<sampler_wire>(index));
}

nb::typed<nb::dict, nb::str, int> span_tokens(const Sampler &self) {
    nb::dict counts;
    for (const auto span : {SAMPLER_SPAN_ANSWER, SAMPLER_SPAN_REASONING, SAMPLER_SPAN_TOOL_CALL}) {
        counts[sampler_span_name(span)] = sampler_span_tokens(self.get(), span);
    }
    return counts;
}

template <auto function> auto of_state(const Sampler &self) {
    return function(self.get());
}

template <auto function> auto at_index(const Sampler &self, Integer value) {
    const size_t index = to_size(value, "index");
    return function(self.get(), index);
}

} // namespace

Step step_report(const Sampler &sampler, const sampler_step &step) {
    nb::list spans;
    for (size_t at = 0; at < step.delta_count; at++) {
        const sampler_delta &delta = step.deltas[at];
        std::string text(delta.text, delta.length);
        // A delta ends where its span's text does, so it is the first if it is as long as that.
        char beyond[4];
        if (sampler.vocab->drops_first_space && delta.span_index == 0 &&
            sampler_read_span(sampler.get(), 0, delta.length, beyond, sizeof beyond) == 0) {
            drop_first_space(sampler, text);
        }
        append_text(spans, delta.span, text);
    }
    return nb::make_tuple(step.token, spans, finish_on(sampler, SAMPLER_WIRE_NATIVE));
}

void define_text(nb::class_<Sampler> &type) {
    type.def_prop_ro(
            "finish", [](const Sampler &self) { return finish_on(self, SAMPLER_WIRE_NATIVE); },
            "None until the output finishes, then end_token, stop_string, length or loop.")
        .def("finish_name", finish_name, "wire"_a,
             "The finish as a client is told it: `wire` is native, vllm, openai or openai_strict.")
        .def("read_text", read_text, "offset"_a = 0,
             "The output's bytes that are safe to show, from `offset` on.")
        .def_prop_ro("text", whole_text, "All the safe text, with thoughts and ordinary markers.")
        .def("read_span", read_span, "index"_a, "offset"_a = 0,
             "One span's bytes that are safe to show, without markers, from `offset` on.")
        .def_prop_ro("spans", all_spans, "The kind and the safe text of each span that has any.")
        .def("_take_text", take_text)
        .def_prop_ro("text_length", of_state<sampler_text_length>)
        .def_prop_ro("safe_tokens", of_state<sampler_safe_tokens>)
        .def("text_offset", at_index<sampler_text_offset>, "index"_a)
        .def("token_is_hidden", at_index<sampler_token_is_hidden>, "index"_a)
        .def_prop_ro("span_count", of_state<sampler_span_count>)
        .def_prop_ro("span_tokens", span_tokens)
        .def_prop_ro(
            "open_span",
            [](const Sampler &self) { return sampler_span_name(sampler_open_span(self.get())); },
            "Where the next token will lie: answer, reasoning or tool_call.")
        .def(
            "span_at",
            [](const Sampler &self, Integer index) {
                return sampler_span_name(at_index<sampler_span_at>(self, index));
            },
            "index"_a);
}

} // namespace binding
