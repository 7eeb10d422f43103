// A layer of settings, and the reader that shows Python's containers to the library as a tree.
#include "objects.hpp"

#include <exception>
#include <unordered_map>

namespace binding {
namespace {

// libsampler.tree turns a value into its type and its content. This asks it only for the values
// that the library looks at, and once for each, so a generator is read once.
class Tree {
  public:
    Owned<sampler_settings> read(nb::handle root) {
        sampler_value value{};
        convert(root, value);
        if (value.type != SAMPLER_VALUE_OBJECT) {
            refuse(SAMPLER_ERROR_SETTING, "settings come as a mapping from names");
        }
        sampler_settings *settings = nullptr;
        sampler_error error;
        const sampler_status status =
            sampler_settings_from_tree(read_item, this, value.handle, nullptr, &settings, &error);
        Owned<sampler_settings> owned(settings);
        if (failure_) {
            std::rethrow_exception(failure_);
        }
        if (status != SAMPLER_OK) {
            raise(error);
        }
        return owned;
    }

  private:
    struct Node {
        nb::object source; // keeps its address from being reused
        sampler_value_type type;
        nb::object content;
    };

    static bool read_item(void *context, void *handle, size_t index, sampler_value *item) {
        auto &tree = *static_cast<Tree *>(context);
        const auto &node = *static_cast<const Node *>(handle);
        if (tree.failure_ || index >= nb::len(node.content)) {
            return false;
        }
        try {
            nb::object value = node.content[index];
            *item = sampler_value{};
            if (node.type == SAMPLER_VALUE_OBJECT) {
                item->key = to_name(value[0]);
                value = nb::object(value[1]);
            }
            tree.convert(value, *item);
            return true;
        } catch (...) { // it cannot pass through C
            tree.failure_ = std::current_exception();
            return false;
        }
    }

    void convert(nb::handle value, sampler_value &item) {
        // Long lists hold numbers, which need no call of Python.
        if (PyFloat_CheckExact(value.ptr())) {
            item.type = SAMPLER_VALUE_NUMBER;
            item.number = nb::cast<double>(value);
            return;
        }
        if (PyLong_CheckExact(value.ptr()) && nb::try_cast(value, item.integer)) {
            item.type = SAMPLER_VALUE_INTEGER;
            return;
        }
        Node &node = node_of(value);
        item.type = node.type;
        if (nb::isinstance<nb::bytes>(node.content)) {
            item.text = PyBytes_AsString(node.content.ptr());
            item.length = nb::len(node.content);
        } else if (node.type == SAMPLER_VALUE_NUMBER) {
            item.number = nb::cast<double>(node.content);
        } else if (node.type == SAMPLER_VALUE_LIST || node.type == SAMPLER_VALUE_OBJECT) {
            item.handle = &node;
        } else {
            item.integer = nb::cast<int64_t>(node.content);
        }
    }

    Node &node_of(nb::handle value) {
        auto found = nodes_.find(value.ptr());
        if (found == nodes_.end()) {
            const nb::object pair = classify_(value);
            const auto type = static_cast<sampler_value_type>(nb::cast<int>(nb::int_(pair[0])));
            found = nodes_.emplace(value.ptr(), Node{nb::borrow(value), type, pair[1]}).first;
        }
        return found->second;
    }

