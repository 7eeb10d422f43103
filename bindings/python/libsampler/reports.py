"""What a draw and a step report."""

from collections.abc import Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Score:
    token: int
    logprob: float  # -inf for a token that is out
    rank: int  # 1 for the most likely, and 0 for a token that is out


@dataclass(frozen=True)
class Details:
    token: int
    kept: list[int]  # how many candidates each stage left
    raw_logprob: float  # the token's, in the model's row
    final_logprob: float  # the token's, after the chain
    raw_top: list[tuple[int, float]]  # (id, log-probability), the most likely first
    final_top: list[tuple[int, float]]
    raw_scores: list[Score] = field(default_factory=list)  # of the tokens that were named
    final_scores: list[Score] = field(default_factory=list)


@dataclass(slots=True)
class TokenLogprob:
    """A token of the text, in the model's own row. `top` pairs ids with log-probabilities."""

    token: int
    logprob: float
    top: list[tuple[int, float]]


@dataclass(slots=True)
class Step:
    token: int | None  # the one that was drawn, which a rewind may have taken back
    spans: list[tuple[str, str]]  # new safe text, each with answer, reasoning or tool_call
    logprobs: Sequence[TokenLogprob]  # of the tokens that this text completes
    finish: str | None
    rewound: int  # how many tokens were taken back; the next row must follow `sampler.history`

    @property
    def text(self) -> str:
        """What is new of the answer."""
        return "".join(text for kind, text in self.spans if kind == "answer")
