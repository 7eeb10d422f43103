"""The package reaches the whole C interface: each function is called, and each call works."""

import copy
import gc
import json
import math
import pickle
import re
import subprocess
import unittest
import weakref
from array import array
from pathlib import Path

import libsampler
from libsampler import Chain, Detector, Edits, Layer, Sampler, Status, Vocab
from support import LOGITS, PIECES, ROW, Case, create, draws

ROOT = Path(__file__).parents[2]

# What Python does in its own way.
WITHOUT_A_CALL = {
    "sampler_create_from_string": "Sampler(Chain(Vocab(size), text))",
}


class Coverage(unittest.TestCase):
    def test_the_module_calls_every_function_of_the_headers(self):
        headers = sorted(set(ROOT.glob("include/libsampler/*.h")) - set(ROOT.glob("*/*/*json.h")))
        declared = subprocess.check_output([ROOT / "tests/builds/functions", *headers], text=True)
        code = "".join(path.read_text() for path in ROOT.glob("bindings/python/core/*"))
        called = re.findall(r"\bsampler_\w+", re.sub("//.*", "", code))
        self.assertEqual(set(declared.split()) - set(called), set(WITHOUT_A_CALL))

    def test_the_enums_have_the_headers_values(self):
        text = "".join(path.read_text() for path in ROOT.glob("include/libsampler/*.h"))
        for prefix, enum in [("ERROR", Status), ("EVIDENCE", libsampler.Evidence)]:
            found = re.findall(rf"SAMPLER_{prefix}_(\w+) = (\w+)", text)
            self.assertEqual({name: int(value, 0) for name, value in found}, enum.__members__)
        self.assertIn(f'SAMPLER_VERSION "{libsampler.__version__}"', text)

    def test_the_build_computes_the_same_bits_as_every_other(self):
        self.assertIsNone(libsampler.self_test())


class Layers(Case):
    def test_a_layer_is_built_by_name_and_reads_back_as_json(self):
        layer = Layer("top_k=3 min_p=0.5")
        layer.set("min_p", None)
        layer.set("top_p", 0.25)
        layer.set("dialect", "vllm")
        layer.set("stop_token_ids", [1, 2])
        layer.set("dry_sequence_breakers", [])
        layer.add("stop", "é")
        layer.add("bad_words_ids", [1, 2])
        layer.add_bias(4, -math.inf)
        layer.add_bias([1, 2], 2.0)
        layer.merge(Layer({"top_k": 5, "in_tool_call": {"top_k": 1}}))
        expected = {
            "dialect": "vllm",
            "top_k": 5,
            "top_p": 0.25,
            "stop_token_ids": [1, 2],
            "dry_sequence_breakers": [],
            "stop": ["é"],
            "bad_words_ids": [[1, 2]],
            "logit_bias": [[4, "-inf"]],
            "sequence_bias": [[[1, 2], 2]],
            "in_tool_call": {"top_k": 1},
        }
        self.assertEqual(layer.to_dict(), expected)
        self.assertEqual(Layer(json.dumps(expected)).to_dict(), expected)
        self.assertEqual(pickle.loads(pickle.dumps(layer)).to_dict(), expected)
        layer.add_warning("from a reader")
        self.assertIn("from a reader", Chain(create().chain.vocab, layer).warnings)

    def test_a_pickled_or_copied_layer_keeps_its_warnings(self):
        layer = Layer('{"top_k": 3, "tfs_z": 0.5}')
        self.assertRegex("".join(layer.warnings), "tfs_z")
        for other in (pickle.loads(pickle.dumps(layer)), copy.copy(layer), copy.deepcopy(layer)):
            self.assertEqual(Chain(Vocab(6), other).warnings, Chain(Vocab(6), layer).warnings)

    def test_the_table_lists_settings_and_finds_aliases(self):
        found = libsampler.find_setting("rep_pen")
        self.assertEqual((found.name, found.type), ("repetition_penalty", "number"))
        self.assertEqual((found.role, libsampler.find_setting("seed").role), ("penalty", "none"))
        self.assertIn(found, libsampler.setting_table())
        self.assertIsNone(libsampler.find_setting("top_q"))


