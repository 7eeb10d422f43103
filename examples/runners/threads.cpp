// The host's threads sample one batch. All share the chain; each has a workspace and a slice of
// the rows. The tokens do not depend on how the batch is split.
#include <sampler.hpp>

#include <cstdio>
#include <thread>
#include <vector>

constexpr std::size_t vocab_size = 32000;
constexpr std::size_t batch_size = 64;
constexpr std::size_t thread_count = 4;
constexpr std::size_t slice = batch_size / thread_count;

int main() {
    std::vector<float> logits(batch_size * vocab_size); // stands in for the model's output
    for (std::size_t i = 0; i < logits.size(); i++) {
        logits[i] = static_cast<float>(i * 7919 % 10007) / 500;
    }

    sampler::error error;
    const sampler::vocab vocab(sampler_vocab_def_init(vocab_size), error);
    sampler::settings settings(error);
    settings.set("top_p", 0.9, error);
    const sampler::chain chain(settings, vocab, error);
    std::vector<sampler::state> sequences;
    std::vector<sampler_state *> samplers;
    for (std::size_t seed = 0; seed < batch_size; seed++) {
        samplers.push_back(sequences.emplace_back(chain, seed, error).get());
    }

    const auto sample_rows = [&](std::size_t first, std::size_t count, sampler::token *tokens,
                                 sampler::error *failure) {
        sampler::workspace workspace(vocab, *failure); // an engine keeps this between steps
        const sampler_row row = sampler_row_f32(&logits[first * vocab_size], vocab_size);
        auto batch = sampler_batch_init(&samplers[first], count, &row, vocab_size * sizeof(float));
        batch.workspace = workspace.get();
        failure->call(sampler_sample_batch, &batch, tokens + first, nullptr);
    };

    std::vector<sampler::token> together(batch_size);
    std::vector<sampler::error> errors(thread_count, error);
    std::thread threads[thread_count];
    for (std::size_t t = 0; t < thread_count; t++) {
        threads[t] = std::thread(sample_rows, t * slice, slice, together.data(), &errors[t]);
    }
    for (std::size_t t = 0; t < thread_count; t++) {
        threads[t].join();
        error = error ? error : errors[t];
    }

    std::vector<sampler::token> alone(batch_size);
    sample_rows(0, batch_size, alone.data(), &error);
    if (error) {
        std::fprintf(stderr, "%s\n", error.message());
        return 1;
    }
    std::printf("%zu threads drew %s tokens as one\n", thread_count,
                together == alone ? "the same" : "not the same");
}
