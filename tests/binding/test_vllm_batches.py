"""The vLLM plug-in's bookkeeping, under made-up engines that shuffle, preempt and speculate.

Each decodes greedily, so a request must get the tokens that a lone sampler draws at temperature 0.
tests/engines/test_vllm.py does the same in the real one.
"""

import json
import logging
import random
import unittest
from types import SimpleNamespace as Object
from unittest import mock

import numpy as np
from libsampler import Chain, Sampler, SamplerError, Vocab
from libsampler.for_vllm import hooks, outputs, plans, runners
from libsampler.for_vllm.processor import LogitsProcessor

SIZE, SLOTS, LENGTH = 26, 6, 40
VOCAB = Vocab(SIZE, pieces=[bytes([ord("a") + token]) for token in range(SIZE)])
ROWS = np.random.default_rng(1).normal(0, 2, (SIZE, SIZE)).astype(np.float32)  # by the last token
THOUGHT = {"reasoning_start": "a", "reasoning_end": "zy"}
SETTINGS = [
    None,
    {"dry_multiplier": 3},
    {"repetition_penalty": 1.5, "no_repeat_ngram_size": 3},
    {"xtc_probability": 0.5},
    {"dry_multiplier": 3, "typical_p": 0.3},
    {"loop_detection": "1,8,3"},
    {"loop_detection": "1,8,2", "loop_action": "escape", "max_escapes": 2},
    {"loop_detection": "1,8,2", **THOUGHT},
    {"banned_strings": ["ab", "k", "eE"]},
    {"answer_tokens": 25, **THOUGHT},
    {"reasoning_budget": 9, "in_reasoning": {"xtc_probability": 1}, **THOUGHT},
]


def config(operator=None):
    return Object(additional_config={"libsampler": operator}, model_config=Object(seed=0))


def parameters(settings, **others):
    extra = None if settings is None else {"libsampler": settings}
    usual = {"seed": 1, "min_tokens": 0, "structured_outputs": None, "allowed_token_ids": None}
    usual |= {"max_tokens": LENGTH, "num_logprobs": None, "stop": []}
    return Object(extra_args=extra, **usual | others)


class Request:
    """With the fields of vLLM's that the guard reads."""

    def __init__(self, number, chance, all_plans, choices=SETTINGS):
        self.request_id = str(number)
        self.settings = choices[number % len(choices)]
        self.sampling_params = parameters(self.settings and json.dumps(self.settings), seed=number)
        self.prompt_token_ids = [0, *chance.choices(range(1, 24), k=chance.randrange(6))]
        self.output_token_ids = []
        self.finish = None
        self._guard = hooks.Guard(all_plans)

    @property
    def history(self):
        return self.prompt_token_ids + self.output_token_ids

    def append(self, token):
        self.output_token_ids.append(int(token))
        is_full = len(self.output_token_ids) == LENGTH
        self.finish = "length" if is_full else self._guard.finish_after_token(self)

    def expected(self):
        settings = {**(self.settings or {}), "temperature": 0, "max_tokens": LENGTH}
        sampler = Sampler(Chain(VOCAB, settings), self.sampling_params.seed)
        sampler.accept_prompt(self.prompt_token_ids)
        while not sampler.finish:
            sampler.accept(sampler.sample(ROWS[sampler.history[-1]]))
        return sampler.output, sampler.finish


def run_v1(waiting, chance):
    processor = LogitsProcessor(config(), "cpu", False)
    batch = []
    while waiting or batch:
        update = Object(removed=[], added=[], moved=[])
        for row, request in enumerate(batch):
            if request.finish or chance.random() < 0.05:
                batch[row] = None
                waiting += [] if request.finish else [request]
        # As in vLLM, a row that is filled at once is not reported as removed.
        for _ in range(min(len(waiting), chance.randrange(3), SLOTS - sum(map(bool, batch)))):
            request = waiting.pop(0)
            batch += [] if None in batch else [None]
            row = batch.index(None)
            batch[row] = request
            update.added.append(
                (row, request.sampling_params, request.prompt_token_ids, request.output_token_ids)
            )
        update.removed = [row for row, request in enumerate(batch) if not request]
        while None in batch:
            if last := batch.pop():
                update.moved.append((len(batch), batch.index(None), Object(name="UNIDIRECTIONAL")))
                batch[batch.index(None)] = last
        if len(batch) > 1:
            one, other = chance.sample(range(len(batch)), 2)
            batch[one], batch[other] = batch[other], batch[one]
            update.moved.append((one, other, Object(name="SWAP")))

        processor.update_state(update)
        logits = processor.apply(ROWS[[request.history[-1] for request in batch]])
        for request, row in zip(batch, logits, strict=True):
            if chance.random() < 0.9:  # or else it is still being prefilled
                request.append(row.argmax())


