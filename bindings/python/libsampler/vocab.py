"""A model's tokens."""

from collections.abc import Iterable, Sequence
from typing import Any, get_args

from . import _core
from .host import end_tokens_of
from .native import SamplerError, Status
from .tokenizer import PieceFormat, read_tokenizer


class Vocab(_core.Vocab):
    """A model's tokens. Text, stop strings and string breakers need `pieces`.

    With `drops_first_space`, an output that follows a special token or no prompt begins a text, and
    loses its first space as it does in SentencePiece's decoder. Bytes and offsets still have it.
    """

    def __init__(
        self,
        size: int,
        *,
        pieces: Sequence[bytes] | None = None,
        end_tokens: Iterable[int] = (),
        special_tokens: Iterable[int] = (),
        piece_format: PieceFormat = "bytes",
        drops_first_space: bool = False,
    ) -> None:
        formats = get_args(PieceFormat)
        if piece_format not in formats:
            raise SamplerError(
                Status.ARGUMENT, f"piece_format {piece_format!r} is not in {formats}"
            )
        ends, specials = list(end_tokens), list(special_tokens)
        given = () if pieces is None else tuple(pieces)
        code = formats.index(piece_format)
        super().__init__(size, given, pieces is not None, ends, specials, code, drops_first_space)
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
        """Takes a tokenizer of transformers, tokenizers, SentencePiece or mistral-common.

        `size` is the length of the model's rows. The vocabulary ends where the shorter of the two
        does, so a row's padding is never drawn. For an engine that draws by itself, `keep_padding`
        makes those ids tokens without text. `end_tokens` defaults to the tokenizer's own.
        """
        pieces, specials, piece_format, drops_first_space = read_tokenizer(tokenizer)
        if size is None or (size > len(pieces) and not keep_padding):
            size = len(pieces)
        if end_tokens is None:
            end_tokens = [token for token in end_tokens_of(tokenizer) if token < size]
        return cls(
            size,
            pieces=pieces[:size],
            end_tokens=end_tokens if isinstance(end_tokens, Iterable) else [end_tokens],
            special_tokens=[token for token in specials if token < size],
            piece_format=piece_format,
            drops_first_space=drops_first_space,
        )

    def __reduce__(self) -> tuple[Any, ...]:
        count = self._piece_count
        pieces = None if count is None else [self.piece(token) for token in range(count)]
        ends, specials = self.end_tokens, self.special_tokens
        return _unpickle_vocab, (self.size, pieces, ends, specials, self.drops_first_space)

    def __deepcopy__(self, memo: object) -> "Vocab":
        return self  # it never changes, and samplers work together only if they share it


def _unpickle_vocab(
    size: int,
    pieces: list[bytes] | None,
    ends: Iterable[int],
    specials: Iterable[int],
    drops_first_space: bool = False,
) -> Vocab:
    return Vocab(
        size,
        pieces=pieces,
        end_tokens=ends,
        special_tokens=specials,
        drops_first_space=drops_first_space,
    )
