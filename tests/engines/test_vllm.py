"""The plug-in in real `vllm serve` processes, through the official client.

Starting a server takes a minute, so each class starts one and asks it many things at once.
"""

import functools
import json
import os
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import openai
import torch
from libsampler import Chain, Sampler, Vocab
from libsampler.for_vllm.rows import SPARSE_WIDTH, Rows, Sequence
from libsampler.steering import Plan, read_settings
from steered import CASES, LOOPING, LOOPING_CHAT, MODEL, SEED, STORY, THOUGHT, Case, judge
from transformers import AutoModelForCausalLM, AutoTokenizer
from vllm_server import Server

TOKENIZER = AutoTokenizer.from_pretrained(MODEL)
VOCAB = Vocab.from_tokenizer(TOKENIZER)
WEIGHTS = AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.float32)

V1 = {"VLLM_USE_V2_MODEL_RUNNER": "0"}
V2 = {
    "VLLM_USE_V2_MODEL_RUNNER": "1",
    "PYTHONPATH": f"{Path(__file__).parent}/triton_interpreter:{os.environ['PYTHONPATH']}",
}
# The cache cannot hold every request that it lets in.
CRAMPED = ["--block-size", "32", "--num-gpu-blocks-override", "8"]
# On a CPU, this crashes the V1 runner by itself if a request samples with a seed.
SPLIT_PROMPTS = ["--max-num-batched-tokens", "20"]
DRAFTS = ["--speculative-config", '{"method": "ngram", "num_speculative_tokens": 3}']
OPERATOR = ["--additional-config", '{"libsampler": "loop_detection=1,8,4"}']
PLAIN = [
    {"prompt": LOOPING},
    {"prompt": STORY},
    {"prompt": STORY, "temperature": 0.9, "top_p": 0.9, "frequency_penalty": 0.5},
]


def rows_for(prompt, output):
    with torch.no_grad():
        return WEIGHTS(torch.tensor([prompt + output])).logits[0, len(prompt) - 1 :].numpy()


def complete(server, prompt, settings=None, extra=None, **options):
    """Streams a completion, and returns its tokens and its finish reason."""
    body = {"return_token_ids": True, **(extra or {})}
    if settings is not None:
        text = settings if isinstance(settings, str) else json.dumps(settings)
        body["vllm_xargs"] = {"libsampler": text}
    options = {"max_tokens": 24, "temperature": 0, "seed": SEED, **options}
    chunks = server.client.completions.create(
        model=MODEL, prompt=TOKENIZER.encode(prompt), stream=True, extra_body=body, **options
    )
    choices = [chunk.choices[0] for chunk in chunks]
    return [token for choice in choices for token in choice.token_ids], choices[-1].finish_reason


@functools.cache
def without_the_plug_in():
    server = Server("plain", environment={**V1, "PYTHONPATH": ""})
    try:
        # A server that had the plug-in would refuse this.
        complete(server, STORY, "no_such_setting=1", max_tokens=1)
        return [complete(server, **request) for request in PLAIN]
    finally:
        server.stop()


class Served(unittest.TestCase):
    flags, environment = [], V1

    @classmethod
    def setUpClass(cls):
        cls.server = Server(cls.__name__, cls.flags, cls.environment)
        cls.addClassCleanup(cls.server.stop)

    def check_at_once(self, cases, others=()):
        """Returns the results of `others`, which share the batch."""
        with ThreadPoolExecutor(32) as pool:
            beside = [pool.submit(complete, self.server, **request) for request in others]
            runs = {
                name: pool.submit(
                    complete, self.server, case.prompt, case.settings, max_tokens=case.tokens
                )
                for name, case in cases.items()
            }
        for name, case in cases.items():
            with self.subTest(name):
                prompt, (output, finish) = TOKENIZER.encode(case.prompt), runs[name].result()
                rows = rows_for(prompt, output)
                judge(self, case, VOCAB, prompt, output, rows, finish == "repetition")
        return [run.result() for run in beside]

    def assert_refused(self, settings, cause):
        with self.assertRaisesRegex(openai.BadRequestError, cause):
            self.server.client.completions.create(
                model=MODEL, prompt=STORY, extra_body={"vllm_xargs": {"libsampler": settings}}
            )


class OnADevice(torch.Tensor):
    """Stands in for a GPU's tensor: it can be read only through `cpu`, which keeps count."""

    is_cpu = False
    copied = 0

    def cpu(self):
        OnADevice.copied += self.numel()
        return self.as_subclass(torch.Tensor)

    def refuse(self, *args, **kwargs):
        raise AssertionError("the logits were read on the host")

    numpy = tolist = item = __array__ = __dlpack__ = __bool__ = refuse


