"""Lends the memory of a Python buffer to the library, without a copy."""

import ctypes
import math
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, Literal

from . import abi
from .native import SamplerError, Status

Buffer = Any  # whatever memoryview() takes: numpy arrays, array.array, bytes, mmap
Dtype = Literal["float32", "float16", "bfloat16", "int8", "uint8", "int16", "uint16"]

# Each dtype's sampler_dtype, its width, and the `struct` formats that may hold it.
_DTYPES = {
    "float32": (0, 4, "fB"),
    "float16": (1, 2, "eHhB"),
    "bfloat16": (2, 2, "HhB"),
    "int8": (3, 1, "bB"),
    "uint8": (4, 1, "B"),
    "int16": (5, 2, "hB"),
    "uint16": (6, 2, "HB"),
}
_FLOAT_OF_FORMAT = {"f": "float32", "e": "float16"}
_INTEGER_OF_FORMAT = {"b": "int8", "B": "uint8", "h": "int16", "H": "uint16"}
_NATIVE_ORDER = "@=" + ("<" if sys.byteorder == "little" else ">")


class _PyBuffer(ctypes.Structure):
    """CPython's Py_buffer, of which only the address is read. The rest is room to spare."""

    _fields_ = (("address", ctypes.c_void_p), ("rest", ctypes.c_void_p * 15))


@contextmanager
def _address(view: memoryview, what: str, rows: int = 1) -> Iterator[int]:
    if not view.c_contiguous or math.prod((view.shape or ())[:-1]) != rows:
        wanted = "one contiguous row" if rows == 1 else f"a contiguous matrix of {rows} rows"
        raise SamplerError(Status.ARGUMENT, f"{what} must be {wanted}")
    # ctypes' own from_buffer refuses read-only memory.
    pinned = _PyBuffer()
    ctypes.pythonapi.PyObject_GetBuffer(ctypes.py_object(view), ctypes.byref(pinned), 0)
    try:
        yield pinned.address
    finally:
        ctypes.pythonapi.PyBuffer_Release(ctypes.byref(pinned))


def _format(view: memoryview) -> str:
    return view.format.lstrip(_NATIVE_ORDER)


@contextmanager
def lend_row(
    logits: Buffer,
    mask: Buffer | None,
    dtype: Dtype | None,
    scale: float | None = None,
    zero_point: int = 0,
    rows: int = 1,
) -> Iterator[abi.Row]:
    """The first of `rows` rows. With a `scale`, a buffer of integers is a quantized row."""
    view = memoryview(logits)
    known = _FLOAT_OF_FORMAT if scale is None else _INTEGER_OF_FORMAT
    wanted = "float32, float16 or bfloat16" if scale is None else "8- or 16-bit integers"
    name = dtype or known.get(_format(view), wanted)
    code, width, formats = _DTYPES.get(name, (0, 1, ""))
    if _format(view) not in formats or view.nbytes % width:
        message = f"{view.nbytes} bytes of format {view.format!r} cannot be read as {name}"
        hint = "; raw bits need `dtype`, and a quantized row `scale`"
        raise SamplerError(Status.ARGUMENT, message + ("" if dtype or scale else hint))
    if "int" not in name and (scale is not None or zero_point):
        raise SamplerError(Status.ARGUMENT, f"scale and zero_point are for integers, not {name}")
    if not -(2**31) <= zero_point < 2**31:
        raise SamplerError(Status.ARGUMENT, f"zero_point {zero_point} is out of range")
    with ExitStack() as pins:
        address = pins.enter_context(_address(view, "logits", rows))
        row = abi.Row(logits=address, dtype=code, length=view.nbytes // width // rows)
        row.scale, row.zero_point = scale or 0, zero_point
        if mask is not None:
            words = memoryview(mask)
            if words.itemsize != 4 or _format(words) not in "iIlL":
                message = f"a mask holds 32-bit integers, not format {words.format!r}"
                raise SamplerError(Status.ARGUMENT, message)
            row.mask = pins.enter_context(_address(words, "a mask", rows))
            row.mask_words = words.nbytes // 4 // rows
        yield row


@contextmanager
def lend_probabilities(probabilities: Buffer, details: abi.Details) -> Iterator[None]:
    view = memoryview(probabilities)
    if view.readonly or _format(view) != "f":
        raise SamplerError(Status.ARGUMENT, "probabilities must be a writable float32 buffer")
    with _address(view, "probabilities") as address:
        details.probabilities, details.probability_count = address, view.nbytes // 4
        yield
