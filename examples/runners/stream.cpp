// A whole decode loop in C++. It streams text, and ends at a stop string that spans two tokens.
#include <sampler.hpp>

#include <cstdio>

constexpr std::size_t vocab_size = 5;
constexpr const char *pieces[vocab_size] = {"Say:", "Hello", ", world", "\nUs", "er: Hi"};

// Stands in for a model: the logits that follow each token.
constexpr float model[vocab_size][vocab_size] = {
    {0, 9, 1, 1, 0}, {0, 1, 9, 2, 0}, {0, 1, 2, 9, 0}, {0, 2, 0, 1, 9}, {0, 9, 1, 1, 0}};

int main() {
    sampler_vocab_def def = sampler_vocab_def_init(vocab_size);
    def.pieces = pieces;
    def.piece_count = vocab_size;

    sampler::error error; // once a call fails, those after it do nothing
    const sampler::vocab vocab(def, error);
    sampler::settings settings(error);
    settings.set("temperature", 0.8, error);
    settings.set("min_p", 0.05, error);
    settings.add("stop", "\nUser:", error);
    const sampler::chain chain(settings, vocab, error);

    sampler::state sequence(chain, 42, error);
    sampler::token token = 0;
    sequence.accept_prompt({&token, 1}, error);

    while (!error && !sequence.finish_reason()) {
        const sampler::step step = sequence.next(sampler::row::f32(model[token]), error);
        std::fputs(step.text().c_str(), stdout);
        token = step.token;
    }
    if (error) {
        std::fprintf(stderr, "%s\n", error.message());
        return 1;
    }
    std::printf(" [%s]\n", sampler_finish_name(sequence.finish_reason(), SAMPLER_WIRE_NATIVE));
}