class Devices(unittest.TestCase):
    def steer(self, settings, logits, is_masked=False):
        plan = Plan(VOCAB, read_settings(settings))
        prompt = TOKENIZER.encode("<think>" + LOOPING)
        steps = [
            (row, Sequence(plan.start(prompt, row), len(prompt), plan.filters, is_masked), 0, [])
            for row in range(1, len(logits))
        ]
        OnADevice.copied = 0
        Rows().steer(logits, steps)
        return logits.as_subclass(torch.Tensor)

    def setUp(self):
        self.rows = torch.from_numpy(np.load("examples/recorded/logits.npy")).float()

    def test_edits_move_no_logit_to_the_host(self):
        for settings in (
            "dry_multiplier=2 repetition_penalty=1.3 no_repeat_ngram_size=2",
            {"reasoning_budget": 0, **THOUGHT},
        ):
            for is_masked in (False, True):
                on_device = self.rows.clone().as_subclass(OnADevice)
                steered = self.steer(settings, on_device, is_masked)
                self.assertEqual(OnADevice.copied, 0)
                self.assertTrue(steered.equal(self.steer(settings, self.rows.clone())))
                self.assertFalse(steered.equal(self.rows))

    def test_filters_move_only_the_best_logits(self):
        for settings in ("dry_multiplier=2 top_k=40 typical_p=0.5", "xtc_probability=1"):
            steered = self.steer(settings, self.rows.clone().as_subclass(OnADevice))
            self.assertEqual(OnADevice.copied, 2 * SPARSE_WIDTH * (len(self.rows) - 1))
            self.assertTrue(steered.equal(self.steer(settings, self.rows.clone())))
            self.assertFalse(steered.equal(self.rows))


class RunnerV1(Served):
    flags = CRAMPED

    def test_preempted_requests_get_the_librarys_tokens_and_others_their_own(self):
        self.assertEqual(self.check_at_once(CASES, PLAIN), without_the_plug_in())
        self.assertGreater(self.server.metric("num_preemptions_total"), 0)

    def test_chat_tells_a_cut_from_a_normal_end(self):
        def finish(question):
            chunks = self.server.client.chat.completions.create(
                model=MODEL,
                messages=[{"role": "user", "content": question}],
                temperature=0,
                max_tokens=100,
                stream=True,
                extra_body={"vllm_xargs": {"libsampler": "loop_detection=on"}},
            )
            last = list(chunks)[-1].choices[0]
            return last.finish_reason, last.stop_reason

        self.assertEqual(finish("What is the capital of France?"), ("stop", None))
        self.assertEqual(finish(LOOPING_CHAT), ("repetition", "repetition_detected"))

    def test_each_choice_has_its_own_coins(self):
        reply = self.server.client.completions.create(
            model=MODEL,
            prompt=STORY,
            n=4,
            seed=SEED,
            extra_body={"top_k": 1, "vllm_xargs": {"libsampler": "xtc_probability=0.5"}},
        )
        self.assertGreater(len({choice.text for choice in reply.choices}), 1)

    def test_a_cut_waits_for_min_tokens_and_needs_no_end_token(self):
        extra = {"min_tokens": 17, "ignore_eos": True}
        output, finish = complete(self.server, LOOPING, "loop_detection=1,8,3", extra)
        self.assertEqual((len(output), finish), (17, "repetition"))

    def test_a_grammar_neither_hides_a_cut_nor_is_broken_by_it(self):
        extra = {"structured_outputs": {"regex": "( a b c d){40}"}}
        output, finish = complete(self.server, LOOPING, "loop_detection=1,20,3", extra)
        self.assertEqual((TOKENIZER.decode(output), finish), (" a b c d" * 3, "repetition"))

    def test_a_grammar_outranks_a_forced_token(self):
        extra = {"structured_outputs": {"regex": "[0-9]{6}"}}
        settings = {"reasoning_budget": 2, **THOUGHT}
        output, finish = complete(self.server, "<think>", settings, extra)
        self.assertRegex(TOKENIZER.decode(output, skip_special_tokens=True), "^[0-9]{6}$")
        self.assertEqual(finish, "stop")

    def test_sampling_stays_inside_the_filter(self):
        prompt = TOKENIZER.encode(STORY)
        output, _ = complete(self.server, STORY, "typical_p=0.2", temperature=2)
        sampler = Sampler(Chain(VOCAB, {"typical_p": 0.2}), seed=0)
        sampler.accept_prompt(prompt)
        kept = np.empty(VOCAB.size, np.float32)
        for token, row in zip(output, rows_for(prompt, output), strict=False):
            sampler.sample_details(row, probabilities=kept)
            self.assertGreater(kept[token], 0)
            sampler.accept(token)

    def test_report_only_logs(self):
        result = complete(self.server, LOOPING, "loop_detection=1,8,3 loop_action=report")
        self.assertEqual(result, complete(self.server, LOOPING))
        self.assertIn("period 4", self.server.log.read_text())

    def test_bad_settings_are_refused_and_the_server_lives(self):
        for settings, cause in [
            ("dry_multipler=1", "dry_multipler"),
            ("xtc_probability=2", "xtc_probability"),
            ('{"dry_multiplier": ', "JSON|line 1"),
            ("xtc_probability=1 xtc_protected=99999", "99999"),
            ("loop_detection=on hide_loops=true", "hide_loops"),
            ("max_escapes=1000000 loop_action=escape loop_detection=on", "max_escapes"),
            ("temperature=2", "temperature"),
            ("stop=x", "stop"),
            (3, "name=value"),
        ]:
            with self.subTest(settings):
                self.assert_refused(settings, cause)
        with self.assertRaisesRegex(openai.APIError, "dry_multipler"):
            complete(self.server, STORY, "dry_multipler=1")  # while streaming
        self.assertEqual(complete(self.server, STORY, max_tokens=1)[1], "length")

    def test_extreme_settings_are_served(self):
        for settings, extra in [
            ("dry_multiplier=1e300 dry_base=1e300 dry_allowed_length=1", {}),
            ("repetition_penalty=1e-300 presence_penalty=-1e300", {}),
            ({"logit_bias": {"5": 1e300}, "typical_p": 0, "xtc_probability": 1}, {}),
            ({"suppress_tokens": [5], "top_k": 1}, {"allowed_token_ids": [5]}),
        ]:
            with self.subTest(settings):
                options = {"temperature": 0.01, "top_p": 0.5, "max_tokens": 3}
                output, finish = complete(self.server, LOOPING, settings, extra, **options)
                self.assertEqual((len(output), finish), (3, "length"))


