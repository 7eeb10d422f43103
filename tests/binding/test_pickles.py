"""Pickles that release 0.2.0 wrote, by pickles/write.py."""

import pickle
import unittest
from pathlib import Path

from libsampler import Loop, Status

FILE = pickle.loads(Path(__file__).with_name("pickles").joinpath("0.2.0.pickle").read_bytes())


class Released(unittest.TestCase):
    def setUp(self):
        self.kept = pickle.loads(FILE["saved"])

    def test_a_stream_goes_on_with_the_same_tokens_and_repeats_no_text(self):
        stream = self.kept["stream"]
        steps = [stream.step(FILE["row"]) for _ in FILE["later"]]
        self.assertEqual([(step.token, step.text) for step in steps], FILE["later"])
        sent = "".join(step.text for step in self.kept["steps"] + steps)
        self.assertEqual((sent, stream.sampler.note), (stream.sampler.text, "the user's own"))

    def test_a_chain_keeps_its_dialect_choices_and_warnings(self):
        chain = self.kept["chain"]
        self.assertEqual((chain.n, chain.settings.get("dialect", "native")), (2, "native"))
        self.assertRegex("".join(chain.warnings), "tfs_z")
        self.assertEqual((chain.vocab.piece(4), chain.vocab.end_tokens), (" é".encode(), {0}))
        self.assertEqual(self.kept["layer"].to_dict(), {"top_k": 3, "logit_bias": [[2, -1]]})

    def test_each_report_of_a_loop_becomes_a_loop(self):
        plain, detailed, escape = self.kept["loops"]
        for loop in (plain, detailed, escape, self.kept["looping"].loop):
            self.assertIsInstance(loop, Loop)
            self.assertEqual((loop.start, loop.count, loop.resumed_at), (1, 3, 4))
        self.assertEqual((detailed.start_byte, detailed.found_byte), (4, 16))
        self.assertEqual(escape.action, "escaped")

    def test_other_reports_are_whole(self):
        details = self.kept["stream"].sampler.sample_details(FILE["row"], top=2, score=[4])
        self.assertEqual(self.kept["details"], details)
        self.assertEqual((self.kept["setting"].name, self.kept["request"]["n"]), ("top_p", 2))
        self.assertEqual(self.kept["error"].status, Status.NAN)
