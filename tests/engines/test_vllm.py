"""The plug-in in real `vllm serve` processes, through the official client.

Starting a server takes a minute, so each class starts one and asks it many things at once.
"""

import functools
import json
import os
import shutil
import sys
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files
from pathlib import Path
from unittest import mock

import anthropic
import numpy as np
import openai
import torch
from libsampler import Chain, Sampler, Vocab
from libsampler.for_vllm.rows import SPARSE_WIDTH, Rows, Sequence
from libsampler.for_vllm.runners import _Download
from libsampler.steering import Plan, read_settings
from mistral_common.tokens.tokenizers.tekken import Tekkenizer
from steered import CASES, LOOPING, LOOPING_CHAT, MODEL, SEED, STORY, THOUGHT, Case, judge
from transformers import AutoModelForCausalLM, AutoTokenizer, MistralConfig, MistralForCausalLM
from vllm_server import Server

TOKENIZER = AutoTokenizer.from_pretrained(MODEL)
VOCAB = Vocab.from_tokenizer(TOKENIZER)
WEIGHTS = AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.float32)

V1 = {"VLLM_USE_V2_MODEL_RUNNER": "0"}
V2 = {
    "VLLM_USE_V2_MODEL_RUNNER": "1",
    "PYTHONPATH": f"{Path(__file__).parent}/triton_interpreter:{os.environ['PYTHONPATH']}",
}
NEWEST = {"PYTHONPATH": f"{sys.prefix}/newest:{V2['PYTHONPATH']}"}
# SmolLM2 has no tokens for a thought's markers, and this parser needs none.
REASONING = ["--reasoning-parser", "olmo3"]
# The cache cannot hold every request that it lets in.
CRAMPED = ["--block-size", "32", "--num-gpu-blocks-override", "8"]
# On a CPU, this crashes the V1 runner by itself if a request samples with a seed.
SPLIT_PROMPTS = ["--max-num-batched-tokens", "20"]
DRAFTS = ["--speculative-config", '{"method": "ngram", "num_speculative_tokens": 3}']
OPERATOR = ["--additional-config", '{"libsampler": "loop_detection=1,8,4"}']
HIDING = "loop_detection=1,8,6 hide_loops=true"
PLAIN = [
    {"prompt": LOOPING},
    {"prompt": STORY},
    {"prompt": STORY, "temperature": 0.9, "top_p": 0.9, "frequency_penalty": 0.5},
]


def rows_for(prompt, output):
    with torch.no_grad():
        return WEIGHTS(torch.tensor([prompt + output])).logits[0, len(prompt) - 1 :].numpy()


def complete(server, prompt, settings=None, extra=None, **options):
    """Streams a completion, and returns its tokens, and "loop" or else its finish reason."""
    body = {"return_token_ids": True, **(extra or {})}
    if settings is not None:
        text = settings if isinstance(settings, str) else json.dumps(settings)
        body["vllm_xargs"] = {"libsampler": text}
    options = {"max_tokens": 24, "temperature": 0, "seed": SEED, **options}
    chunks = server.client.completions.create(
        model=MODEL, prompt=TOKENIZER.encode(prompt), stream=True, extra_body=body, **options
    )
    choices = [chunk.choices[0] for chunk in chunks]
    tokens, last = [token for choice in choices for token in choice.token_ids], choices[-1]
    assert "".join(choice.text for choice in choices) == TOKENIZER.decode(
        tokens, skip_special_tokens=True
    )
    is_loop = (last.finish_reason, last.stop_reason) == ("length", "repetition_detected")
    return tokens, "loop" if is_loop else last.finish_reason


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
                judge(self, case, VOCAB, prompt, output, rows, finish == "loop")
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
            (row, Sequence(plan.start(prompt, row), plan.filters, is_masked), 0, [])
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

    def test_a_download_is_waited_for_only_when_it_is_read(self):
        with mock.patch("torch.Event") as event:  # a CPU has none
            download = _Download([torch.arange(3)])
            event.return_value.record.assert_called_once()
            event.return_value.synchronize.assert_not_called()
            self.assertEqual([each.tolist() for each in download.arrived()], [[0, 1, 2]])
            event.return_value.synchronize.assert_called_once()

    def test_filters_move_only_the_best_logits(self):
        for settings in ("dry_multiplier=2 top_k=40 typical_p=0.5", "xtc_probability=1"):
            steered = self.steer(settings, self.rows.clone().as_subclass(OnADevice))
            self.assertEqual(OnADevice.copied, 2 * SPARSE_WIDTH * (len(self.rows) - 1))
            self.assertTrue(steered.equal(self.steer(settings, self.rows.clone())))
            self.assertFalse(steered.equal(self.rows))


