"""The library's piece formats, against every token of real tokenizers.

GPT-2's comes from the Hugging Face hub, and Mistral's from the mistral-common package.
"""

import unittest
from importlib.metadata import distribution

from libsampler import Chain, Sampler, Vocab
from sentencepiece import SentencePieceProcessor
from tokenizers import Tokenizer

TEXT = " naïve  café\n\t灯台 🌊 \xad~ and so on"


class RealTokenizers(unittest.TestCase):
    def assert_decodes_alike(self, vocab, letter, decode_each):
        """Each token follows a letter, since decoders strip the first one's space."""
        plain = [token for token in range(vocab.size) if token not in vocab.special_tokens]
        self.assertGreater(len(plain), 30000)
        texts = decode_each([[letter, token] for token in plain])
        for token, text in zip(plain, texts, strict=True):
            self.assertEqual("a" + vocab.piece(token).decode(errors="replace"), text)

    def assert_streams_and_stops(self, vocab, tokens):
        sampler = Sampler(Chain(vocab, {"stop": [" and s"]}))
        for token in [min(vocab.special_tokens), *tokens]:
            if not sampler.finish:
                sampler.accept(token)
        self.assertEqual(sampler.finish, "stop_string")
        self.assertEqual(sampler.text, TEXT.removesuffix(" and so on"))

    def test_byte_level_bpe(self):
        tokenizer = Tokenizer.from_pretrained("openai-community/gpt2")
        vocab = Vocab.from_tokenizer(tokenizer)
        self.assert_decodes_alike(vocab, tokenizer.token_to_id("a"), tokenizer.decode_batch)
        self.assert_streams_and_stops(vocab, tokenizer.encode(TEXT).ids)

    def test_sentencepiece_with_byte_fallback(self):
        path = distribution("mistral-common").locate_file("mistral_common/data/tokenizer.model.v1")
        model = SentencePieceProcessor(model_file=str(path))
        ids = range(model.get_piece_size())
        vocab = Vocab(
            len(ids),
            pieces=[model.id_to_piece(token).encode() for token in ids],
            special_tokens=[t for t in ids if model.is_control(t) or model.is_unknown(t)],
            piece_format="sentencepiece",
        )
        self.assert_decodes_alike(vocab, model.piece_to_id("a"), model.decode)
        # The encoder adds the first space by itself.
        tokens = model.encode(TEXT.lstrip())
        self.assertTrue(any(map(model.is_byte, tokens)))
        self.assert_streams_and_stops(vocab, tokens)
