"""Log-probabilities, as a draw reports them."""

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
