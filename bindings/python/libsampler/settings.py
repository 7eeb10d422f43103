"""Layers of settings, and the table of what can be set."""

import itertools
import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

from . import _core
from .native import SamplerError, Status

Settings = Mapping[str, Any]
LayerSource: TypeAlias = "Settings | Layer | str | bytes | None"

_TYPES = ("number", "integer", "flag", "choice", "string", "id_set", "list", "biases", "object")
STAGE_ROLES = ("none", "ban", "penalty", "filter", "temperature", "adaptive", "custom")


class Request(dict[str, Any]):
    """A whole request body or preset. A key that is no setting is a warning or is passed over."""

    @classmethod
    def of(cls, body: Any) -> "Request":
        """From a mapping, or from its JSON text."""
        if isinstance(body, str | bytes | bytearray):
            try:
                text = body if isinstance(body, str) else body.decode()
                body = json.loads(text.removeprefix("\ufeff"), object_pairs_hook=_without_repeats)
            except (ValueError, RecursionError) as fault:
                raise SamplerError(Status.SETTING, f"the JSON cannot be read: {fault}") from None
        if not isinstance(body, Mapping):
            kind = type(body).__name__
            raise SamplerError(Status.SETTING, f"settings come as an object, not as {kind}")
        return cls(body)


class Layer(_core.Layer):
    """Settings that have been read, from a mapping, `name=value` pairs or a JSON object's text.

    Every key must name a setting, except in a `Request` and in JSON. A value of None is absent.
    """

    def __init__(self, source: LayerSource = None) -> None:
        if isinstance(source, Layer):
            super().__init__()
            self.merge(source)
        elif source is None or isinstance(source, Request):
            super().__init__(source)
        elif isinstance(source, str) and not source.lstrip("\ufeff \t\r\n").startswith("{"):
            super().__init__(source)  # pairs
        elif isinstance(source, Mapping):
            super().__init__(_checked(source))
        else:
            super().__init__(Request.of(source))

    def __contains__(self, name: str) -> bool:
        return bool(self.format(name))

    def get(self, name: str, default: Any = None) -> Any:
        """A setting's value, as JSON would give it."""
        text = self.format(name)
        try:
            return json.loads(text) if text else default
        except ValueError:
            raise SamplerError(Status.SETTING, f"{name} holds bytes that are not UTF-8") from None

    def to_dict(self) -> dict[str, Any]:
        """The values that are present. It reads back the same, also as JSON."""
        return {info.name: self.get(info.name) for info in setting_table() if info.name in self}

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.to_dict(),), self.warnings

    def __setstate__(self, warnings: list[str]) -> None:
        for warning in warnings:
            if warning not in self.warnings:
                self.add_warning(warning)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """As in the C library, since a proxy may have checked the other value."""
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise ValueError(f"the key {key[:80]!a} comes twice")
        found[key] = value
    return found


def _checked(settings: Settings) -> Settings:
    """Refuses an unknown name, and keeps the last of two names for one setting."""
    scratch = _core.Layer()
    last: dict[object, tuple[str, Any]] = {}
    for name, value in settings.items():
        if value is not None:
            scratch.set(name, None)
            setting = name if "." in name else _core.setting_find(name)
            last[setting] = name, _bools_as_numbers(name, value)
    return dict(last.values())


def _bools_as_numbers(name: str, value: Any) -> Any:
    """In Python a bool is a number too, as in mirostat=False. Only a bias of False is a ban."""
    if name == "logit_bias" and isinstance(value, Mapping):
        return {token: 1 if bias is True else bias for token, bias in value.items()}
    return int(value) if isinstance(value, bool) else value


@dataclass(frozen=True)
class SettingInfo:
    """A row of the table in docs/settings.md."""

    name: str
    aliases: tuple[str, ...]
    group: str  # a stage's name, or chain, stopping, loops or spans
    values: str
    default: str
    help: str
    type: str
    role: str = "none"  # of the setting's stage, as in `Chain.stage_roles`


def _info(row: tuple[str, str, str, str, str, str, int, int]) -> SettingInfo:
    return SettingInfo(
        row[0], tuple(row[1].split()), *row[2:6], _TYPES[row[6]], STAGE_ROLES[row[7]]
    )


def setting_table() -> list[SettingInfo]:
    rows = itertools.takewhile(bool, map(_core.setting_at, itertools.count()))
    return [_info(row) for row in rows if row]


def find_setting(name: str) -> SettingInfo | None:
    """By its name or any alias."""
    row = _core.setting_find(name)
    return _info(row) if row else None
