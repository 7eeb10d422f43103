"""What the guard reads of a chunk of chat completions or completions. All else passes unread."""

import json
from typing import Any, Literal

import msgspec

Json = dict[str, Any]
Span = Literal["answer", "reasoning", "tool_call"]

# Text, and where in its choice it lies: a key of the delta, "text", or a tool call's number.
Piece = tuple[Span, str | int, str]

THOUGHT_KEYS = ("reasoning_content", "reasoning")
NATURAL_ENDS = ("stop", "tool_calls", "function_call")


class Function(msgspec.Struct, gc=False):
    name: str | None = None
    arguments: Any = None


class ToolCall(msgspec.Struct, gc=False):
    function: Function | None = None

    def text(self) -> str:
        if self.function is None:
            return ""
        arguments = self.function.arguments or ""
        name = self.function.name or ""
        return name + (arguments if type(arguments) is str else json.dumps(arguments))


class Delta(msgspec.Struct, gc=False):
    content: Any = None
    reasoning_content: Any = None
    reasoning: Any = None
    tool_calls: list[ToolCall] | None = None


class Choice(msgspec.Struct, gc=False):
    index: int | None = None
    delta: Delta | None = None
    text: str | None = None
    finish_reason: str | None = None

    def pieces(self) -> list[Piece]:
        delta = self.delta
        if delta is None:
            return [("answer", "text", self.text)] if self.text else []
        pieces: list[Piece] = []
        # A server that sends a thought under both keys sends the same one.
        if (thought := delta.reasoning_content or delta.reasoning) and type(thought) is str:
            pieces.append(("reasoning", THOUGHT_KEYS[not delta.reasoning_content], thought))
        if delta.content and type(delta.content) is str:
            pieces.append(("answer", "content", delta.content))
        if delta.tool_calls:
            pieces += [("tool_call", at, call.text()) for at, call in enumerate(delta.tool_calls)]
        return pieces


class Chunk(msgspec.Struct, gc=False):
    choices: list[Choice] | None = None
    usage: Json | None = None
    error: Any = None


_decode = msgspec.json.Decoder(Chunk).decode


def read(data: bytes) -> Chunk | None:
    """None for an event that is no chunk."""
    try:
        return _decode(data)
    except (ValueError, RecursionError):
        pass
    try:  # Servers do write what strict JSON forbids: -Infinity, and halves of a surrogate pair.
        return msgspec.convert(load(data), Chunk)
    except (ValueError, RecursionError):
        return None


def load(data: bytes) -> Any:
    """All of a chunk, to be changed or joined."""
    return json.loads(data.decode(errors="replace"))


def utf8(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def shorten(choice: Json, pieces: list[Piece], length: int) -> None:
    """Leaves a choice the first `length` bytes of its pieces, and only whole pieces of calls."""
    delta = choice.get("delta") or {}
    for span, place, text in pieces:
        whole = utf8(text)
        kept = whole[: max(length, 0)].decode(errors="ignore")
        length -= len(whole)
        if length >= 0:
            continue
        if isinstance(place, int):
            del delta["tool_calls"][place:]
        elif span == "reasoning":
            delta.update({key: kept for key in THOUGHT_KEYS if delta.get(key)})
        else:
            (choice if place == "text" else delta)[place] = kept
    if not delta.get("tool_calls"):
        delta.pop("tool_calls", None)
    # These describe the tokens of the whole chunk.
    choice.update({key: None for key in ("logprobs", "token_ids") if key in choice})
