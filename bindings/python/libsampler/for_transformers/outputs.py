"""The rows' tokens: accepting them, and giving out only those of the safe text.

Neither a streamer nor the result gets a stop string or a hidden loop's repeats.
"""

from typing import Any

import torch
import transformers

from ..sampler import Sampler
from ..vocab import Vocab
from .cache import drop_or_empty
from .call import Call

_CONTINUATION_BYTES = bytes(range(0x80, 0xC0))
_REPLACEMENT = "\ufffd".encode()


class Outputs:
    """It takes the place of generate()'s criteria for length and end tokens."""

    def __init__(self, call: Call, samplers: list[Sampler], *, rewinds: bool = False) -> None:
        settings = samplers[0].chain.settings
        self.samplers = samplers
        self.rows = [Row(sampler) for sampler in samplers]
        self.max_length = call.max_length(settings.get("max_tokens"))
        self.pad_token = call.pad_token
        self._call = call
        self._rewinds = rewinds
        self._prompt_length: int = call.input_ids.shape[1]
        self._streamed = 0
        self._end_tokens = frozenset(() if settings.get("ignore_eos") else call.end_tokens)
        replaced = transformers.MaxLengthCriteria, transformers.EosTokenCriteria
        self._criteria = transformers.StoppingCriteriaList(
            criterion
            for criterion in call.criteria
            if type(criterion) not in replaced or criterion in call.own_criteria
        )
        for each in call.processors:
            is_forced_end = isinstance(each, transformers.ForcedEOSTokenLogitsProcessor)
            if is_forced_end and each not in call.own_processors:
                each.max_length = self.max_length

    def accept(self, input_ids: Any, scores: Any) -> None:
        """Takes the last column, in the rows that are waiting for it."""
        tokens = input_ids.select(1, -1).tolist()
        step = input_ids.shape[1] - self._prompt_length - 1
        ended = [input_ids.shape[1] >= self.max_length] * len(tokens)
        if self._criteria:
            ended = (self._criteria(input_ids, scores) | ended[0]).tolist()
        for row, token, has_ended in zip(self.rows, tokens, ended, strict=True):
            if row.awaits(step):
                row.tokens.append(token)
                row.sampler.accept(token)
                if self._rewinds and row.sampler.rewind_loop():
                    del row.tokens[row.sampler.output_length :]
                elif has_ended or token in self._end_tokens:
                    row.sampler.cut_output()
        if self._call.streamer is not None:
            self._stream()

    def _stream(self) -> None:
        """A streamer takes one token of every row at a time."""
        for row in self.rows:
            row.show_safe_tokens()
        unfinished = [len(row.shown) for row in self.rows if not row.sampler.finish]
        ready = min(unfinished) if unfinished else max(len(row.shown) for row in self.rows)
        for index in range(self._streamed, ready):
            column = [padded(row.shown, index, self.pad_token) for row in self.rows]
            self._call.streamer.put(torch.tensor(column))
        self._streamed = ready

    def shown(self, result: Any) -> Any:
        """generate()'s result without what the text leaves out, and with each step's records."""
        for row in self.rows:
            row.show_safe_tokens()
        is_ids = isinstance(result, torch.Tensor)
        drawn = result if is_ids else result.sequences
        # Whisper and pipelines expect a column, even where a stop string leaves no text.
        length = max(1, *(len(row.shown) for row in self.rows))
        columns = [
            [padded(row.shown, i, self.pad_token) for i in range(length)] for row in self.rows
        ]
        ids = torch.cat([self._call.input_ids, drawn.new_tensor(columns)], 1)
        if torch.equal(ids, drawn):
            return result

        # A cache that the caller goes on with may hold only what is returned, less the last column.
        width = min(ids.shape[1], drawn.shape[1]) - 1
        same = int((ids[:, :width] == drawn[:, :width]).all(0).cumprod(0).sum())
        cache = self._call.model_kwargs.get("cache") if is_ids else result.get("cache")
        if cache is not None:
            drop_or_empty(cache, drawn.shape[1] - 1 - same)
        if is_ids:
            return ids
        result["sequences"] = ids
        for name in self._call.step_fields:
            result[name] = tuple(self._gather(result[name], i) for i in range(length))
        return result

    def _gather(self, records: tuple[Any, ...], index: int) -> Any:
        """For one column of the result, each row's part of the step that drew its token."""
        steps = [padded(row.shown_steps, index, min(index, len(records) - 1)) for row in self.rows]
        return mixed([records[step] for step in steps])


class Row:
    def __init__(self, sampler: Sampler) -> None:
        self.sampler = sampler
        self.tokens: list[int] = []  # the sampler's output
        self.shown: list[int] = []  # those that spell the safe text
        self.shown_steps: list[int] = []  # for each of those, its index in `tokens`
        self._seen = 0

    def awaits(self, step: int) -> bool:
        return len(self.tokens) == step and not self.sampler.finish

    def show_safe_tokens(self) -> None:
        while self._seen < self.sampler.safe_tokens:
            part = self._shown_part(self._seen)
            self.shown += part
            self.shown_steps += [self._seen] * len(part)
            self._seen += 1

    def _shown_part(self, index: int) -> list[int]:
        """A stop string or a hidden loop may begin inside a token."""
        sampler, token, vocab = self.sampler, self.tokens[index], self.sampler.chain.vocab
        start, piece = sampler.text_offset(index), vocab.piece(token)
        length = sampler.text_offset(index + 1) - start
        if length == 0:
            return [] if sampler.token_is_cut(index) else [token]
        if length >= len(piece) and not sampler.token_is_cut(index + 1):
            return [token]
        text = sampler.read_text()[start : start + length]
        # The text has three bytes, U+FFFD, for an invalid one. Two may count as the next token's.
        if piece[:1] not in _CONTINUATION_BYTES:
            text = text.lstrip(_CONTINUATION_BYTES)
        elif text.startswith(_REPLACEMENT):
            text = piece[:1] + text.removeprefix(_REPLACEMENT)
        if len(text) >= len(piece):
            return [token]
        return _spell(vocab, text if text in piece else piece[: len(text)])


def padded(items: list[int], index: int, padding: int) -> int:
    return items[index] if index < len(items) else padding


def mixed(records: list[Any]) -> Any:
    """Takes row i from `records[i]`. A record is a tensor, or a tuple of them by layer."""
    first = records[0]
    if first is None or all(record is first for record in records):
        return first
    if isinstance(first, tuple):
        return tuple(mixed(list(layer)) for layer in zip(*records, strict=True))
    rows = [record[row] for row, record in enumerate(records)]
    if first.ndim > 2:  # the first step has the prompt's positions too, and attention grows
        width = max(row.shape[-1] for row in rows)
        rows = [
            torch.nn.functional.pad(row[..., -1:, :], (0, width - row.shape[-1])) for row in rows
        ]
    return torch.stack(rows)


def _spell(vocab: Vocab, text: bytes) -> list[int]:
    """Longest piece first."""
    pieces = ((vocab.piece(token), token) for token in range(vocab.size))
    ids = {piece: id_ for piece, id_ in pieces if piece in text and id_ not in vocab.special_tokens}
    tokens = []
    while piece := max(filter(text.startswith, ids), key=len, default=b""):
        tokens.append(ids[piece])
        text = text[len(piece) :]
    return tokens
