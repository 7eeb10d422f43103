// C++17 owners and views over <sampler.h>, whose comments apply. Nothing here throws by itself.
//
// A call that can fail takes an `error` last, and does nothing while that holds a failure. So a
// run of calls needs one check, and the first cause survives. Every call of the C API has a
// counterpart here, and `get()` gives the C pointer. A call that returns or converts a string or a
// list allocates, as std::string and std::vector do. This stays one file, to be copied as it is.
#ifndef LIBSAMPLER_HPP
#define LIBSAMPLER_HPP

#include "sampler.h"

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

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

    // Records a failure, unless one is held already. Always false.
    bool fail(sampler_status status, const char *message) noexcept {
        if (!*this) {
            raw_.status = status;
            std::snprintf(raw_.message, sizeof raw_.message, "%s", message);
        }
        return false;
    }

  private:
    sampler_error raw_{};
};

// ---- Arguments ----

// Elements that someone else owns: a pointer and a count, an array, a span, a contiguous container,
// or a braced list, which lasts only for the call.
template <class T> class view {
  public:
    constexpr view() noexcept = default;
    constexpr view(const T *data, std::size_t size) noexcept : data_(data), size_(size) {
    }
    template <class Range, class = std::enable_if_t<std::is_convertible_v<
                               decltype(std::data(std::declval<const Range &>())), const T *>>>
    constexpr view(const Range &range) noexcept : view(std::data(range), std::size(range)) {
    }
    constexpr view(std::initializer_list<T> list) noexcept : view(std::data(list), list.size()) {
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

// A token's id, from an integer of any width. One that no token can have fails the call.
class token_id {
  public:
    template <class Integer,
              class = std::enable_if_t<std::is_integral_v<Integer> || std::is_enum_v<Integer>>>
    constexpr token_id(Integer value) noexcept : value_(static_cast<std::int64_t>(value)) {
    }
    constexpr token get() const noexcept {
        return static_cast<token>(value_);
    }
    constexpr bool fits() const noexcept {
        return value_ == get();
    }
    bool check(error &failure) const noexcept {
        if (fits()) {
            return true;
        }
        char message[64];
        std::snprintf(message, sizeof message, "token %lld is outside the vocabulary",
                      static_cast<long long>(value_));
        return failure.fail(SAMPLER_ERROR_TOKEN, message);
    }

  private:
    std::int64_t value_;
};

// A run of ids of any width. It refers to 32-bit ones that the caller holds, and copies others.
class token_ids {
  public:
    token_ids() noexcept = default;
    token_ids(std::initializer_list<token_id> list) {
        copy(list.begin(), list.size());
    }
    token_ids(const token *data, std::size_t size) noexcept : borrowed_(data, size) {
    }
    template <class Integer, class = std::enable_if_t<std::is_integral_v<Integer>>>
    token_ids(const Integer *data, std::size_t size) {
        copy(data, size);
    }
    template <class Range, class Item = std::decay_t<decltype(*std::data(std::declval<Range &>()))>,
              class = std::enable_if_t<std::is_integral_v<Item> && (sizeof(Item) > 1)>>
    token_ids(
        Range &&range) { // NOLINT(bugprone-forwarding-reference-overload): it takes only ranges
        constexpr bool lasts = std::is_lvalue_reference_v<Range> || std::is_same_v<Range, tokens>;
        if constexpr (std::is_same_v<Item, token> && lasts) {
            borrowed_ = tokens(std::data(range), std::size(range));
        } else {
            copy(std::data(range), std::size(range));
        }
    }

    const token *data() const noexcept {
        return copied_.empty() ? borrowed_.data() : copied_.data();
    }
    std::size_t size() const noexcept {
        return copied_.size() + borrowed_.size();
    }
    bool check(error &failure) const noexcept {
        return too_wide_.check(failure);
    }

  private:
    template <class Integer> void copy(const Integer *data, std::size_t size) {
        copied_.resize(size);
        for (std::size_t at = size; at-- > 0;) {
            const token_id one = data[at];
            copied_[at] = one.fits() ? one.get() : -1;
            too_wide_ = one.fits() ? too_wide_ : one;
        }
    }

    tokens borrowed_;
    std::vector<token> copied_;
    token_id too_wide_ = 0; // the first such, if any
};

// A name or a value, from any kind of string.
class c_string {
  public:
    c_string(const char *text) noexcept : borrowed_(text) {
    }
    c_string(const std::string &text) noexcept
        : borrowed_(text.c_str()), has_nul_(text.find('\0') != std::string::npos) {
    }
    c_string(std::string_view text)
        : copied_(text), is_copied_(true), has_nul_(text.find('\0') != std::string_view::npos) {
    }
    const char *get() const noexcept {
        return is_copied_ ? copied_.c_str() : borrowed_;
    }
    bool check(error &failure) const noexcept {
        return !has_nul_ || failure.fail(SAMPLER_ERROR_ARGUMENT,
                                         "a name or value has a NUL, which only `add` can take");
    }

  private:
    const char *borrowed_ = nullptr;
    std::string copied_;
    bool is_copied_ = false;
    bool has_nul_ = false;
};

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
    // A container of 8-bit or 16-bit integers q, which stand for (q - zero_point) * scale.
    template <class Range>
    static row quantized(const Range &values, float scale, std::int32_t zero_point = 0) noexcept {
        using item = std::decay_t<decltype(*std::data(values))>;
        static_assert(std::is_integral_v<item> && sizeof(item) <= 2);
        const sampler_dtype narrow = std::is_signed_v<item> ? SAMPLER_I8 : SAMPLER_U8;
        const sampler_dtype wide = std::is_signed_v<item> ? SAMPLER_I16 : SAMPLER_U16;
        return sampler_row_quantized(std::data(values), sizeof(item) == 1 ? narrow : wide,
                                     std::size(values), scale, zero_point);
    }
    [[nodiscard]] row with_mask(view<std::uint32_t> words) const noexcept {
        // An empty container's null pointer would mean no mask, where it should ban everything.
        static constexpr std::uint32_t nothing_allowed = 0;
        row masked = *this;
        masked.mask = words.size() != 0 ? words.data() : &nothing_allowed;
        masked.mask_words = words.size();
        return masked;
    }
    // A sparse row, with one id for each logit. Other tokens are banned.
    [[nodiscard]] row with_ids(const token *each_id) const noexcept {
        row sparse = *this;
        sparse.ids = each_id;
        return sparse;
    }
};

// Room for one distribution's report: the drawn token's log-probability, the `top` best, and the
// log-probability and rank of each `scored` token.
class logprobs {
  public:
    explicit logprobs(std::size_t top = 0, const token_ids &scored = {})
        : ids_(top), values_(top), scored_(scored.data(), scored.data() + scored.size()),
          scores_(scored_.size()), ranks_(scored_.size()) {
    }
    double of_token() const noexcept {
        return raw_.token_logprob;
    }
    tokens top_ids() const noexcept {
        return {ids_.data(), raw_.top_count};
    }
    view<double> top_logprobs() const noexcept {
        return {values_.data(), raw_.top_count};
    }
    view<double> scored_logprobs() const noexcept {
        return {scores_.data(), scores_.size()};
    }
    view<std::size_t> scored_ranks() const noexcept {
        return {ranks_.data(), ranks_.size()};
    }
    // For a sampler_details.
    sampler_logprobs *get() noexcept {
        raw_.top_capacity = ids_.size();
        raw_.top_ids = ids_.data();
        raw_.top_logprobs = values_.data();
        raw_.scored_ids = scored_.data();
        raw_.scored_count = scored_.size();
        raw_.scored_logprobs = scores_.data();
        raw_.scored_ranks = ranks_.data();
        return &raw_;
    }

  private:
    std::vector<token> ids_;
    std::vector<double> values_;
    std::vector<token> scored_;
    std::vector<double> scores_;
    std::vector<std::size_t> ranks_;
    sampler_logprobs raw_ = sampler_logprobs_init(0, nullptr, nullptr);
};

struct memory_need {
    std::size_t sampler_bytes = 0;
    std::size_t workspace_bytes = 0;
};

// ---- The library ----

inline const char *version() noexcept {
    return sampler_version();
}
inline bool self_test(const sampler_allocator *allocator, error &failure) noexcept {
    return failure.call(sampler_self_test, allocator);
}
inline bool self_test(error &failure) noexcept {
    return self_test(nullptr, failure);
}
inline sampler_allocator make_allocator(void *(*allocate)(void *, std::size_t),
                                        void (*release)(void *, void *), void *context) noexcept {
    return sampler_allocator_init(allocate, release, context);
}
inline const sampler_setting_info *setting_at(std::size_t index) noexcept {
    return sampler_setting_at(index);
}
inline const sampler_setting_info *find_setting(const c_string &name) noexcept {
    return sampler_setting_find(name.get());
}
inline const char *span_name(sampler_span span) noexcept {
    return sampler_span_name(span);
}
inline const char *loop_kind_name(sampler_loop_kind kind) noexcept {
    return sampler_loop_kind_name(kind);
}
inline const char *loop_action_name(sampler_loop_action action) noexcept {
    return sampler_loop_action_name(action);
}
inline sampler_stage_role stage_role_of(const c_string &name) noexcept {
    return sampler_stage_role_of(name.get());
}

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

// Calls a function that works as snprintf does.
template <class Function, class... Arguments>
std::string printed(Function function, Arguments... arguments) {
    std::string text(function(arguments..., nullptr, 0), '\0');
    function(arguments..., text.data(), text.size() + 1);
    return text;
}

// Collects a list that the C API gives as a count and an item by index.
template <class Item, class Object, class Function>
std::vector<Item> listed(const Object *object, std::size_t count, Function item_at) {
    std::vector<Item> items;
    for (std::size_t index = 0; index < count; index++) {
        if constexpr (std::is_same_v<Item, std::string>) {
            items.emplace_back(item_at(object, index));
        } else {
            items.push_back(*item_at(object, index));
        }
    }
    return items;
}

template <class Range>
using if_strings = std::enable_if_t<
    std::is_convertible_v<decltype(*std::begin(std::declval<const Range &>())), std::string_view>>;

// What can be asked of a chain, whether or not `Holder` owns it.
template <class Holder> class chain_queries : public Holder {
  public:
    using Holder::Holder;
    std::vector<std::string> stages() const {
        return listed<std::string>(raw(), sampler_chain_stage_count(raw()),
                                   sampler_chain_stage_name);
    }
    sampler_stage_role stage_role(std::size_t index) const noexcept {
        return sampler_chain_stage_role(raw(), index);
    }
    std::vector<std::string> warnings() const {
        return listed<std::string>(raw(), sampler_chain_warning_count(raw()),
                                   sampler_chain_warning);
    }
    // The value that the layers resolved to, in JSON's syntax. Empty if it is absent.
    std::string setting(const c_string &name) const {
        return printed(sampler_settings_format, sampler_chain_settings(raw()), name.get());
    }
    std::string explain() const {
        return printed(sampler_chain_explain, raw());
    }
    // A null `scratch` is malloc.
    memory_need memory(std::size_t history_length, const sampler_allocator *scratch,
                       error &failure) const noexcept {
        memory_need need;
        failure.call(sampler_chain_memory, raw(), history_length, scratch, &need.sampler_bytes,
                     &need.workspace_bytes);
        return need;
    }
    const char *isa() const noexcept {
        return sampler_chain_isa(raw());
    }
    bool has_markers() const noexcept {
        return sampler_chain_has_markers(raw());
    }

  private:
    const sampler_chain *raw() const noexcept {
        return this->get();
    }
};

class borrowed_chain {
  public:
    explicit borrowed_chain(const sampler_chain *object) noexcept : object_(object) {
    }
    const sampler_chain *get() const noexcept {
        return object_;
    }

  private:
    const sampler_chain *object_;
};

} // namespace detail

