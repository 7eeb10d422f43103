"""Server-sent events: splitting a stream into them, and writing them."""

import json
import re
from typing import Any

DONE = b"[DONE]"
_ONE_LINE = re.compile(rb"data: (.*)\n\n").fullmatch
_CARRIAGE_RETURN = ord("\r")

# An event's bytes as they came, and its data, which a comment does not have.
Event = tuple[bytes, bytes | None]


class EventTooLong(Exception):
    pass


def encode(data: Any) -> bytes:
    text = data if data is DONE else json.dumps(data, separators=(",", ":")).encode()
    return b"data: %b\n\n" % text


class Splitter:
    """Takes a stream in any pieces, and loses no byte of it."""

    def __init__(self, longest: int) -> None:
        self._longest = longest
        self._pending = bytearray()  # the event that has begun
        self._line_start = 0  # where its unfinished line begins

    def feed(self, data: bytes) -> list[Event]:
        pending = self._pending
        # Nearly every read is one whole event of one line.
        if not pending and (match := _ONE_LINE(data)) and _CARRIAGE_RETURN not in data:
            return [(data, match[1])]

        if pending.endswith(b"\r"):  # it was not yet known whether a line feed belongs to it
            data = b"\r" + data
            del pending[-1]
        events = []
        lines = data.splitlines(keepends=True)
        for number, line in enumerate(lines, 1):
            is_blank = len(pending) == self._line_start and line[0] in b"\r\n"
            pending += line
            if line.endswith(b"\n") or number < len(lines):
                if is_blank:
                    events.append(self._take())
                self._line_start = len(pending)
        if len(pending) > self._longest:
            raise EventTooLong
        return events

    def end(self) -> list[Event]:
        """The last event, if its lines are whole and only the blank one is missing."""
        if not self._pending.endswith((b"\n", b"\r", DONE)):
            return []
        raw, data = self._take()
        return [(raw if raw.endswith(b"\r\r") else raw.rstrip(b"\r\n") + b"\n\n", data)]

    def _take(self) -> Event:
        raw = bytes(self._pending)
        self._pending.clear()
        lines = raw.removeprefix(b"\xef\xbb\xbf").splitlines()
        data = [line[5:].removeprefix(b" ") for line in lines if line.startswith(b"data:")]
        return raw, b"\n".join(data) if data else None
