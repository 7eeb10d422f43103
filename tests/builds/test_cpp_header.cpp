// Built without exceptions and without RTTI.
#include <sampler.hpp>

#include <array>
#include <cmath>
#include <csetjmp>
#include <cstdarg>
#include <cstdlib>
#include <cstring>
#include <vector>

extern "C" {
#include <cmocka.h>
}

static_assert(!std::is_copy_constructible_v<sampler::state>);
static_assert(std::is_nothrow_move_constructible_v<sampler::state>);
static_assert(sizeof(sampler::state) == sizeof(void *));
static_assert(sizeof(sampler::row) == sizeof(sampler_row));
static_assert(!std::is_constructible_v<sampler::view<float>, std::vector<double>>);

namespace {

constexpr const char *pieces[] = {"a", "b", "c", "d"};
constexpr std::array<float, 4> logits = {1, 4, 3, 2};

// A greedy chain over four tokens, with an allocator that counts the blocks it has out.
struct greedy_model {
    int live_blocks = 0;
    sampler::error error;
    sampler::vocab vocab;
    sampler::settings settings{error};
    sampler::chain chain;

    greedy_model() {
        const sampler_allocator allocator = sampler_allocator_init(
            [](void *count, std::size_t size) {
                ++*static_cast<int *>(count);
                return std::malloc(size);
            },
            [](void *count, void *memory) {
                --*static_cast<int *>(count);
                std::free(memory);
            },
            &live_blocks);
        sampler_vocab_def def = sampler_vocab_def_init(4);
        def.pieces = pieces;
        def.piece_count = 4;
        def.allocator = &allocator;
        vocab = sampler::vocab(def, error);
        settings.set("temperature", 0.0, error);
    }

