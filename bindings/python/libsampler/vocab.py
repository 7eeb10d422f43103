"""A model's tokens."""

from collections.abc import Iterable, Sequence
from typing import Any, get_args

from . import _core
from .native import SamplerError, Status
from .tokenizer import PieceFormat, read_tokenizer


class Vocab(_core.Vocab):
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
        ends, specials = list(end_tokens), list(special_tokens)
        given = () if pieces is None else tuple(pieces)
        super().__init__(
            size, given, pieces is not None, ends, specials, formats.index(piece_format)
        )
        self.end_tokens = frozenset(map(int, ends))
        self.special_tokens = frozenset(map(int, specials))
        self._piece_count = None if pieces is None else len(given)

    @classmethod
    def from_tokenizer(
        cls,
        tokenizer: Any,
        *,
        size: int | None = None,
        end_tokens: int | Iterable[int] | None = None,
        keep_padding: bool = False,
    ) -> "Vocab":
        """Takes a tokenizer of `transformers` or of `tokenizers`.

        `size` is the length of the model's rows. The vocabulary ends where the shorter of the two
        does, so a row's padding is never drawn. For an engine that draws by itself, `keep_padding`
        makes those ids tokens without text. `end_tokens` defaults to the tokenizer's own.
        """
        pieces, specials, piece_format = read_tokenizer(tokenizer)
        if size is None or (size > len(pieces) and not keep_padding):
            size = len(pieces)
        if end_tokens is None:
            end = getattr(tokenizer, "eos_token_id", None)
            end_tokens = [] if end is None or end >= size else [end]
        return cls(
            size,
            pieces=pieces[:size],
            end_tokens=end_tokens if isinstance(end_tokens, Iterable) else [end_tokens],
            special_tokens=[token for token in specials if token < size],
            piece_format=piece_format,
        )

    def __reduce__(self) -> tuple[Any, ...]:
        count = self._piece_count
        pieces = None if count is None else [self.piece(token) for token in range(count)]
        return _unpickle_vocab, (self.size, pieces, self.end_tokens, self.special_tokens)

    def __deepcopy__(self, memo: object) -> "Vocab":
        return self  # it never changes, and samplers work together only if they share it


def _unpickle_vocab(
    size: int, pieces: list[bytes] | None, ends: Iterable[int], specials: Iterable[int]
) -> Vocab:
    return Vocab(size, pieces=pieces, end_tokens=ends, special_tokens=specials)
