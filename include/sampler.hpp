// C++17 owners and views over <sampler.h>, whose comments apply. Nothing here throws by itself.
//
// A call that can fail takes an `error` last, and does nothing while that holds a failure. So a
// run of calls needs one check, and the first cause survives. For any call of the C API that has
// no method here, pass `get()`.
#ifndef LIBSAMPLER_HPP
#define LIBSAMPLER_HPP

#include "sampler.h"

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

namespace sampler {

class error {
  public:
    // True after a failure, until clear().
    explicit operator bool() const noexcept {
        return raw_.status != SAMPLER_OK;
    }
    sampler_status status() const noexcept {
        return raw_.status;
    }
    const char *message() const noexcept {
        return *this ? raw_.message : "";
    }
    void clear() noexcept {
        raw_.status = SAMPLER_OK;
    }

    // Calls a function of the C API, adding its last argument. True if it ran and succeeded.
    template <class Function, class... Arguments>
    bool call(Function function, Arguments... arguments) noexcept {
        return !*this && function(arguments..., &raw_) == SAMPLER_OK;
    }

  private:
    sampler_error raw_{};
};

// Elements that someone else owns: a pointer and a count, an array, or a contiguous container.
template <class T> class view {
  public:
    constexpr view() noexcept = default;
    constexpr view(const T *data, std::size_t size) noexcept : data_(data), size_(size) {
    }
    template <class Range, class = std::enable_if_t<std::is_convertible_v<
                               decltype(std::data(std::declval<const Range &>())), const T *>>>
    constexpr view(const Range &range) noexcept : view(std::data(range), std::size(range)) {
    }

    constexpr const T *data() const noexcept {
        return data_;
    }
    constexpr std::size_t size() const noexcept {
        return size_;
    }
    constexpr const T *begin() const noexcept {
        return data_;
    }
    constexpr const T *end() const noexcept {
        return data_ + size_;
    }
    constexpr const T &operator[](std::size_t index) const noexcept {
        return data_[index];
    }

  private:
    const T *data_ = nullptr;
    std::size_t size_ = 0;
};

using token = sampler_token;
using tokens = view<token>;

// A view too: the logits, the mask and the ids must outlive it.
struct row : sampler_row {
    row(const sampler_row &raw) noexcept : sampler_row(raw) {
    }
    static row f32(view<float> values) noexcept {
        return sampler_row_f32(values.data(), values.size());
    }
    static row f16(view<std::uint16_t> bits) noexcept {
        return sampler_row_init(bits.data(), SAMPLER_F16, bits.size());
    }
    static row bf16(view<std::uint16_t> bits) noexcept {
        return sampler_row_init(bits.data(), SAMPLER_BF16, bits.size());
    }
    [[nodiscard]] row with_mask(view<std::uint32_t> words) const noexcept {
        // An empty container's null pointer would mean no mask, where it should ban everything.
        static constexpr std::uint32_t nothing_allowed = 0;
        row masked = *this;
        masked.mask = words.size() != 0 ? words.data() : &nothing_allowed;
        masked.mask_words = words.size();
        return masked;
    }
};

namespace detail {

// Moves but does not copy. It is empty by default, after a move, and when creation failed.
template <class Object, void (*destroy)(Object *)> class owner {
  public:
    owner() noexcept = default;
    explicit owner(Object *adopted) noexcept : object_(adopted) {
    }
    explicit operator bool() const noexcept {
        return object_ != nullptr;
    }
    Object *get() noexcept {
        return object_.get();
    }
    const Object *get() const noexcept {
        return object_.get();
    }
    [[nodiscard]] Object *release() noexcept {
        return object_.release();
    }

  protected:
    template <class Function, class... Arguments>
    static Object *create(error &failure, Function function, Arguments... arguments) noexcept {
        Object *created = nullptr;
        failure.call(function, arguments..., &created);
        return created;
    }

  private:
    struct deleter {
        void operator()(Object *object) const noexcept {
            destroy(object);
        }
    };
    std::unique_ptr<Object, deleter> object_;
};

} // namespace detail

class vocab : public detail::owner<sampler_vocab, sampler_vocab_destroy> {
  public:
    using owner::owner;
    vocab(const sampler_vocab_def &def, error &failure) noexcept
        : owner(create(failure, sampler_vocab_create, &def)) {
    }
    std::size_t size() const noexcept {
        return sampler_vocab_size(get());
    }
};

class settings : public detail::owner<sampler_settings, sampler_settings_destroy> {
  public:
    using owner::owner;
    explicit settings(error &failure) noexcept
        : owner(create(failure, sampler_settings_create, nullptr)) {
    }
    template <class Number, class = std::enable_if_t<std::is_arithmetic_v<Number>>>
    bool set(const char *name, Number value, error &failure) noexcept {
        if constexpr (std::is_integral_v<Number>) {
            return failure.call(sampler_settings_set_integer, get(), name,
                                static_cast<std::int64_t>(value));
        } else {
            return failure.call(sampler_settings_set_number, get(), name,
                                static_cast<double>(value));
        }
    }
    bool set(const char *name, const char *value, error &failure) noexcept {
        return failure.call(sampler_settings_set_string, get(), name, value);
    }
    bool set(const char *name, tokens ids, error &failure) noexcept {
        return failure.call(sampler_settings_set_ids, get(), name, ids.data(), ids.size());
    }
    bool add(const char *name, std::string_view bytes, error &failure) noexcept {
        return failure.call(sampler_settings_add_string, get(), name, bytes.data(), bytes.size());
    }
    bool add(const char *name, tokens ids, error &failure) noexcept {
        return failure.call(sampler_settings_add_ids, get(), name, ids.data(), ids.size());
    }
    bool add_bias(token id, double bias, error &failure) noexcept {
        return failure.call(sampler_settings_add_bias, get(), id, bias);
    }
};

class chain : public detail::owner<sampler_chain, sampler_chain_destroy> {
  public:
    using owner::owner;
    chain(const settings &values, const vocab &words, error &failure) noexcept
        : owner(create(failure, sampler_chain_compile, values.get(), words.get())) {
    }
    chain(const sampler_layers &layers, const vocab &words, error &failure) noexcept
        : owner(create(failure, sampler_chain_compile_layers, &layers, words.get())) {
    }
    // The vocabulary must outlive the chain.
    template <class Values> chain(const Values &, const vocab &&, error &) = delete;

