"""MLX's arrays and the tokenizers of tokenizers 1.0, which tests/binding/installs provides."""

import unittest

import mlx.core as mx
import numpy
import tokenizers
from libsampler import Chain, Sampler, Vocab, sample_batch


class Mlx(unittest.TestCase):
    def test_lazy_and_strided_rows_of_each_dtype(self):
        samplers = Chain(Vocab(64)).samplers(n=3, seed=1)
        for dtype in (mx.float32, mx.float16, mx.bfloat16):
            matrix = mx.random.normal((64, 3), key=mx.random.key(1)).astype(dtype).T
            floats = numpy.array(matrix.astype(mx.float32))
            expected = samplers[0].sample_details(floats[1], top=64)
            for row in (matrix[1], matrix[1:2], matrix[1] * 1):
                self.assertEqual(samplers[0].sample_details(row, top=64), expected)
            self.assertEqual(sample_batch(samplers, matrix), sample_batch(samplers, floats))

    def test_ids(self):
        sampler = Sampler(Chain(Vocab(64)))
        sampler.accept_prompt(mx.array([1, 2]))
        sampler.accept_prompt(mx.array([3], mx.uint32))
        self.assertEqual(sampler.history, [1, 2, 3])


class Tokenizers(unittest.TestCase):
    def test_pieces_join_into_the_text_before_and_after_compiling(self):
        self.assertGreaterEqual(int(tokenizers.__version__.split(".")[0]), 1)
        for name, text, special in [
            ("openai-community/gpt2", "naïve  café\n\t灯台 🌊", "<|endoftext|>"),
            ("google-t5/t5-small", " the café closed", "</s>"),
        ]:
            tokenizer = tokenizers.Tokenizer.from_pretrained(name)
            compiled = tokenizer.compile()
            ids = list(compiled.encode(text + special, add_special_tokens=False).ids)
            for each in (tokenizer, compiled):
                vocab = Vocab.from_tokenizer(each)
                self.assertEqual(b"".join(map(vocab.piece, ids)).decode(), text + special)
                self.assertEqual(vocab.drops_first_space, "t5" in name)
                self.assertIn(ids[-1], vocab.special_tokens)