class OnADevice(np.ndarray):
    """Counts the reads that would wait for a GPU."""

    is_cpu = False
    waits = 0

    def tolist(self):
        OnADevice.waits += 1
        return super().tolist()


class Download:
    """Stands in for torch's copies, which tests/engines/test_vllm.py has."""

    def __init__(self, tensors):
        self.arrived = [np.array(tensor) for tensor in tensors].copy


class EngineV2:
    def __init__(self, chance, tensor=np.ndarray):
        self.chance, self.tensor = chance, tensor
        self.states = Object(
            all_token_ids=Object(gpu=np.zeros((SLOTS, 2 * LENGTH), np.int32).view(tensor)),
            prompt_len=Object(np=np.zeros(SLOTS, np.int32)),
            prefill_len=Object(np=np.zeros(SLOTS, np.int32)),
        )
        self.processor = LogitsProcessor(config(), self.states)
        self.running = {}
        self.prefilled = {}

    def run(self, waiting):
        while waiting or self.running:
            for slot in range(SLOTS):
                request = self.running.get(slot)
                if request and (request.finish or self.chance.random() < 0.05):
                    del self.running[slot]
                    waiting += [] if request.finish else [request]
                if slot not in self.running and waiting:
                    self.admit(slot, waiting.pop(0))
            slots = [slot for slot in self.running if self.chance.random() < 0.9]
            self.chance.shuffle(slots)
            if slots:
                self.step({slot: self.inputs(slot) for slot in slots})

    def admit(self, slot, request):
        self.running[slot], self.prefilled[slot] = request, 0
        self.states.prompt_len.np[slot] = len(request.prompt_token_ids)
        self.states.prefill_len.np[slot] = len(request.history)
        self.processor.add_request(slot, request.sampling_params)
        self.states.all_token_ids.gpu[slot, : len(request.history)] = request.history

    def inputs(self, slot):
        """The position and the token of each of the slot's rows."""
        request = self.running[slot]
        if self.prefilled[slot] < self.states.prefill_len.np[slot]:
            self.prefilled[slot] = min(self.prefilled[slot] + 9, len(request.history))
            return [(self.prefilled[slot] - 1, request.history[self.prefilled[slot] - 1])]
        right = request.expected()[0][len(request.output_token_ids) :] + [0] * 4
        drafts = [
            self.chance.choice([token] * 6 + [-1, self.chance.randrange(SIZE)])
            for token in right[: self.chance.randrange(5)]
        ]
        return list(enumerate([request.history[-1], *drafts], len(request.history) - 1))

    def step(self, inputs):
        rows = [(slot, *each) for slot in inputs for each in inputs[slot]]
        slots, positions, tokens = np.array(rows).T
        context = Object(
            idx_mapping_np=np.array(list(inputs)),
            seq_lens_upper_bound_np=np.array([each[-1][0] + 1 for each in inputs.values()]),
            expanded_idx_mapping=slots.view(self.tensor),
            pos=positions.view(self.tensor),
            input_ids=tokens.view(self.tensor),
        )
        logits = np.asarray(self.processor.apply(ROWS[tokens].view(self.tensor), context))
        rejected = set()
        for (slot, position, token), row in zip(rows, logits, strict=True):
            request = self.running[slot]
            is_last = position == len(request.history) - 1 and token == request.history[-1]
            if is_last and slot not in rejected and not request.finish:
                request.append(row.argmax())
            else:
                rejected.add(slot)


