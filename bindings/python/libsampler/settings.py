"""A dict of settings, passed to the library by name. The library judges every name and value."""

import math
from collections.abc import Iterable, Mapping
from numbers import Integral, Real
from typing import Any

from .native import Handle, SamplerError, Status, call, token_array, token_id

Settings = Mapping[str, Any]


def create_settings(settings: Settings) -> Handle:
    handle = Handle(
        "sampler_settings_create", None, destroy="sampler_settings_destroy", parent=None
    )
    for name, value in settings.items():
        if value is not None:
            _set(handle, name, value)
    return handle


def _set(handle: Handle, name: str, value: Any) -> None:
    key = _c_string(name)
    if isinstance(value, Integral) and -(2**63) <= int(value) < 2**63:
        call("sampler_settings_set_integer", handle, key, int(value))
    elif isinstance(value, str | Integral):
        call("sampler_settings_set_string", handle, key, _c_string(str(value)))
    elif isinstance(value, Real):
        call("sampler_settings_set_number", handle, key, float(value))
    elif isinstance(value, Mapping) and name == "logit_bias":
        call("sampler_settings_set_empty", handle, key)
        for token, bias in value.items():
            _add_bias(handle, token, bias)
    elif isinstance(value, Iterable) and not isinstance(value, Mapping | bytes):
        _set_list(handle, name, list(value))
    else:
        raise SamplerError(Status.SETTING, f"{name!r} cannot be set to {value!r}")


def _add_bias(handle: Handle, token: int | str, bias: float) -> None:
    try:
        # JSON has only strings for keys, and `false` for a ban.
        token = token_id(int(token) if isinstance(token, str) else token)
        bias = -math.inf if bias is False else float(bias)
    except (TypeError, ValueError):
        message = f"'logit_bias' maps ids to numbers, not {token!r} to {bias!r}"
        raise SamplerError(Status.SETTING, message) from None
    call("sampler_settings_add_bias", handle, token, bias)


def _set_list(handle: Handle, name: str, entries: list[Any]) -> None:
    key = _c_string(name)
    if entries and _are_ids(entries):
        call("sampler_settings_set_ids", handle, key, token_array(entries), len(entries))
        return
    call("sampler_settings_set_empty", handle, key)
    for entry in entries:
        if isinstance(entry, str | bytes):
            data = entry.encode() if isinstance(entry, str) else entry
            call("sampler_settings_add_string", handle, key, data, len(data))
        elif isinstance(entry, list | tuple) and _are_ids(entry):
            call("sampler_settings_add_ids", handle, key, token_array(entry), len(entry))
        else:
            raise SamplerError(Status.SETTING, f"{name!r} cannot hold {entry!r}")


def _are_ids(entries: Iterable[object]) -> bool:
    return all(isinstance(entry, Integral) for entry in entries)


def _c_string(text: str) -> bytes:
    if "\0" in text:
        raise SamplerError(Status.SETTING, f"{text!r} contains a NUL")
    return text.encode()