class Chains(Case):
    def test_stages_run_in_the_order_that_they_were_added(self):
        seen = []

        def ban_the_best(ids, logits, history, output_length):
            seen.append((list(ids), list(history), output_length))
            logits[list(logits).index(max(logits))] = -math.inf

        chain = Chain.empty(Vocab(6), {"max_tokens": 2})
        chain.add_stage("top_k", {"top_k": 3})
        chain.add_stage("temperature", "temperature=0")
        chain.add_custom_stage(ban_the_best, 1, "own")
        sampler = Sampler(chain)
        sampler.accept_prompt([5])
        self.assertEqual((draws(sampler, 2), sampler.finish), ([3, 3], "length"))
        self.assertEqual(chain.stages, ["top_k", "own", "temperature"])
        self.assertEqual(seen[1], ([1, 2, 3], [5, 3], 1))
        self.assert_refused(Status.ARGUMENT, "before", chain.add_stage, "min_p")

    def test_a_stages_exception_passes_through_and_it_cannot_reenter_its_sampler(self):
        actions = [lambda: sampler.accept(1), lambda: 1 / 0]
        chain = Chain(Vocab(6))
        chain.add_custom_stage(lambda *_: actions.pop()() if actions else None)
        sampler = Sampler(chain)
        self.assertRaises(ZeroDivisionError, libsampler.sample_batch, [sampler], ROW)
        self.assert_refused(Status.ARGUMENT, "in use", sampler.sample, ROW)
        self.assertEqual(sampler.sample(ROW), Sampler(Chain(Vocab(6))).sample(ROW))

    def test_a_stage_that_refers_to_its_sampler_is_collected(self):
        def make():
            chain = Chain(Vocab(6))
            chain.add_custom_stage(lambda *_: sampler)
            sampler = Sampler(chain)
            return weakref.ref(sampler)

        reference = make()
        gc.collect()
        self.assertIsNone(reference())

    def test_memory_grows_with_the_history_and_the_workspace_with_the_vocabulary(self):
        short, long = (Chain(Vocab(1000)).memory(length) for length in (10, 10000))
        self.assertGreater(long[0], short[0] + 4 * 9000)
        self.assertEqual(long[1], short[1])
        self.assertGreater(Chain(Vocab(9000)).memory(10)[1], 4 * short[1])


