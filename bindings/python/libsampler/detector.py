"""Loop reports, and the detector on its own."""

import enum
from dataclasses import dataclass

from . import _core


@dataclass(frozen=True)
class Loop:
    """What a detector saw, counted in tokens of the output. See sampler_loop in the header."""

    start: int
    period: int
    count: int
    keep: int
    found_at: int
    rule: str
    exact: bool


class Evidence(enum.IntFlag):
    """What `auto` sees: a kind of repeat, and reasons for and against. See sampler_evidence."""

    VERBATIM = 0x1
    NUMBERED = 0x2
    PHRASES = 0x4
    BLANKS = 0x8
    SCORE = 0x100
    LENGTH = 0x200
    FEW_COPIES = 0x10000
    USES_PROMPT = 0x20000
    ASKED_FOR = 0x40000
    PATIENCE = 0x80000


@dataclass(frozen=True)
class LoopDetails:
    """A loop with its evidence and its place in the text. See sampler_loop_details."""

    loop: Loop
    start_byte: int
    keep_byte: int
    found_byte: int
    evidence: Evidence
    score: int


@dataclass(frozen=True)
class Escape:
    """One try at leaving a loop. See sampler_escape in the header."""

    loop: Loop
    resumed_at: int


class Detector(_core.Detector):
    """A chain's loop detectors, for tokens that were sampled elsewhere."""

    def clone(self) -> "Detector":
        clone = type(self).__new__(type(self))
        _core.Detector.__init__(clone, self)
        vars(clone).update(vars(self))
        return clone

    __copy__ = clone