// ---- Owners, which may be destroyed or assigned in any order ----

struct vocab_options {
    sampler_piece_format piece_format = SAMPLER_PIECES_BYTES;
    token_ids end_tokens = {};
    token_ids special_tokens = {};
    std::size_t size = 0; // 0 means as many as there are pieces
    const sampler_allocator *allocator = nullptr;
};

class vocab : public detail::owner<sampler_vocab, sampler_vocab_destroy> {
  public:
    using owner::owner;
    vocab(const sampler_vocab_def &def, error &failure) noexcept
        : owner(create(failure, sampler_vocab_create, &def)) {
    }
    vocab(std::size_t size, error &failure) noexcept
        : vocab(sampler_vocab_def_init(size), failure) {
    }
    // `pieces` is any range of strings, by id.
    template <class Range = std::initializer_list<std::string_view>,
              class = detail::if_strings<Range>>
    vocab(const Range &pieces, const vocab_options &options, error &failure) {
        // Copied, because a range may make each string as it goes.
        std::string bytes;
        std::vector<std::size_t> lengths;
        for (const auto &item : pieces) {
            const std::string_view piece = item;
            bytes += piece;
            lengths.push_back(piece.size());
        }
        std::vector<const char *> starts(lengths.size(), bytes.data());
        for (std::size_t id = 1; id < starts.size(); id++) {
            starts[id] = starts[id - 1] + lengths[id - 1];
        }
        sampler_vocab_def def =
            sampler_vocab_def_init(options.size != 0 ? options.size : starts.size());
        def.pieces = starts.data();
        def.piece_lengths = lengths.data();
        def.piece_count = starts.size();
        def.piece_format = options.piece_format;
        def.end_tokens = options.end_tokens.data();
        def.end_token_count = options.end_tokens.size();
        def.special_tokens = options.special_tokens.data();
        def.special_token_count = options.special_tokens.size();
        def.allocator = options.allocator;
        if (options.end_tokens.check(failure) && options.special_tokens.check(failure)) {
            *this = vocab(def, failure);
        }
    }

