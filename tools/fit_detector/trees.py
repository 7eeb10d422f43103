"""Fits boosted trees to whole outputs.

A label belongs to an output and not to a place in it, and one block above the threshold is enough
to cut it. So a block's score is read as the log odds of firing there. A sound output then loses by
its chance of being cut anywhere, and a runaway by its chance of never being caught and by the
tokens that it is expected to waste first.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import lightgbm
import numpy as np
from traces import Array, Trace

DEPTH = 4
START = -7.0  # the log odds before the first tree
LEAF_SCALE = 100  # as in score.h
ENOUGH = 1000  # SAMPLER_LOOP_SCORE_ENOUGH on that scale
TREE = np.dtype([("features", "u1", 15), ("thresholds", "u1", 15), ("leaves", "i1", 16)])

PARAMETERS = {
    "max_depth": DEPTH,
    "num_leaves": 2**DEPTH,
    "learning_rate": 0.4,
    "lambda_l2": 6.0,
    "max_delta_step": 3.0,
    "min_sum_hessian_in_leaf": 0.5,
    "feature_fraction": 0.15,
    "bagging_fraction": 0.5,
    "bagging_freq": 1,
    "deterministic": True,
    "force_col_wise": True,
    "num_threads": 1,
    "seed": 1,
    "verbose": -1,
}


@dataclass(frozen=True)
class Costs:
    cut: float = 0
    missed: float = 0
    wasted: float = 0  # for the whole of an output's tokens


def costs_of(trace: Trace) -> Costs:
    sample = trace.sample
    share = 1 if sample.corpus == "generated" else 0.3 if sample.turns else 0.7
    if sample.is_runaway:
        if sample.corpus == "made" or sample.domain == "data":
            return Costs(missed=share, wasted=share / 2)
        return Costs(missed=2 * share, wasted=share * (0.5 if sample.corpus == "domains" else 2))
    if sample.corpus == "domains":
        return Costs(cut=share * (20 if sample.is_repetitive_pick else 8))
    # From ids alone, much of what is meant cannot be told from a loop, since no count can be read.
    return Costs(cut=share * (2 if trace.has_bytes else 0.5))


def fitted_rows(trace: Trace) -> Array:
    """Far into a runaway, one block is much like the next, so most are passed over."""
    if not trace.sample.is_runaway:
        return np.ones(len(trace.units), bool)
    in_loop = trace.share_left <= trace.loop_start
    rank = np.cumsum(in_loop)
    return np.asarray(in_loop & ((rank.max(initial=0) - rank) % (1 + rank // 32) == 0))


class Blocks:
    """The blocks of many outputs, end to end."""

    def __init__(self, traces: Sequence[Trace]) -> None:
        kept = [(trace, fitted_rows(trace)) for trace in traces]
        kept = [(trace, rows) for trace, rows in kept if rows.any()]
        self.features = np.concatenate([trace.features[rows] for trace, rows in kept])
        self._counts = np.array([rows.sum() for _, rows in kept])
        self._ends = np.cumsum(self._counts)
        cut, stake = [], []
        for trace, rows in kept:
            costs, left = costs_of(trace), trace.share_left[rows]
            cut.append((costs.cut, costs.missed if trace.saved is None else 0))
            stake.append(-costs.wasted * np.diff(left, append=trace.saved or 0))
        self._cut, self._missed = np.repeat(cut, self._counts, axis=0).T
        self._stake = np.concatenate(stake)  # what is wasted if nothing has fired by this block

    def _at_end(self, values: Array) -> Array:
        return np.repeat(values[self._ends - 1], self._counts)

    def _running_sum(self, values: Array) -> Array:
        sums = np.cumsum(values)
        return np.asarray(
            sums - np.repeat((sums - values)[self._ends - self._counts], self._counts)
        )

    def objective(self, scores: Array, _: object) -> tuple[Array, Array]:
        """The loss's gradient, and its size for a curvature, which keeps every step modest."""
        odds = np.exp(np.minimum(scores + START, 30))
        hazard = self._running_sum(np.log1p(odds))
        total = np.clip(self._at_end(hazard), 1e-9, 50)
        waste = self._stake * np.exp(-hazard)
        wasted = self._running_sum(waste)
        later_waste = self._at_end(wasted) - wasted + waste
        slope = self._cut / (1 + total) - self._missed / np.expm1(total) - later_waste
        gradient = slope * odds / (1 + odds)
        return gradient, np.abs(gradient) + 1e-7


@dataclass(frozen=True)
class Model:
    name: str
    has_bytes: bool
    tree_count: int
    threshold: float  # the log odds that are enough, chosen by validation

    @property
    def bias(self) -> int:
        return ENOUGH + round((START - self.threshold) * LEAF_SCALE)


TEXT = Model("TEXT", has_bytes=True, tree_count=208, threshold=-1.25)
IDS = Model("ID", has_bytes=False, tree_count=96, threshold=0.0)


def store(tree: Any, at: int, node: dict[str, Any]) -> None:
    """Fills a full tree from `at` down. Below an early leaf, both sides are that leaf."""
    inner = len(tree["features"])
    if at >= inner:
        tree["leaves"][at - inner] = round(node["leaf_value"] * LEAF_SCALE)
        return
    tree["features"][at] = node.get("split_feature", 0)
    tree["thresholds"][at] = int(node.get("threshold", 0))
    store(tree, 2 * at + 1, node.get("left_child", node))
    store(tree, 2 * at + 2, node.get("right_child", node))


def fit(traces: Sequence[Trace], directions: list[int], count: int) -> Array:
    """An array of smp_score_tree."""
    blocks = Blocks(traces)
    parameters = PARAMETERS | {"objective": blocks.objective, "monotone_constraints": directions}
    data = lightgbm.Dataset(blocks.features, np.zeros(len(blocks.features)))
    fitted = lightgbm.train(parameters, data, count).dump_model()["tree_info"]
    table = np.zeros(len(fitted), TREE)
    for tree, dumped in zip(table, fitted, strict=True):
        store(tree, 0, dumped["tree_structure"])
    return table
