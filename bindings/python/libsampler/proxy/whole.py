"""Between a stream of chunks and the one object that a client gets if it asks for no stream."""

import json
from typing import Any

from . import chunks, sse
from .chunks import Json

# The strings that come in pieces. Any other is repeated whole, if at all.
_TEXTS = {"text", "content", "refusal", "arguments", *chunks.THOUGHT_KEYS}


class _Text(list[str]):
    pass


def as_stream(whole: Json) -> bytes:
    choices = [
        {"delta" if key == "message" else key: value for key, value in choice.items()}
        for choice in whole["choices"]
    ]
    for choice in choices:
        for index, call in enumerate((choice.get("delta") or {}).get("tool_calls") or ()):
            call["index"] = index
    return sse.encode(whole | {"choices": choices}) + sse.encode(sse.DONE)


class Joiner:
    """Reads events as a client would, and keeps the fields that it does not know."""

    def __init__(self, longest: int) -> None:
        self._splitter = sse.Splitter(longest)
        self._top: Json = {}
        self._choices: dict[int, Json] = {}
        self._calls: dict[int, list[Json]] = {}

    def feed(self, events: bytes) -> None:
        for _, data in self._splitter.feed(events) + self._splitter.end():
            if data and chunks.read(data):
                chunk = chunks.load(data)
                for choice in chunk.pop("choices", None) or ():
                    self._add_choice(choice)
                self._top |= {
                    key: value
                    for key, value in chunk.items()
                    if value is not None or key not in self._top
                }

    def result(self) -> Json:
        choices = [self._whole_choice(index) for index in sorted(self._choices)]
        kind = self._top.get("object")
        whole = self._top | {"choices": choices}
        return whole | {"object": kind.removesuffix(".chunk")} if isinstance(kind, str) else whole

    def _add_choice(self, choice: Json) -> None:
        index = choice.get("index") or 0
        calls = self._calls.setdefault(index, [])
        for piece in (choice.get("delta") or {}).pop("tool_calls", None) or ():
            _merge(_call_for(calls, piece), piece)
        _merge(self._choices.setdefault(index, {}), choice)

    def _whole_choice(self, index: int) -> Json:
        choice: Json = _joined(self._choices[index])
        if "delta" not in choice:
            return choice
        calls = _joined(self._calls[index])
        for call in calls:
            call.pop("index", None)
        if "libsampler" in choice and choice["finish_reason"] == "length":
            calls = [call for call in calls if _is_complete(call)]
        message = {"role": "assistant", "content": None} | (choice.pop("delta") or {})
        if calls:
            message["tool_calls"] = calls
        else:
            message["content"] = message["content"] or ""
        if "stop_reason" in choice:  # vLLM, whose clients count on this key
            message.setdefault("reasoning", None)
        return choice | {"message": message}


def _call_for(calls: list[Json], piece: Json) -> Json:
    """The call that a piece goes on. Some servers number every call 0, or none, so ids count."""
    for call in reversed(calls):
        if call.get("index") == piece.get("index"):
            if piece.get("id") in (None, "", call.get("id")):
                return call
            break
    calls.append({})
    return calls[-1]


def _is_complete(call: Json) -> bool:
    arguments = (call.get("function") or {}).get("arguments") or ""
    try:
        return not isinstance(arguments, str) or json.loads(arguments) is not None
    except (ValueError, RecursionError):
        return False


def _merge(whole: Json, piece: Json) -> None:
    for key, value in piece.items():
        old = whole.get(key)
        if key == "content" and list in (type(old), type(value)):
            whole[key] = _as_parts(old)
            whole[key] += _as_parts(value)
        elif key == "name" and isinstance(value, str) and isinstance(old, str) and value != old:
            whole[key] = old + value  # a server sends it once, in pieces, or whole each time
        elif isinstance(value, dict):
            whole[key] = old = old if isinstance(old, dict) else {}
            _merge(old, value)
        elif isinstance(value, str) and key in _TEXTS:
            whole[key] = old = old if isinstance(old, _Text) else _Text()
            old.append(value)
        elif isinstance(value, list) and type(old) is list:
            old += value
        elif value not in (None, "") or old is None:
            whole[key] = value


def _as_parts(content: Any) -> list[Any]:
    """Mistral's API streams a thought as a list of parts, and then the answer as strings."""
    if type(content) is list:
        return content
    text = _joined(content)
    return [{"type": "text", "text": text}] if text else []


def _joined(value: Any) -> Any:
    if isinstance(value, _Text):
        return "".join(value)
    if isinstance(value, dict):
        return {key: _joined(item) for key, item in value.items()}
    return [_joined(item) for item in value] if isinstance(value, list) else value