class FrontEnd:
    """What clients and operators see, which is the same with any runner."""

    def test_each_api_tells_a_cut_from_a_normal_end(self):
        messages_api = anthropic.Anthropic(base_url=self.server.url, api_key="none").messages

        def chat(question, body):
            create = self.server.client.chat.completions.create
            options = {"model": MODEL, "messages": question, "max_tokens": 60, "extra_body": body}
            whole, chunks = create(**options).choices[0], list(create(**options, stream=True))
            ends = {(end.finish_reason, end.stop_reason) for end in (whole, chunks[-1].choices[0])}
            return ends, whole.message.content

        def responses(question, body):
            create = self.server.client.responses.create
            options = {"model": MODEL, "input": question, "max_output_tokens": 60}
            whole = create(**options, extra_body=body)
            *_, last = create(**options, extra_body=body, stream=True)
            return {whole.status, last.response.status}, whole.output_text

        def messages(question, body):
            options = {"model": MODEL, "messages": question, "max_tokens": 60, "extra_body": body}
            whole = messages_api.create(**options)
            with messages_api.stream(**options) as stream:
                streamed = stream.get_final_message()
            return {whole.stop_reason, streamed.stop_reason}, whole.to_json()

        body = {"temperature": 0, "vllm_xargs": {"libsampler": HIDING}}
        expected = {
            chat: [("stop", None), ("length", "repetition_detected")],
            responses: ["completed", "incomplete"],
            messages: ["end_turn", "max_tokens"],
        }
        questions = ["What is the capital of France?", LOOPING_CHAT]
        with ThreadPoolExecutor(6) as pool:
            runs = {
                api: [pool.submit(api, [{"role": "user", "content": q}], body) for q in questions]
                for api in expected
            }
        for api, (sound, looping) in runs.items():
            with self.subTest(api.__name__):
                (ends, answer), (cuts, repeats) = sound.result(), looping.result()
                self.assertEqual([*ends, *cuts], expected[api])
                self.assertIn("Paris", answer)
                self.assertIn(repeats.count("tock"), (1, 2, 3, 4))

    def test_repeats_are_hidden_or_else_released(self):
        def run(max_tokens):
            return complete(self.server, LOOPING, HIDING, max_tokens=max_tokens)

        with ThreadPoolExecutor() as pool:
            (cut, cut_finish), (short, short_finish) = pool.map(run, [40, 13])
        self.assertEqual((len(short), short_finish), (13, "length"))
        self.assertEqual((cut, cut_finish), (short[: min(len(cut), 12)], "loop"))
        self.assertGreaterEqual(len(cut), 4)

    def test_watching_is_logged_and_counted(self):
        metric = 'libsampler_loops_total{action="watched",kind="repeat"}'
        result = complete(self.server, LOOPING, "loop_detection=1,8,3 loop_action=report")
        self.assertEqual((len(result[0]), result[1]), (24, "length"))
        self.assertRegex(
            self.server.log.read_text(), "(?s)libsampler is on.*would have cut.*period=4"
        )
        self.assertEqual(self.server.metric(metric), 1)


