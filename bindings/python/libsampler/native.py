"""Loads the shared library, calls it, and owns what it creates."""

import ctypes
import ctypes.util
import enum
import functools
import operator
import os
import weakref
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from . import abi


class Status(enum.IntEnum):
    ARGUMENT = 1
    SETTING = 2
    TOKEN = 3
    NAN = 4
    NO_CANDIDATES = 5
    FINISHED = 6
    MEMORY = 7
    LIMIT = 8
    SNAPSHOT = 9
    CUSTOM_STAGE = 10
    BUILD = 11


class SamplerError(Exception):
    """A call was refused and changed nothing. `status` compares equal to a `Status`."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(status, message)
        self.status = status
        self.message = message

    def __str__(self) -> str:
        return self.message


@functools.cache
def _library() -> ctypes.CDLL:
    if path := os.environ.get("SAMPLER_LIBRARY"):
        return ctypes.CDLL(path)
    for name in ("libsampler.so", "libsampler.dylib"):
        if (built := Path(__file__, "../../../../build/src", name).resolve()).exists():
            return ctypes.CDLL(str(built))
    if installed := ctypes.util.find_library("sampler"):
        return ctypes.CDLL(installed)
    raise OSError(
        "libsampler's shared library was not found: run `meson setup build && ninja -C build`, "
        "or set SAMPLER_LIBRARY to its path"
    )


@functools.cache
def _function(name: str) -> Any:
    function = _library()[name]
    if name in abi.FALLIBLE:
        function.argtypes = [*abi.FALLIBLE[name], ctypes.POINTER(abi.Error)]
    else:
        function.restype, *function.argtypes = abi.INFALLIBLE[name]
    return function


def call(name: str, *arguments: object) -> Any:
    """Calls the C function, and raises its error if it has one."""
    if name not in abi.FALLIBLE:
        return _function(name)(*arguments)
    error = abi.Error()
    if status := _function(name)(*arguments, error):
        raise SamplerError(status, error.message.decode())
    return None


class Handle:
    """Owns a C object, and keeps alive the parent that has to outlive it."""

    def __init__(self, create: str, *arguments: object, destroy: str, parent: object) -> None:
        pointer = ctypes.c_void_p()
        call(create, *arguments, ctypes.byref(pointer))
        self._as_parameter_ = pointer
        # The finalizer holds the parent, so not even a collected cycle frees that first.
        weakref.finalize(self, _destroy, destroy, pointer, parent)

    def __reduce__(self) -> str:
        raise TypeError("a libsampler object cannot be pickled or deep-copied")


def _destroy(name: str, pointer: ctypes.c_void_p, _parent: object) -> None:
    call(name, pointer)
    pointer.value = None


# ctypes wraps an integer that does not fit, which would turn a bad value into a good one.


def token_id(value: int) -> int:
    if not -(2**31) <= operator.index(value) < 2**31:
        raise SamplerError(Status.TOKEN, f"token {value} is outside the vocabulary")
    return operator.index(value)


def token_array(values: Iterable[int]) -> "ctypes.Array[ctypes.c_int32]":
    ids = [token_id(value) for value in values]
    return (ctypes.c_int32 * len(ids))(*ids)


def unsigned(value: int, what: str, bits: int = 8 * ctypes.sizeof(ctypes.c_size_t)) -> int:
    if not 0 <= operator.index(value) < 2**bits:
        raise SamplerError(Status.ARGUMENT, f"{what} {value} is not in 0..{2**bits - 1}")
    return operator.index(value)
