"""The llama.cpp runner and adapter, on a real GGUF model."""

import json
import os
import re
import subprocess
import unittest
from pathlib import Path

PROGRAMS = Path("build/llama_cpp")
MODEL = os.environ["GGUF_MODEL"]
RECORDING = json.loads(Path("examples/recorded/recording.json").read_text())
GREEDY = ["temperature=0", "loop_detection=off"]
PROMPTS = [
    "The harbour was quiet that morning, and",
    "def is_leap_year(year):\n",
    "Three things to check before a long bicycle ride:\n1.",
    "Le café de la gare était fermé, alors",
    "Question: what is 17 times 23?\nAnswer:",
]


def run(program, *arguments, check=True):
    return subprocess.run(
        [PROGRAMS / program, *arguments], capture_output=True, text=True, check=check
    )


def runner_ids(*arguments):
    return [int(word) for word in run("llama-runner", "--ids", *arguments).stdout.split()]


class Runner(unittest.TestCase):
    def test_greedy_output_equals_llama_cpps_own(self):
        for prompt in PROMPTS:
            own = [int(word) for word in run("llama-greedy", MODEL, prompt, "200").stdout.split()]
            self.assertEqual(len(own), 200)
            for route in ([], ["--adapter"]):
                with self.subTest(prompt=prompt, route=route):
                    # The peer goes on past an end token, which its own dialect's ignore_eos bans.
                    settings = [*GREEDY, "dialect=native", "ignore_eos=true", "max_tokens=200"]
                    self.assertEqual(runner_ids(*route, MODEL, prompt, *settings), own)

    def test_greedy_text_equals_that_of_llama_simple(self):
        simple = Path(os.environ["LLAMA_PREFIX"], "bin", "llama-simple")
        own = run(simple, "-m", MODEL, "-n", "30", PROMPTS[3]).stdout
        ours = run("llama-runner", MODEL, PROMPTS[3], *GREEDY, "max_tokens=30").stdout
        self.assertEqual(PROMPTS[3] + ours, own)

    def test_the_converted_model_goes_on_as_it_did_in_transformers(self):
        loop = RECORDING["loop"]
        ids = runner_ids(MODEL, loop["prompt"], *GREEDY, "max_tokens=10")
        self.assertEqual(ids, loop["output_ids"][:10])

    def test_a_seed_gives_the_same_tokens_by_both_routes(self):
        request = [MODEL, PROMPTS[0], "max_tokens=40", "repeat_penalty=1.2", "dry_multiplier=0.8"]
        direct = runner_ids(*request, "seed=3")
        self.assertEqual(runner_ids("--adapter", *request, "seed=3"), direct)
        self.assertNotEqual(runner_ids(*request, "seed=4"), direct)

    def test_it_says_why_it_stopped(self):
        result = run("llama-runner", MODEL, "1, 2, 3,", *GREEDY, "stop=, 7")
        self.assertEqual(result.stdout, " 4, 5, 6\n")
        self.assertIn("stopped: stop_string", result.stderr)
        result = run("llama-runner", MODEL, "tick tock " * 8, "temperature=0")
        self.assertIn("stopped: loop", result.stderr)

    def test_a_hidden_loop_is_rewound_by_both_routes(self):
        request = [MODEL, "tick tock " * 8 + "tick", "temperature=0", "max_tokens=40"]
        request += ["loop_detection=1,20,6", "hide_loops=true", "loop_action=escape", "seed=1"]
        result = run("llama-runner", "--compare", *request)
        plain, _, guarded = result.stdout.partition("== With the settings\n")
        self.assertIn(" tock tick" * 8, plain)
        self.assertNotIn(" tock tick" * 4, guarded)
        self.assertNotIn("took back", guarded)
        self.assertIn("rewound: ", result.stderr)
        self.assertEqual(run("llama-runner", "--adapter", *request).stdout, guarded)

    def test_a_banned_string_is_taken_back_to_its_start_by_both_routes(self):
        request = [MODEL, "1, 2, 3,", *GREEDY, "max_tokens=12"]
        self.assertIn(" 4, 5, 6", run("llama-runner", *request).stdout)
        result = run("llama-runner", *request, "banned_strings=5, 6")
        self.assertTrue(result.stdout.startswith(" 4, "), result.stdout)
        self.assertFalse(result.stdout.startswith(" 4, 5"), result.stdout)
        self.assertNotIn("took back", result.stdout)
        self.assertIn("rewound: ", result.stderr)
        adapted = run("llama-runner", "--adapter", *request, "banned_strings=5, 6")
        self.assertEqual(adapted.stdout, result.stdout)

    def test_drafts_give_the_same_copy_in_fewer_passes(self):
        line = "The ferry leaves at ten past nine, and the last one is back before dark.\n"
        request = [MODEL, line * 3 + "The ferry", *GREEDY, "max_tokens=40"]
        drafting = run("llama-runner", *request, "draft_cost=0.01")
        self.assertEqual(drafting.stdout, run("llama-runner", *request).stdout)
        self.assertLess(int(re.search(r"in (\d+) passes", drafting.stderr)[1]), 39)

    def test_a_full_context_ends_the_output(self):
        result = run("llama-runner", MODEL, " one two" * 1023, *GREEDY)
        self.assertIn("stopped: length, after 3 tokens", result.stderr)

    def test_bad_input_is_named(self):
        for arguments, cause in [
            (["missing.gguf", "a"], "missing.gguf"),
            ([MODEL, "a", "top_p=2"], "top_p"),
            ([MODEL, "a", "top_p"], "SETTING=VALUE"),
            ([MODEL, ""], "empty"),
            ([MODEL, "word " * 3000], "longer than the context"),
            (["--fast", MODEL, "a"], "--fast"),
        ]:
            result = run("llama-runner", *arguments, check=False)
            self.assertIn(result.returncode, (1, 2))
            self.assertIn(cause, result.stderr)

    def test_the_adapter_keeps_its_contract(self):
        result = run("llama-adapter-test", MODEL, check=False)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
