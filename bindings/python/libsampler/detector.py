"""Loop reports, and the detector on its own."""

import ctypes
import enum
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from . import abi
from .chain import Chain
from .native import Handle, call, token_array, token_id, unsigned

_RULES = {1: "pattern", 2: "consecutive", 3: "ngram", 4: "auto"}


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


def read_loop(pointer: Any) -> Loop | None:
    return convert_loop(pointer.contents) if pointer else None


def convert_loop(loop: Any) -> Loop:
    rule = _RULES.get(loop.rule, str(loop.rule))
    return Loop(loop.start, loop.period, loop.count, loop.keep, loop.found_at, rule, loop.exact)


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


def convert_details(details: Any) -> LoopDetails:
    offsets = details.start_byte, details.keep_byte, details.found_byte
    evidence = Evidence(details.evidence)
    return LoopDetails(convert_loop(details.loop), *offsets, evidence, details.score)


@dataclass(frozen=True)
class Escape:
    """One try at leaving a loop. See sampler_escape in the header."""

    loop: Loop
    resumed_at: int


class Detector:
    """A chain's loop detectors, for tokens that were sampled elsewhere."""

    def __init__(self, chain: Chain) -> None:
        self.handle = Handle(
            "sampler_detector_create",
            chain.handle,
            destroy="sampler_detector_destroy",
            parent=chain,
        )

    def set_prompt(self, tokens: Iterable[int]) -> None:
        """Starts afresh, with the prompt that the next outputs answer."""
        ids = token_array(tokens)
        call("sampler_detector_set_prompt", self.handle, ids, len(ids))

    def accept(self, token: int) -> None:
        call("sampler_detector_accept", self.handle, token_id(token))

    def rewind(self, count: int) -> None:
        call("sampler_detector_rewind", self.handle, unsigned(count, "count"))

    def reset(self) -> None:
        call("sampler_detector_reset", self.handle)

    @property
    def loop(self) -> Loop | None:
        return read_loop(call("sampler_detector_report", self.handle))

    @property
    def details(self) -> LoopDetails | None:
        pointer = call("sampler_detector_details", self.handle)
        return convert_details(pointer.contents) if pointer else None

    @property
    def score(self) -> int:
        """Of the output as it now ends. From 100 it is evidence of a loop."""
        return int(call("sampler_detector_score", self.handle))

    @property
    def evidence(self) -> Evidence:
        return Evidence(call("sampler_detector_evidence", self.handle))

    def scan(self, tokens: Iterable[int]) -> Loop | None:
        """Starts afresh, with the same prompt, and accepts a whole output."""
        ids, loop = token_array(tokens), ctypes.POINTER(abi.Loop)()
        call("sampler_detector_scan", self.handle, ids, len(ids), ctypes.byref(loop))
        return read_loop(loop)
