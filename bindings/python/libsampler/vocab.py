"""A model's tokens, and how to take them from a Hugging Face tokenizer."""

import ctypes
import json
from collections.abc import Iterable, Sequence
from typing import Any, Literal, get_args

from . import abi
from .native import Handle, SamplerError, Status, call, token_array, token_id, unsigned

PieceFormat = Literal["bytes", "byte_level", "sentencepiece"]


class Vocab:
    """A model's tokens. Text, stop strings and string breakers need `pieces`."""

    def __init__(
        self,
        size: int,
        *,
        pieces: Sequence[bytes] | None = None,
        end_tokens: Iterable[int] = (),
        special_tokens: Iterable[int] = (),
        piece_format: PieceFormat = "bytes",
    ) -> None:
        formats = get_args(PieceFormat)
        if piece_format not in formats:
            raise SamplerError(
                Status.ARGUMENT, f"piece_format {piece_format!r} is not in {formats}"
            )
        ends = token_array(end_tokens)
        specials = token_array(special_tokens)
        definition = abi.VocabDef(
            size=unsigned(size, "size"),
            end_tokens=ends,
            end_token_count=len(ends),
            piece_format=formats.index(piece_format),
            special_tokens=specials,
            special_token_count=len(specials),
        )
        if pieces is not None:
            definition.pieces = (ctypes.c_char_p * len(pieces))(*pieces)
            definition.piece_lengths = (ctypes.c_size_t * len(pieces))(*map(len, pieces))
            definition.piece_count = len(pieces)
        self.size = size
        self.special_tokens = frozenset(specials)
        self.handle = Handle(
            "sampler_vocab_create", definition, destroy="sampler_vocab_destroy", parent=None
        )

    @classmethod
    def from_tokenizer(
        cls, tokenizer: Any, *, size: int | None = None, end_tokens: Iterable[int] | None = None
    ) -> "Vocab":
        """Takes a fast tokenizer of `transformers`, or a `tokenizers.Tokenizer`.

        `size` is the length of the model's rows, for a tokenizer that is longer: the vocabulary
        ends where the shorter one does. `end_tokens` defaults to the tokenizer's own.
        """
        backend = getattr(tokenizer, "backend_tokenizer", tokenizer)
        description = json.loads(backend.to_str())
        ids = backend.get_vocab(with_added_tokens=True)
        pieces = [b""] * (max(ids.values()) + 1)
        for name, token in ids.items():
            pieces[token] = name.encode()
        pieces = pieces[:size]
        if end_tokens is None:
            end = getattr(tokenizer, "eos_token_id", None)
            end_tokens = [] if end is None else [end]
        specials = [added["id"] for added in description["added_tokens"] if added["special"]]
        return cls(
            len(pieces),
            pieces=pieces,
            end_tokens=end_tokens,
            special_tokens=[token for token in specials if token < len(pieces)],
            piece_format=_format_of(description["decoder"] or {"type": "none"}),
        )

    def piece(self, token: int) -> bytes:
        """A token's bytes, or a special token's spelling."""
        if not 0 <= token_id(token) < self.size:
            raise SamplerError(Status.TOKEN, f"token {token} is outside the vocabulary")
        length = ctypes.c_size_t()
        address = call("sampler_vocab_piece", self.handle, token, length)
        return ctypes.string_at(address, length.value)


def _format_of(decoder: dict[str, Any]) -> PieceFormat:
    kinds = {step["type"] for step in decoder.get("decoders", [decoder])}
    if "ByteLevel" in kinds:
        return "byte_level"
    if kinds & {"Metaspace", "ByteFallback", "Replace"}:
        return "sentencepiece"
    raise ValueError(f"a tokenizer with decoder {sorted(kinds)} has no fixed bytes per token")
