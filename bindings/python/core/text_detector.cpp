// The detector for plain text.
#include "objects.hpp"

#include <string_view>

namespace binding {
namespace {

// Shorter texts take less time than handing the GIL over and back can.
constexpr size_t LONG_TEXT = 16384;

struct TextDetector : Exclusive<sampler_text_detector> {
    size_t length = 0; // of the reply, as it was fed
};

// A str's UTF-8, or bytes. JSON can hold half a surrogate pair, which becomes three invalid bytes.
class Text {
  public:
    explicit Text(nb::handle text) {
        Py_ssize_t length = 0;
        if (nb::isinstance<nb::bytes>(text)) {
            encoded_ = nb::borrow(text);
        } else if (!nb::isinstance<nb::str>(text)) {
            throw nb::type_error("a text must be str or bytes");
        } else if (const char *own = PyUnicode_AsUTF8AndSize(text.ptr(), &length)) {
            bytes = {own, static_cast<size_t>(length)};
            return;
        } else {
            PyErr_Clear();
            encoded_ = checked(PyUnicode_AsEncodedString(text.ptr(), "utf-8", "surrogatepass"));
        }
        bytes = {PyBytes_AsString(encoded_.ptr()), nb::len(encoded_)};
    }

    std::string_view bytes;

  private:
    nb::object encoded_;
};

// Runs sampler_text_detector_add_text or sampler_text_detector_feed, and returns the text's length.
template <class Function>
size_t give_text(Function function, TextDetector &self, nb::handle value, nb::handle name) {
    const auto span =
        static_cast<sampler_span>(to_choice(name, "span", {"answer", "reasoning", "tool_call"}));
    const Text text(value);
    const Claim<sampler_text_detector> claim(self);
    if (text.bytes.size() < LONG_TEXT) {
        call(function, claim.get(), span, text.bytes.data(), text.bytes.size());
    } else {
        call_unlocked(function, claim.get(), span, text.bytes.data(), text.bytes.size());
    }
    return text.bytes.size();
}

void init_text_detector(TextDetector *self, Name action, Name patience, bool finds_stuck,
                        bool offsets_only) {
    sampler_text_detector_def def = sampler_text_detector_def_init();
    def.action = static_cast<sampler_text_action>(
        to_choice(action, "action", {"hide", "stop", "report", "ignore"}));
    def.patience =
        static_cast<sampler_patience>(to_choice(patience, "patience", {"normal", "short", "long"}));
    def.options = (finds_stuck ? uint32_t{SAMPLER_TEXT_FIND_STUCK} : 0) |
                  (offsets_only ? uint32_t{SAMPLER_TEXT_OFFSETS_ONLY} : 0);
    new (self) TextDetector{{create<sampler_text_detector>(sampler_text_detector_create, &def)}};
}

void init_text_detector_clone(TextDetector *self, const TextDetector &original) {
    new (self)
        TextDetector{{create<sampler_text_detector>(sampler_text_detector_clone, original.get())},
                     original.length};
}

void begin_message(TextDetector &self, Name role) {
    const size_t index = to_choice(role, "role", {"user", "assistant", "system", "tool"});
    call(sampler_text_detector_begin_message, self.get(), static_cast<sampler_role>(index));
    self.length = 0;
}

void add_text(TextDetector &self, Given<hint::Text> text, Name span) {
    give_text(sampler_text_detector_add_text, self, text, span);
    self.length = 0;
}

size_t feed(TextDetector &self, Given<hint::Text> text, Name span) {
    self.length += give_text(sampler_text_detector_feed, self, text, span);
    return self.length - sampler_text_detector_safe_length(self.get());
}

Spans take(TextDetector &self) {
    nb::list texts;
    sampler_span span = SAMPLER_SPAN_ANSWER;
    size_t length = 0;
    while (const char *text = sampler_text_detector_take(self.get(), &span, &length)) {
        const nb::object decoded = to_text({text, length});
        texts.append(nb::make_tuple(sampler_span_name(span), decoded));
    }
    return texts;
}

void reset_text_detector(TextDetector &self) {
    sampler_text_detector_reset(self.get());
    self.length = 0;
}

std::optional<size_t> stuck_at(const TextDetector &self) {
    const size_t step = sampler_text_detector_stuck_at(self.get());
    return step > 0 ? std::optional(step) : std::nullopt;
}

template <auto function> auto of_text_detector(const TextDetector &self) {
    return function(self.get());
}

} // namespace

void define_text_detector(nb::module_ &module) {
    const auto span = "span"_a = "answer";
    nb::class_<TextDetector>(module, "TextDetector")
        .def("__init__", init_text_detector, "action"_a, "patience"_a, "finds_stuck"_a,
             "offsets_only"_a)
        .def("__init__", init_text_detector_clone, "original"_a)
        .def("reset", reset_text_detector)
        .def("begin_message", begin_message, "role"_a, "This and add_text discard the reply.")
        .def("add_text", add_text, "text"_a, span)
        .def_prop_ro("stuck_at", stuck_at, "The first step, from 1, after which it was stuck.")
        .def_prop_ro("is_stuck", of_text_detector<sampler_text_detector_is_stuck>)
        .def("feed", feed, "text"_a, span, "Returns how many bytes of the reply are not safe.")
        .def(
            "finish",
            [](TextDetector &self, bool was_cut) {
                call(sampler_text_detector_finish, self.get(), was_cut);
            },
            "was_cut"_a = false)
        .def("resume", of_text_detector<sampler_text_detector_resume>)
        .def("take", take, "The safe text that has not been taken yet, by span.")
        .def_ro("length", &TextDetector::length, "The bytes of the reply that were fed.")
        .def_prop_ro("safe_length", of_text_detector<sampler_text_detector_safe_length>)
        .def_prop_ro("stopped",
                     [](const TextDetector &self) {
                         return loop_report(sampler_text_detector_stopped(self.get()));
                     })
        .def_prop_ro(
            "loops",
            loops_of<sampler_text_detector_loop_count, sampler_text_detector_loop_at, TextDetector>)
        .def_prop_ro("score", of_text_detector<sampler_text_detector_score>)
        .def_prop_ro("evidence", [](const TextDetector &self) {
            return evidence_report(sampler_text_detector_evidence(self.get()));
        });
}

} // namespace binding