    std::size_t size() const noexcept {
        return sampler_vocab_size(get());
    }
    std::string_view piece(token_id which) const noexcept {
        std::size_t length = 0;
        const char *bytes = sampler_vocab_piece(get(), which.fits() ? which.get() : -1, &length);
        return {bytes, length};
    }
};

class settings : public detail::owner<sampler_settings, sampler_settings_destroy> {
  public:
    using owner::owner;
    explicit settings(error &failure) noexcept
        : owner(create(failure, sampler_settings_create, nullptr)) {
    }
    // As in "top_p=0.95 temperature=0.8".
    settings(const c_string &text, error &failure) noexcept : settings(text, nullptr, failure) {
    }
    settings(const c_string &text, const sampler_allocator *allocator, error &failure) noexcept
        : owner(text.check(failure)
                    ? create(failure, sampler_settings_from_string, text.get(), allocator)
                    : nullptr) {
    }
    [[nodiscard]] static settings from_tree(sampler_tree_reader *reader, void *context,
                                            void *handle, error &failure) noexcept {
        return from_tree(reader, context, handle, nullptr, failure);
    }
    [[nodiscard]] static settings from_tree(sampler_tree_reader *reader, void *context,
                                            void *handle, const sampler_allocator *allocator,
                                            error &failure) noexcept {
        return settings(
            create(failure, sampler_settings_from_tree, reader, context, handle, allocator));
    }

