"""Rows, settings and sequences, with nothing but the standard library."""

import gc
import json
import math
import struct
import unittest
from array import array
from types import SimpleNamespace

from libsampler import (
    Chain,
    Detector,
    Evidence,
    Request,
    Status,
    Vocab,
    sample_batch,
    sample_batch_details,
)
from support import LOGITS, ROW, Case, create, draws


class QuantizedRows(Case):
    def test_integers_with_a_scale_draw_as_the_floats_that_they_stand_for(self):
        for code, zero_point in [("b", -3), ("B", 128), ("h", 1000), ("H", 40000)]:
            row = array(code, (int(4 * logit) + zero_point for logit in LOGITS))
            for seed in range(20):
                details = create(seed).sample_details(row, scale=0.25, zero_point=zero_point, top=6)
                self.assertEqual(details, create(seed).sample_details(ROW, top=6))

    def test_a_missing_bad_or_needless_scale_is_refused(self):
        sample, row = create().sample, array("b", [0] * 6)
        self.assert_refused(Status.ARGUMENT, "scale", sample, row)
        self.assert_refused(Status.ARGUMENT, "scale is -1", sample, row, scale=-1)
        self.assert_refused(Status.ARGUMENT, "integers", sample, ROW, scale=0.5)


class Scores(Case):
    def test_named_tokens_get_a_logprob_and_a_rank(self):
        log_total = math.log(sum(map(math.exp, LOGITS)))
        scores = create().score(ROW, [5, 2])
        self.assertEqual([(score.token, score.rank) for score in scores], [(5, 6), (2, 1)])
        self.assertAlmostEqual(scores[0].logprob, LOGITS[5] - log_total)
        details = create(top_k=1).sample_details(ROW, score=[5, 2])
        self.assertEqual(details.raw_scores, scores)
        final = [(score.logprob, score.rank) for score in details.final_scores]
        self.assertEqual(final, [(-math.inf, 0), (0, 1)])

    def test_a_batch_reports_on_each_row_and_may_pass_over_finished_ones(self):
        samplers = [create(seed) for seed in range(3)]
        samplers[1].accept(0)
        flat = array("f", LOGITS + LOGITS + LOGITS[::-1])
        matrix = memoryview(flat).cast("B").cast("f", (3, 6))
        masks = memoryview(array("I", [63, 63, 1])).cast("B").cast("I", (3, 1))
        self.assert_refused(Status.FINISHED, "row 1", sample_batch, samplers, matrix)
        self.assert_refused(Status.ARGUMENT, "2 rows", sample_batch, samplers[:2], matrix)
        first, second, third = sample_batch_details(
            samplers, matrix, mask=masks, top=2, skip_finished=True
        )
        self.assertEqual((first, second), (create(0).sample_details(ROW, top=2), None))
        self.assertEqual((third.token, third.raw_top[0][0]), (0, 3))


class Spans(Case):
    def test_a_looping_thought_is_hidden_closed_and_reported(self):
        markers = {"reasoning_start": "\0", "reasoning_end": "b"}
        sampler = create(max_consecutive_tokens=5, hide_loops=True, max_tokens=8, **markers)
        for token in [5, 1, 1, 1, 1, 1]:
            sampler.accept(token)
        self.assertEqual((sampler.open_span, sampler.safe_tokens), ("reasoning", 3))
        self.assertEqual([(each.start_byte, each.found_byte) for each in sampler.loops], [(1, 6)])
        self.assertEqual([sampler.token_is_hidden(i) for i in (2, 3)], [False, True])
        self.assertEqual(draws(sampler, 1)[-1], 2)
        sampler.accept(1)
        self.assertEqual(sampler.spans, [("reasoning", "aa"), ("answer", "a")])
        self.assertEqual((sampler.read_span(1, 1), sampler.text_offset(7)), (b"a", 4))
        self.assertEqual(sampler.span_tokens, {"answer": 2, "reasoning": 6, "tool_call": 0})

    def test_the_host_closes_a_thought(self):
        sampler = create(reasoning_start="a", reasoning_end=[[5]])
        sampler.accept_prompt([1])
        sampler.close_thought()
        self.assertEqual(sampler.sample(ROW), 5)

    def test_a_strict_client_is_told_of_a_cut(self):
        sampler = create(max_consecutive_tokens=2, temperature=0)
        draws(sampler, 2)
        self.assertEqual(sampler.finish_name("openai_strict"), "length")
        self.assertRaisesRegex(ValueError, "gemini", sampler.finish_name, "gemini")


