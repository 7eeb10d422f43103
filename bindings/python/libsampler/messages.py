"""Reads a chat message, in OpenAI's shape or Anthropic's, as roles and text."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from .native import SamplerError, Status

Parts = list[tuple[str, str]]  # each with its span

_ROLES = {
    "assistant": "assistant",
    "model": "assistant",
    "system": "system",
    "developer": "system",
    "tool": "tool",
    "function": "tool",
}
_TEXT_FIELDS = {"text": "answer", "refusal": "answer", "thinking": "reasoning"}


def message_parts(message: Any, where: str = "message") -> list[tuple[str, Parts]]:
    """A role with its text. Tools' results inside a user's message come first, as a tool's.

    An unknown role is a user's. Images and other parts without text are passed over.
    """
    message = _object(message, where)
    role = _ROLES.get(_text(message.get("role"), f"{where}.role").lower(), "user")
    field = "reasoning_content" if message.get("reasoning_content") else "reasoning"
    parts = [("reasoning", _text(message.get(field), f"{where}.{field}"))]
    parts += _content(message.get("content"), f"{where}.content")
    parts += [("answer", _text(message.get("refusal"), f"{where}.refusal"))]
    for index, call in enumerate(_list(message.get("tool_calls"), f"{where}.tool_calls")):
        parts += _call(call, f"{where}.tool_calls[{index}]")
    if message.get("function_call") is not None:
        parts += _call(message["function_call"], f"{where}.function_call")

    own = [(span, text) for span, text in parts if text and span != "result"]
    results = [("answer", text) for span, text in parts if span == "result"]
    if not results:
        return [(role, own)]
    return [("tool", results), (role, own)] if own else [("tool", results)]


def _content(content: Any, where: str, *, is_nested: bool = False) -> Iterator[tuple[str, str]]:
    """A tool's result has the span "result"."""
    if content is None or isinstance(content, str):
        yield "answer", content or ""
        return
    for index, item in enumerate(_list(content, where)):
        here = f"{where}[{index}]"
        part = {"text": item} if isinstance(item, str) else _object(item, here)
        if part.get("type") == "tool_use":
            yield from _call(part, here)
        elif part.get("type") == "tool_result" and not is_nested:
            inner = _content(part.get("content"), f"{here}.content", is_nested=True)
            yield from (("result", text) for _, text in inner)
        for field, span in _TEXT_FIELDS.items():
            if part.get(field) is not None and not is_nested and isinstance(part[field], list):
                # Mistral's thinking is itself a list of parts.
                inner = _content(part[field], f"{here}.{field}", is_nested=True)
                yield from ((span, text) for _, text in inner)
            elif part.get(field) is not None:
                yield span, _text(part[field], f"{here}.{field}")


def _call(call: Any, where: str) -> Parts:
    """The id is left out: it differs between calls that are the same."""
    call = _object(call, where)
    for kind in ("function", "custom"):
        if call.get(kind) is not None:
            call, where = _object(call[kind], f"{where}.{kind}"), f"{where}.{kind}"
    arguments = call.get("arguments", call.get("input"))
    if arguments is not None and not isinstance(arguments, str):
        try:
            arguments = json.dumps(arguments, ensure_ascii=False)
        except (TypeError, ValueError, RecursionError):
            raise _malformed(f"{where}.arguments", "JSON", arguments) from None
    return [("tool_call", _text(call.get("name"), f"{where}.name")), ("tool_call", arguments or "")]


def _object(value: Any, where: str) -> Mapping[str, Any]:
    if hasattr(value, "model_dump"):  # a client library's pydantic object
        value = value.model_dump()
    if not isinstance(value, Mapping):
        raise _malformed(where, "an object", value)
    return value


def _list(value: Any, where: str) -> list[Any]:
    if value is not None and not isinstance(value, list | tuple):
        raise _malformed(where, "a list", value)
    return list(value or ())


def _text(value: Any, where: str) -> str:
    if value is not None and not isinstance(value, str):
        raise _malformed(where, "a string", value)
    return value or ""


def _malformed(where: str, expected: str, value: Any) -> SamplerError:
    return SamplerError(Status.ARGUMENT, f"{where} must be {expected}, not {type(value).__name__}")
