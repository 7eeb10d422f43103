"""One stream from the upstream, less its loops.

Each event's text goes to its choice's detector, and the event itself waits in one queue until that
text is safe. Then its bytes go on as they came, so a sound reply arrives unchanged:

    the choice's text   |--------- safe ---------|------ held ------|
    its events            sent   sent   sent   waiting  waiting  waiting

If the suspicion passes, the safe length catches up and the queue empties. If it is a loop, the safe
length is final: the event that straddles it is shortened, and the choice's later ones are dropped.
A reply that was changed is not ended here. The exchange writes its finish, usage and [DONE].
"""

from collections import deque

from .. import Loop, TextDetector
from . import chunks, sse
from .chunks import Json, Piece
from .conversation import BYTES_PER_TOKEN

_IDENTITY = ("id", "object", "created", "model", "system_fingerprint")


class Choice:
    __slots__ = ("answer_start", "chunk_count", "detector", "finish", "loop", "text", "thought_key")

    def __init__(self, detector: TextDetector) -> None:
        self.detector = detector
        self.text = bytearray()  # all that the detector was fed
        self.chunk_count = 0
        self.answer_start: int | None = None  # of its first answer or call that is not blank
        self.thought_key = ""
        self.finish: str | None = None  # the upstream's
        self.loop: Loop | None = None

    def read(self, pieces: list[Piece], finish: str | None) -> bool:
        """Returns whether any of its text is now held back."""
        self.chunk_count += len(pieces)
        held = 0
        if not (self.loop or self.finish):
            for span, place, text in pieces:
                if span == "reasoning":
                    self.thought_key = str(place)
                elif self.answer_start is None and text.strip():
                    self.answer_start = len(self.text)
                data = text.encode("utf-8", "surrogatepass")
                self.text += data
                held = self.detector.feed(data, span)
        if finish:
            self.finish = finish
            self.detector.finish(was_cut=finish not in chunks.NATURAL_ENDS)
        if held or finish:
            self.loop = self.detector.stopped
        return bool(held or self.loop)

    @property
    def shows_answer(self) -> bool:
        return self.answer_start is not None and self.answer_start < self.detector.safe_length

    @property
    def answers_after_loop(self) -> bool:
        return bool(self.loop and self.loop.span == "reasoning" and self.answer_start)

    def estimate_tokens(self, length: int | None = None) -> int:
        """In all its text, or in the first `length` bytes. A chunk is one token, unless long."""
        tokens = max(self.chunk_count, len(self.text) // (2 * BYTES_PER_TOKEN))
        return tokens if length is None else tokens * length // max(len(self.text), 1)


# One choice's part of an event: its pieces, and the offsets that they lie between. It has no
# start if the choice was cut before, and goes on upstream only because others do.
Part = tuple[Choice, list[Piece], int | None, int]


class Reply:
    """`follows` is the reply that was cut, if this one is the second attempt at it."""

    def __init__(
        self, prompt: TextDetector, choice_count: int, longest: int, follows: "Reply | None" = None
    ) -> None:
        self.choices: dict[int, Choice] = {}
        self.identity: Json = follows.identity if follows else {}  # what each chunk begins with
        self.usage: Json | None = None  # the upstream's latest
        self.error: bytes | None = None  # the data of an event that reported one
        self.is_changed = follows is not None
        self.is_done = False  # nothing more is wanted of the upstream
        self.has_ended = False  # it came to an end, and did not break off
        self._prompt = prompt
        self._choice_count = choice_count
        self._follows = follows
        self._splitter = sse.Splitter(longest)
        self._queue: deque[tuple[sse.Event, list[Part]]] = deque()

    def feed(self, data: bytes) -> bytes:
        """Returns what the client may now be sent."""
        safe = b""
        for event in self._splitter.feed(data):
            safe += self._read(event)
        return safe

    def end(self) -> bytes:
        """Once the upstream has stopped, for whatever reason: all that was held and is no loop."""
        safe = b"".join(map(self._read, self._splitter.end()))
        self.has_ended = self.error is None and (self.has_ended or self._all_choices_are_over())
        return safe + self._release_all()

    def _read(self, event: sse.Event) -> bytes:
        raw, data = event
        if self.is_done:
            return b""
        chunk = data and chunks.read(data)
        if not chunk:
            return self._read_other(event)
        assert data
        if chunk.error:
            self.error, self.is_done = data, True
            return b""
        if chunk.usage and chunk.usage.get("completion_tokens"):  # Ollama sends zeros on the way
            self.usage = chunk.usage
        if not chunk.choices:
            return b"" if self.is_changed and chunk.usage else self._enqueue(event, [])
        if not self.identity:
            first = chunks.load(data)
            self.identity = {key: first[key] for key in _IDENTITY if key in first}

        parts, must_wait = [], self.is_changed
        for given in chunk.choices:
            choice = self.choices.get(given.index or 0) or self._new_choice(given.index or 0)
            pieces, start = given.pieces(), None if choice.loop else len(choice.text)
            must_wait |= choice.read(pieces, given.finish_reason)
            parts.append((choice, pieces, start, len(choice.text)))
        if not (must_wait or self._queue):
            return raw

        self.is_changed |= any(part[0].loop for part in parts)
        if self.is_changed and self._all_choices_are_over():
            # If the upstream has finished by itself, its exact usage is about to come.
            self.is_done = not all(choice.finish for choice in self.choices.values())
        return self._enqueue(event, parts)

    def _read_other(self, event: sse.Event) -> bytes:
        raw, data = event
        if data is None and raw.startswith(b":"):
            return raw  # a comment keeps the connection alive, which cannot wait
        if data is None or data.strip() != sse.DONE:
            return self._enqueue(event, [])
        self.is_done = self.has_ended = True
        safe = self._release_all()
        return safe if self.is_changed else safe + raw

    def _new_choice(self, index: int) -> Choice:
        choice = self.choices[index] = Choice(self._prompt.clone())
        return choice

    def _all_choices_are_over(self) -> bool:
        return len(self.choices) >= self._choice_count and all(
            choice.finish or choice.loop for choice in self.choices.values()
        )

    def _enqueue(self, event: sse.Event, parts: list[Part]) -> bytes:
        self._queue.append((event, parts))
        return self._release()

    def _release_all(self) -> bytes:
        for choice in self.choices.values():
            choice.detector.finish()
            choice.loop = choice.loop or choice.detector.stopped
            self.is_changed |= choice.loop is not None
        return self._release()

    def _release(self) -> bytes:
        queue, safe = self._queue, []
        while queue:
            event, parts = queue[0]
            if any(not each.loop and end > each.detector.safe_length for each, _, _, end in parts):
                break
            queue.popleft()
            is_touched = parts and (self._follows or any(part[0].loop for part in parts))
            safe.append(self._rewrite(event, parts) if is_touched else event[0])
        return b"".join(safe)

    def _rewrite(self, event: sse.Event, parts: list[Part]) -> bytes:
        chunk = chunks.load(event[1] or b"") | self.identity
        kept = []
        for given, (choice, pieces, start, end) in zip(chunk["choices"], parts, strict=True):
            safe_length = choice.detector.safe_length
            if start is None or (choice.loop and end > safe_length and start >= safe_length):
                continue
            if choice.loop and end > safe_length:
                chunks.shorten(given, pieces, safe_length - start)
            if choice.loop or self._follows:
                given["finish_reason"] = None
                chunk.pop("usage", None)
            if self._follows:
                (given.get("delta") or {}).pop("role", None)
            kept.append(given)
        return sse.encode(chunk | {"choices": kept}) if kept else b""
