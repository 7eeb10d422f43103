"""Shows Python's values to the library, which reads them by the same rules as JSON."""

import enum
import itertools
import reprlib
from collections.abc import Iterable, Mapping
from numbers import Integral, Real
from typing import Any

# Past the longest list that a setting takes, so an endless iterator is refused like a long list.
_MOST_ITEMS = 2**20 + 1


class _Type(enum.IntEnum):
    """sampler_value_type"""

    NULL = 0
    FLAG = 1
    INTEGER = 2
    NUMBER = 3
    STRING = 4
    LIST = 5
    OBJECT = 6
    OTHER = 7


def classify(value: Any) -> tuple[int, Any]:
    """A value's type and content. One that no setting takes is an error only if one is given it."""
    if value is None:
        return _Type.NULL, 0
    if isinstance(value, str):
        try:
            return _Type.STRING, value.encode()
        except UnicodeEncodeError:
            return _Type.OTHER, b"a string with a lone surrogate"
    if isinstance(value, bytes):
        return _Type.STRING, value
    if isinstance(value, Mapping):
        # transformers also takes sequence_bias as a dictionary from tuples.
        if any(isinstance(key, tuple) for key in value):
            return _Type.LIST, list(value.items())
        return _Type.OBJECT, [(_key_text(key), item) for key, item in value.items()]
    if isinstance(value, Real):
        return _classify_number(value)
    if hasattr(value, "tolist"):
        return classify(value.tolist())
    if isinstance(value, Iterable):
        return _Type.LIST, list(itertools.islice(value, _MOST_ITEMS))
    return _Type.OTHER, reprlib.repr(value).encode("ascii", "backslashreplace")


def _classify_number(value: Real) -> tuple[int, Any]:
    if isinstance(value, Integral) and -(2**63) <= int(value) < 2**63:
        return _Type.FLAG if isinstance(value, bool) else _Type.INTEGER, int(value)
    try:
        number = float(value)
    except OverflowError:
        return _Type.OTHER, b"a number of over 308 digits"
    if isinstance(value, Integral):
        return _Type.STRING, b"%d" % int(value)
    return _Type.NUMBER, number


def _key_text(key: Any) -> str:
    if isinstance(key, int) and key.bit_length() > 64:
        return "an integer of over 64 bits"
    return str(key).encode(errors="backslashreplace").decode().replace("\0", "\\0")
