// Each part of the C API through its C++ counterpart, with the standard library's types. It is
// C++20, where test_cpp_header.cpp is C++17.
#include <libsampler/sampler_json.hpp>

#include <array>
#include <cmath>
#include <csetjmp>
#include <cstdarg>
#include <cstring>
#include <jansson.h>
#include <span>

extern "C" {
#include <cmocka.h>
}

namespace {

using namespace std::literals;
using strings = std::vector<std::string>;
using token_list = std::vector<sampler::token>;

constexpr std::array<float, 4> logits = {1, 4, 3, 2};

token_list listed(sampler::tokens run) {
    return {run.begin(), run.end()};
}

void assert_failed(sampler::error &error, sampler_status status, const char *words) {
    assert_int_equal(error.status(), status);
    assert_non_null(std::strstr(error.message(), words));
    error.clear();
}

void a_model_can_be_reloaded_by_assignment(void ** /*state*/) {
    struct model {
        sampler::vocab vocab;
        sampler::chain chain;
        sampler::state state;
    } loaded;
    sampler::error error;
    for (const std::string text : {"top_k=1", "top_k=1 dry_multiplier=1"}) {
        model next;
        next.vocab = sampler::vocab(4, error);
        next.chain = sampler::chain(sampler::settings(text, error), next.vocab, error);
        next.state = sampler::state(next.chain, 1, error);
        loaded = std::move(next);
        assert_int_equal(loaded.state.sample(sampler::row::f32(logits), error), 1);
    }
}

void a_vocabulary_takes_strings(void ** /*state*/) {
    sampler::error error;
    const strings pieces = {"<s>", "\xC4\xA0I", "\0"s, "</s>"};
    const sampler::vocab vocab(pieces, {SAMPLER_PIECES_BYTE_LEVEL, {3}, token_list{0, 3}}, error);
    assert_true(vocab.piece(1) == " I" && vocab.piece(2) == "\0"sv);
    assert_true(vocab.piece(std::int64_t{1} << 32).empty());
    sampler::state state(vocab, "max_tokens=9"s, 1, error);
    for (const std::size_t id : {0U, 1U, 3U}) {
        state.accept(id, error);
    }
    assert_true(state.text() == " I" && state.finish_name(SAMPLER_WIRE_VLLM) == "stop"sv);
    assert_int_equal(sampler::vocab({"a", "b"}, {}, error).size(), 2);
}

// Makes each string when it is asked for, as a view over a tokenizer does.
struct made_pieces {
    struct iterator {
        char letter;
        std::string operator*() const {
            std::string piece(40, letter);
            return piece;
        }
        void operator++() {
            letter++;
        }
        bool operator==(const iterator &) const = default;
    };
    static iterator begin() {
        return {'a'};
    }
    static iterator end() {
        return {'d'};
    }
};

void strings_may_be_temporary(void ** /*state*/) {
    sampler::error error;
    const sampler::vocab vocab(made_pieces{}, {}, error);
    assert_true(vocab.size() == 3 && vocab.piece(1) == std::string(40, 'b'));
    sampler::settings values(error);
    assert_true(values.set_list("stop", made_pieces{}, error));
    assert_true(values.format("stop").starts_with("[\"" + std::string(40, 'a')));
}

void wide_ids_are_taken_and_never_wrapped(void ** /*state*/) {
    sampler::error error;
    sampler::state state(4, "", 1, error);
    const std::int64_t wide[] = {3, 2};
    const std::uint64_t wraps_to_1 = (std::uint64_t{1} << 32) + 1;
    state.accept_prompt({0, 1}, error);
    state.accept_prompt(wide, error);
    state.accept_prompt({wide, 1}, error);
    state.accept_prompt(std::vector<std::uint64_t>{1}, error);
    assert_true(listed(state.history()) == (token_list{0, 1, 3, 2, 3, 1}));
    assert_false(state.accept(wraps_to_1, error));
    assert_failed(error, SAMPLER_ERROR_TOKEN, "4294967297");
    assert_false(state.accept_prompt({0, wraps_to_1}, error));
    assert_failed(error, SAMPLER_ERROR_TOKEN, "4294967297");
    assert_int_equal(state.history().size(), 6);

    const sampler::row row = sampler::row::f32(std::span<const float>(logits));
    sampler::logprobs scored(0, std::span<const std::int64_t>(wide));
    assert_true(state.score(row, scored, error) && scored.scored_ranks()[1] == 2);
    sampler::logprobs too_wide(0, {wraps_to_1});
    assert_false(state.score(row, too_wide, error));
    assert_int_equal(error.status(), SAMPLER_ERROR_TOKEN);
}

void every_maker_takes_an_allocator(void ** /*state*/) {
    const sampler_allocator none = sampler::make_allocator(
        [](void *, std::size_t) -> void * { return nullptr; }, [](void *, void *) {}, nullptr);
    const auto no_keys = [](void *, void *, std::size_t, sampler_value *) { return false; };
    sampler::error error;
    json_t *parsed = sampler::parse_json("{}", error);
    assert_false(static_cast<bool>(sampler::from_jansson(parsed, &none, error)));
    assert_failed(error, SAMPLER_ERROR_MEMORY, "");
    json_decref(parsed);
    assert_false(static_cast<bool>(sampler::from_json("{}", &none, error)));
    assert_failed(error, SAMPLER_ERROR_MEMORY, "");
    assert_false(
        static_cast<bool>(sampler::settings::from_tree(no_keys, nullptr, nullptr, &none, error)));
    assert_failed(error, SAMPLER_ERROR_MEMORY, "");
    assert_false(sampler::self_test(&none, error));
    assert_failed(error, SAMPLER_ERROR_MEMORY, "");
}

void settings_take_strings_and_lists(void ** /*state*/) {
    sampler::error error;
    sampler::settings values("top_k=2 min_p=0.1"sv, error);
    values.set("dialect"s, "vllm-"sv.substr(0, 4), error);
    values.set("stop_token_ids", {0}, error);
    values.add("bad_words_ids", {0, 2}, error);
    values.add_sequence_bias({1, 2}, -1, error);
    values.set_list("stop", {"a", "b"}, error);
    values.unset("min_p", error);
    values.add_warning("careful", error);
    assert_false(values.set_list("stop", strings{"c", ""}, error));
    assert_failed(error, SAMPLER_ERROR_SETTING, "empty");
    assert_false(values.set("stop", "a\0b"s, error));
    assert_failed(error, SAMPLER_ERROR_ARGUMENT, "NUL");
    assert_true(values.format("stop") == R"(["a", "b"])" && values.format("min_p").empty());

    const sampler::settings request("top_k=3", error);
    const sampler::chain chain(sampler::layers(nullptr, {}, values, request),
                               sampler::vocab({"a", "b", "c"}, {}, error), error);
    assert_true(chain.setting("top_k") == "3" && chain.setting("dialect") == R"("vllm")");
    assert_true(chain.warnings() == strings{"careful"} && chain.stages().back() == "top_k");
    assert_true(chain.explain().find("top_k") != std::string::npos && !chain.has_markers());
    assert_string_equal(sampler::find_setting("temp")->name, "temperature");
    assert_non_null(sampler::setting_at(0));
}

void settings_go_to_json_and_back(void ** /*state*/) {
    sampler::error error;
    const std::string text = sampler::to_json(sampler::from_json(R"({"topK": 4})", error), error);
    json_t *parsed = sampler::parse_json(text, error);
    assert_true(sampler::from_jansson(parsed, error).format("top_k") == "4");
    json_decref(parsed);

    const auto one_key = [](void *, void *, std::size_t index, sampler_value *item) {
        *item = {SAMPLER_VALUE_INTEGER, "top_k", 7, 0, nullptr, 0, nullptr};
        return index == 0;
    };
    assert_true(sampler::settings::from_tree(one_key, nullptr, nullptr, error).format("top_k") ==
                "7");
}

void a_lambda_is_a_stage_and_draws_are_reported(void ** /*state*/) {
    sampler::error error;
    auto chain = sampler::chain::without_stages({}, sampler::vocab(4, error), error);
    const auto ban_1 = [](const sampler_stage_view &view) {
        view.logits[1] = -HUGE_VAL;
        return true;
    };
    chain.add_stage("top_k", sampler::settings("top_k=1", error), error);
    chain.add_custom_stage(0, "ban", ban_1, error);
    sampler::state state(chain, 1, error);
    sampler::logprobs raw(2);
    sampler::logprobs final(2);
    assert_int_equal(state.sample(sampler::row::f32(logits), &raw, &final, error), 2);
    assert_true(listed(raw.top_ids()) == (token_list{1, 2}) && final.top_ids().size() == 1);
    assert_true(raw.of_token() == raw.top_logprobs()[1] && final.of_token() == 0);

    const sampler::token ids[] = {3, 0};
    sampler::state greedy(4, "top_k=1", 1, error);
    assert_int_equal(greedy.sample(sampler::row::f32({5, 1}).with_ids(ids), error), 3);
    const std::int8_t narrow[] = {-1, 0, 5, 1};
    const std::vector<std::uint16_t> wide = {65535, 0, 5, 1};
    assert_int_equal(greedy.sample(sampler::row::quantized(narrow, 0.5F), error), 2);
    assert_int_equal(greedy.sample(sampler::row::quantized(wide, 0.5F, 9), error), 0);
}

void batches_and_drafts_take_containers(void ** /*state*/) {
    sampler::error error;
    std::vector<sampler::state> states;
    states.emplace_back(2, "top_k=1", 1, error);
    states.emplace_back(states[0].get_chain(), 2, error);
    const float matrix[2][2] = {{0, 1}, {NAN, 0}};
    const auto first = sampler::row::f32(matrix[0]);
    std::vector<sampler_error> causes;
    assert_true(sampler::sample_batch(states, first, sizeof matrix[0], {0, nullptr, &causes},
                                      error) == (token_list{1, -1}));
    assert_true(causes[0].status == SAMPLER_OK && causes[1].status == SAMPLER_ERROR_NAN);
    assert_failed(error, SAMPLER_ERROR_NAN, "NaN");

    assert_true(states[0].speculate({1, 0}, {first, first, first}, {}, error) ==
                (token_list{1, 1}));
    assert_true(states[0].speculate({1}, {first}, {}, error).empty());
    assert_failed(error, SAMPLER_ERROR_ARGUMENT, "n + 1 rows");

    sampler::state copying(9, "draft_cost=0.01", 1, error);
    copying.accept_prompt({1, 2, 3, 4, 5, 6, 7, 8, 1, 2, 3, 4, 5}, error);
    assert_true(copying.propose(-1, 2, error) == (token_list{6, 7}));
}

void a_state_is_saved_copied_and_given_another_chain(void ** /*state*/) {
    sampler::error error;
    const sampler::vocab vocab(4, error);
    sampler::state state(vocab, "top_k=1", 1, error);
    state.reserve(500, error);
    state.accept(2, error);
    sampler::state restored = sampler::state::restore(vocab, state.snapshot(error), error);
    restored.accept(3, error);
    restored.set_chain(sampler::chain(sampler::settings("min_p=0.5", error), vocab, error), error);
    state.copy_from(restored, error);
    state.reseed(5, error);
    state.cut_output(error);
    assert_true(listed(state.output()) == (token_list{2, 3}));
    assert_true(state.get_chain().stages() == strings{"min_p"} &&
                state.finish_name() == "length"sv);
    assert_true(sampler::self_test(error) && sampler::version() == std::string(SAMPLER_VERSION));
}

void a_host_syncs_its_ids_and_takes_the_edits(void ** /*state*/) {
    sampler::error error;
    sampler::state state(4, "presence_penalty=1", 1, error);
    state.sync(0, std::vector<std::int64_t>{1, 2}, error);
    state.sync(1, {1}, error);
    assert_true(listed(state.output()) == (token_list{1, 1}));
    const sampler_edits *edits = state.edits(error);
    assert_true(edits != nullptr && edits->count == 1 && edits->before[0] + edits->after[0] == -1);
}

void spans_and_loops_are_read(void ** /*state*/) {
    sampler::error error;
    const sampler::vocab vocab({"<t>", "</t>", "x", "y"}, {}, error);
    sampler::state state(vocab,
                         "reasoning_start=<t> reasoning_end=</t> max_consecutive_tokens=4 "
                         "loop_action=escape",
                         1, error);
    state.accept(0, error);
    state.accept(3, error);
    assert_string_equal(sampler::span_name(state.open_span()), "reasoning");
    state.close_thought(error);
    state.accept(state.sample(sampler::row::f32({9, 0, 9, 9}), error), error);
    const sampler::span_text thought = state.span_at(state.span_count() - 2);
    assert_true(thought.kind == SAMPLER_SPAN_REASONING && thought.text == "y");
    assert_int_equal(state.span_tokens(SAMPLER_SPAN_REASONING), 2);
    assert_true(state.safe_tokens() == 3 && state.text_offset(2) == 4 && !state.is_hidden(1));
    for (int copy = 0; copy < 4; copy++) {
        state.accept(2, error);
    }
    assert_true(state.loops().size() == 1 && state.escapes()[0].count == 4);
    assert_int_equal(state.rewind_loop(error), 3);

    sampler::detector detector(state.get_chain(), error);
    assert_int_equal(detector.scan({3, 2, 2, 2, 2}, error)->start, 1);
    const sampler::detector clone = detector.clone(error);
    assert_true(detector.rewind(1, error) && !detector.report() && detector.reset(error));
    assert_int_equal(clone.report()->start, 1);
    assert_true(detector.set_prompt({1, 2}, error) && !detector.score() && !detector.evidence());
}

void a_step_gives_the_text_of_a_tokenizer_json(void ** /*state*/) {
    sampler::error error;
    const sampler::vocab vocab = sampler::from_tokenizer_json(
        R"({"model": {"vocab": {"a": 0, "\u0120b": 1, "c": 2, "d": 3}},
            "decoder": {"type": "ByteLevel"}})",
        {.end_tokens = {3}}, error);
    sampler::state state(vocab, "top_k=1", 1, error);
    const sampler::step step = state.next(sampler::row::f32(logits), error);
    assert_true(step.token == 1 && !step.finish && step.text() == " b");
    assert_true(step.text(SAMPLER_SPAN_REASONING).empty());
    assert_true(state.accept(2, error) && state.accept(3, error));
    const sampler::step rest = state.take_text(error);
    assert_true(rest.text() == "c" && rest.finish == SAMPLER_FINISH_END_TOKEN);
    assert_int_equal(state.next(sampler::row::f32(logits), error).token, -1);
    assert_failed(error, SAMPLER_ERROR_FINISHED, "finished");
    assert_int_equal(state.get_chain().stage_role(0), sampler::stage_role_of("min_p"));
    assert_int_equal(sampler::from_json(R"({"top_q": 1})", error).warnings().size(), 1);
}

