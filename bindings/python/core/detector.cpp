// Loop reports, and the detector on its own.
#include "objects.hpp"

namespace binding {
namespace {

struct Detector : Exclusive<sampler_detector> {};

void init_detector(Detector *self, Chain &chain) {
    new (self) Detector{{create<sampler_detector>(sampler_detector_create, chain.chain.get())}};
    chain.is_in_use = true;
}

void init_detector_clone(Detector *self, const Detector &original) {
    new (self) Detector{{create<sampler_detector>(sampler_detector_clone, original.get())}};
}

void set_prompt(Detector &self, Ids values) {
    const std::vector<sampler_token> tokens = to_tokens(values);
    call(sampler_detector_set_prompt, self.get(), tokens.data(), tokens.size());
}

Maybe<hint::Loop> scan(Detector &self, Ids values) {
    const std::vector<sampler_token> tokens = to_tokens(values);
    const Claim<sampler_detector> claim(self);
    const sampler_loop *loop = nullptr;
    call_unlocked(sampler_detector_scan, claim.get(), tokens.data(), tokens.size(), &loop);
    return loop_report(loop);
}

} // namespace

Result<hint::Evidence> evidence_report(uint32_t bits) {
    return python_name("libsampler.detector", "Evidence")(bits);
}

Maybe<hint::Loop> loop_report(const sampler_loop *loop) {
    if (loop == nullptr) {
        return nb::none();
    }
    const sampler_loop seen = *loop; // before any Python runs, which could change what owns it
    static const char *const rules[] = {"pattern", "consecutive", "ngram", "auto"};
    const nb::object type = python_name("libsampler.detector", "Loop");
    return type(seen.start, seen.period, seen.count, seen.keep, seen.found_at,
                rules[seen.rule - SAMPLER_LOOP_PATTERN], seen.exact,
                sampler_loop_kind_name(seen.kind), sampler_span_name(seen.span),
                sampler_loop_action_name(seen.action), seen.resumed_at, seen.start_byte,
                seen.keep_byte, seen.found_byte, evidence_report(seen.evidence), seen.score);
}

void define_detector(nb::module_ &module) {
    nb::class_<Detector>(module, "Detector")
        .def("__init__", init_detector, "chain"_a)
        .def("__init__", init_detector_clone, "original"_a)
        .def("set_prompt", set_prompt, "tokens"_a,
             "Starts afresh, with the prompt that the next outputs answer.")
        .def("scan", scan, "tokens"_a,
             "Starts afresh, with the same prompt, and accepts a whole output.")
        .def(
            "accept",
            [](Detector &self, Integer token) {
                call(sampler_detector_accept, self.get(), to_token(token));
            },
            "token"_a)
        .def(
            "rewind",
            [](Detector &self, Integer count) {
                call(sampler_detector_rewind, self.get(), to_size(count, "count"));
            },
            "count"_a)
        .def("reset", [](Detector &self) { call(sampler_detector_reset, self.get()); })
        .def_prop_ro(
            "loop",
            [](const Detector &self) { return loop_report(sampler_detector_report(self.get())); })
        .def_prop_ro(
            "score", [](const Detector &self) { return sampler_detector_score(self.get()); },
            "Of the output as it now ends. From 100 it is evidence of a loop.")
        .def_prop_ro("evidence", [](const Detector &self) {
            return evidence_report(sampler_detector_evidence(self.get()));
        });
}

} // namespace binding
