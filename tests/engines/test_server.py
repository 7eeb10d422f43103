"""The example server, on loopback with a real model, through the official client."""

import math
import socket
import subprocess
import sys
import time
import unittest
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import openai

FRANCE = "What is the capital of France?"
LOOPING = "List many animals."
UNGUARDED = {"loop_detection": "off"}


def most_copies(text):
    """Of any line, whatever its number."""
    lines = (line.lstrip("0123456789. ") for line in text.splitlines())
    return max(Counter(filter(None, lines)).values())


def joined(chunks, field):
    deltas = (chunk.choices[0].delta for chunk in chunks if chunk.choices)
    return "".join(getattr(delta, field, None) or "" for delta in deltas)


class Server(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        server = subprocess.Popen(
            [sys.executable, "examples/python/server.py", f"--port={port}"],
            stdout=subprocess.DEVNULL,
        )
        cls.addClassCleanup(server.wait)
        cls.addClassCleanup(server.terminate)
        url = f"http://127.0.0.1:{port}/v1"
        cls.client = openai.OpenAI(base_url=url, api_key="none", max_retries=0, timeout=1200)
        cls.addClassCleanup(cls.client.close)
        while server.poll() is None:
            try:
                cls.model = cls.client.models.list().data[0].id
                return
            except openai.APIConnectionError:
                time.sleep(0.5)
        raise RuntimeError("the server did not start")

    def ask(self, question, **options):
        options = {"messages": [{"role": "user", "content": question}], "temperature": 0} | options
        return self.client.chat.completions.create(model=self.model, **options)

    def test_a_stream_adds_up_to_the_whole_answer(self):
        whole = self.ask(FRANCE)
        self.assertIn("Paris", whole.choices[0].message.content)
        self.assertEqual((whole.choices[0].finish_reason, whole.warnings), ("stop", []))
        parts = [{"type": "text", "text": FRANCE}]
        chunks = list(self.ask(parts, stream=True, stream_options={"include_usage": True}))
        self.assertGreater(len(chunks), 5)
        self.assertEqual(joined(chunks, "content"), whole.choices[0].message.content)
        self.assertEqual(chunks[-2].choices[0].finish_reason, "stop")
        self.assertEqual(chunks[-1].usage, whole.usage)

    def test_a_stop_string_is_in_neither_the_text_nor_the_logprobs(self):
        options = {"stop": " is Par", "logprobs": True, "top_logprobs": 2}
        chunks = list(self.ask(FRANCE, stream=True, **options))
        self.assertEqual(joined(chunks, "content"), "The capital of France")
        entries = [entry for chunk in chunks[1:] for entry in chunk.choices[0].logprobs.content]
        self.assertEqual("".join(entry.token for entry in entries), "The capital of France")
        for entry in entries:
            best, second = entry.top_logprobs
            self.assertEqual((best.token, best.logprob), (entry.token, entry.logprob))
            self.assertLess(math.exp(best.logprob) + math.exp(second.logprob), 1)
        self.assertEqual(self.ask(FRANCE, **options).choices[0].logprobs.content, entries)

    def test_seeded_choices_differ_and_repeat_under_concurrent_requests(self):
        def choices(_):
            reply = self.ask("Invent a name.", n=2, seed=3, temperature=1.5, max_tokens=6)
            return [choice.message.content for choice in reply.choices]

        with ThreadPoolExecutor(2) as pool:
            first, second = pool.map(choices, range(2))
        self.assertEqual(first, second)
        self.assertEqual(len(set(first)), 2)

    def test_a_loop_is_hidden_and_its_cut_is_not_a_normal_end(self):
        plain = self.ask(LOOPING, max_tokens=120, extra_body=UNGUARDED).choices[0].message.content
        self.assertGreater(most_copies(plain), 4)
        options = {"max_tokens": 600, "stream_options": {"include_usage": True}}
        chunks = list(self.ask(LOOPING, stream=True, extra_body={"loop_action": "stop"}, **options))
        shown = joined(chunks, "content")
        self.assertTrue(plain.startswith(shown))
        self.assertLessEqual(most_copies(shown), 3)
        self.assertEqual(chunks[-2].choices[0].finish_reason, "length")
        self.assertLess(chunks[-1].usage.completion_tokens, 600)

    def test_an_escape_takes_the_repeats_out_of_the_history(self):
        # The bias makes a loop that is found at its 30th token, just before the limit.
        loop = {"logit_bias": {"198": 100}, "extra_body": {"loop_detection": "1,1,30"}}
        reply = self.ask(FRANCE, max_tokens=31, logprobs=True, **loop)
        self.assertNotIn("\n" * 13, reply.choices[0].message.content)
        self.assertNotEqual(reply.choices[0].message.content.strip(), "")
        hidden = reply.usage.completion_tokens - len(reply.choices[0].logprobs.content)
        self.assertLessEqual(hidden, 1)  # an end token at most: the repeats were rewound

    def test_a_looping_thought_is_closed_and_an_answer_follows(self):
        options = {"reasoning_effort": "low", "max_tokens": 1500}
        chunks = list(self.ask("List every fruit.", stream=True, **options))
        thought, answer = joined(chunks, "reasoning_content"), joined(chunks, "content")
        self.assertIn("That is enough thinking", thought)
        self.assertLessEqual(most_copies(thought), 3)
        self.assertNotEqual(answer.strip(), "")
        self.assertNotIn("think>", thought + answer)

    def test_a_budget_closes_a_thought(self):
        options = {"reasoning_effort": "low", "extra_body": {"thinking_token_budget": 3}}
        message = self.ask(FRANCE, max_tokens=30, **options).choices[0].message
        self.assertRegex(message.reasoning_content, r"(?s)^.{3,30}\nThat is enough thinking")
        self.assertNotEqual(message.content.strip(), "")

    def test_a_bad_request_is_refused_by_name(self):
        for word, body in [
            ("top_p", {"top_p": 7}),
            ("temperature", {"temperature": 10**400}),
            ("stop", {"stop": [str(number) for number in range(1000)]}),
            ("n ", {"n": 0}),
            ("top_logprobs", {"top_logprobs": -1}),
            ("messages", {"messages": []}),
            ("tokens", {"messages": [{"role": "user", "content": "word " * 9000}]}),
        ]:
            with self.assertRaisesRegex(openai.BadRequestError, word):
                self.ask(FRANCE, stream=True, extra_body=body)

    def test_a_fault_in_mid_stream_reaches_the_client(self):
        body = {"allowed_token_ids": [5], "bad_words_ids": [[5]]}
        with self.assertRaisesRegex(openai.APIError, "ban"):
            list(self.ask(FRANCE, stream=True, extra_body=body))

    def test_a_misspelt_setting_is_a_warning(self):
        reply = self.ask(FRANCE, max_tokens=1, extra_body={"temprature": 1})
        self.assertIn("temprature", reply.warnings[0])
