"""Log-probabilities: the C structs that ask for them, and what Python is given back."""

import ctypes
from collections.abc import Iterable
from dataclasses import dataclass, field

from . import abi
from .chain import Chain
from .native import call, token_array, unsigned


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


def ask_logprobs(chain: Chain, top: int, scored: Iterable[int]) -> abi.Logprobs:
    top = min(unsigned(top, "top"), chain.vocab.size)
    ids = token_array(scored)
    return abi.Logprobs(
        top_capacity=top,
        top_ids=(ctypes.c_int32 * top)(),
        top_logprobs=(ctypes.c_double * top)(),
        scored_ids=ids,
        scored_count=len(ids),
        scored_logprobs=(ctypes.c_double * len(ids))(),
        scored_ranks=(ctypes.c_size_t * len(ids))(),
    )


def ask_details(chain: Chain, top: int, scored: Iterable[int]) -> abi.Details:
    ids = list(scored)
    kept = (ctypes.c_size_t * call("sampler_chain_stage_count", chain.handle))()
    return abi.Details(
        raw_logprobs=ctypes.pointer(ask_logprobs(chain, top, ids)),
        final_logprobs=ctypes.pointer(ask_logprobs(chain, top, ids)),
        kept=kept,
        kept_count=len(kept),
    )


def read_scores(report: abi.Logprobs) -> list[Score]:
    return [
        Score(report.scored_ids[i], report.scored_logprobs[i], report.scored_ranks[i])
        for i in range(report.scored_count)
    ]


def _read_top(report: abi.Logprobs) -> list[tuple[int, float]]:
    return [(report.top_ids[i], report.top_logprobs[i]) for i in range(report.top_count)]


def read_details(token: int, details: abi.Details) -> Details:
    raw, final = details.raw_logprobs.contents, details.final_logprobs.contents
    return Details(
        token,
        details.kept[: details.kept_count],
        raw.token_logprob,
        final.token_logprob,
        _read_top(raw),
        _read_top(final),
        read_scores(raw),
        read_scores(final),
    )
