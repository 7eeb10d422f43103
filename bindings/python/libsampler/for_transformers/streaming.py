"""Gives a streamer only the tokens of the safe text, so no stop string or hidden loop leaks."""

from collections import deque
from typing import Any

import torch

from ..sampler import Sampler
from ..vocab import Vocab


class SafeStreamer:
    def __init__(self, streamer: Any, samplers: list[Sampler], pad_token: int) -> None:
        self._streamer = streamer
        self._rows = [_Row(sampler) for sampler in samplers]
        self._pad_token = pad_token

    def update(self, tokens: list[int]) -> None:
        """Takes each row's latest token, once its sampler has accepted it."""
        rows = self._rows
        for row, token in zip(rows, tokens, strict=True):
            row.add(token)
        # A streamer takes one token of every row at a time.
        while any(row.ready for row in rows) and all(row.ready or row.is_over for row in rows):
            column = [row.ready.popleft() if row.ready else self._pad_token for row in rows]
            self._streamer.put(torch.tensor(column))


class _Row:
    def __init__(self, sampler: Sampler) -> None:
        self.ready: deque[int] = deque()
        self.is_over = False
        self._sampler = sampler
        self._held: deque[int] = deque()
        self._index = 0  # in the output, of the first token that is held

    def add(self, token: int) -> None:
        if self.is_over:
            return
        self._held.append(token)
        self.is_over = self._sampler.finish is not None
        while self._index < self._sampler.safe_tokens:
            self.ready.extend(self._shown_part(self._held.popleft()))
            self._index += 1

    def _shown_part(self, token: int) -> list[int]:
        """A stop string or a hidden loop may begin inside a token."""
        sampler, vocab = self._sampler, self._sampler.chain.vocab
        start = sampler.text_offset(self._index)
        length = sampler.text_offset(self._index + 1) - start
        if 0 < length < len(vocab.piece(token)):
            return _spell(vocab, sampler.read_text(start)[:length])
        return [token] if length or not sampler.token_is_cut(self._index) else []


def _spell(vocab: Vocab, text: bytes) -> list[int]:
    """Longest piece first."""
    pieces = ((vocab.piece(token), token) for token in range(vocab.size))
    ids = {piece: id_ for piece, id_ in pieces if piece in text and id_ not in vocab.special_tokens}
    tokens = []
    while piece := max(filter(text.startswith, ids), key=len, default=b""):
        tokens.append(ids[piece])
        text = text[len(piece) :]
    return tokens
