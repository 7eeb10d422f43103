"""Samples' features, as the library's own C code computes them (trace.c)."""

import ctypes
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from samples import SPLITTER, Sample

Array = NDArray[Any]

BLOCK_UNITS = 16

# Of sampler_evidence.
EVIDENCE_FOR = 0x300
EVIDENCE_AGAINST = 0xF0000


@dataclass(frozen=True)
class Trace:
    """A sample's blocks at which the score decides, up to where the detector fires."""

    sample: Sample
    has_bytes: bool
    features: Array
    units: Array  # read so far
    share_left: Array  # of the sample's tokens
    loop_start: float  # the share that is left where the loop begins; 1 if that is not known
    saved: float | None  # the share that is left where it fires, if it does


def pointer(array: Array) -> ctypes.c_void_p:
    return array.ctypes.data_as(ctypes.c_void_p)


class Tracer:
    def __init__(self, library: Path) -> None:
        self._library = ctypes.CDLL(str(library))
        count = self._library.trace_feature_count()
        self.directions = [self._library.trace_direction(feature) for feature in range(count)]
        fields = [("length", "u4"), ("units", "u4"), ("evidence", "u4"), ("features", "u1", count)]
        self._row = np.dtype(fields, align=True)

    def use_trees(self, table: Array, bias: int) -> None:
        """An array of smp_score_tree. With none, and no bias, only the plain rules fire."""
        self._table = table
        self._library.trace_use_trees(pointer(table), ctypes.c_size_t(len(table)), bias)

    def rows(self, prompt: Sequence[int], output: Sequence[int], has_bytes: bool) -> Array:
        rows = np.zeros(len(output) // BLOCK_UNITS + 1, self._row)
        arguments: list[Any] = []
        for tokens in (prompt, output):
            array = np.fromiter(tokens, np.int32, len(tokens))
            arguments += [pointer(array), ctypes.c_size_t(len(array))]
        count = self._library.trace(*arguments, has_bytes, pointer(rows))
        if count < 0:
            raise MemoryError
        return rows[:count]

    def trace(self, sample: Sample, has_bytes: bool) -> Trace:
        """With bytes the tokens make no difference, so shares are of the splitter's pieces."""
        pieces, given = SPLITTER.findall(sample.text), sample.context + sample.prompt
        if has_bytes:
            encoded = [piece.encode(errors="replace") for piece in pieces]
            rows = self.rows(given.encode(errors="replace"), b"".join(encoded), True)
            read = np.searchsorted(np.cumsum(list(map(len, encoded))), rows["length"]) + 1
        else:
            ids: dict[str, int] = {}
            prompt = [ids.setdefault(piece, len(ids)) for piece in SPLITTER.findall(given)]
            rows = self.rows(prompt, [ids.setdefault(piece, len(ids)) for piece in pieces], False)
            read = rows["length"]
        total = max(len(pieces), 1)
        is_open = rows["evidence"] & EVIDENCE_AGAINST == 0
        rows, share_left = rows[is_open], 1 - read[is_open] / total
        fired = np.flatnonzero(rows["evidence"] & EVIDENCE_FOR)
        end = fired[0] if len(fired) else len(rows)
        return Trace(
            sample,
            has_bytes,
            rows["features"][:end],
            rows["units"][:end],
            share_left[:end],
            1 - len(SPLITTER.findall(sample.text[: sample.loop_start])) / total,
            float(share_left[end]) if len(fired) else None,
        )
