"""sampler_vocab_from_tokenizer_json against the `tokenizers` package, on every piece.

usage: compare_tokenizers.py SHARED_LIBRARY [tokenizer.json]...
"""

import ctypes
import json
import sys
import unittest
from importlib.metadata import distribution
from pathlib import Path

from huggingface_hub import hf_hub_download
from sentencepiece import SentencePieceProcessor
from tokenizers import Tokenizer, decoders, models

LIBRARY = ctypes.CDLL(sys.argv[1])
LIBRARY.sampler_vocab_size.restype = ctypes.c_size_t
LIBRARY.sampler_vocab_piece.restype = ctypes.c_void_p


def read_pieces(text):
    vocab, length = ctypes.c_void_p(), ctypes.c_size_t()
    error = ctypes.create_string_buffer(512)
    size = ctypes.c_size_t(len(text))
    if LIBRARY.sampler_vocab_from_tokenizer_json(text, size, None, ctypes.byref(vocab), error):
        raise ValueError(error.raw[32:].rstrip(b"\0").decode())
    pieces = []
    for token in range(LIBRARY.sampler_vocab_size(vocab)):
        start = LIBRARY.sampler_vocab_piece(vocab, token, ctypes.byref(length))
        pieces.append(ctypes.string_at(start, length.value))
    LIBRARY.sampler_vocab_destroy(vocab)
    return pieces


def download(model):
    return Path(hf_hub_download(model, "tokenizer.json")).read_bytes()


def mistrals_with_byte_fallback():
    """Mistral's SentencePiece model, laid out as Llama 2's tokenizer.json is."""
    path = distribution("mistral-common").locate_file("mistral_common/data/tokenizer.model.v1")
    model = SentencePieceProcessor(model_file=str(path))
    ids = {model.id_to_piece(token): token for token in range(model.get_piece_size())}
    tokenizer = Tokenizer(models.BPE(ids, [], byte_fallback=True))
    tokenizer.add_special_tokens(["<s>", "</s>", "[INST]"])
    tokenizer.add_tokens(["<think>"])
    space = decoders.Replace("\u2581", " ")
    steps = [space, decoders.ByteFallback(), decoders.Fuse(), decoders.Strip(" ", 1, 0)]
    tokenizer.decoder = decoders.Sequence(steps)
    return tokenizer.to_str().encode()


class RealTokenizers(unittest.TestCase):
    def assert_same_pieces(self, text, spells_any_text=False):
        pieces = read_pieces(text)
        tokenizer = Tokenizer.from_str(text.decode())
        self.assertEqual(len(pieces), max(tokenizer.get_vocab().values()) + 1)
        # Each token follows a letter, since decoders strip the first one's space.
        letter = tokenizer.token_to_id("a")
        pairs = [[letter, token] for token in range(len(pieces))]
        texts = tokenizer.decode_batch(pairs, skip_special_tokens=False)
        for piece, wanted in zip(pieces, texts, strict=True):
            self.assertEqual("a" + piece.decode(errors="replace"), wanted)
        # Parts of characters all decode to U+FFFD, so they are checked within whole ones.
        if spells_any_text:
            whole = "".join(map(chr, [*range(33, 0xD800, 7), *range(0x10000, 0x110000, 997)]))
            ids = tokenizer.encode(whole, add_special_tokens=False).ids
            self.assertEqual(b"".join(pieces[token] for token in ids), whole.encode())

    def test_byte_level_bpe(self):
        for model in ["openai-community/gpt2", "HuggingFaceTB/SmolLM2-135M-Instruct"]:
            self.assert_same_pieces(download(model), spells_any_text=model.endswith("gpt2"))

    def test_unigram(self):
        self.assert_same_pieces(download("google-t5/t5-small"))

    def test_byte_fallback(self):
        self.assert_same_pieces(mistrals_with_byte_fallback(), spells_any_text=True)

    def test_a_file_saved_again_with_escapes_and_windows_line_ends(self):
        text = download("openai-community/gpt2")
        saved = json.dumps(json.loads(text), indent=1, sort_keys=True).replace("\n", "\r\n")
        self.assertEqual(read_pieces(saved.encode("utf-8-sig")), read_pieces(text))

    def test_word_pieces_are_refused(self):
        with self.assertRaisesRegex(ValueError, "WordPiece"):
            read_pieces(download("google-bert/bert-base-uncased"))


class NamedFiles(unittest.TestCase):
    def runTest(self):
        for path in sys.argv[2:]:
            RealTokenizers().assert_same_pieces(Path(path).read_bytes())


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1], defaultTest="NamedFiles" if sys.argv[2:] else "RealTokenizers")
