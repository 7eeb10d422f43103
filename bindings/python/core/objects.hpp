// The C objects as Python owns them.
//
// The library lets one thread at a time use a sampler or a workspace. The GIL would see to that,
// but long calls release it, and a stage written in Python can do anything. So such a call marks
// its samplers as busy, and takes its workspace out of the vocabulary's pool.
#pragma once

#include "values.hpp"

#include <algorithm>
#include <array>
#include <memory>

namespace binding {

struct Destroy {
    void operator()(sampler_vocab *vocab) const {
        sampler_vocab_destroy(vocab);
    }
    void operator()(sampler_workspace *workspace) const {
        sampler_workspace_destroy(workspace);
    }
    void operator()(sampler_settings *settings) const {
        sampler_settings_destroy(settings);
    }
    void operator()(sampler_chain *chain) const {
        sampler_chain_destroy(chain);
    }
    void operator()(sampler_state *sampler) const {
        sampler_destroy(sampler);
    }
    void operator()(sampler_detector *detector) const {
        sampler_detector_destroy(detector);
    }
    void operator()(sampler_text_detector *detector) const {
        sampler_text_detector_destroy(detector);
    }
};

template <class Object> using Owned = std::unique_ptr<Object, Destroy>;

template <class Object, class Function, class... Arguments>
Owned<Object> create(Function function, Arguments... arguments) {
    Object *object = nullptr;
    call(function, arguments..., &object);
    return Owned<Object>(object);
}

struct Vocab {
    Owned<sampler_vocab> vocab;
    std::vector<Owned<sampler_workspace>> idle_workspaces;

    // Whether the tokenizer adds a space before a text, which its decoder drops again.
    bool drops_first_space;
    std::vector<sampler_token> special_tokens;
};

struct Layer {
    Owned<sampler_settings> settings;
};

inline const sampler_settings *settings_of(const Layer *layer) {
    return layer != nullptr ? layer->settings.get() : nullptr;
}

struct Chain {
    Owned<sampler_chain> chain;
    Result<hint::Vocab> vocab;
    nb::list custom_stages;
    bool is_in_use = false;

    [[nodiscard]] std::array<PyObject *, 2> references() const {
        return {vocab.ptr(), custom_stages.ptr()};
    }
};

// A C object for one thread at a time.
template <class Object> struct Exclusive {
    Owned<Object> object;
    bool is_busy = false;

    [[nodiscard]] Object *get() const {
        if (is_busy) {
            refuse(SAMPLER_ERROR_ARGUMENT, "the sampler or detector is in use: by another thread, "
                                           "by its own stage, or twice in one batch");
        }
        return object.get();
    }
};

// Holds such an object for a call that may release the GIL.
template <class Object> class Claim {
  public:
    explicit Claim(Exclusive<Object> &owner) : object_(owner.get()), is_busy_(&owner.is_busy) {
        *is_busy_ = true;
    }
    [[nodiscard]] Object *get() const {
        return object_;
    }

  private:
    struct Release {
        void operator()(bool *is_busy) const {
            *is_busy = false;
        }
    };
    Object *object_;
    std::unique_ptr<bool, Release> is_busy_;
};

struct Sampler : Exclusive<sampler_state> {
    Result<hint::Chain> chain;
    Vocab *vocab = nullptr; // the chain keeps it alive

    [[nodiscard]] size_t vocab_size() const {
        return sampler_vocab_size(vocab->vocab.get());
    }
    [[nodiscard]] std::array<PyObject *, 1> references() const {
        return {chain.ptr()};
    }
};

inline Sampler &to_sampler(nb::handle value) {
    Sampler *sampler = nullptr;
    if (!nb::try_cast(value, sampler) || sampler == nullptr) {
        throw nb::type_error("expected a Sampler");
    }
    return *sampler;
}

inline size_t to_top_count(nb::handle top, const Sampler &sampler) {
    return std::min(to_size(top, "top"), sampler.vocab_size());
}

// One of the vocabulary's workspaces, so that a thousand samplers need no more than one a thread.
class Lease {
  public:
    explicit Lease(Vocab &vocab) : pool_(vocab.idle_workspaces) {
        if (pool_.empty()) {
            pool_.reserve(pool_.capacity() + 1); // so that giving it back cannot fail
            workspace_ = create<sampler_workspace>(sampler_workspace_create, vocab.vocab.get());
        } else {
            workspace_ = std::move(pool_.back());
            pool_.pop_back();
        }
    }
    Lease(const Lease &) = delete;
    Lease &operator=(const Lease &) = delete;
    ~Lease() {
        pool_.push_back(std::move(workspace_));
    }
    [[nodiscard]] sampler_workspace *get() const {
        return workspace_.get();
    }

  private:
    std::vector<Owned<sampler_workspace>> &pool_;
    Owned<sampler_workspace> workspace_;
};

// A sampler that is ready to draw.
class Drawing {
  public:
    explicit Drawing(Sampler &sampler) : claim_(sampler), lease_(*sampler.vocab) {
        call(sampler_use_workspace, claim_.get(), lease_.get());
    }
    [[nodiscard]] sampler_state *get() const {
        return claim_.get();
    }

  private:
    Claim<sampler_state> claim_;
    Lease lease_;
};

// Shows an object's references to the collector: a Python stage often refers back to its chain.
template <class Object> nb::type_slots collected() {
    const traverseproc traverse = [](PyObject *self, visitproc visit, void *arg) {
        Py_VISIT(Py_TYPE(self));
        if (nb::inst_ready(self)) {
            for (PyObject *reference : nb::inst_ptr<Object>(self)->references()) {
                Py_VISIT(reference);
            }
        }
        return 0;
    };
    static const PyType_Slot slots[] = {{Py_tp_traverse, reinterpret_cast<void *>(traverse)},
                                        {0, nullptr}};
    return nb::type_slots(slots);
}

// Null gives None.
Maybe<hint::Loop> loop_report(const sampler_loop *loop);
Result<hint::Evidence> evidence_report(uint32_t bits);

// The loops that a pair of C functions count and give.
template <auto count, auto item, class Owner> List<hint::Loop> loops_of(const Owner &self) {
    nb::list loops;
    for (size_t at = 0; at < count(self.get()); at++) {
        loops.append(loop_report(item(self.get(), at)));
    }
    return loops;
}

// A step's token, its new text and its finish.
using Step = Tuple<int, Spans, std::optional<nb::str>>;
Step step_report(const Sampler &sampler, const sampler_step &step);

void define_settings(nb::module_ &module);
void define_vocab(nb::module_ &module);
void define_chain(nb::module_ &module);
void define_detector(nb::module_ &module);
void define_text_detector(nb::module_ &module);
void define_batch(nb::module_ &module);
void define_state(nb::class_<Sampler> &type);
void define_text(nb::class_<Sampler> &type);
void define_decoding(nb::class_<Sampler> &type);
void define_edits(nb::module_ &module, nb::class_<Sampler> &type);

} // namespace binding
