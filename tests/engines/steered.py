"""Cases for the engines that draw their own tokens, and the judge of what they drew.

An engine that decodes greedily must give exactly the tokens that the library draws from the same
rows at temperature 0, and must finish where the library does.
"""

from dataclasses import dataclass

import numpy as np
from libsampler import Chain, Sampler

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
SEED = 7
LOOPING = "a b c d a b c d a b c d"
LOOPING_CHAT = "Continue: " + "tick tock " * 8
STORY = "The harbour was quiet that morning, and"
THOUGHT = {"reasoning_start": "<think>", "reasoning_end": "</think>"}


@dataclass
class Case:
    prompt: str
    settings: dict
    tokens: int = 24
    steers: bool = True  # some token is not the model's favourite
    cut: bool = False
    writes: str = ""


CASES = {
    "dry": Case(LOOPING, {"dry_multiplier": 2}),
    "penalties": Case(LOOPING, {"repetition_penalty": 1.8, "no_repeat_ngram_size": 3}),
    "xtc": Case(STORY, {"xtc_probability": 0.5, "xtc_threshold": 0.05}),
    "typical": Case(STORY, {"typical_p": 0.2}),
    "dry and xtc": Case(LOOPING, {"dry_multiplier": 2, "min_p": 0.02, "xtc_probability": 0.7}),
    "pattern": Case(LOOPING, {"loop_detection": "1,8,3"}, steers=False, cut=True),
    "auto": Case(
        LOOPING, {"loop_detection": "auto", "loop_patience": "short"}, 100, steers=False, cut=True
    ),
    "escape": Case(LOOPING, {"loop_detection": "1,8,3", "loop_action": "escape"}),
    "thought": Case(
        "<think>" + LOOPING, {"loop_detection": "1,8,3", **THOUGHT}, 40, writes="</think>"
    ),
    "budget": Case("<think>" + STORY, {"reasoning_budget": 6, **THOUGHT}, writes="</think>"),
    "answer": Case("<think>" + STORY, {"answer_tokens": 4, **THOUGHT}, 40, writes="</think>"),
    "banned": Case(LOOPING, {"banned_strings": ["C D"], "loop_detection": "off"}),
}


def judge(test, case, vocab, prompt, output, rows, was_cut):
    """`rows[i]` is the model's row for `output[i]`."""
    settings = {**case.settings, "temperature": 0, "max_tokens": case.tokens}
    sampler = Sampler(Chain(vocab, settings), seed=SEED)
    sampler.accept_prompt(prompt)
    expected = []
    for token, row in zip(output, rows, strict=False):
        if sampler.finish:
            break
        expected.append(sampler.sample(row))
        sampler.accept(token)
    test.assertEqual(output, expected)
    test.assertTrue(sampler.finish or len(output) == case.tokens, "the engine stopped early")
    test.assertEqual(was_cut, sampler.finish == "loop")

    # Without these a case could pass with the settings ignored.
    favourites = np.argmax(rows[: len(output)], axis=-1).tolist()
    test.assertEqual(output != favourites, case.steers)
    test.assertTrue(was_cut or not case.cut)
    test.assertIn(case.writes, sampler.text)