    template <class Number, class = std::enable_if_t<std::is_arithmetic_v<Number>>>
    bool set(const c_string &name, Number value, error &failure) noexcept {
        if constexpr (std::is_integral_v<Number>) {
            return change(failure, sampler_settings_set_integer, name,
                          static_cast<std::int64_t>(value));
        } else {
            return change(failure, sampler_settings_set_number, name, static_cast<double>(value));
        }
    }
    bool set(const c_string &name, const c_string &value, error &failure) noexcept {
        return value.check(failure) &&
               change(failure, sampler_settings_set_string, name, value.get());
    }
    template <class Range = std::initializer_list<std::string_view>,
              class = detail::if_strings<Range>>
    bool set_list(const c_string &name, const Range &strings, error &failure) noexcept {
        // Built aside, so that a refused entry changes nothing.
        settings list(failure);
        list.set_empty(name, failure);
        for (const auto &entry : strings) {
            list.add(name, std::string_view(entry), failure);
        }
        return merge(list, failure);
    }
    bool set(const c_string &name, const token_ids &values, error &failure) noexcept {
        return values.check(failure) &&
               change(failure, sampler_settings_set_ids, name, values.data(), values.size());
    }
    bool set(const c_string &name, std::initializer_list<token_id> values, error &failure) {
        return set(name, token_ids(values), failure);
    }
    bool set_empty(const c_string &name, error &failure) noexcept {
        return change(failure, sampler_settings_set_empty, name);
    }
    bool unset(const c_string &name, error &failure) noexcept {
        return change(failure, sampler_settings_unset, name);
    }

    bool add(const c_string &name, std::string_view bytes, error &failure) noexcept {
        return change(failure, sampler_settings_add_string, name, bytes.data(), bytes.size());
    }
    bool add(const c_string &name, const token_ids &run, error &failure) noexcept {
        return run.check(failure) &&
               change(failure, sampler_settings_add_ids, name, run.data(), run.size());
    }
    bool add(const c_string &name, std::initializer_list<token_id> run, error &failure) {
        return add(name, token_ids(run), failure);
    }
    bool add_bias(token_id which, double bias, error &failure) noexcept {
        return which.check(failure) &&
               failure.call(sampler_settings_add_bias, get(), which.get(), bias);
    }
    bool add_sequence_bias(const token_ids &run, double bias, error &failure) noexcept {
        return run.check(failure) && failure.call(sampler_settings_add_sequence_bias, get(),
                                                  run.data(), run.size(), bias);
    }
    bool add_warning(const c_string &message, error &failure) noexcept {
        return change(failure, sampler_settings_add_warning, message);
    }
    std::vector<std::string> warnings() const {
        return detail::listed<std::string>(get(), sampler_settings_warning_count(get()),
                                           sampler_settings_warning);
    }
    bool merge(const settings &above, error &failure) noexcept {
        return failure.call(sampler_settings_merge, get(), above.get());
    }
    // In JSON's syntax. Empty if it is absent.
    std::string format(const c_string &name) const {
        return detail::printed(sampler_settings_format, get(), name.get());
    }

  private:
    template <class Function, class... Arguments>
    bool change(error &failure, Function function, const c_string &name,
                Arguments... arguments) noexcept {
        return name.check(failure) && failure.call(function, get(), name.get(), arguments...);
    }
};

