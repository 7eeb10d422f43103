"""Arrays, as the library reads them."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal, NamedTuple

from . import _core

Buffer = Any  # on the CPU: a buffer, or an array of numpy, torch, MLX or another with DLPack
Dtype = Literal["float32", "float16", "bfloat16", "int8", "uint8", "int16", "uint16"]


class Row(NamedTuple):
    logits: int  # the address, or 0 for a strided row, which each draw copies
    length: int


@contextmanager
def lend_row(logits: Buffer, mask: Buffer | None, dtype: Dtype | None) -> Iterator[Row]:
    """Checks a buffer as a draw would, and keeps it from being resized."""
    with memoryview(logits) as view:
        yield Row(*_core.locate_row(view, mask, dtype))