    nb::object classify_ = python_name("libsampler.tree", "classify");
    std::unordered_map<PyObject *, Node> nodes_;
    std::exception_ptr failure_;
};

Owned<sampler_settings> read_layer(nb::handle source) {
    if (source.is_none()) {
        return create<sampler_settings>(sampler_settings_create, nullptr);
    }
    if (nb::isinstance<nb::str>(source)) {
        return create<sampler_settings>(sampler_settings_from_string, to_name(source), nullptr);
    }
    return Tree().read(source);
}

void set_value(Layer &self, Name setting, Given<hint::Value> value) {
    sampler_settings *settings = self.settings.get();
    const char *name = to_name(setting);
    int64_t integer = 0;
    if (value.is_none()) {
        call(sampler_settings_unset, settings, name);
    } else if (nb::isinstance<nb::float_>(value)) {
        call(sampler_settings_set_number, settings, name, nb::cast<double>(value));
    } else if (nb::try_cast(value, integer)) {
        call(sampler_settings_set_integer, settings, name, integer);
    } else if (nb::isinstance<nb::str>(value) || PyLong_Check(value.ptr())) {
        call(sampler_settings_set_string, settings, name, to_name(nb::str(value)));
    } else if (const std::vector<sampler_token> ids = to_tokens(value); ids.empty()) {
        call(sampler_settings_set_empty, settings, name);
    } else {
        call(sampler_settings_set_ids, settings, name, ids.data(), ids.size());
    }
}

void add_entry(Layer &self, Name setting, Given<hint::Entry> entry) {
    sampler_settings *settings = self.settings.get();
    const char *name = to_name(setting);
    if (nb::isinstance<nb::bytes>(entry)) {
        call(sampler_settings_add_string, settings, name, PyBytes_AsString(entry.ptr()),
             nb::len(entry));
    } else if (nb::isinstance<nb::str>(entry)) {
        const std::string text = to_name(entry);
        call(sampler_settings_add_string, settings, name, text.data(), text.size());
    } else {
        const std::vector<sampler_token> ids = to_tokens(entry);
        call(sampler_settings_add_ids, settings, name, ids.data(), ids.size());
    }
}

void add_bias(Layer &self, Given<hint::IdOrIds> tokens, double bias) {
    if (PySequence_Check(tokens.ptr()) == 0) {
        call(sampler_settings_add_bias, self.settings.get(), to_token(tokens), bias);
        return;
    }
    const std::vector<sampler_token> ids = to_tokens(tokens);
    call(sampler_settings_add_sequence_bias, self.settings.get(), ids.data(), ids.size(), bias);
}

List<nb::str> warnings_of(const Layer &self) {
    nb::list warnings;
    for (size_t at = 0; at < sampler_settings_warning_count(self.settings.get()); at++) {
        warnings.append(to_text(sampler_settings_warning(self.settings.get(), at)));
    }
    return warnings;
}

using SettingRow = Tuple<nb::str, nb::str, nb::str, nb::str, nb::str, nb::str, int, int>;

Maybe<SettingRow> setting_info(const sampler_setting_info *info) {
    if (info == nullptr) {
        return nb::none();
    }
    return nb::make_tuple(info->name, info->aliases, info->group, info->values, info->default_value,
                          info->help, static_cast<int>(info->type),
                          static_cast<int>(sampler_stage_role_of(info->group)));
}

} // namespace

void define_settings(nb::module_ &module) {
    nb::class_<Layer>(module, "Layer")
        .def(
            "__init__",
            [](Layer *self, nb::handle source) { new (self) Layer{read_layer(source)}; },
            "source"_a = nb::none())
        .def("set", set_value, "name"_a, "value"_a.none(), "None makes the setting absent.")
        .def("add", add_entry, "name"_a, "entry"_a)
        .def("add_bias", add_bias, "tokens"_a, "bias"_a)
        .def("add_warning",
             [](Layer &self, Name message) {
                 call(sampler_settings_add_warning, self.settings.get(), to_name(message));
             })
        .def_prop_ro("warnings", warnings_of)
        .def("merge",
             [](Layer &self, const Layer &above) {
                 call(sampler_settings_merge, self.settings.get(), above.settings.get());
             })
        .def("format", [](const Layer &self, Name name) {
            return printed(sampler_settings_format, self.settings.get(), to_name(name));
        });
    module.def("setting_at", [](size_t index) { return setting_info(sampler_setting_at(index)); });
    module.def("setting_find",
               [](Name name) { return setting_info(sampler_setting_find(to_name(name))); });
}

} // namespace binding
