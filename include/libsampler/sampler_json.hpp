// Settings from and to JSON in C++, over <sampler_json.h>, whose comments apply.
#ifndef LIBSAMPLER_JSON_HPP
#define LIBSAMPLER_JSON_HPP

#include "sampler.hpp"
#include "sampler_json.h"

namespace sampler {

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
