// libsampler._core, the compiled half of the package. bindings/python/stub lists it in _core.pyi.
#include "objects.hpp"

NB_MODULE(_core, module) {
    using namespace binding;
    nb::set_leak_warnings(false); // objects may outlive the interpreter, as a daemon thread's do
    module.doc() = "The compiled half of the package. Each name is the C function's, which the "
                   "header describes.";
    module.def("version", sampler_version);
    module.def("self_test", [] { call_unlocked(sampler_self_test, nullptr); });
    define_settings(module);
    define_vocab(module);
    define_chain(module);
    define_detector(module);
    define_text_detector(module);

    nb::class_<Sampler> sampler(module, "Sampler", collected<Sampler>());
    define_state(sampler);
    define_text(sampler);
    define_decoding(sampler);
    define_batch(module);
    define_edits(module, sampler);
}
