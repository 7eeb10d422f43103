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
from libsampler.for_vllm import hooks, plans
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
    {"reasoning_budget": 9, "in_reasoning": {"xtc_probability": 1}, **THOUGHT},
]


def config(operator=None):
    return Object(additional_config={"libsampler": operator}, model_config=Object(seed=0))


def parameters(settings, **others):
    extra = None if settings is None else {"libsampler": settings}
    usual = {"seed": 1, "min_tokens": 0, "structured_outputs": None, "allowed_token_ids": None}
    return Object(extra_args=extra, **usual | others)


class Request:
    """With the fields of vLLM's that the guard reads."""

    def __init__(self, number, chance, all_plans):
        self.request_id = str(number)
        self.settings = SETTINGS[number % len(SETTINGS)]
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


class EngineV2:
    def __init__(self, chance):
        self.chance = chance
        self.states = Object(
            all_token_ids=Object(gpu=np.zeros((SLOTS, 2 * LENGTH), np.int32)),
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
            expanded_idx_mapping=slots,
            pos=positions,
            input_ids=tokens,
        )
        logits = self.processor.apply(ROWS[tokens], context)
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
        for patch in (
            mock.patch.object(plans, "read_vocab", return_value=VOCAB),
            mock.patch.object(plans, "why_unsteerable", return_value=None),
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
            ("hide_loops=true", "hide_loops"),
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