class PlugIn(unittest.TestCase):
    def setUp(self):
        self.counters = mock.Mock(), mock.Mock()
        for patch in (
            mock.patch.object(plans, "read_vocab", return_value=VOCAB),
            mock.patch.object(plans, "why_unsteerable", return_value=None),
            mock.patch.object(plans, "read_markers", return_value={}),
            mock.patch.object(outputs, "counters", return_value=self.counters),
            mock.patch.object(runners, "_Download", Download),
            mock.patch.object(hooks, "is_installed", True),
        ):
            patch.start()
            self.addCleanup(patch.stop)

    def check_engine(self, run):
        chance = random.Random(5)
        all_plans = plans.Plans(config())
        requests = [Request(number, chance, all_plans) for number in range(20 * len(SETTINGS))]
        with self.assertNoLogs(plans.logger, logging.ERROR):
            run(list(requests), chance)
        for request in requests:
            result = request.output_token_ids, request.finish
            self.assertEqual(result, request.expected(), request.settings)
        self.assertEqual({request.finish for request in requests}, {"loop", "length"})

    def test_v1_rows_are_followed_as_they_move(self):
        self.check_engine(run_v1)

    def test_v2_slots_are_followed_through_drafts_and_preemption(self):
        self.check_engine(lambda waiting, chance: EngineV2(chance).run(waiting))

    def run_on_a_device(self, settings, seed):
        """One request. Returns it, and how many reads waited."""
        chance, OnADevice.waits = random.Random(seed), 0
        request = Request(seed, chance, plans.Plans(config()), [settings])
        chance.random = lambda: 0.5  # so that it is never preempted
        EngineV2(chance, OnADevice).run([request])
        return request, OnADevice.waits

    def test_a_request_that_needs_no_edit_never_waits_for_the_device(self):
        for settings in (
            {"spans": "auto"},
            {"loop_detection": "1,8,50", **THOUGHT},
            {"loop_detection": "1,8,50", "loop_action": "escape"},
            {"loop_detection": "1,8,2", "loop_action": "report", **THOUGHT},
            {"reasoning_budget": 25, "reasoning_start": "zzz", "reasoning_end": "zy"},
        ):
            request, waits = self.run_on_a_device(settings, 1)
            self.assertEqual(
                (request.output_token_ids, waits), (request.expected()[0], 0), settings
            )

    def test_on_a_device_a_budget_is_exact(self):
        for seed in range(30):
            request, waits = self.run_on_a_device({"reasoning_budget": seed, **THOUGHT}, seed)
            self.assertEqual(request.output_token_ids, request.expected()[0])
            self.assertGreater(waits, 0)

    def test_on_a_device_a_looping_thought_is_closed_a_few_steps_late(self):
        for seed in range(30):
            request, _ = self.run_on_a_device({"loop_detection": "1,8,2", **THOUGHT}, seed)
            closed, on_time = (
                bytes(output).index(bytes([25, 24]))
                for output in (request.output_token_ids, request.expected()[0])
            )
            self.assertIn(closed - on_time, range(3 * 5 + 1))  # steps of five tokens at most

    def filtered(self, settings, text, finish, step=1, **others):
        """What vLLM's detokenizer gets of each of the engine's outputs, and the stop reason."""
        params = parameters(settings, **others)
        request = Object(request_id="r", sampling_params=params, prompt_token_ids=[0])
        output_filter = outputs.OutputFilter(plans.Plans(config()).of(params), request)
        shown = []
        for at in range(0, len(text), step):
            tokens = [ord(letter) - ord("a") for letter in text[at : at + step]]
            reason = finish if at + step >= len(text) else None
            output = Object(new_token_ids=tokens, finish_reason=reason, stop_reason=None)
            output_filter.filter(output)
            shown.append(b"".join(map(VOCAB.piece, output.new_token_ids)).decode())
        return shown, output.stop_reason

    def test_the_front_end_hides_a_loop_and_nothing_else(self):
        hiding, looping = "loop_detection=1,8,9 hide_loops=true", "xy" + "bcdef" * 9
        for step in (1, 4):
            shown, cause = self.filtered(hiding, looping, "length", step)
            self.assertIn("".join(shown), [looping[: 2 + 5 * copies] for copies in (1, 2, 3)])
            self.assertEqual(cause, "repetition_detected")
            for text, finish in [(looping[:-3] + "uvw", "length"), (looping, "stop")]:
                shown, cause = self.filtered(hiding, text, finish, step)
                self.assertEqual(("".join(shown), cause), (text, None))
        self.assertEqual(self.filtered(hiding, looping, "length", num_logprobs=0)[0], [*looping])

    def test_a_held_stop_string_reaches_vllm_at_once(self):
        hiding, text = "loop_detection=1,8,9 hide_loops=true", "xy" + "bcdef" * 8
        self.assertLess(len("".join(self.filtered(hiding, text, None)[0])), len(text))
        self.assertEqual("".join(self.filtered(hiding, text, None, stop=["bcdef" * 8])[0]), text)

    def test_watching_logs_and_counts_a_request_once(self):
        with self.assertLogs(plans.logger) as logs:
            shown, _ = self.filtered("loop_detection=1,8,3 loop_action=report", "bc" * 20, "length")
        self.assertEqual(("".join(shown), len(logs.output)), ("bc" * 20, 1))
        self.assertRegex(logs.output[0], "would have cut request=r .*period=2")
        self.counters[1].labels.assert_called_once_with("watched", "repeat")

    def test_the_hosts_markers_serve_settings_that_want_spans(self):
        with mock.patch.object(plans, "read_markers", return_value=THOUGHT):
            for settings, has_markers in [("reasoning_budget=3", True), ("top_k=3", False)]:
                plan = plans.Plans(config()).of(parameters(settings))
                self.assertEqual(plan.chain.has_markers, has_markers)

    def test_what_would_do_nothing_is_refused(self):
        with mock.patch.object(plans, "why_unsteerable", return_value="no processor"):
            all_plans = plans.Plans(config())
            self.assertTrue(all_plans.of(parameters("loop_detection=auto hide_loops=true")).hides)
            for settings in ("dry_multiplier=1", "loop_detection=auto spans=auto"):
                with self.assertRaisesRegex(SamplerError, "no processor"):
                    all_plans.of(parameters(settings))
        with (
            mock.patch.dict("os.environ", VLLM_USE_RUST_FRONTEND="1"),
            self.assertRaisesRegex(SamplerError, "Rust front end"),
        ):
            plans.Plans(config("loop_detection=auto hide_loops=true"))

    def first_row(self, params, row, prompt=(0,)):
        processor = LogitsProcessor(config(), "cpu", False)
        processor.update_state(Object(removed=[], added=[(0, params, prompt, [])], moved=[]))
        return processor.apply(np.array([row], np.float32))[0]

    def test_forcing_and_bans_give_way_to_a_grammar(self):
        only_c = np.where(np.arange(SIZE) == 2, 1, -np.inf)
        forcing = {"reasoning_budget": 0, **THOUGHT}
        for settings in (forcing, {"suppress_tokens": [2]}):
            row = self.first_row(parameters(settings, structured_outputs=True), only_c)
            np.testing.assert_array_equal(row, only_c)
        row = self.first_row(parameters(forcing, structured_outputs=True), ROWS[0])
        self.assertEqual(np.isfinite(row).nonzero()[0].tolist(), [25])

    def test_a_row_that_cannot_be_filtered_is_left_to_vllm(self):
        with self.assertLogs(plans.logger, logging.ERROR):
            self.first_row(parameters("typical_p=0.5"), [np.nan] * SIZE)

    def test_a_prompt_may_hold_ids_past_the_vocabulary(self):
        row = self.first_row(parameters("presence_penalty=1"), [0] * SIZE, [SIZE + 5, 3, -1])
        self.assertEqual(row.nonzero()[0].tolist(), [3])

    def test_workers_agree_on_the_coins_of_requests_without_a_seed(self):
        def worker():
            processor = LogitsProcessor(config(), "cpu", False)
            params = parameters("xtc_probability=0.5 xtc_threshold=0.01", seed=None)
            added = [(row, params, [0], []) for row in range(32)]
            processor.update_state(Object(removed=[], added=added, moved=[]))
            return processor.apply(ROWS[[0] * 32]).argmax(1).tolist()

        self.assertEqual(worker(), worker())
        self.assertEqual(len(set(worker())), 2)

    def test_a_new_turn_of_a_streamed_input_starts_afresh(self):
        number = SETTINGS.index({"loop_detection": "1,8,3"})
        request = Request(number, random.Random(0), plans.Plans(config()))
        for token in (1, 1):
            request.append(token)
        request.output_token_ids.clear()
        for expected in (None, None, "loop"):
            request.append(1)
            self.assertEqual(request.finish, expected)

    def test_only_requests_that_change_logits_reach_the_workers(self):
        processor = LogitsProcessor(config("loop_detection=auto"), None)
        for settings, steers in [(None, False), ("loop_action=escape", True), ("no_such=1", False)]:
            self.assertEqual(processor.add_request(0, parameters(settings, min_tokens=3)), steers)

    def test_bad_settings_name_their_cause(self):
        for settings, cause in [
            ('{"dry_multipler": 1}', "dry_multipler"),
            ({"in_reasoning": {"temp": 0.3}}, "temperature"),
            ({"dry_multiplier": object()}, "not JSON"),
            ("mirostat=2", "mirostat"),
            ("host_rewinds=true", "host_rewinds"),
            ("stuck_detection=auto", "proxy"),
            ("ceilings.max_escapes=99", "operator"),
            ("max_escapes=99", "ceiling"),
            ("dry_multiplier=\ud800", "surrogate"),
            (" " * 10**6, "characters long"),
            (["dry_multiplier=1"], "name=value"),
        ]:
            with self.subTest(cause), self.assertRaisesRegex(SamplerError, cause):
                plans.Plans(config()).of(parameters(settings))
        with self.assertRaisesRegex(SamplerError, "top_p"):
            plans.Plans(config("top_p=2"))

    def test_without_its_hooks_it_refuses_settings_and_steers_nothing(self):
        with mock.patch.object(hooks, "is_installed", False):
            LogitsProcessor.validate_params(parameters(None))
            with self.assertRaisesRegex(ValueError, "VLLM_PLUGINS"):
                LogitsProcessor.validate_params(parameters("dry_multiplier=1"))
            processor = LogitsProcessor(config("dry_multiplier=1"), None)
            self.assertFalse(processor.add_request(0, parameters(None)))

    def test_an_unknown_vllm_only_gets_a_warning(self):
        with (
            mock.patch.object(hooks, "is_installed", False),
            mock.patch.dict("sys.modules", {"vllm.v1.core.sched": None}),
            self.assertLogs(plans.logger, logging.WARNING),
        ):
            hooks.install()
            self.assertFalse(hooks.is_installed)