class Rows(Case):
    def test_every_dtype_is_read_from_read_only_unaligned_memory(self):
        single = struct.pack("<6f", *LOGITS)
        brain = b"".join(single[i + 2 : i + 4] for i in range(0, len(single), 4))
        rows = {"float32": single, "float16": struct.pack("<6e", *LOGITS), "bfloat16": brain}
        for dtype, data in rows.items():
            details = create().sample_details(memoryview(b"x" + data)[1:], dtype=dtype, top=6)
            self.assertEqual(details, create().sample_details(ROW, top=6), dtype)

    def test_a_mask_with_an_item_for_each_token_is_refused(self):
        flags = array("i", [0, 1, 0, 1, 0, 0])
        self.assert_refused(Status.ARGUMENT, "a bit for each", create().sample, ROW, mask=flags)
        self.assert_refused(Status.ARGUMENT, "a bit for", sample_batch, [create()], ROW, mask=flags)
        sparse = array("f", [0, 1])
        self.assert_refused(
            Status.ARGUMENT, "a bit", create().sample, sparse, ids=[1, 3], mask=flags
        )
        self.assertEqual(create().sample(sparse, ids=[1, 3], mask=array("i", [0b10, 0])), 1)

    def test_a_mask_bans(self):
        self.assertEqual(create(temperature=0).sample(ROW, mask=array("i", [0b1011])), 3)
        self.assert_refused(Status.NO_CANDIDATES, ".", create().sample, ROW, mask=array("i"))

    def test_buffers_that_would_be_misread_are_refused(self):
        sample = create().sample
        self.assert_refused(Status.ARGUMENT, "'d'", sample, array("d", LOGITS))
        self.assert_refused(Status.ARGUMENT, "dtype", sample, ROW.tobytes())
        self.assert_refused(Status.ARGUMENT, "float16", sample, ROW, dtype="float16")
        two_rows = memoryview((ROW * 2).tobytes()).cast("f", (2, 6))
        self.assert_refused(Status.ARGUMENT, "one contiguous row", sample, two_rows)
        self.assert_refused(Status.ARGUMENT, "mask", sample, ROW, mask=bytes(6))

    def test_details_give_the_final_distribution(self):
        probabilities = array("f", bytes(24))
        details = create(top_k=2).sample_details(ROW, top=3, probabilities=probabilities)
        best = 1 / (1 + math.exp(-1))
        self.assertEqual(details.kept, [2])
        self.assertEqual([token for token, _ in details.raw_top], [2, 3, 1])
        self.assertAlmostEqual(details.final_top[0][1], math.log(best), places=5)
        for found, expected in zip(probabilities, [0, 0, best, 1 - best, 0, 0], strict=True):
            self.assertAlmostEqual(found, expected, places=5)


class SettingsFromADict(Case):
    def test_each_kind_of_value_reaches_the_library(self):
        for settings, token in [
            ({"top_p": None, "ignore_eos": True, "stop": [], "seed": 2**64 - 2}, 2),
            ({"logit_bias": {1: 5.0}}, 1),
            ({"logit_bias": {"2": False}}, 3),
            ({"logit_bias": {3: True, 2: -0.5}, "mirostat": False}, 3),
            ({"bad_words_ids": [[2], [3]]}, 1),
            ({"min_tokens": "1", "stop_token_ids": [2]}, 3),
        ]:
            self.assertEqual(create(temperature=0, **settings).sample(ROW), token, settings)

    def test_the_chain_describes_itself(self):
        chain = create(temperature=0.5, top_k=3, max_pattern_size=5000, min_count=2).chain
        self.assertEqual(chain.stages, ["top_k", "temperature"])
        self.assertEqual(chain.stage_roles, ["filter", "temperature"])
        self.assertIn("max_pattern_size", chain.warnings[0])
        self.assertIn("top_k", chain.explain())
        self.assertEqual(create(isa="scalar").chain.isa, "scalar")

    def test_a_request_is_read_as_its_json_would_be(self):
        body = Request(
            messages=[{"role": "user", "content": object()}],
            options={"rep_pen": 1.2, "tfs_z": 0.9},
            sequence_bias={(1, 2): -1.0},
            in_tool_call={"logit_bias": {3: False}},
        )
        chain = Chain(Vocab(8), body)
        self.assertEqual(chain.stages, ["bias", "penalties"])
        self.assertIn("options.tfs_z 0.9", chain.warnings[0])
        self.assertIn("sequence_bias = [[[1, 2], -1]]", chain.explain())
        self.assertIn('logit_bias = [[3, "-inf"]]', chain.explain())
        self.assert_refused(Status.SETTING, "messages", Chain, Vocab(8), dict(body))

    def test_a_bad_setting_is_named(self):
        for name, value in [
            ("top_p", 1.5),
            ("top_q", 0.5),
            ("seed", 2**64 + 1),
            ("stop", [1.5]),
            ("top_k", {}),
            ("logit_bias", {"a": 1}),
        ]:
            self.assert_refused(Status.SETTING, name, create, **{name: value})
        self.assert_refused(Status.SETTING, "NUL", create, **{"top_k\0x": 1})