// A view: what it is given must outlive it. Any may be empty.
struct layers : sampler_layers {
    layers(const char *model_family, const settings &model, const settings &of_operator,
           const settings &request) noexcept
        : sampler_layers(sampler_layers_init()) {
        family = model_family;
        model_settings = model.get();
        operator_settings = of_operator.get();
        request_settings = request.get();
    }
};

class chain : public detail::chain_queries<detail::owner<sampler_chain, sampler_chain_destroy>> {
  public:
    using chain_queries::chain_queries;
    chain(const settings &values, const vocab &words, error &failure) noexcept
        : chain_queries(create(failure, sampler_chain_compile, values.get(), words.get())) {
    }
    chain(const sampler_layers &values, const vocab &words, error &failure) noexcept
        : chain_queries(create(failure, sampler_chain_compile_layers, &values, words.get())) {
    }
    [[nodiscard]] static chain without_stages(const settings &values, const vocab &words,
                                              error &failure) noexcept {
        return chain(create(failure, sampler_chain_create, values.get(), words.get()));
    }

    bool add_stage(const c_string &name, const settings &values, error &failure) noexcept {
        return name.check(failure) &&
               failure.call(sampler_chain_add_stage, get(), name.get(), values.get());
    }
    bool add_custom_stage(std::size_t position, const sampler_stage_def &def,
                          error &failure) noexcept {
        return failure.call(sampler_chain_add_custom_stage, get(), position, &def);
    }
    // `apply` takes a `const sampler_stage_view &` and returns true. It must not throw, and must
    // outlive the chain and its samplers.
    template <class Function>
    bool add_custom_stage(std::size_t position, const c_string &name, Function &apply,
                          error &failure) noexcept {
        const auto call = [](void *context, void *, const sampler_stage_view *shown) noexcept {
            return static_cast<bool>((*static_cast<Function *>(context))(*shown));
        };
        void *context = const_cast<std::remove_const_t<Function> *>(std::addressof(apply));
        return add_custom_stage(position, sampler_stage_def_init(name.get(), call, context),
                                failure);
    }
};

// A chain that something else keeps alive.
class chain_view : public detail::chain_queries<detail::borrowed_chain> {
  public:
    using chain_queries::chain_queries;
    chain_view(const chain &owned) noexcept : chain_queries(owned.get()) {
    }
};

class workspace : public detail::owner<sampler_workspace, sampler_workspace_destroy> {
  public:
    using owner::owner;
    workspace(const vocab &words, error &failure) noexcept
        : owner(create(failure, sampler_workspace_create, words.get())) {
    }
};

struct span_text {
    sampler_span kind;
    std::string text;
};

// A view, which lasts until its sampler's next step. It is empty after a failure.
struct step {
    sampler::token token = -1;
    sampler_finish finish = SAMPLER_FINISH_NONE;
    view<sampler_delta> deltas;

    step() noexcept = default;
    explicit step(const sampler_step &raw) noexcept
        : token(raw.token), finish(raw.finish), deltas(raw.deltas, raw.delta_count) {
    }
    // The new text of one kind of span.
    std::string text(sampler_span kind = SAMPLER_SPAN_ANSWER) const {
        std::string joined;
        for (const sampler_delta &delta : deltas) {
            joined.append(delta.text, delta.span == kind ? delta.length : 0);
        }
        return joined;
    }
};

// The sampler of one sequence.
class state : public detail::owner<sampler_state, sampler_destroy> {
  public:
    using owner::owner;
    state(chain_view stages, std::uint64_t seed, error &failure) noexcept
        : owner(create(failure, sampler_create, stages.get(), seed)) {
    }
    // In one call, from settings such as "top_p=0.95 temperature=0.8".
    state(const vocab &words, const c_string &values, std::uint64_t seed, error &failure) noexcept
        : state(words.get(), 0, values, seed, failure) {
    }
    state(std::size_t vocab_size, const c_string &values, std::uint64_t seed,
          error &failure) noexcept
        : state(nullptr, vocab_size, values, seed, failure) {
    }

    // ---- A decode loop ----

    bool accept_prompt(const token_ids &prompt, error &failure) noexcept {
        return prompt.check(failure) &&
               failure.call(sampler_accept_prompt, get(), prompt.data(), prompt.size());
    }
    // Draws a token and accepts it.
    [[nodiscard]] step next(const row &logits, error &failure) noexcept {
        const sampler_step *raw = nullptr;
        return failure.call(sampler_next, get(), &logits, &raw) ? step(*raw) : step();
    }
    // The text that no step has handed over yet, as after accept, speculate or cut_output.
    [[nodiscard]] step take_text(error &failure) noexcept {
        const sampler_step *raw = nullptr;
        return failure.call(sampler_take_text, get(), &raw) ? step(*raw) : step();
    }

    // ---- Lifetime ----