class RunnerV1(FrontEnd, Served):
    flags = CRAMPED

    def test_preempted_requests_get_the_librarys_tokens_and_others_their_own(self):
        self.assertEqual(self.check_at_once(CASES, PLAIN), without_the_plug_in())
        self.assertGreater(self.server.metric("vllm:num_preemptions_total"), 0)

    def test_a_soft_budget_closes_a_thought_after_a_sentence(self):
        case = Case(
            "<think>" + STORY, {"reasoning_soft_budget": 2, **THOUGHT}, 60, writes="</think>"
        )
        self.check_at_once({"soft": case})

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
        self.assertEqual((len(output), finish), (17, "loop"))

    def test_a_grammar_neither_hides_a_cut_nor_is_broken_by_it(self):
        extra = {"structured_outputs": {"regex": "( a b c d){40}"}}
        output, finish = complete(self.server, LOOPING, "loop_detection=1,20,3", extra)
        self.assertEqual((TOKENIZER.decode(output), finish), (" a b c d" * 3, "loop"))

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

    def test_bad_settings_are_refused_and_the_server_lives(self):
        for settings, cause in [
            ("dry_multipler=1", "dry_multipler"),
            ("xtc_probability=2", "xtc_probability"),
            ('{"dry_multiplier": ', "JSON|line 1"),
            ("xtc_probability=1 xtc_protected=99999", "99999"),
            ("host_rewinds=true", "host_rewinds"),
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
        self.assertGreater(self.server.metric("vllm:num_preemptions_total"), 0)
        accepted = self.server.metric("vllm:spec_decode_num_accepted_tokens_total")
        self.assertTrue(
            0 < accepted < self.server.metric("vllm:spec_decode_num_draft_tokens_total")
        )


class Newest(FrontEnd, Served):
    flags, environment = REASONING, NEWEST

    def test_requests_get_the_librarys_tokens(self):
        self.assertIn('"0.36.', self.server.get("/version"))
        self.check_at_once(CASES)

    def test_the_reasoning_parser_gives_the_markers(self):
        output, _ = complete(self.server, "<think>" + STORY, "reasoning_budget=2", max_tokens=30)
        self.assertIn("</think>", TOKENIZER.decode(output))


class MistralsOwnTokenizer(unittest.TestCase):
    """A tiny model with random weights, which a bias makes loop."""

    def test_the_server_starts_and_hides_a_loop(self):
        folder = self.enterContext(tempfile.TemporaryDirectory())
        shutil.copy(files("mistral_common") / "data/tekken_240911.json", f"{folder}/tekken.json")
        sizes = {"hidden_size": 64, "intermediate_size": 64, "num_hidden_layers": 1}
        sizes |= {"num_attention_heads": 1, "num_key_value_heads": 1, "sliding_window": None}
        MistralForCausalLM(MistralConfig(vocab_size=131072, **sizes)).save_pretrained(folder)
        server = Server("mistral", ["--tokenizer-mode", "mistral"], V1, folder)
        self.addCleanup(server.stop)

        (word,) = Tekkenizer.from_file(f"{folder}/tekken.json").encode(" się", False, False)
        choice = server.client.chat.completions.create(
            model=folder,
            messages=[{"role": "user", "content": "Hello"}],
            max_tokens=40,
            logit_bias={word: 100},
            extra_body={"vllm_xargs": {"libsampler": HIDING}},
        ).choices[0]
        self.assertEqual(choice.stop_reason, "repetition_detected")
        self.assertIn(choice.message.content, [" się" * copies for copies in (1, 2, 3)])


class RunnerV1WithDrafts(Served):
    """vLLM loads no logits processor here."""

    flags = DRAFTS

    def test_loops_are_cut(self):
        self.check_at_once({name: case for name, case in CASES.items() if not case.steers})
        self.assertGreater(self.server.metric("vllm:spec_decode_num_accepted_tokens_total"), 0)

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
        self.assertEqual((len(guarded[0]), guarded[1]), (16, "loop"))
        self.assertEqual((len(exempt[0]), exempt[1]), (24, "length"))


class TensorParallel(TwoWorkers):
    """Every worker draws for the whole batch. The model's nine heads do not divide by two."""

    flags = [*SPLIT_PROMPTS, *OPERATOR, "--tensor-parallel-size", "3"]
