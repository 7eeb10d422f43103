"""Lends the memory of a Python buffer to the library, without a copy."""

import ctypes
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, Literal

from . import abi
from .native import SamplerError, Status

Buffer = Any  # whatever memoryview() takes: numpy arrays, array.array, bytes, mmap
Dtype = Literal["float32", "float16", "bfloat16"]

# Each dtype's sampler_dtype, its width, and the `struct` formats that may hold it.
_DTYPES = {"float32": (0, 4, "fB"), "float16": (1, 2, "eHhB"), "bfloat16": (2, 2, "HhB")}
_DTYPE_OF_FORMAT = {"f": "float32", "e": "float16"}
_NATIVE_ORDER = "@=" + ("<" if sys.byteorder == "little" else ">")


class _PyBuffer(ctypes.Structure):
    """CPython's Py_buffer, of which only the address is read. The rest is room to spare."""

    _fields_ = (("address", ctypes.c_void_p), ("rest", ctypes.c_void_p * 15))


@contextmanager
def _address(view: memoryview, what: str) -> Iterator[int]:
    if not view.c_contiguous or any(length != 1 for length in (view.shape or ())[:-1]):
        raise SamplerError(Status.ARGUMENT, f"{what} must be one contiguous row")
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
def lend_row(logits: Buffer, mask: Buffer | None, dtype: Dtype | None) -> Iterator[abi.Row]:
    view = memoryview(logits)
    name = dtype or _DTYPE_OF_FORMAT.get(_format(view), "float32, float16 or bfloat16")
    code, width, formats = _DTYPES.get(name, (0, 1, ""))
    if _format(view) not in formats or view.nbytes % width:
        message = f"{view.nbytes} bytes of format {view.format!r} cannot be read as {name}"
        raise SamplerError(Status.ARGUMENT, message + ("" if dtype else "; raw bits need `dtype`"))
    with ExitStack() as pins:
        address = pins.enter_context(_address(view, "logits"))
        row = abi.Row(logits=address, dtype=code, length=view.nbytes // width)
        if mask is not None:
            words = memoryview(mask)
            if words.itemsize != 4 or _format(words) not in "iIlL":
                message = f"a mask holds 32-bit integers, not format {words.format!r}"
                raise SamplerError(Status.ARGUMENT, message)
            row.mask = pins.enter_context(_address(words, "a mask"))
            row.mask_words = words.nbytes // 4
        yield row


@contextmanager
def lend_probabilities(probabilities: Buffer, details: abi.Details) -> Iterator[None]:
    view = memoryview(probabilities)
    if view.readonly or _format(view) != "f":
        raise SamplerError(Status.ARGUMENT, "probabilities must be a writable float32 buffer")
    with _address(view, "probabilities") as address:
        details.probabilities, details.probability_count = address, view.nbytes // 4
        yield
