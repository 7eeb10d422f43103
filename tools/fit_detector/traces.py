"""Samples' features, as the library's own C code computes them (trace.c)."""

import ctypes
import functools
import zlib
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


@dataclass(frozen=True)
class Pieces:
    ids: Array
    ends: Array  # in bytes


@functools.cache
def split(text: str) -> Pieces:
    """An id is a hash, so that it does not depend on what was split before."""
    pieces = [piece.encode(errors="replace") for piece in SPLITTER.findall(text)]
    ids = np.fromiter(map(zlib.crc32, pieces), np.uint32, len(pieces)) >> 1
    return Pieces(ids, np.fromiter(map(len, pieces), np.int32, len(pieces)).cumsum(dtype=np.int32))


def utf8(text: str) -> Array:
    return np.frombuffer(text.encode(errors="replace"), np.uint8)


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

    def rows(self, prompt: Array, output: Array, has_bytes: bool) -> Array:
        rows = np.zeros(len(output) // BLOCK_UNITS + 1, self._row)
        prompt, output = prompt.astype(np.int32), output.astype(np.int32)
        count = self._library.trace(
            *(pointer(prompt), ctypes.c_size_t(len(prompt))),
            *(pointer(output), ctypes.c_size_t(len(output))),
            *(has_bytes, pointer(rows)),
        )
        if count < 0:
            raise MemoryError
        return rows[:count]

    def trace(self, sample: Sample, has_bytes: bool) -> Trace:
        """With bytes the tokens make no difference, so shares are of the splitter's pieces."""
        text = split(sample.text)
        if has_bytes:
            rows = self.rows(utf8("".join(sample.turns) + sample.prompt), utf8(sample.text), True)
            read = np.searchsorted(text.ends, rows["length"]) + 1
        else:
            prompt = [split(part).ids for part in (*sample.turns, sample.prompt)]
            rows = self.rows(np.concatenate(prompt), text.ids, False)
            read = rows["length"]
        total = max(len(text.ids), 1)
        is_open = rows["evidence"] & EVIDENCE_AGAINST == 0
        rows, share_left = rows[is_open], 1 - read[is_open] / total
        fired = np.flatnonzero(rows["evidence"] & EVIDENCE_FOR)
        end = fired[0] if len(fired) else len(rows)
        lead = np.searchsorted(text.ends, len(utf8(sample.text[: sample.loop_start])), "right")
        return Trace(
            sample,
            has_bytes,
            rows["features"][:end],
            rows["units"][:end],
            share_left[:end],
            1 - int(lead) / total,
            float(share_left[end]) if len(fired) else None,
        )
