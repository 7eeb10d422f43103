"""What the proxy's detector makes of each logged reply."""

from dataclasses import dataclass
from typing import Any

from .. import Loop, TextDetector
from ..proxy.chunks import Json
from .records import Reply, read_turns

_SCORES = 400  # along one reply, at most


@dataclass
class Cut:
    reply: Reply
    loop: Loop
    shown: int  # how many bytes the reader would have seen
    end: int  # of the loop: that of its thought, or of the reply
    scores: list[tuple[int, int]]  # by offset

    def tokens_from(self, offset: int) -> float:
        return self.reply.tokens * max(self.end - offset, 0) / self.reply.length


@dataclass
class Verdict:
    """On one line."""

    name: str
    replies: list[Reply]
    cuts: list[Cut]
    stuck_at: int | None


def judge(record: Json, fallback_name: str, patience: Any, with_scores: bool) -> Verdict:
    name, turns = read_turns(record, fallback_name)
    conversation = TextDetector(patience=patience, find_stuck=True, offsets_only=True)
    verdict, read = Verdict(name, [], [], None), []
    for messages, replies in turns:
        conversation.add_messages(messages)
        read += messages
        verdict.replies += replies
        for reply in replies:
            # The next turn's messages discard a reply, but the next choice would go on from it.
            detector = conversation.clone() if len(replies) > 1 else conversation
            if loop := _find_loop(detector, reply):
                scores = _scores(read, patience, reply) if with_scores else []
                cut = Cut(reply, loop, detector.safe_length, _end_of(loop, reply), scores)
                verdict.cuts.append(cut)
    # A request repeats its whole conversation, so only its last step is its own.
    if conversation.is_stuck or record.get("response") is None:
        verdict.stuck_at = conversation.stuck_at
    return verdict


def _find_loop(detector: TextDetector, reply: Reply) -> Loop | None:
    for span, text in reply.parts:
        detector.feed(text, span)
    detector.finish(was_cut=reply.finish is not None and not reply.has_ended)
    return detector.stopped


def _end_of(loop: Loop, reply: Reply) -> int:
    if loop.span != "reasoning":
        return reply.length
    return sum(len(text) for span, text in reply.parts if span == "reasoning")


def _scores(messages: list[Any], patience: Any, reply: Reply) -> list[tuple[int, int]]:
    detector = TextDetector(messages, action="report", patience=patience, offsets_only=True)
    stride, scores = max(reply.length // _SCORES, 16), []
    for span, text in reply.parts:
        for start in range(0, len(text), stride):
            detector.feed(text[start : start + stride], span)
            scores.append((detector.length, detector.score))
    return scores
