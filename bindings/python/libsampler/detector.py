"""Loop reports, and the detector on its own."""

import enum
from dataclasses import dataclass
from typing import Any

from . import _core


class Evidence(enum.IntFlag):
    """What `auto` sees: a kind of repeat, and reasons for and against. See sampler_evidence."""

    VERBATIM = 0x1
    NUMBERED = 0x2
    PHRASES = 0x4
    BLANKS = 0x8
    SCORE = 0x100
    LENGTH = 0x200
    RARE_WORDS = 0x400
    MIXED_SCRIPTS = 0x800
    FEW_COPIES = 0x10000
    USES_PROMPT = 0x20000
    ASKED_FOR = 0x40000
    PATIENCE = 0x80000
    CHANGING = 0x100000


@dataclass(frozen=True)
class Loop:
    """A loop that was found, in tokens of the output, or in bytes for a TextDetector.

    See sampler_loop in the header.
    """

    start: int
    period: int
    count: int
    keep: int
    found_at: int
    rule: str  # pattern, consecutive, ngram or auto
    exact: bool
    kind: str = "repeat"  # or paraphrase, word_salad or garbage
    span: str = "answer"
    action: str = "reported"  # or stopped, escaped or closed_thought
    resumed_at: int = 0
    start_byte: int = 0
    keep_byte: int = 0
    found_byte: int = 0
    evidence: Evidence = Evidence(0)
    score: int = 0

    def __setstate__(self, state: dict[str, Any]) -> None:
        """In pickles of 0.2.0, a LoopDetails or an Escape holds a Loop of seven fields."""
        if "loop" in state:
            action = "escaped" if "resumed_at" in state else "reported"
            state = vars(state.pop("loop")) | {"action": action} | state
        vars(self).update({"resumed_at": state["found_at"]} | state)


LoopDetails = Escape = Loop  # the names in those pickles


class Detector(_core.Detector):
    """A chain's loop detectors, for tokens that were sampled elsewhere."""

    def clone(self) -> "Detector":
        clone = type(self).__new__(type(self))
        _core.Detector.__init__(clone, self)
        vars(clone).update(vars(self))
        return clone

    __copy__ = clone
