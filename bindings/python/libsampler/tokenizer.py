"""Reads the tokens of a tokenizer: transformers', tokenizers', SentencePiece's or Mistral's."""

import json
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

PieceFormat = Literal["bytes", "byte_level", "sentencepiece"]

_SENTENCEPIECE_SPACE = "\u2581".encode()


class Tokens(NamedTuple):
    pieces: list[bytes]  # by id
    special_tokens: list[int]
    piece_format: PieceFormat
    drops_first_space: bool  # decoding does, at the start of a text


def read_tokenizer(tokenizer: Any) -> Tokens:
    inner = unwrapped(tokenizer)
    if hasattr(inner, "to_str") and not hasattr(inner, "get_vocab"):  # tokenizers 1.0
        decoder = inner.compile()
    else:
        decoder = inner
    if hasattr(inner, "id_to_piece"):
        pieces, specials, piece_format = _read_by_id(inner)
    elif hasattr(decoder, "get_vocab"):
        pieces, specials, piece_format = _read_by_name(inner, decoder)
    else:
        raise TypeError(f"{type(tokenizer).__name__} is no tokenizer that libsampler can read")
    drops_space = piece_format == "sentencepiece" and _drops_first_space(decoder, pieces)
    return Tokens(pieces, specials, piece_format, drops_space)


def unwrapped(tokenizer: Any) -> Any:
    """The object that holds the tokens, inside those of transformers, vLLM and mistral-common."""
    for name in ("backend_tokenizer", "instruct_tokenizer", "tokenizer"):
        if (inner := getattr(tokenizer, name, None)) is not None:
            return unwrapped(inner)
    return tokenizer


def _read_by_id(tokenizer: Any) -> tuple[list[bytes], list[int], PieceFormat]:
    """Mistral's list of names is lossy: there every partial character reads as U+FFFD."""
    if hasattr(tokenizer, "n_words"):
        ids, specials = range(tokenizer.n_words), {*tokenizer.special_ids, tokenizer.unk_id}
    else:
        ids = range(tokenizer.get_piece_size())
        specials = {
            each for each in ids if tokenizer.is_control(each) or tokenizer.is_unknown(each)
        }
    has_bytes = hasattr(tokenizer, "id_to_byte_piece")
    pieces = [
        tokenizer.id_to_byte_piece(token)
        if has_bytes and token not in specials
        else tokenizer.id_to_piece(token).encode()
        for token in ids
    ]
    return pieces, sorted(specials), "bytes" if has_bytes else "sentencepiece"


def _read_by_name(tokenizer: Any, listing: Any) -> tuple[list[bytes], list[int], PieceFormat]:
    if hasattr(tokenizer, "to_str"):
        description = json.loads(tokenizer.to_str())
        ids = listing.get_vocab(with_added_tokens=True)
        specials = [added["id"] for added in description["added_tokens"] if added["special"]]
        piece_format = _format_of_decoder(description["decoder"] or {"type": "none"})
    else:
        # A compiled tokenizer, or one written in Python, does not show its decoder.
        ids = listing.get_vocab()
        is_in_python = hasattr(tokenizer, "added_tokens_decoder")
        added = tokenizer.added_tokens_decoder if is_in_python else tokenizer.added_tokens
        specials = [token for token, details in added.items() if details.special]
        piece_format = _format_of_names(ids)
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


def _drops_first_space(decoder: Any, pieces: list[bytes]) -> bool:
    """Found by decoding one word, since each library states this in its own way."""
    for token, piece in enumerate(pieces):
        before, space, word = piece.partition(_SENTENCEPIECE_SPACE)
        if space and not before and word.isalpha():
            return not decoder.decode([token]).startswith(" ")
    return False
