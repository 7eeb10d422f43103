// The JSON part in C++, over <sampler_json.h>, whose comments apply.
#ifndef LIBSAMPLER_JSON_HPP
#define LIBSAMPLER_JSON_HPP

#include "sampler.hpp"
#include "sampler_json.h"
#include "tokenizer_json.h"

namespace sampler {

// Of `options`, it reads the end tokens, the size of the model's rows and the allocator.
[[nodiscard]] inline vocab from_tokenizer_json(std::string_view text, const vocab_options &options,
                                               error &failure) noexcept {
    sampler_vocab_def def = sampler_vocab_def_init(options.size);
    def.end_tokens = options.end_tokens.data();
    def.end_token_count = options.end_tokens.size();
    def.allocator = options.allocator;
    sampler_vocab *made = nullptr;
    options.end_tokens.check(failure);
    failure.call(sampler_vocab_from_tokenizer_json, text.data(), text.size(), &def, &made);
    return vocab(made);
}

[[nodiscard]] inline settings from_json(std::string_view text, const sampler_allocator *allocator,
                                        error &failure) noexcept {
    sampler_settings *made = nullptr;
    failure.call(sampler_settings_from_json, text.data(), text.size(), allocator, &made);
    return settings(made);
}
[[nodiscard]] inline settings from_json(std::string_view text, error &failure) noexcept {
    return from_json(text, nullptr, failure);
}

[[nodiscard]] inline std::string to_json(const settings &values, error &failure) {
    std::size_t length = 0;
    failure.call(sampler_settings_to_json, values.get(), nullptr, std::size_t{0}, &length);
    std::string text(length, '\0');
    failure.call(sampler_settings_to_json, values.get(), text.data(), length + 1, &length);
    return text;
}

// The two halves of from_json. Release what parse_json returns with json_decref.
[[nodiscard]] inline json_t *parse_json(std::string_view text, error &failure) noexcept {
    json_t *parsed = nullptr;
    failure.call(sampler_json_parse, text.data(), text.size(), &parsed);
    return parsed;
}

[[nodiscard]] inline settings from_jansson(const json_t *object, const sampler_allocator *allocator,
                                           error &failure) noexcept {
    sampler_settings *made = nullptr;
    failure.call(sampler_settings_from_jansson, object, allocator, &made);
    return settings(made);
}
[[nodiscard]] inline settings from_jansson(const json_t *object, error &failure) noexcept {
    return from_jansson(object, nullptr, failure);
}

} // namespace sampler

#endif
