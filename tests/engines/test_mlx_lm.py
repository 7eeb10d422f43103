"""The mlx-lm adapter, on a real model."""

import unittest

import mlx.core as mx
import mlx_lm
import numpy as np
from libsampler import SamplerError, Vocab
from libsampler.for_mlx_lm import LogitsProcessor, stream_generate
from mlx_lm.generate import BatchGenerator
from mlx_lm.sample_utils import make_sampler
from steered import CASES, LOOPING, MODEL, SEED, STORY, judge

WEIGHTS, TOKENIZER = mlx_lm.load(MODEL)
WEIGHTS.set_dtype(mx.float32)  # so that a row is the same whichever way it is computed
VOCAB = Vocab.from_tokenizer(TOKENIZER._tokenizer)


def rows_for(prompt, output):
    return np.array(WEIGHTS(mx.array([prompt + output]))[0, len(prompt) - 1 :])


class Clumsy:
    """A draft model that proposes the tokens of a loop, whatever the context."""

    layers = []

    def __init__(self):
        self.rows = mx.array(rows_for(TOKENIZER.encode("a b c d a"), TOKENIZER.encode(" b c d")))
        self.calls = 0

    def __call__(self, tokens, cache):
        self.calls += 1
        return self.rows[self.calls % 4][None, None]


class Streaming(unittest.TestCase):
    def check(self, name, **options):
        case = CASES[name]
        options |= {"seed": SEED, "max_tokens": case.tokens}
        responses = list(stream_generate(WEIGHTS, TOKENIZER, case.prompt, case.settings, **options))
        prompt, output = TOKENIZER.encode(case.prompt), [each.token for each in responses]
        was_cut = responses[-1].finish_reason == "repetition"
        judge(self, case, VOCAB, prompt, output, rows_for(prompt, output), was_cut)
        return responses

    def test_it_draws_the_librarys_tokens(self):
        for name in CASES:
            with self.subTest(name):
                self.check(name)

    def test_drafts_change_no_token(self):
        responses = []
        for name in ("dry and xtc", "pattern", "thought"):
            with self.subTest(name):
                responses += self.check(name, draft_model=Clumsy(), num_draft_tokens=2)
        self.assertEqual({each.from_draft for each in responses}, {True, False})

    def test_guarding_changes_no_sampled_token(self):
        def sampled(generate, *settings):
            mx.random.seed(SEED)
            options = {"sampler": make_sampler(temp=0.9), "max_tokens": 8}
            responses = generate(WEIGHTS, TOKENIZER, STORY, *settings, **options)
            return [(each.text, each.finish_reason) for each in responses]

        plain = sampled(mlx_lm.stream_generate)
        self.assertEqual(sampled(stream_generate, "loop_detection=auto"), plain)
        self.assertEqual(sampled(stream_generate, "loop_detection=on loop_action=escape"), plain)

    def test_bad_settings_are_named(self):
        for settings, cause in [("dry_multipler=1", "dry_multipler"), ("temp=2", "temperature")]:
            with self.assertRaisesRegex(SamplerError, cause):
                next(stream_generate(WEIGHTS, TOKENIZER, LOOPING, settings))


class Batches(unittest.TestCase):
    def test_each_sequence_has_its_own_processor(self):
        cases = [CASES[name] for name in ("pattern", "dry", "xtc")]
        prompts = [TOKENIZER.encode(case.prompt) for case in cases]
        processors = [LogitsProcessor(TOKENIZER, case.settings, seed=SEED) for case in cases]
        generator = BatchGenerator(WEIGHTS, stop_tokens=[[TOKENIZER.eos_token_id]])
        self.addCleanup(generator.close)
        uids = generator.insert(
            prompts,
            [case.tokens for case in cases],
            logits_processors=[[each] for each in processors],
        )
        outputs = {uid: [] for uid in uids}
        while responses := generator.next_generated():
            for response in responses:
                if response.finish_reason != "stop":
                    outputs[response.uid].append(response.token)
        for case, prompt, output, processor in zip(
            cases, prompts, outputs.values(), processors, strict=True
        ):
            was_cut = processor.sampler.finish == "loop"
            judge(self, case, VOCAB, prompt, output, rows_for(prompt, output), was_cut)