class Sequences(Case):
    def test_integers_too_wide_for_c_do_not_wrap(self):
        sampler = create()
        self.assert_refused(Status.TOKEN, "4294967297", sampler.accept, 2**32 + 1)
        self.assert_refused(Status.TOKEN, "4294967297", sampler.accept_prompt, [1, 2**32 + 1])
        self.assert_refused(Status.ARGUMENT, "count", sampler.rewind, 2**64)
        self.assertEqual(sampler.history, [])

    def test_text_holds_back_partial_characters_and_stop_strings(self):
        sampler, texts = create(stop=["ab"]), []
        sampler.accept_prompt([2])
        for token in (5, 3, 4, 1, 2):
            sampler.accept(token)
            texts.append(sampler.text)
        self.assertEqual(texts, ["\0", "\0", "\0é", "\0é", "\0é"])
        self.assertEqual(sampler.read_text(1), "é".encode())
        self.assertEqual((sampler.finish, sampler.output), ("stop_string", [5, 3, 4, 1, 2]))
        sampler.rewind(1)
        sampler.cut_output()
        self.assertEqual((sampler.finish, sampler.text), ("length", "\0éa"))

    def test_a_clone_outlives_its_original_and_draws_alike_until_reseeded(self):
        sampler = create(5, ignore_eos=True)
        clone, reseeded = sampler.clone(), sampler.clone()
        reseeded.reseed(6)
        expected = draws(sampler)
        del sampler
        gc.collect()
        self.assertEqual(draws(clone), expected)
        self.assertNotEqual(draws(reseeded), expected)
        reseeded.reset(5)
        self.assertEqual(draws(reseeded), expected)

    def test_detector_spares_what_its_prompt_holds_and_says_why(self):
        pieces, tokens = [b" no", b" more"], [0, 1] * 200
        detector = Detector(Chain(Vocab(2, pieces=pieces), {"loop_detection": "auto"}))
        loop = detector.scan(tokens)
        self.assertEqual((detector.loop, loop.keep_byte), (loop, 8))
        self.assertIn(Evidence.VERBATIM, detector.evidence)
        self.assertTrue(detector.evidence & (Evidence.SCORE | Evidence.LENGTH))
        self.assertGreaterEqual(detector.score, 100)
        detector.set_prompt(tokens)
        self.assertIsNone(detector.loop)
        self.assertIsNone(detector.scan(tokens))
        self.assertIn(Evidence.USES_PROMPT, detector.evidence)

    def test_sampler_and_detector_report_the_same_loop(self):
        sampler, tokens = create(max_pattern_size=4, min_count=3), [5, 1, 2, 1, 2, 1, 2]
        detector = Detector(sampler.chain)
        for token in tokens:
            self.assertIsNone(detector.loop)
            sampler.accept(token)
            detector.accept(token)
        expected = {"start": 1, "period": 2, "count": 3, "keep": 3, "found_at": 7, "resumed_at": 7}
        expected |= {"rule": "pattern", "exact": True, "kind": "repeat", "span": "answer"}
        expected |= {"start_byte": 1, "keep_byte": 3, "found_byte": 7, "evidence": 0, "score": 0}
        self.assertEqual(vars(sampler.loop), expected | {"action": "stopped"})
        self.assertEqual(vars(detector.loop), expected | {"action": "reported"})
        reported = detector.loop
        detector.rewind(1)
        self.assertIsNone(detector.loop)
        self.assertEqual(detector.scan(tokens), reported)
        detector.reset()
        self.assertIsNone(detector.loop)


class TokenBytes(unittest.TestCase):
    def bytes_of(self, decoder, names):
        description = {"decoder": decoder, "added_tokens": [{"id": 0, "special": True}]}
        tokenizer = SimpleNamespace(
            to_str=lambda: json.dumps(description),
            get_vocab=lambda with_added_tokens: {name: i for i, name in enumerate(names)},
            decode=lambda ids: names[ids[0]],
        )
        vocab = Vocab.from_tokenizer(tokenizer)
        return [vocab.piece(token) for token in range(1, vocab.size)]

    def test_byte_level_names_become_bytes(self):
        pieces = self.bytes_of({"type": "ByteLevel"}, ["<end>", "Ġa", "Ã", "Ċ", "a b"])
        self.assertEqual(pieces, [b" a", b"\xc3", b"\n", b"a b"])

    def test_sentencepiece_names_become_bytes(self):
        decoder = {"type": "Sequence", "decoders": [{"type": "Replace"}, {"type": "ByteFallback"}]}
        pieces = self.bytes_of(decoder, ["</s>", "▁é", "<0xC3>"])
        self.assertEqual(pieces, [b" \xc3\xa9", b"\xc3"])

    def test_other_tokenizers_are_refused(self):
        with self.assertRaisesRegex(ValueError, "WordPiece"):
            self.bytes_of({"type": "WordPiece"}, ["[PAD]", "##a"])


if __name__ == "__main__":
    unittest.main()
