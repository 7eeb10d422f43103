"""A vocabulary of six tokens and a row for it."""

import unittest
from array import array

from libsampler import Chain, Sampler, SamplerError, Vocab

PIECES = [b"", b"a", b"b", b"\xc3", b"\xa9", b"\0"]
LOGITS = [0.0, 1.0, 3.0, 2.0, -1.0, -2.0]
ROW = array("f", LOGITS)


def create(seed=0, /, **settings):
    return Sampler(Chain(Vocab(len(PIECES), pieces=PIECES, end_tokens=[0]), settings), seed)


def draws(sampler, count=40):
    for _ in range(count):
        sampler.accept(sampler.sample(ROW))
    return sampler.output


class Case(unittest.TestCase):
    def assert_refused(self, status, word, function, *arguments, **keywords):
        with self.assertRaisesRegex(SamplerError, word) as caught:
            function(*arguments, **keywords)
        self.assertEqual(caught.exception.status, status)
