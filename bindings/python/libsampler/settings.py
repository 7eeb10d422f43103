"""Settings from a dictionary. The library reads it by the same rules as JSON."""

import enum
from collections.abc import Iterable, Mapping
from numbers import Integral, Real
from typing import Any

from . import abi
from .native import Handle, SamplerError, Status, call

Settings = Mapping[str, Any]


class Request(dict[str, Any]):
    """A whole request body or preset. A key that is no setting is a warning or is passed over."""


class _Type(enum.IntEnum):
    NULL = 0
    FLAG = 1
    INTEGER = 2
    NUMBER = 3
    STRING = 4
    LIST = 5
    OBJECT = 6
    OTHER = 7


def create_settings(settings: Settings) -> Handle:
    """Every key must name a setting, unless `settings` is a `Request`."""
    if not isinstance(settings, Request):
        settings = _checked(settings)
    tree = _Tree(settings)
    try:
        return _handle("sampler_settings_from_tree", abi.TreeReader(tree.read), None, 0, None)
    finally:
        if tree.failure is not None:
            raise tree.failure


def _handle(create: str, *arguments: object) -> Handle:
    return Handle(create, *arguments, destroy="sampler_settings_destroy", parent=None)


def _checked(settings: Settings) -> Settings:
    """Refuses an unknown name, and keeps the last of two names for one setting."""
    scratch = _handle("sampler_settings_create", None)
    last: dict[object, tuple[str, Any]] = {}
    for name, value in settings.items():
        if value is not None:
            call("sampler_settings_unset", scratch, _c_string(name))
            setting = name if "." in name else call("sampler_setting_find", name.encode())
            # In Python a bool is a number too, as in mirostat=False.
            last[setting] = name, int(value) if isinstance(value, bool) else value
    return dict(last.values())


class _Tree:
    """Converts a container when the library first looks into it. A handle is its index here."""

    def __init__(self, root: Settings) -> None:
        self.containers: list[Any] = [root]
        self.items: dict[int, list[abi.Value]] = {}  # they keep their strings alive
        self.failure: BaseException | None = None

    def read(self, _context: int | None, handle: int | None, index: int, item: Any) -> bool:
        handle = handle or 0
        try:
            if handle not in self.items:
                self.items[handle] = self._convert_all(self.containers[handle])
        except BaseException as failure:  # it cannot pass through C
            self.failure = failure
            self.items[handle] = []
        if index >= len(self.items[handle]):
            return False
        item[0] = self.items[handle][index]
        return True

    def _convert_all(self, container: Any) -> list[abi.Value]:
        if not isinstance(container, Mapping):
            return [self._convert(value) for value in container]
        items = [self._convert(value) for value in container.values()]
        for item, key in zip(items, container, strict=True):
            item.key = _c_string(str(key))
        return items

    def _convert(self, value: Any) -> abi.Value:
        if value is None:
            return abi.Value(_Type.NULL)
        if isinstance(value, Integral) and -(2**63) <= int(value) < 2**63:
            kind = _Type.FLAG if isinstance(value, bool) else _Type.INTEGER
            return abi.Value(kind, integer=int(value))
        if isinstance(value, str | bytes | Integral):
            text = value if isinstance(value, bytes) else str(value).encode()
            return abi.Value(_Type.STRING, text=text, length=len(text))
        if isinstance(value, Real):
            return abi.Value(_Type.NUMBER, number=float(value))
        if not isinstance(value, Iterable):
            text = ascii(value).encode()
            return abi.Value(_Type.OTHER, text=text, length=len(text))
        # transformers also takes sequence_bias as a dictionary from tuples.
        if isinstance(value, Mapping) and any(isinstance(key, tuple) for key in value):
            value = value.items()
        self.containers.append(value)
        kind = _Type.OBJECT if isinstance(value, Mapping) else _Type.LIST
        return abi.Value(kind, handle=len(self.containers) - 1)


def _c_string(text: str) -> bytes:
    if "\0" in text:
        raise SamplerError(Status.SETTING, f"{text!r} contains a NUL")
    return text.encode()