    [[nodiscard]] state clone(error &failure) const noexcept {
        return state(create(failure, sampler_clone, get()));
    }
    bool copy_from(const state &original, error &failure) noexcept {
        return failure.call(sampler_copy, get(), original.get());
    }
    [[nodiscard]] std::vector<std::uint8_t> snapshot(error &failure) const {
        std::size_t size = 0;
        failure.call(sampler_snapshot, get(), nullptr, std::size_t{0}, &size);
        std::vector<std::uint8_t> bytes(size);
        failure.call(sampler_snapshot, get(), bytes.data(), bytes.size(), &size);
        return bytes;
    }
    [[nodiscard]] static state restore(const vocab &words, view<std::uint8_t> bytes,
                                       error &failure) noexcept {
        sampler_chain *made = nullptr;
        state restored(
            create(failure, sampler_restore, words.get(), bytes.data(), bytes.size(), &made));
        sampler_chain_destroy(made);
        return restored;
    }
    bool reserve(std::size_t history_length, error &failure) noexcept {
        return failure.call(sampler_reserve, get(), history_length);
    }
    // An empty workspace goes back to a private one.
    bool use_workspace(workspace &scratch, error &failure) noexcept {
        return failure.call(sampler_use_workspace, get(), scratch.get());
    }
    chain_view get_chain() const noexcept {
        return chain_view(sampler_get_chain(get()));
    }
    bool set_chain(chain_view stages, error &failure) noexcept {
        return failure.call(sampler_set_chain, get(), stages.get());
    }
    bool reseed(std::uint64_t seed, error &failure) noexcept {
        return failure.call(sampler_reseed, get(), seed);
    }
    bool reset(std::uint64_t seed, error &failure) noexcept {
        return failure.call(sampler_reset, get(), seed);
    }

    // ---- Decoding in parts. A draw gives -1 after a failure. ----

    [[nodiscard]] token sample(const row &logits, error &failure) noexcept {
        token drawn = -1;
        return failure.call(sampler_sample, get(), &logits, &drawn) ? drawn : -1;
    }
    [[nodiscard]] token sample(const row &logits, const sampler_details &details,
                               error &failure) noexcept {
        token drawn = -1;
        return failure.call(sampler_sample_details, get(), &logits, &details, &drawn) ? drawn : -1;
    }
    // Reports on the model's row, and on the distribution after the chain. Either may be null.
    [[nodiscard]] token sample(const row &logits, logprobs *raw, logprobs *final,
                               error &failure) noexcept {
        sampler_details details = sampler_details_init();
        details.raw_logprobs = raw != nullptr ? raw->get() : nullptr;
        details.final_logprobs = final != nullptr ? final->get() : nullptr;
        return sample(logits, details, failure);
    }
    // Reports on the model's row, with no draw.
    bool score(const row &logits, logprobs &raw, error &failure) noexcept {
        return failure.call(sampler_score, get(), &logits, raw.get());
    }
    bool accept(token_id which, error &failure) noexcept {
        return which.check(failure) && failure.call(sampler_accept, get(), which.get());
    }
    // A draft from the history. A negative `draft_cost` means the setting's.
    [[nodiscard]] std::vector<token> propose(double draft_cost, std::size_t most, error &failure) {
        std::vector<token> draft(most);
        std::size_t count = 0;
        const bool succeeded =
            failure.call(sampler_propose, get(), draft_cost, draft.data(), most, &count);
        draft.resize(succeeded ? count : 0);
        return draft;
    }
    // Returns the tokens that were accepted. `probabilities` may be empty.
    [[nodiscard]] std::vector<token> speculate(const token_ids &drafted, view<row> rows,
                                               view<const float *> probabilities, error &failure) {
        if (rows.size() != drafted.size() + 1 ||
            (probabilities.size() != 0 && probabilities.size() != drafted.size())) {
            failure.fail(SAMPLER_ERROR_ARGUMENT,
                         "a draft of n tokens needs n + 1 rows, and n distributions or none");
        }
        sampler_draft draft = sampler_draft_init(drafted.data(), drafted.size(), rows.data());
        draft.probabilities = probabilities.size() != 0 ? probabilities.data() : nullptr;
        std::vector<token> accepted(drafted.size() + 1);
        std::size_t count = 0;
        const bool succeeded =
            drafted.check(failure) &&
            failure.call(sampler_speculate, get(), &draft, accepted.data(), &count);
        accepted.resize(succeeded ? count : 0);
        return accepted;
    }
    bool rewind(std::size_t count, error &failure) noexcept {
        return failure.call(sampler_rewind, get(), count);
    }
    // Makes the output, from index `start` on, equal to `run`.
    bool sync(std::size_t start, const token_ids &run, error &failure) noexcept {
        return run.check(failure) &&
               failure.call(sampler_sync, get(), start, run.data(), run.size());
    }
    // For a host that draws on its own device. Null after a failure.
    [[nodiscard]] const sampler_edits *edits(error &failure) noexcept {
        const sampler_edits *list = nullptr;
        return failure.call(sampler_get_edits, get(), &list) ? list : nullptr;
    }
    // Both last until the sampler next changes.
    tokens history() const noexcept {
        return {sampler_history(get()), sampler_history_length(get())};
    }
    tokens output() const noexcept {
        const std::size_t length = sampler_output_length(get());
        return {history().end() - length, length};
    }

