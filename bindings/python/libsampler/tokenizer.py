"""Reads the tokens of a tokenizer of `transformers`, or of `tokenizers` before or after 1.0."""

import json
from collections.abc import Mapping
from typing import Any, Literal

PieceFormat = Literal["bytes", "byte_level", "sentencepiece"]


def read_tokenizer(tokenizer: Any) -> tuple[list[bytes], list[int], PieceFormat]:
    """Each token's string, the special tokens, and the format that the strings are in."""
    backend = getattr(tokenizer, "backend_tokenizer", tokenizer)
    if hasattr(backend, "to_str"):
        description = json.loads(backend.to_str())
        listing = backend if hasattr(backend, "get_vocab") else backend.compile()
        ids = listing.get_vocab(with_added_tokens=True)
        specials = [added["id"] for added in description["added_tokens"] if added["special"]]
        piece_format = _format_of_decoder(description["decoder"] or {"type": "none"})
    elif hasattr(backend, "get_vocab"):
        # A compiled tokenizer, or one written in Python, does not show its decoder.
        ids = backend.get_vocab()
        is_in_python = hasattr(backend, "added_tokens_decoder")
        added = backend.added_tokens_decoder if is_in_python else backend.added_tokens
        specials = [token for token, details in added.items() if details.special]
        piece_format = _format_of_names(ids)
    else:
        raise TypeError(f"{type(tokenizer).__name__} is no tokenizer of transformers or tokenizers")
    pieces = [b""] * (max(ids.values()) + 1)
    for name, token in ids.items():
        pieces[token] = name.encode()
    return pieces, specials, piece_format


def _format_of_decoder(decoder: dict[str, Any]) -> PieceFormat:
    kinds = {step["type"] for step in decoder.get("decoders", [decoder])}
    if "ByteLevel" in kinds:
        return "byte_level"
    if kinds & {"Metaspace", "ByteFallback", "Replace"}:
        return "sentencepiece"
    raise ValueError(f"a tokenizer with decoder {sorted(kinds)} has no fixed bytes per token")


def _format_of_names(ids: Mapping[str, int]) -> PieceFormat:
    """By the sign for a space that begins more of the tokens."""
    byte_level, sentencepiece = (
        sum(name.startswith(space) and name != space for name in ids) for space in "\u0120\u2581"
    )
    if byte_level == sentencepiece:
        raise ValueError("a tokenizer that does not spell its spaces has no fixed bytes per token")
    return "byte_level" if byte_level > sentencepiece else "sentencepiece"
