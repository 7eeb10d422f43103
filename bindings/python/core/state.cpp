// The sampler: its making, its history, its loops and its snapshots.
#include "objects.hpp"

namespace binding {
namespace {

void use_chain(Sampler &self, Chain &chain) {
    chain.is_in_use = true;
    self.vocab = nb::inst_ptr<Vocab>(chain.vocab);
    self.chain = nb::find(chain);
}

void init_sampler(Sampler *self, Chain &chain, Integer seed) {
    auto state = create<sampler_state>(sampler_create, chain.chain.get(), to_seed(seed));
    use_chain(*new (self) Sampler{{std::move(state)}, {}}, chain);
}

void init_sampler_clone(Sampler *self, const Sampler &original) {
    auto state = create<sampler_state>(sampler_clone, original.get());
    new (self) Sampler{{std::move(state)}, original.chain, original.vocab};
}

// `chain` is not yet initialized, and becomes the saved one.
void init_restored(Sampler *self, Given<Chain> chain, Vocab &vocab, const nb::bytes &snapshot) {
    if (!nb::isinstance<Chain>(chain) || nb::inst_ready(chain)) {
        throw nb::type_error("expected a Chain that is not yet initialized");
    }
    sampler_chain *saved_chain = nullptr;
    sampler_state *state = nullptr;
    call(sampler_restore, vocab.vocab.get(), snapshot.data(), snapshot.size(), &saved_chain,
         &state);
    new (self) Sampler{{Owned<sampler_state>(state)}, nb::borrow(chain), &vocab};
    new (nb::inst_ptr<Chain>(chain))
        Chain{Owned<sampler_chain>(saved_chain), nb::find(vocab), nb::list(), true};
    nb::inst_mark_ready(chain);
}

nb::bytes snapshot_of(const sampler_state *state) {
    size_t size = 0;
    call(sampler_snapshot, state, nullptr, size_t{0}, &size);
    std::vector<char> bytes(size);
    call(sampler_snapshot, state, bytes.data(), bytes.size(), &size);
    return nb::bytes(bytes.data(), size);
}

void accept_prompt(Sampler &self, Ids values) {
    const std::vector<sampler_token> tokens = to_tokens(values);
    call_unlocked(sampler_accept_prompt, Claim<sampler_state>(self).get(), tokens.data(),
                  tokens.size());
}

void accept_token(Sampler &self, Integer value) {
    const sampler_token token = to_token(value);
    call(sampler_accept, self.get(), token);
}

List<sampler_token> history_end(const sampler_state *state, size_t count) {
    return to_list(sampler_history(state) + (sampler_history_length(state) - count), count);
}

template <auto function> void with_seed(Sampler &self, Integer value) {
    const uint64_t seed = to_seed(value);
    call(function, self.get(), seed);
}

void rewind_tokens(Sampler &self, Integer value) {
    const size_t count = to_size(value, "count");
    call(sampler_rewind, self.get(), count);
}

size_t rewind_loop(Sampler &self) {
    size_t count = 0;
    call(sampler_rewind_loop, self.get(), &count);
    return count;
}

void reserve(Sampler &self, Integer value) {
    const size_t length = to_size(value, "history_length");
    call(sampler_reserve, Drawing(self).get(), length);
}

void copy_from(Sampler &self, const Sampler &original) {
    call(sampler_copy, self.get(), original.get());
    self.chain = original.chain;
}

void set_chain(Sampler &self, Chain &chain) {
    call(sampler_set_chain, self.get(), chain.chain.get());
    use_chain(self, chain);
}

} // namespace

void define_state(nb::class_<Sampler> &type) {
    type.def("__init__", init_sampler, "chain"_a, "seed"_a = 0)
        .def("__init__", init_sampler_clone, "original"_a)
        .def("__init__", init_restored, "chain"_a, "vocab"_a, "snapshot"_a)
        .def_ro("chain", &Sampler::chain)
        .def("accept_prompt", accept_prompt, "tokens"_a)
        .def("accept", accept_token, "token"_a)
        .def("rewind", rewind_tokens, "count"_a)
        .def("rewind_loop", rewind_loop,
             "Takes back a loop's repeats or a banned string, and returns how many tokens.")
        .def("reset", with_seed<sampler_reset>, "seed"_a = 0)
        .def("reseed", with_seed<sampler_reseed>, "seed"_a)
        .def("reserve", reserve, "history_length"_a)
        .def("copy_from", copy_from, "original"_a)
        .def("set_chain", set_chain, "chain"_a)
        .def("cut_output", [](Sampler &self) { call(sampler_cut_output, self.get()); })
        .def("close_thought", [](Sampler &self) { call(sampler_close_thought, self.get()); })
        .def("snapshot", [](const Sampler &self) { return snapshot_of(self.get()); })
        .def_static("_snapshot_of_chain",
                    [](const Chain &chain) {
                        const auto fresh =
                            create<sampler_state>(sampler_create, chain.chain.get(), uint64_t{0});
                        return snapshot_of(fresh.get());
                    })
        .def_prop_ro("history_length",
                     [](const Sampler &self) { return sampler_history_length(self.get()); })
        .def_prop_ro("output_length",
                     [](const Sampler &self) { return sampler_output_length(self.get()); })
        .def_prop_ro("history",
                     [](const Sampler &self) {
                         return history_end(self.get(), sampler_history_length(self.get()));
                     })
        .def_prop_ro("output",
                     [](const Sampler &self) {
                         return history_end(self.get(), sampler_output_length(self.get()));
                     })
        .def_prop_ro(
            "loop",
            [](const Sampler &self) { return loop_report(sampler_loop_report(self.get())); })
        .def_prop_ro("loops", loops_of<sampler_loop_count, sampler_loop_at, Sampler>)
        .def_prop_ro("escapes", loops_of<sampler_escape_count, sampler_escape_at, Sampler>);
}

} // namespace binding