class Sequences(Case):
    def test_speculation_gives_the_tokens_of_plain_decoding(self):
        expected = draws(create(4, ignore_eos=True), 4)
        rows = memoryview(ROW * 4).cast("B").cast("f", (4, 6))
        self.assertEqual(create(4, ignore_eos=True).speculate(expected[:3], rows), expected)
        wrong = [expected[0], expected[1] ^ 1, expected[2]]
        self.assertEqual(create(4, ignore_eos=True).speculate(wrong, rows), expected[:2])
        certain = memoryview(array("f", [0, 0, 1, 0, 0, 0] * 3)).cast("B").cast("f", (3, 6))
        accepted = create(temperature=0).speculate([2] * 3, rows, probabilities=certain)
        self.assertEqual(accepted, [2] * 4)

    def test_a_repeat_is_proposed_only_as_far_as_it_pays(self):
        sampler = create(draft_cost=0.05, ignore_eos=True)
        sampler.sync(0, [1, 2, 5] * 20)
        self.assertEqual(sampler.propose(4), [1, 2, 5, 1])
        self.assertEqual((sampler.propose(draft_cost=5), create().propose()), ([], []))

    def test_a_row_is_filtered_in_place(self):
        sampler, size = Sampler(Chain(Vocab(100), {"top_k": 40})), 103
        sampler.filter_row(row := array("f", range(size)))
        self.assertEqual(list(row), [-math.inf] * 60 + list(range(60, size)))
        create(top_k=2).filter_row(row := array("f", [3, 1, 2]), ids=[5, 0, 4])
        self.assertEqual(list(row), [3, -math.inf, 2])
        self.assert_refused(Status.ARGUMENT, "float32", sampler.filter_row, array("d", range(size)))

    def test_a_sparse_row_bans_the_rest(self):
        self.assertEqual(create(temperature=0).sample(array("f", [1, 2]), ids=[5, 4]), 4)

    def test_a_sampler_is_copied_synced_and_moved_to_another_chain(self):
        original = create(3, ignore_eos=True)
        draws(original, 5)
        other = Sampler(Chain(original.chain.vocab))
        other.reserve(100)
        other.copy_from(original)
        self.assertIs(other.chain, original.chain)
        self.assertEqual(draws(other), draws(original))
        other.sync(1, [1, 1])
        self.assertEqual((other.output[1:], other.history_length), ([1, 1], 3))
        other.set_chain(Chain(original.chain.vocab, {"allowed_token_ids": [4]}))
        self.assertEqual(other.sample(ROW), 4)

    def test_edits_do_to_a_row_what_the_chain_does(self):
        sampler, edits = create(repetition_penalty=2.0, logit_bias={4: -math.inf}), Edits()
        self.assertEqual(edits.collect([sampler], [[2, 5]]), [])
        edits.apply(row := array("f", LOGITS))
        self.assertEqual(list(row), [0, 1, 1.5, 2, -math.inf, -4])

    def test_a_detectors_clone_goes_its_own_way(self):
        detector = Detector(create(max_consecutive_tokens=3).chain)
        detector.scan(array("i", [1, 1]))
        clone = detector.clone()
        clone.accept(1)
        self.assertEqual((clone.loop.count, detector.loop), (3, None))


class Pickles(Case):
    SETTINGS = {"mirostat": 2, "dry_multiplier": 1, "stop": ["bbbbbbbbb"], "ignore_eos": True}

    def test_a_sampler_goes_on_as_the_saved_one_would(self):
        sampler = create(9, **self.SETTINGS)
        draws(sampler, 10)
        copies = [pickle.loads(pickle.dumps(sampler)), copy.copy(sampler), copy.deepcopy(sampler)]
        copies.append(Sampler.restore(sampler.chain.vocab, sampler.snapshot()))
        expected = draws(sampler), sampler.text
        for each in copies:
            self.assertEqual((draws(each), each.text), expected)

    def test_a_chain_keeps_its_stages_vocabulary_warnings_and_choices(self):
        vocab = Vocab(7, pieces=PIECES, end_tokens=[0], special_tokens=[1])
        chain = Chain.from_request(vocab, self.SETTINGS | {"n": 2, "tfs_z": 0.5})
        by_hand = Chain.empty(vocab, {"ignore_eos": True})
        by_hand.add_stage("xtc")
        for original in (chain, by_hand):
            loaded = pickle.loads(pickle.dumps(original))
            for name in ("stages", "warnings", "n"):
                self.assertEqual(getattr(loaded, name), getattr(original, name))
            first, second = Sampler(original, 1), Sampler(loaded, 1)
            for sampler in (first, second) * 20:
                sampler.accept(sampler.sample(ROW + array("f", [2])))
            self.assertEqual((first.output, first.text), (second.output, second.text))

    def test_samplers_pickled_together_can_share_a_batch(self):
        samplers = create().chain.samplers(n=2)
        rows = memoryview(ROW * 2).cast("B").cast("f", (2, 6))
        loaded = pickle.loads(pickle.dumps(samplers))
        self.assertEqual(*(libsampler.sample_batch(each, rows) for each in (loaded, samplers)))

    def test_an_error_pickles_and_a_stage_in_python_does_not(self):
        error = pickle.loads(pickle.dumps(libsampler.SamplerError(Status.NAN, "why")))
        self.assertEqual((error.status, str(error)), (Status.NAN, "why"))
        chain = Chain(Vocab(6))
        chain.add_custom_stage(print)
        self.assertRaisesRegex(libsampler.SamplerError, "stage", pickle.dumps, chain)