void a_text_detector_hides_a_loop(void ** /*state*/) {
    sampler::error error;
    sampler::text_detector asked(error);
    asked.add_message(SAMPLER_ROLE_USER, "Why is the sky blue?", error);
    sampler::text_detector detector = asked.clone(error);
    const std::string sentence = "Air scatters the short waves most of all. ";
    detector.feed(SAMPLER_SPAN_REASONING, {}, error);
    for (int copy = 0; copy < 99; copy++) {
        detector.feed(SAMPLER_SPAN_REASONING, sentence, error);
    }
    assert_non_null(detector.stopped());
    assert_string_equal(sampler::loop_kind_name(detector.loops().at(0).kind), "repeat");
    detector.resume();
    assert_true(detector.feed(SAMPLER_SPAN_ANSWER, "Air.", error) && detector.finish(false, error));
    const std::vector<sampler::span_text> spans = detector.take();
    assert_true(spans.size() == 2 && spans[1].text == "Air.");
    assert_in_range(spans[0].text.size(), sentence.size() - 1, 3 * sentence.size());
    assert_true(!asked.stopped() && !asked.is_stuck() && asked.take().empty());
}

} // namespace

int main() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(a_model_can_be_reloaded_by_assignment),
        cmocka_unit_test(a_vocabulary_takes_strings),
        cmocka_unit_test(strings_may_be_temporary),
        cmocka_unit_test(wide_ids_are_taken_and_never_wrapped),
        cmocka_unit_test(every_maker_takes_an_allocator),
        cmocka_unit_test(settings_take_strings_and_lists),
        cmocka_unit_test(settings_go_to_json_and_back),
        cmocka_unit_test(a_lambda_is_a_stage_and_draws_are_reported),
        cmocka_unit_test(batches_and_drafts_take_containers),
        cmocka_unit_test(a_state_is_saved_copied_and_given_another_chain),
        cmocka_unit_test(a_host_syncs_its_ids_and_takes_the_edits),
        cmocka_unit_test(spans_and_loops_are_read),
        cmocka_unit_test(a_text_detector_hides_a_loop),
        cmocka_unit_test(a_step_gives_the_text_of_a_tokenizer_json),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
