// Loop reports, and the detector on its own.
#include "objects.hpp"

namespace binding {
namespace {

struct Detector : Exclusive<sampler_detector> {};

nb::object evidence_report(uint32_t bits) {
    return python_name("libsampler.detector", "Evidence")(bits);
}

void init_detector(Detector *self, Chain &chain) {
    new (self) Detector{{create<sampler_detector>(sampler_detector_create, chain.chain.get())}};
    chain.is_in_use = true;
}

void init_detector_clone(Detector *self, const Detector &original) {
    new (self) Detector{{create<sampler_detector>(sampler_detector_clone, original.get())}};
}

void set_prompt(Detector &self, nb::handle values) {
    const std::vector<sampler_token> tokens = to_tokens(values);
    call(sampler_detector_set_prompt, self.get(), tokens.data(), tokens.size());
}

nb::object scan(Detector &self, nb::handle values) {
    const std::vector<sampler_token> tokens = to_tokens(values);
    const Claim<sampler_detector> claim(self);
    const sampler_loop *loop = nullptr;
    call_unlocked(sampler_detector_scan, claim.get(), tokens.data(), tokens.size(), &loop);
    return loop_report(loop);
}

} // namespace

// Each report is copied before any Python runs, which could change what owns it.

nb::object loop_report(const sampler_loop *loop) {
    if (loop == nullptr) {
        return nb::none();
    }
    const sampler_loop seen = *loop;
    static const char *const rules[] = {"pattern", "consecutive", "ngram", "auto"};
    return python_name("libsampler.detector",
                       "Loop")(seen.start, seen.period, seen.count, seen.keep, seen.found_at,
                               rules[seen.rule - SAMPLER_LOOP_PATTERN], seen.exact);
}

nb::object loop_details_report(const sampler_loop_details *details) {
    if (details == nullptr) {
        return nb::none();
    }
    const sampler_loop_details seen = *details;
    return python_name("libsampler.detector",
                       "LoopDetails")(loop_report(&seen.loop), seen.start_byte, seen.keep_byte,
                                      seen.found_byte, evidence_report(seen.evidence), seen.score);
}

void define_detector(nb::module_ &module) {
    nb::class_<Detector>(module, "Detector")
        .def("__init__", init_detector, "chain"_a)
        .def("__init__", init_detector_clone, "original"_a)
        .def("set_prompt", set_prompt, "tokens"_a)
        .def("scan", scan, "tokens"_a)
        .def(
            "accept",
            [](Detector &self, nb::handle token) {
                call(sampler_detector_accept, self.get(), to_token(token));
            },
            "token"_a)
        .def(
            "rewind",
            [](Detector &self, nb::handle count) {
                call(sampler_detector_rewind, self.get(), to_size(count, "count"));
            },
            "count"_a)
        .def("reset", [](Detector &self) { call(sampler_detector_reset, self.get()); })
        .def_prop_ro(
            "loop",
            [](const Detector &self) { return loop_report(sampler_detector_report(self.get())); })
        .def_prop_ro("details",
                     [](const Detector &self) {
                         return loop_details_report(sampler_detector_details(self.get()));
                     })
        .def_prop_ro("score",
                     [](const Detector &self) { return sampler_detector_score(self.get()); })
        .def_prop_ro("evidence", [](const Detector &self) {
            return evidence_report(sampler_detector_evidence(self.get()));
        });
}

} // namespace binding
