// The chain, and stages that are written in Python.
#include "objects.hpp"

#include <cstring>

namespace binding {
namespace {

template <class Item> nb::object copied_view(const Item *items, size_t count, const char *format) {
    const nb::bytearray copy(items, count * sizeof(Item));
    return checked(PyMemoryView_FromObject(copy.ptr())).attr("cast")(format);
}

// The stage gets copies, because Python code may keep what it is shown. An exception stays set,
// for the call that ran the chain to raise.
bool apply_python_stage(void *context, void * /*state*/, const sampler_stage_view *view) {
    const nb::gil_scoped_acquire locked;
    if (PyErr_Occurred() != nullptr) {
        return false;
    }
    try {
        const nb::object logits = copied_view(view->logits, view->count, "d");
        const nb::object memory = logits.attr("obj");
        const nb::object pinned = checked(PyMemoryView_FromObject(memory.ptr()));
        const nb::handle stage = static_cast<PyObject *>(context);
        stage(copied_view(view->ids, view->count, "i"), logits,
              copied_view(view->history, view->history_length, "i"), view->output_length);
        std::memcpy(view->logits, PyByteArray_AsString(memory.ptr()), view->count * sizeof(double));
        return true;
    } catch (nb::python_error &error) {
        error.restore();
    } catch (const std::exception &) {
        PyErr_NoMemory();
    }
    return false;
}

// Another thread may be running a chain that has samplers.
sampler_chain *unused_chain(const Chain &self) {
    if (self.is_in_use) {
        refuse(SAMPLER_ERROR_ARGUMENT, "add every stage before creating a sampler or a detector");
    }
    return self.chain.get();
}

void add_custom_stage(Chain &self, Given<hint::Stage> stage, Integer position, Name name) {
    const size_t index = position.is_none() ? sampler_chain_stage_count(self.chain.get())
                                            : to_size(position, "position");
    const sampler_stage_def def =
        sampler_stage_def_init(to_name(name), apply_python_stage, stage.ptr());
    self.custom_stages.append(stage);
    call(sampler_chain_add_custom_stage, unused_chain(self), index, &def);
}

void init_chain(Chain *self, Vocab &vocab, const Layer *settings, bool is_empty) {
    const auto make = is_empty ? sampler_chain_create : sampler_chain_compile;
    new (self) Chain{create<sampler_chain>(make, settings_of(settings), vocab.vocab.get()),
                     nb::find(vocab), nb::list()};
}

void init_layered_chain(Chain *self, Vocab &vocab, Name family, Name dialect, const Layer &model,
                        const Layer &by_operator, const Layer &request) {
    sampler_layers layers = sampler_layers_init();
    layers.family = family.is_none() ? nullptr : to_name(family);
    layers.default_dialect = to_name(dialect);
    layers.model_settings = model.settings.get();
    layers.operator_settings = by_operator.settings.get();
    layers.request_settings = request.settings.get();
    new (self)
        Chain{create<sampler_chain>(sampler_chain_compile_layers, &layers, vocab.vocab.get()),
              nb::find(vocab), nb::list()};
}

Tuple<int, int> memory_for(const Chain &self, Integer history_length) {
    size_t sampler_bytes = 0;
    size_t workspace_bytes = 0;
    call(sampler_chain_memory, self.chain.get(), to_size(history_length, "history_length"), nullptr,
         &sampler_bytes, &workspace_bytes);
    return nb::make_tuple(sampler_bytes, workspace_bytes);
}

template <auto count, auto item> List<nb::str> strings_of(const Chain &self) {
    nb::list strings;
    for (size_t at = 0; at < count(self.chain.get()); at++) {
        strings.append(to_text(item(self.chain.get(), at)));
    }
    return strings;
}

List<int> roles_of(const Chain &self) {
    nb::list roles;
    for (size_t at = 0; at < sampler_chain_stage_count(self.chain.get()); at++) {
        roles.append(static_cast<int>(sampler_chain_stage_role(self.chain.get(), at)));
    }
    return roles;
}

template <auto function> auto of_chain(const Chain &self) {
    return function(self.chain.get());
}

} // namespace

void define_chain(nb::module_ &module) {
    nb::class_<Chain>(module, "Chain", collected<Chain>())
        .def("__init__", init_chain, "vocab"_a, "settings"_a.none(), "is_empty"_a)
        .def("__init__", init_layered_chain, "vocab"_a, "family"_a.none(), "dialect"_a, "model"_a,
             "operator"_a, "request"_a)
        .def_ro("vocab", &Chain::vocab)
        .def("_add_stage",
             [](Chain &self, Name name, const Layer &settings) {
                 call(sampler_chain_add_stage, unused_chain(self), to_name(name),
                      settings.settings.get());
             })
        .def(
            "add_custom_stage", add_custom_stage, "stage"_a, "position"_a = nb::none(),
            "name"_a = "custom",
            "`stage(ids, logits, history, output_length)` changes the candidates' logits in place.")
        .def("_merge_settings_into",
             [](const Chain &self, Layer &layer) {
                 call(sampler_settings_merge, layer.settings.get(),
                      sampler_chain_settings(self.chain.get()));
             })
        .def_prop_ro("stages", strings_of<sampler_chain_stage_count, sampler_chain_stage_name>)
        .def_prop_ro("_stage_roles", roles_of)
        .def_prop_ro("_warnings", strings_of<sampler_chain_warning_count, sampler_chain_warning>)
        .def_prop_ro("isa", of_chain<sampler_chain_isa>)
        .def_prop_ro("has_markers", of_chain<sampler_chain_has_markers>)
        .def("memory", memory_for, "history_length"_a,
             "The bytes of a sampler with room for this history, and those of a workspace.")
        .def("explain",
             [](const Chain &self) { return printed(sampler_chain_explain, self.chain.get()); });
}

} // namespace binding