class RunnerV2WithDrafts(Served):
    flags, environment = CRAMPED + SPLIT_PROMPTS + DRAFTS, V2

    def test_speculated_and_preempted_requests_get_the_librarys_tokens(self):
        self.assertEqual(self.check_at_once(CASES, PLAIN[:2]), without_the_plug_in()[:2])
        # Few requests run at once here, so it takes long ones to be sure of filling the cache.
        self.check_at_once({n: Case(LOOPING, {"dry_multiplier": n}, 60) for n in range(2, 6)})
        self.assertIn("Using V2 Model Runner", self.server.log.read_text())
        self.assertGreater(self.server.metric("num_preemptions_total"), 0)
        accepted = self.server.metric("spec_decode_num_accepted_tokens_total")
        self.assertTrue(0 < accepted < self.server.metric("spec_decode_num_draft_tokens_total"))


class RunnerV1WithDrafts(Served):
    """vLLM loads no logits processor here."""

    flags = DRAFTS

    def test_loops_are_cut(self):
        self.check_at_once({name: case for name, case in CASES.items() if not case.steers})
        self.assertGreater(self.server.metric("spec_decode_num_accepted_tokens_total"), 0)

    def test_steering_is_refused(self):
        self.assert_refused("dry_multiplier=1", "speculative decoding")


class TwoWorkers(Served):
    # On a CPU, only the warm-up before compiling makes the buffers between a pipeline's workers.
    flags = [
        *SPLIT_PROMPTS,
        *OPERATOR,
        *("--pipeline-parallel-size", "2", "--no-enforce-eager"),
        *("--compilation-config", '{"mode": 2, "backend": "eager"}'),
    ]

    def test_requests_override_the_operators_settings(self):
        cases = {name: case for name, case in CASES.items() if name != "auto"}
        guarded, exempt = self.check_at_once(
            cases, [{"prompt": LOOPING}, {"prompt": LOOPING, "settings": "loop_detection=off"}]
        )
        self.assertEqual((len(guarded[0]), guarded[1]), (16, "repetition"))
        self.assertEqual((len(exempt[0]), exempt[1]), (24, "length"))


class TensorParallel(TwoWorkers):
    """Every worker draws for the whole batch. The model's nine heads do not divide by two."""

    flags = [*SPLIT_PROMPTS, *OPERATOR, "--tensor-parallel-size", "3"]
