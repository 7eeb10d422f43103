"""The replies in one line of a log, and the conversation that each of them follows."""

import contextlib
import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from ..messages import message_parts
from ..proxy import sse
from ..proxy.chunks import NATURAL_ENDS, Json, utf8
from ..proxy.conversation import BYTES_PER_TOKEN, messages_of
from ..proxy.whole import Joiner
from .lines import LONGEST_LINE, BadLine


@dataclass
class Reply:
    name: str
    parts: list[tuple[Any, bytes]]  # each with its span
    finish: str | None = None
    counted_tokens: float | None = None  # by the server
    length: int = field(init=False)

    def __post_init__(self) -> None:
        self.length = sum(len(text) for _, text in self.parts)

    @property
    def has_ended(self) -> bool:
        return self.finish in NATURAL_ENDS

    @property
    def tokens(self) -> float:
        return self.length / BYTES_PER_TOKEN if self.counted_tokens is None else self.counted_tokens


# Messages to add to the conversation, and then the replies to it as it stands.
Turn = tuple[list[Any], list[Reply]]


def read_turns(record: Json, fallback_name: str) -> tuple[str, Iterator[Turn]]:
    """The record's name, and its turns."""
    if record.get("response") is None:
        if not isinstance(record.get("messages"), list):
            raise BadLine("it has neither `request` and `response`, nor a list of `messages`")
        name = _name_in(record) or fallback_name
        return name, _turns_of_conversation(record, name)

    request, response = _unwrapped(record.get("request", record)), _response(record["response"])
    if not isinstance(request, dict) or not request.keys() & {"messages", "prompt"}:
        raise BadLine("its request has neither `messages` nor a `prompt`")
    name = _name_in(record) or _name_in(response) or fallback_name
    return name, iter([(messages_of(request), _choices(response, name))])


def _name_in(record: Json) -> str | None:
    names = (record.get(key) for key in ("custom_id", "id", "request_id"))
    return next((str(name) for name in names if isinstance(name, str | int)), None)


def _unwrapped(value: Any) -> Any:
    """Logs often hold a body as its text, and batch files hold it under `body`."""
    if isinstance(value, dict):
        value = value.get("body", value)
    return json.loads(value) if isinstance(value, str) and value.lstrip()[:1] == "{" else value


def _response(given: Any) -> Json:
    """A whole reply, or a stream as a list of chunks or as the text of its events."""
    response = _unwrapped(given)
    if isinstance(response, list | str):
        joiner = Joiner(4 * LONGEST_LINE)
        for event in [utf8(response)] if isinstance(response, str) else map(sse.encode, response):
            joiner.feed(event + b"\n\n")
        response = joiner.result()
    choices = response.get("choices") if isinstance(response, dict) else None
    if not (choices and isinstance(choices, list) and all(type(each) is dict for each in choices)):
        raise BadLine("its response has no `choices`")
    return dict(response)


def _choices(response: Json, name: str) -> list[Reply]:
    replies = []
    for number, choice in enumerate(response["choices"]):
        if not choice.keys() & {"message", "text"}:
            raise BadLine("a choice has neither a `message` nor a `text`")
        message = choice.get("message") or {"content": choice.get("text")}
        own_name = f"{name} choice {number}" if len(response["choices"]) > 1 else name
        replies.append(Reply(own_name, _parts(message), choice.get("finish_reason")))

    length = sum(reply.length for reply in replies)
    with contextlib.suppress(LookupError, TypeError, ValueError, ArithmeticError):
        tokens = int(float(response["usage"]["completion_tokens"]))  # exports write 12.0 or "12"
        for reply in replies if tokens > 0 else ():
            reply.counted_tokens = tokens * reply.length / length
    return replies


def _turns_of_conversation(record: Json, name: str) -> Iterator[Turn]:
    own = record["messages"]
    messages = messages_of(record)
    unread, first = 0, len(messages) - len(own)  # the tools come first, as one more message
    has_reply = False
    for at, message in enumerate(own):
        if message_parts(message, f"messages[{at}]")[-1][0] == "assistant":
            finish = record.get("finish_reason") if at == len(own) - 1 else None
            reply = Reply(f"{name} messages[{at}]", _parts(message), finish)
            yield messages[unread : first + at], [reply]
            unread, has_reply = first + at, True
    if not has_reply:
        raise BadLine("it has no `response`, and none of its `messages` is an assistant's")
    yield messages[unread:], []


def _parts(message: Json) -> list[tuple[Any, bytes]]:
    parts = message_parts(message | {"role": "assistant"})
    return [(span, utf8(text)) for _, texts in parts for span, text in texts]
