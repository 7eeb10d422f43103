"""The streaming step."""

import math
import random
import unittest
from array import array

from libsampler import Chain, Sampler, Stream, Vocab

PIECES = [b"<end>", b"<think>", b"</think>", b"Wait.", b" So", b" yes", b"\xc3", b"\xa9", b"\n"]
END, THINK, DONE, WAIT, SO, YES, LEAD, TRAIL, LINE = range(len(PIECES))
VOCAB = Vocab(len(PIECES), pieces=PIECES, end_tokens=[END], special_tokens=[END, THINK, DONE])


def row_for(token):
    return array("f", (2.0 * (each == token) for each in range(len(PIECES))))


def open_stream(settings, **options):
    return Stream(Sampler(Chain(VOCAB, {"temperature": 0, "spans": "auto"} | settings)), **options)


class Steps(unittest.TestCase):
    def test_text_comes_by_span_with_the_logprobs_of_its_tokens(self):
        stream = open_stream({}, logprobs=2)
        steps = [stream.step(row_for(token)) for token in (THINK, WAIT, DONE, LEAD, TRAIL, END)]
        spans = [[], [("reasoning", "Wait.")], [], [], [("answer", "é")], []]
        self.assertEqual([step.spans for step in steps], spans)
        self.assertEqual([step.finish for step in steps], [None] * 5 + ["end_token"])
        self.assertEqual((steps[1].text, steps[4].text, list(steps[3].logprobs)), ("", "é", []))
        self.assertEqual([entry.token for entry in steps[4].logprobs], [LEAD, TRAIL])
        entry, total = steps[1].logprobs[0], math.log(math.exp(2) + 8)
        self.assertAlmostEqual(entry.logprob, 2 - total, places=6)
        self.assertEqual([token for token, _ in entry.top], [WAIT, END])

    def test_a_stop_string_leaves_no_text_and_no_logprobs(self):
        stream = open_stream({"stop": " So yes"}, logprobs=0)
        steps = [stream.step(row_for(token)) for token in (SO, WAIT, SO, YES)]
        self.assertEqual([step.text for step in steps], ["", " SoWait.", "", ""])
        self.assertEqual([len(step.logprobs) for step in steps], [0, 2, 0, 0])
        self.assertEqual(steps[-1].finish, "stop_string")

    def test_a_cut_releases_what_was_held(self):
        stream = open_stream({"stop": " So yes"}, logprobs=0)
        stream.step(row_for(WAIT), mask=array("i", [1 << SO]))
        step = stream.cut()
        self.assertEqual((step.text, step.finish, step.logprobs[0].token), (" So", "length", SO))

    def test_a_stream_that_is_kept_gives_all_of_the_next_turn(self):
        for options in ({}, {"logprobs": 0}):
            stream = open_stream({"stop": " So yes"}, **options)
            for token in (THINK, WAIT, DONE, WAIT, SO):  # the last is held
                stream.step(row_for(token))
            stream.sampler.accept_prompt([LINE])
            steps = [stream.step(row_for(token)) for token in (YES, WAIT, END)]
            self.assertEqual([step.text for step in steps], [" yes", "Wait.", ""])
            tokens = [entry.token for step in steps for entry in step.logprobs]
            self.assertEqual(tokens, [YES, WAIT, END] if options else [])

    def test_a_sampler_gives_its_text_once_after_any_way_of_accepting(self):
        sampler = open_stream({"stop": " So yes"}).sampler
        self.assertEqual(sampler.next(row_for(WAIT)).text, "Wait.")
        sampler.sync(1, [YES, SO])
        self.assertEqual([sampler.take_text().text for _ in range(2)], [" yes", ""])
        sampler.cut_output()
        step = sampler.take_text()
        self.assertEqual((step.token, step.text, step.finish), (None, " So", "length"))

    def test_every_reader_gives_valid_utf8(self):
        stream = open_stream({})
        steps = [stream.step(row_for(token)) for token in (TRAIL, LEAD, SO, LEAD, TRAIL, LEAD)]
        sampler, text = stream.sampler, "\ufffd\ufffd Soé\ufffd"
        self.assertEqual("".join(step.text for step in [*steps, stream.cut()]), text)
        self.assertEqual((sampler.text, sampler.spans), (text, [("answer", text)]))
        self.assertEqual([sampler.read_text(), sampler.read_span(0)], [text.encode()] * 2)

    def test_steps_add_up_to_the_text_through_hidden_loops_and_rewinds(self):
        settings = {"loop_detection": "1,4,5", "loop_action": "escape", "hide_loops": True}
        rewinds = 0
        for seed in range(200):
            chance = random.Random(seed)
            stream = open_stream(settings | {"max_tokens": 80}, logprobs=0, rewind=seed % 4 > 0)
            steps, block = [], []
            while not stream.sampler.finish:
                if not block or chance.random() < 0.1:
                    block = chance.choices([THINK, DONE, WAIT, SO, YES, LINE], k=2)
                steps.append(stream.step(row_for(block[len(steps) % 2])))
            rewinds += any(step.rewound for step in steps)
            for kind in ("reasoning", "answer"):
                sent = [text for step in steps for span, text in step.spans if span == kind]
                whole = [text for span, text in stream.sampler.spans if span == kind]
                self.assertEqual("".join(sent), "".join(whole), seed)
            tokens = [entry.token for step in steps for entry in step.logprobs]
            spelt = b"".join(PIECES[token] for token in tokens if token > DONE)
            self.assertEqual(spelt.decode(errors="replace"), stream.sampler.text, seed)
        self.assertGreater(rewinds, 50)
