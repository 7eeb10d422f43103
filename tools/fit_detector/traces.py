"""Samples' blocks, as the library's own C code reads them (trace.c)."""

import ctypes
import zlib
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from samples import ROLES, SPLITTER, Sample

Array = NDArray[Any]

BLOCK_WORDS = 8
SUM_FULL = 1 << 20
LONGEST_RUNAWAY = 150_000  # bytes or ids past the loop's start: the rest is more of the same


@dataclass(frozen=True)
class Trace:
    sample: Sample
    is_ids: bool
    blocks: Array
    loop_start: int  # in bytes, or ids


def encode(text: str, as_ids: bool) -> Array:
    """An id is a hash of its piece."""
    if not as_ids:
        return np.frombuffer(text.encode(errors="replace"), np.uint8)
    pieces = [zlib.crc32(piece.encode(errors="replace")) >> 1 for piece in SPLITTER.findall(text)]
    return np.array(pieces, np.int32)


class Tracer:
    def __init__(self, library: ctypes.CDLL) -> None:
        self._library = library
        self._library.trace_create.restype = ctypes.c_void_p
        self._library.trace_message.restype = ctypes.c_bool
        count = self._library.trace_feature_count()
        self.directions = np.array([self._library.trace_direction(at) for at in range(count)])
        fields = [("end", "u4"), ("least_gain", "i4"), ("is_scored", "?"), ("may_fire", "?")]
        self._block = np.dtype([*fields, ("features", "u1", count)], align=True)

    def trace(self, sample: Sample, as_ids: bool = False) -> Trace:
        def given(items: Array) -> tuple[object, ...]:
            return items.ctypes.data_as(ctypes.c_void_p), ctypes.c_size_t(len(items)), as_ids

        loop_start = len(encode(sample.text[: sample.loop_start], as_ids))
        reply = encode(sample.text, as_ids)
        if sample.is_runaway:
            reply = reply[: loop_start + LONGEST_RUNAWAY]
        blocks = np.zeros(len(reply) // BLOCK_WORDS + 1, self._block)
        detect = ctypes.c_void_p(self._library.trace_create())
        has_room = bool(detect) and all(
            self._library.trace_message(detect, ROLES[role], *given(encode(text, as_ids)))
            for role, text in sample.messages
        )
        count = (
            self._library.trace_reply(detect, *given(reply), given(blocks)[0]) if has_room else -1
        )
        self._library.trace_destroy(detect)
        if count < 0:
            raise MemoryError
        return Trace(sample, as_ids, blocks[:count].copy(), loop_start)
