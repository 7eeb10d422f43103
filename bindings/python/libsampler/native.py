"""What the native library raises, and the types of what it takes."""

import enum
from collections.abc import Callable
from typing import Literal, TypeAlias

Dtype: TypeAlias = Literal["float32", "float16", "bfloat16", "int8", "uint8", "int16", "uint16"]
Stage: TypeAlias = Callable[[memoryview, "memoryview[float]", memoryview, int], object]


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