    sampler::state start() {
        chain = sampler::chain(settings, vocab, error);
        return {chain, 1, error};
    }
};

void owners_release_everything_once(void ** /*state*/) {
    greedy_model model;
    {
        sampler::workspace workspace(model.vocab, model.error);
        sampler::state first = model.start();
        assert_true(first.use_workspace(workspace, model.error));
        sampler::state second = first.clone(model.error);
        second = std::move(first);
        const sampler::state adopted(second.release());
        const sampler::detector detector(model.chain, model.error);
        assert_true(adopted && detector && !second);
    }
    model.chain = {};
    assert_int_equal(model.vocab.size(), 4);
    assert_true(model.live_blocks > 0);
    model.vocab = {};
    assert_int_equal(model.live_blocks, 0);
}

void first_failure_survives_until_cleared(void ** /*state*/) {
    greedy_model model;
    assert_false(model.settings.set("top_p", 7, model.error));
    sampler::state sequence = model.start();
    assert_false(static_cast<bool>(sequence));
    assert_int_equal(sequence.sample(sampler::row::f32(logits), model.error), -1);
    assert_true(sequence.output().size() == 0 && sequence.text().empty());
    assert_int_equal(model.error.status(), SAMPLER_ERROR_SETTING);
    assert_non_null(std::strstr(model.error.message(), "top_p"));

    model.error.clear();
    assert_string_equal(model.error.message(), "");
    assert_int_equal(model.start().sample(sampler::row::f32(logits), model.error), 1);
}

void rows_carry_their_type_and_mask(void ** /*state*/) {
    greedy_model model;
    sampler::state sequence = model.start();
    // 0x7C01 is a NaN as float16, and large as bfloat16.
    const std::uint16_t bits[] = {0x3C00, 0x4000, 0x7C01, 0x3800};
    const std::uint32_t all_but_2[] = {0xB};
    assert_int_equal(sequence.sample(sampler::row::bf16(bits), model.error), 2);
    assert_int_equal(sequence.sample(sampler::row::f16(bits).with_mask(all_but_2), model.error), 1);
    assert_int_equal(sequence.sample(sampler::row::f16(bits), model.error), -1);
    assert_int_equal(model.error.status(), SAMPLER_ERROR_NAN);
}

void named_tokens_are_scored_alone_and_in_a_batch(void ** /*state*/) {
    greedy_model model;
    sampler::state sequences[] = {model.start(), model.start()};
    sampler::logprobs raw(0, {3, 1});
    assert_true(sequences[0].score(sampler::row::f32(logits), raw, model.error));
    assert_true(raw.scored_ranks()[0] == 3 && raw.scored_ranks()[1] == 1);
    assert_true(std::fabs(raw.scored_logprobs()[1] - raw.scored_logprobs()[0] - 2) < 1e-9);

    sampler_details details = sampler_details_init();
    details.raw_logprobs = raw.get();
    const sampler_details *const wanted[] = {nullptr, &details};
    sampler::batch_options options;
    options.skip_finished = true;
    options.details = wanted;
    assert_true(sequences[0].cut_output(model.error));
    const auto drawn =
        sampler::sample_batch(sequences, sampler::row::f32(logits), 0, options, model.error);
    assert_true(drawn[0] == -1 && drawn[1] == 1 && raw.of_token() == raw.scored_logprobs()[1]);
    assert_true(model.chain.memory(1000, nullptr, model.error).sampler_bytes > 4000);
}

void empty_mask_bans_every_token(void ** /*state*/) {
    greedy_model model;
    const std::vector<std::uint32_t> mask;
    assert_int_equal(model.start().sample(sampler::row::f32(logits).with_mask(mask), model.error),
                     -1);
    assert_int_equal(model.error.status(), SAMPLER_ERROR_NO_CANDIDATES);
}

void every_kind_of_setting_reaches_the_chain(void ** /*state*/) {
    greedy_model model;
    const sampler::token bad_word[] = {2};
    const sampler::token stop[] = {3};
    model.settings.add_bias(1, -HUGE_VAL, model.error);
    model.settings.add("bad_words_ids", bad_word, model.error);
    model.settings.set("stop_token_ids", stop, model.error);
    model.settings.set("isa", "scalar", model.error);
    sampler::state sequence = model.start();
    assert_true(
        sequence.accept(sequence.sample(sampler::row::f32(logits), model.error), model.error));
    assert_int_equal(sequence.output()[0], 3);
    assert_int_equal(sequence.finish_reason(), SAMPLER_FINISH_END_TOKEN);
    assert_string_equal(sampler_chain_isa(model.chain.get()), "scalar");
}

void layers_compile_and_stages_append(void ** /*state*/) {
    greedy_model model;
    sampler_layers layers = sampler_layers_init();
    layers.request_settings = model.settings.get();
    sampler::chain chain(layers, model.vocab, model.error);
    assert_true(chain.add_stage("dry", {}, model.error));
    assert_string_equal(sampler_chain_stage_name(chain.get(), 0), "temperature");
    assert_string_equal(sampler_chain_stage_name(chain.get(), 1), "dry");
}

void views_follow_the_history(void ** /*state*/) {
    greedy_model model;
    sampler::state sequence = model.start();
    sequence.accept_prompt(std::vector<sampler::token>{0, 1}, model.error);
    for (const sampler::token id : {3, 2, 1}) {
        sequence.accept(id, model.error);
    }
    assert_true(sequence.rewind(1, model.error));
    const sampler::tokens output = sequence.output();
    assert_true((std::vector(output.begin(), output.end()) == std::vector<sampler::token>{3, 2}));
    assert_int_equal(sequence.history().size(), 4);
    assert_true(sequence.text() == "dc" && sequence.text(1) == "c" && sequence.text(9).empty());
    assert_true(sequence.reset(2, model.error));
    assert_int_equal(sequence.history().size(), 0);
}

void sampler_and_detector_report_a_loop(void ** /*state*/) {
    greedy_model model;
    model.settings.set("max_consecutive_tokens", 3, model.error);
    sampler::state sequence = model.start();
    sampler::detector detector(model.chain, model.error);
    for (int i = 0; i < 3; i++) {
        assert_true(sequence.loop_report() == nullptr && detector.report() == nullptr);
        assert_true(sequence.accept(2, model.error) && detector.accept(2, model.error));
    }
    assert_int_equal(sequence.loop_report()->count, 3);
    assert_int_equal(detector.report()->count, 3);
}

} // namespace

int main() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(owners_release_everything_once),
        cmocka_unit_test(first_failure_survives_until_cleared),
        cmocka_unit_test(rows_carry_their_type_and_mask),
        cmocka_unit_test(named_tokens_are_scored_alone_and_in_a_batch),
        cmocka_unit_test(empty_mask_bans_every_token),
        cmocka_unit_test(every_kind_of_setting_reaches_the_chain),
        cmocka_unit_test(layers_compile_and_stages_append),
        cmocka_unit_test(views_follow_the_history),
        cmocka_unit_test(sampler_and_detector_report_a_loop),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
