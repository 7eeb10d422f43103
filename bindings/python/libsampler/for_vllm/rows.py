"""Steers a batch of logits where it lies."""

import math
from dataclasses import dataclass
from typing import Any

import numpy

from ..edits import Edits
from ..native import SamplerError
from ..sampler import Sampler
from .plans import logger

# How many of a row's best logits leave a device, for the filters to run on.
SPARSE_WIDTH = 1024


@dataclass(slots=True)
class Sequence:
    sampler: Sampler
    filters: bool
    is_masked: bool  # by a grammar, or by vLLM's allowed_token_ids


# A row of the logits, and its sequence's output from an index on.
Step = tuple[int, Sequence, int, list[int]]


class Rows:
    def __init__(self) -> None:
        self._edits = Edits()

    def follow(self, steps: list[Step]) -> None:
        """For rows that have been drawn from already."""
        for _, sequence, start, tokens in steps:
            try:
                _sync(sequence.sampler, start, tokens)
            except SamplerError as fault:
                logger.error("libsampler has lost track of a request: %s", fault)

    def steer(self, logits: Any, steps: list[Step]) -> None:
        """In place. A sequence with drafted tokens has several steps, in order."""
        edits = self._edits
        edits.clear()
        filtered, masked = [], []
        for row, sequence, _, _ in steps:
            if sequence.filters:
                filtered.append(row)
            if sequence.is_masked:
                masked.append(row)
        filters = _filters_for(logits, filtered) if filtered else None

        for row, sequence, start, tokens in steps:
            sampler = sequence.sampler
            try:
                is_live = _sync(sampler, start, tokens) and edits.add(row, sampler)
                if is_live and filters and sequence.filters:
                    filters.run(row, sampler)
            except SamplerError as fault:  # raised here, it would end the engine
                logger.error("libsampler leaves a row to vLLM: %s", fault)

        if filters:
            filters.finish()
        if masked and edits:
            _edit_within_masks(edits, logits, masked)
        elif edits:
            edits.apply(logits)


def _sync(sampler: Sampler, start: int, tokens: list[int]) -> bool:
    """False if the sampler has finished before `start`. vLLM will not use the rows past that."""
    if start > sampler.output_length:
        return False
    sampler.sync(start, tokens)
    return True


def _edit_within_masks(edits: Edits, logits: Any, rows: list[int]) -> None:
    """A token outside its grammar fails the request, so bans and forced tokens give way to that."""
    before = logits[rows]
    edits.apply(logits)
    after = logits[rows]
    after[before == -math.inf] = -math.inf
    is_empty = (after == -math.inf).all(-1)[:, None]
    logits[rows] = _where(is_empty, before, after)


def _where(condition: Any, chosen: Any, other: Any) -> Any:
    if isinstance(chosen, numpy.ndarray):
        return numpy.where(condition, chosen, other)
    return chosen.where(condition, other)


class _WholeRows:
    """Filters on the CPU, where reading a row costs no copy."""

    def __init__(self, logits: Any) -> None:
        self._logits = numpy.asarray(logits)

    def run(self, row: int, sampler: Sampler) -> None:
        sampler.filter_row(self._logits[row])

    def finish(self) -> None:
        pass


class _SparseRows:
    """Filters on each row's best logits. The others share the fate of the least of those."""

    def __init__(self, logits: Any, rows: list[int]) -> None:
        self._logits = logits
        self._rows = rows
        self._places = {row: place for place, row in enumerate(rows)}
        values, self._ids = logits[rows].topk(min(SPARSE_WIDTH, logits.shape[1]))
        self._host_values = values.cpu().numpy()
        self._host_ids = self._ids.cpu().numpy()

    def run(self, row: int, sampler: Sampler) -> None:
        place = self._places[row]
        sampler.filter_row(self._host_values[place], self._host_ids[place])

    def finish(self) -> None:
        import torch

        values = torch.from_numpy(self._host_values).to(self._logits.device)
        rows = self._logits[self._rows].masked_fill_(values[:, -1:] == -math.inf, -math.inf)
        self._logits[self._rows] = rows.scatter_(1, self._ids, values)


def _filters_for(logits: Any, rows: list[int]) -> _WholeRows | _SparseRows:
    return _WholeRows(logits) if getattr(logits, "is_cpu", True) else _SparseRows(logits, rows)