    // ---- Finishing, and loops ----

    sampler_finish finish_reason() const noexcept {
        return sampler_finish_reason(get());
    }
    // Null until the output finishes.
    const char *finish_name(sampler_wire wire = SAMPLER_WIRE_NATIVE) const noexcept {
        return sampler_finish_name(finish_reason(), wire);
    }
    bool cut_output(error &failure) noexcept {
        return failure.call(sampler_cut_output, get());
    }
    const sampler_loop *loop_report() const noexcept {
        return sampler_loop_report(get());
    }
    std::vector<sampler_loop> loops() const {
        return detail::listed<sampler_loop>(get(), sampler_loop_count(get()), sampler_loop_at);
    }
    std::vector<sampler_loop> escapes() const {
        return detail::listed<sampler_loop>(get(), sampler_escape_count(get()), sampler_escape_at);
    }
    // Returns how many tokens were taken back.
    [[nodiscard]] std::size_t rewind_loop(error &failure) noexcept {
        std::size_t count = 0;
        failure.call(sampler_rewind_loop, get(), &count);
        return count;
    }

    // ---- The text that is safe to show, and its spans ----

    std::size_t text_length() const noexcept {
        return sampler_text_length(get());
    }
    // From byte `offset` on.
    std::string text(std::size_t offset = 0) const {
        std::string bytes(offset < text_length() ? text_length() - offset : 0, '\0');
        bytes.resize(sampler_read_text(get(), offset, bytes.data(), bytes.size()));
        return bytes;
    }
    std::size_t safe_tokens() const noexcept {
        return sampler_safe_tokens(get());
    }
    std::size_t text_offset(std::size_t index) const noexcept {
        return sampler_text_offset(get(), index);
    }
    bool is_hidden(std::size_t index) const noexcept {
        return sampler_token_is_hidden(get(), index);
    }
    sampler_span open_span() const noexcept {
        return sampler_open_span(get());
    }
    std::size_t span_tokens(sampler_span kind) const noexcept {
        return sampler_span_tokens(get(), kind);
    }
    std::size_t span_count() const noexcept {
        return sampler_span_count(get());
    }
    // With its text from byte `offset` on.
    span_text span_at(std::size_t index, std::size_t offset = 0) const {
        span_text found = {sampler_span_at(get(), index), {}};
        char bytes[256];
        while (const std::size_t count = sampler_read_span(get(), index, offset + found.text.size(),
                                                           bytes, sizeof bytes)) {
            found.text.append(bytes, count);
        }
        return found;
    }
    bool close_thought(error &failure) noexcept {
        return failure.call(sampler_close_thought, get());
    }

  private:
    state(const sampler_vocab *words, std::size_t size, const c_string &values, std::uint64_t seed,
          error &failure) noexcept
        : owner(values.check(failure)
                    ? create(failure, sampler_create_from_string, words, size, values.get(), seed)
                    : nullptr) {
    }
};

struct batch_options {
    std::size_t mask_stride = 0; // in bytes; 0 shares one mask
    workspace *scratch = nullptr;
    std::vector<sampler_error> *row_errors = nullptr; // receives each row's status and cause
    bool skip_finished = false; // a state that has finished gives -1, and is no failure
    const sampler_details *const *details = nullptr; // one for each row, which may be null
};

// Draws a token for each of a container's states, from rows `row_stride` bytes apart. A row that
// fails gives -1, and the first such is the failure.
template <class States>
[[nodiscard]] std::vector<token> sample_batch(States &states, const row &first,
                                              std::size_t row_stride, const batch_options &options,
                                              error &failure) {
    std::vector<sampler_state *> samplers;
    samplers.reserve(std::size(states));
    for (state &one : states) {
        samplers.push_back(one.get());
    }
    sampler_batch batch = sampler_batch_init(samplers.data(), samplers.size(), &first, row_stride);
    batch.mask_stride = options.mask_stride;
    batch.skip_finished = options.skip_finished;
    batch.details = options.details;
    batch.workspace = options.scratch != nullptr ? options.scratch->get() : nullptr;
    if (options.row_errors != nullptr) {
        options.row_errors->assign(samplers.size(), sampler_error{});
    }
    std::vector<token> drawn(samplers.size(), -1);
    failure.call(sampler_sample_batch, &batch, drawn.data(),
                 options.row_errors != nullptr ? options.row_errors->data() : nullptr);
    return drawn;
}