    bool add_stage(const char *name, const settings &values, error &failure) noexcept {
        return failure.call(sampler_chain_add_stage, get(), name, values.get());
    }
};

class workspace : public detail::owner<sampler_workspace, sampler_workspace_destroy> {
  public:
    using owner::owner;
    workspace(const vocab &words, error &failure) noexcept
        : owner(create(failure, sampler_workspace_create, words.get())) {
    }
    workspace(const vocab &&, error &) = delete;
};

// The sampler of one sequence.
class state : public detail::owner<sampler_state, sampler_destroy> {
  public:
    using owner::owner;
    state(const chain &stages, std::uint64_t seed, error &failure) noexcept
        : owner(create(failure, sampler_create, stages.get(), seed)) {
    }
    state(const chain &&, std::uint64_t, error &) = delete;

    [[nodiscard]] state clone(error &failure) const noexcept {
        return state(create(failure, sampler_clone, get()));
    }
    bool use_workspace(workspace &scratch, error &failure) noexcept {
        return failure.call(sampler_use_workspace, get(), scratch.get());
    }
    bool accept_prompt(tokens prompt, error &failure) noexcept {
        return failure.call(sampler_accept_prompt, get(), prompt.data(), prompt.size());
    }
    // -1 after a failure.
    [[nodiscard]] token sample(const row &logits, error &failure) noexcept {
        token drawn = -1;
        return failure.call(sampler_sample, get(), &logits, &drawn) ? drawn : -1;
    }
    bool accept(token id, error &failure) noexcept {
        return failure.call(sampler_accept, get(), id);
    }
    bool rewind(std::size_t count, error &failure) noexcept {
        return failure.call(sampler_rewind, get(), count);
    }
    bool reset(std::uint64_t seed, error &failure) noexcept {
        return failure.call(sampler_reset, get(), seed);
    }

    // Both last until the sampler next changes.
    tokens history() const noexcept {
        return {sampler_history(get()), sampler_history_length(get())};
    }
    tokens output() const noexcept {
        const std::size_t length = sampler_output_length(get());
        return {history().end() - length, length};
    }
    sampler_finish finish_reason() const noexcept {
        return sampler_finish_reason(get());
    }
    const sampler_loop *loop_report() const noexcept {
        return sampler_loop_report(get());
    }
    // The text that is safe to show, from byte `offset` on. It allocates, as std::string does.
    std::string text(std::size_t offset = 0) const {
        const std::size_t length = sampler_text_length(get());
        std::string bytes(offset < length ? length - offset : 0, '\0');
        bytes.resize(sampler_read_text(get(), offset, bytes.data(), bytes.size()));
        return bytes;
    }
};

class detector : public detail::owner<sampler_detector, sampler_detector_destroy> {
  public:
    using owner::owner;
    detector(const chain &rules, error &failure) noexcept
        : owner(create(failure, sampler_detector_create, rules.get())) {
    }
    detector(const chain &&, error &) = delete;

    bool accept(token id, error &failure) noexcept {
        return failure.call(sampler_detector_accept, get(), id);
    }
    const sampler_loop *report() const noexcept {
        return sampler_detector_report(get());
    }
};

} // namespace sampler

#endif
