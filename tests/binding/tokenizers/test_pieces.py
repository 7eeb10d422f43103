"""Vocabularies, against every token of real tokenizers.

GPT-2's and T5's come from the Hugging Face hub, and Mistral's from the mistral-common package.
"""

import pickle
import unittest
from array import array
from importlib.metadata import distribution

from libsampler import Chain, Sampler, Stream, Vocab
from mistral_common.tokens.tokenizers.mistral import MistralTokenizer
from sentencepiece import SentencePieceProcessor
from tokenizers import Tokenizer

TEXT = "naïve  café\n\t灯台 🌊 \xad~ and so on"


def mistral_file(name):
    return str(distribution("mistral-common").locate_file(f"mistral_common/data/{name}"))


def after(vocab, prompt, tokens, **settings):
    sampler = Sampler(Chain(vocab, settings))
    sampler.accept_prompt(prompt)
    sampler.sync(0, tokens)
    return sampler


class RealTokenizers(unittest.TestCase):
    def assert_decodes_alike(self, vocab, letter, decode_each):
        """Each token follows a letter, since decoders strip the first one's space."""
        plain = [token for token in range(vocab.size) if token not in vocab.special_tokens]
        self.assertGreater(len(plain), 30000)
        texts = decode_each([[letter, token] for token in plain])
        for token, text in zip(plain, texts, strict=True):
            self.assertEqual("a" + vocab.piece(token).decode(errors="replace"), text)

    def assert_streams_and_stops(self, vocab, tokens):
        """The text has characters that take several tokens."""
        self.assertTrue(any("\ufffd" in vocab.piece(t).decode(errors="replace") for t in tokens))
        sampler = after(vocab, [min(vocab.special_tokens)], tokens, stop=" and s")
        self.assertEqual(sampler.finish, "stop_string")
        self.assertEqual(sampler.text, TEXT.removesuffix(" and so on"))

    def test_byte_level_bpe(self):
        tokenizer = Tokenizer.from_pretrained("openai-community/gpt2")
        vocab = Vocab.from_tokenizer(tokenizer)
        self.assert_decodes_alike(vocab, tokenizer.token_to_id("a"), tokenizer.decode_batch)
        self.assert_streams_and_stops(vocab, tokenizer.encode(TEXT).ids)
        self.assertEqual(after(vocab, [], tokenizer.encode(" so").ids).text, " so")

    def test_sentencepiece_with_byte_fallback(self):
        model = SentencePieceProcessor(model_file=mistral_file("tokenizer.model.v1"))
        vocab = Vocab.from_tokenizer(model)
        self.assertEqual((vocab.end_tokens, vocab.special_tokens), ({2}, {0, 1, 2}))
        self.assert_decodes_alike(vocab, model.piece_to_id("a"), model.decode)
        self.assert_streams_and_stops(vocab, model.encode(TEXT))

    def test_mistrals_own_tokenizers(self):
        for name in ("tekken_240911.json", "mistral_instruct_tokenizer_241114.model.v7"):
            with self.subTest(name):
                tokenizer = MistralTokenizer.from_file(mistral_file(name))
                vocab, inner = (
                    Vocab.from_tokenizer(tokenizer),
                    tokenizer.instruct_tokenizer.tokenizer,
                )
                self.assertEqual(vocab.end_tokens, {inner.eos_id})
                self.assertEqual(vocab.piece(inner.get_special_token("[INST]")), b"[INST]")
                letter = next(t for t in reversed(range(vocab.size)) if vocab.piece(t) == b"a")
                self.assert_decodes_alike(vocab, letter, lambda all_, d=inner.decode: map(d, all_))
                self.assert_streams_and_stops(vocab, inner.encode(TEXT, bos=False, eos=False))

    def test_t5_drops_the_space_that_begins_a_text_and_no_other(self):
        tokenizer = Tokenizer.from_pretrained("google-t5/t5-small")
        vocab = pickle.loads(pickle.dumps(Vocab.from_tokenizer(tokenizer)))
        pad = tokenizer.token_to_id("<pad>")
        for text in ("Guten Morgen.", "a bit more"):  # the second begins with a bare space
            tokens = tokenizer.encode(text, add_special_tokens=False).ids
            self.assertEqual(tokenizer.decode(tokens), text)
            for prompt, expected in [([], text), ([pad], text), ([pad, *tokens], " " + text)]:
                sampler = after(vocab, prompt, tokens)
                self.assertEqual((sampler.text, sampler.spans), (expected, [("answer", expected)]))
                stream = Stream(after(vocab, prompt, []))
                steps = [stream.step(array("f", [0]), ids=[token]) for token in tokens]
                self.assertEqual("".join(step.text for step in steps), expected)