class detector : public detail::owner<sampler_detector, sampler_detector_destroy> {
  public:
    using owner::owner;
    detector(chain_view rules, error &failure) noexcept
        : owner(create(failure, sampler_detector_create, rules.get())) {
    }
    [[nodiscard]] detector clone(error &failure) const noexcept {
        return detector(create(failure, sampler_detector_clone, get()));
    }

    bool set_prompt(const token_ids &prompt, error &failure) noexcept {
        return prompt.check(failure) &&
               failure.call(sampler_detector_set_prompt, get(), prompt.data(), prompt.size());
    }
    bool accept(token_id which, error &failure) noexcept {
        return which.check(failure) && failure.call(sampler_detector_accept, get(), which.get());
    }
    bool rewind(std::size_t count, error &failure) noexcept {
        return failure.call(sampler_detector_rewind, get(), count);
    }
    bool reset(error &failure) noexcept {
        return failure.call(sampler_detector_reset, get());
    }
    // Null if there is no loop, and after a failure.
    [[nodiscard]] const sampler_loop *scan(const token_ids &output, error &failure) noexcept {
        const sampler_loop *loop = nullptr;
        if (output.check(failure)) {
            failure.call(sampler_detector_scan, get(), output.data(), output.size(), &loop);
        }
        return loop;
    }
    const sampler_loop *report() const noexcept {
        return sampler_detector_report(get());
    }
    std::int32_t score() const noexcept {
        return sampler_detector_score(get());
    }
    std::uint32_t evidence() const noexcept {
        return sampler_detector_evidence(get());
    }
};

// Finds loops and stuck agents in plain text.
class text_detector : public detail::owner<sampler_text_detector, sampler_text_detector_destroy> {
  public:
    using owner::owner;
    explicit text_detector(error &failure) noexcept
        : text_detector(sampler_text_detector_def_init(), failure) {
    }
    text_detector(const sampler_text_detector_def &def, error &failure) noexcept
        : owner(create(failure, sampler_text_detector_create, &def)) {
    }
    [[nodiscard]] text_detector clone(error &failure) const noexcept {
        return text_detector(create(failure, sampler_text_detector_clone, get()));
    }
    void reset() noexcept {
        sampler_text_detector_reset(get());
    }

    // ---- The conversation ----

    bool add_message(sampler_role role, std::string_view content, error &failure) noexcept {
        return failure.call(sampler_text_detector_begin_message, get(), role) &&
               add_text(SAMPLER_SPAN_ANSWER, content, failure);
    }
    // To the latest message: its reasoning, or a tool call's name or arguments.
    bool add_text(sampler_span kind, std::string_view text, error &failure) noexcept {
        return failure.call(sampler_text_detector_add_text, get(), kind, text.data(), text.size());
    }
    std::size_t stuck_at() const noexcept {
        return sampler_text_detector_stuck_at(get());
    }
    bool is_stuck() const noexcept {
        return sampler_text_detector_is_stuck(get());
    }

    // ---- The reply ----

    bool feed(sampler_span kind, std::string_view chunk, error &failure) noexcept {
        return failure.call(sampler_text_detector_feed, get(), kind, chunk.data(), chunk.size());
    }
    bool finish(bool was_cut, error &failure) noexcept {
        return failure.call(sampler_text_detector_finish, get(), was_cut);
    }
    void resume() noexcept {
        sampler_text_detector_resume(get());
    }
    // All the safe text that has not been taken yet.
    [[nodiscard]] std::vector<span_text> take() {
        std::vector<span_text> spans;
        sampler_span kind = SAMPLER_SPAN_ANSWER;
        std::size_t length = 0;
        while (const char *text = sampler_text_detector_take(get(), &kind, &length)) {
            if (spans.empty() || spans.back().kind != kind) {
                spans.push_back({kind, {}});
            }
            spans.back().text.append(text, length);
        }
        return spans;
    }
    std::size_t safe_length() const noexcept {
        return sampler_text_detector_safe_length(get());
    }
    const sampler_loop *stopped() const noexcept {
        return sampler_text_detector_stopped(get());
    }
    std::vector<sampler_loop> loops() const {
        return detail::listed<sampler_loop>(get(), sampler_text_detector_loop_count(get()),
                                            sampler_text_detector_loop_at);
    }
    std::int32_t score() const noexcept {
        return sampler_text_detector_score(get());
    }
    std::uint32_t evidence() const noexcept {
        return sampler_text_detector_evidence(get());
    }
};

} // namespace sampler

#endif
