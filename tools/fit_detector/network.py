"""Fits the scorer's network to whole outputs.

A label belongs to an output and not to a place in it, and the output is cut if its sum ever fills.
So the loss is on the sum's peak, and its gradient reaches the blocks that the peak was made of.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from traces import SUM_FULL, Array, Trace

UNITS = 32  # the first half raise the level, and the rest lower it
LEVELS = (-5, 8)  # as in scorer.c
GAIN_UNIT = 1 / 1024
WEIGHT_ONE = 256
CENTRE = 0.375  # taken off every input while fitting, which Adam converges faster for

EPOCHS = 120
BATCHES = 12
LEARNING_RATE = 0.03
WEIGHT_DECAY = 0.02
SHARPNESS = 4.0  # of the chance of a cut, in the logarithm of the peak
SIFTING_EPOCHS = 12
SETTLED = 0.2
FAR_PEAK = 0.25
FAR_PULL = 0.5
EARLY_SHARE = 0.4  # a runaway should be caught within this share of its repeats


@dataclass(frozen=True)
class Costs:
    cut: float = 0
    missed: float = 0
    late: float = 0


def costs_of(trace: Trace) -> Costs:
    sample = trace.sample
    share = (0.3 if sample.turns else 1) * (0.3 if trace.is_ids else 1)
    if not sample.is_runaway:
        return Costs(cut=share * (4 if sample.is_published else 0.5 if trace.is_ids else 2))
    if sample.is_published:
        return Costs(missed=1.5 * share, late=share / 4)
    return (
        Costs(missed=share / 2, late=share / 4)
        if sample.domain == "prose"
        else Costs(missed=share / 3)
    )


@dataclass(frozen=True)
class Network:
    weights: Array  # a row for each feature, and a last for the bias
    level: Array

    def units(self, inputs: Array) -> Array:
        return np.asarray(np.maximum(inputs @ self.weights, 0))

    def levels(self, units: Array) -> Array:
        return np.asarray(units @ signs(units.shape[1]) + self.level)


def signs(units: int) -> Array:
    return np.repeat(np.array([1, -1], np.float32), units // 2)


class Batch:
    """The blocks of many outputs, end to end. Those that are not scored are merged."""

    def __init__(self, traces: Sequence[Trace]) -> None:
        gains: list[Any] = []
        scored: list[Any] = []
        open_: list[Any] = []
        early: list[Any] = []
        for trace in traces:
            blocks = trace.blocks
            is_scored = blocks["is_scored"]
            first = np.flatnonzero(is_scored | np.r_[True, is_scored[:-1]])
            in_loop = (is_scored & (blocks["end"] > trace.loop_start))[first]
            may_fire = in_loop & blocks["may_fire"][first]
            # A first row empties the sum.
            gains += [[-1e4], np.add.reduceat(blocks["least_gain"] / SUM_FULL, first)]
            scored += [[False], is_scored[first]]
            open_ += [[False], may_fire]
            early += [[False], may_fire & (np.cumsum(in_loop) <= EARLY_SHARE * in_loop.sum() + 8)]
        self._least: Array = np.concatenate(gains)
        self._may_fire: Array = np.concatenate(open_)
        self._is_early: Array = np.concatenate(early)
        self._scored = np.flatnonzero(np.concatenate(scored))
        self._lengths = np.array([len(rows) + 1 for rows in gains[1::2]])
        self._firsts = np.cumsum(self._lengths) - self._lengths
        features = np.concatenate([t.blocks["features"][t.blocks["is_scored"]] for t in traces])
        self._inputs = np.c_[
            features / np.float32(128) - np.float32(CENTRE), np.ones(len(features), np.float32)
        ]
        costs = [costs_of(trace) for trace in traces]
        self._cut, self._missed, self._late = np.array([(c.cut, c.missed, c.late) for c in costs]).T

    def _sums(self, levels: Array) -> Array:
        gains = self._least.copy()
        levels = np.clip(levels, *LEVELS)
        fitted = GAIN_UNIT * (np.exp2(levels) - np.exp2(-levels))
        gains[self._scored] = np.maximum(gains[self._scored], fitted)
        total = np.cumsum(gains)
        return np.asarray(total - np.minimum.accumulate(total))

    def peaks(self, network: Network) -> Array:
        """Each output's highest sum at which it could be cut, and its early part's: 1 is full."""
        sums = self._sums(network.levels(network.units(self._inputs)))
        return np.maximum.reduceat(sums * [self._may_fire, self._is_early], self._firsts, axis=1)

    def _pull(self, sums: Array, may_fire: Array, cut: Array, missed: Array) -> tuple[Array, Array]:
        """The loss's slope in each block's gain, and in its level. A peak that is far too low is
        made of too few blocks to learn from, so then all that could fire are pulled, but gently:
        some such outputs are mislabelled."""
        sums_open = sums * may_fire
        peaks = np.maximum.reduceat(sums_open, self._firsts) + 1e-9
        chance = 1 / (1 + peaks**-SHARPNESS)
        slope = SHARPNESS * (
            cut * chance * np.minimum(1, (2 / peaks) ** 2)
            - missed * (1 - chance) * (peaks >= FAR_PEAK)
        )
        rows = np.arange(len(sums))
        is_peak = sums_open + 1e-9 == np.repeat(peaks, self._lengths)
        ends = np.maximum.reduceat(rows * is_peak, self._firsts)
        starts = np.maximum.accumulate(rows * (sums <= 0))[ends]
        steps = np.zeros(len(sums) + 1)
        np.add.at(steps, starts + 1, slope / np.maximum(peaks, FAR_PEAK))
        np.add.at(steps, ends + 1, -slope / np.maximum(peaks, FAR_PEAK))
        far = (
            -FAR_PULL
            * missed
            * (peaks < FAR_PEAK)
            / (np.add.reduceat(may_fire * 1, self._firsts) + 8)
        )
        return np.cumsum(steps)[self._scored], (np.repeat(far, self._lengths) * may_fire)[
            self._scored
        ]

    def gradient(self, network: Network) -> tuple[Array, Array]:
        units = network.units(self._inputs)
        levels = network.levels(units)
        sums = self._sums(levels)
        in_gain, in_level = np.add(
            self._pull(sums, self._may_fire, self._cut, self._missed),
            self._pull(sums, self._is_early, 0 * self._cut, self._late),
        )
        up = np.exp2(np.clip(levels, *LEVELS))
        slopes = in_level + in_gain * GAIN_UNIT * np.log(2) * (up + 1 / up)
        is_held = GAIN_UNIT * (up - 1 / up) < self._least[self._scored]
        is_free = np.where(slopes > 0, (levels > LEVELS[0]) & ~is_held, levels < LEVELS[1])
        rows = np.flatnonzero(is_free & (np.abs(slopes) > 1e-6))
        back = (units[rows] > 0) * signs(units.shape[1]) * slopes[rows, None].astype(np.float32)
        return self._inputs[rows].T @ back, slopes[rows].sum()


def in_batches(traces: Sequence[Trace]) -> list[Batch]:
    return [Batch(traces[first::BATCHES]) for first in range(BATCHES)]


def undecided(traces: Sequence[Trace], batches: list[Batch], network: Network) -> list[Trace]:
    """The outputs that are near enough to the wrong verdict to pull on the weights."""
    kept = []
    for first, batch in enumerate(batches):
        peaks, early = batch.peaks(network)
        for trace, peak, early_peak in zip(traces[first::BATCHES], peaks, early, strict=True):
            if early_peak < 1 / SETTLED if trace.sample.is_runaway else peak > SETTLED:
                kept.append(trace)
    return kept


def first_network(allowed: Array, random: np.random.Generator) -> Network:
    weights = random.normal(0, 0.15, allowed.shape)
    weights = np.where(allowed == 0, weights, np.abs(weights) * allowed / 3)
    return Network(weights.astype(np.float32), np.zeros((), np.float32))


def fit(traces: Sequence[Trace], directions: Array, seed: int = 1) -> Network:
    """Adam (Kingma and Ba, 2015) with decoupled weight decay. A feature that has a direction keeps
    it, since each weight is held to the sign that makes it so."""
    random = np.random.default_rng(seed)
    scored = [traces[at] for at in random.permutation(len(traces))]
    scored = [trace for trace in scored if trace.blocks["is_scored"].any()]
    batches = everything = in_batches(scored)
    allowed = np.outer(np.r_[directions, 0], signs(UNITS))
    network = first_network(allowed, random)
    values = [network.weights, network.level]
    means, squares = ([np.zeros_like(value) for value in values] for _ in range(2))
    steps = EPOCHS * BATCHES
    for step in range(steps):
        if step % (SIFTING_EPOCHS * BATCHES) == 3 * BATCHES:
            batches = in_batches(undecided(scored, everything, network))
        rate = LEARNING_RATE * min((step + 1) / 30, 1 - step / steps)
        slopes = batches[step % BATCHES].gradient(network)
        for value, mean, square, slope in zip(values, means, squares, slopes, strict=True):
            mean += 0.1 * (slope - mean)
            square += max(0.01, 1 / (step + 1)) * (slope**2 - square)
            value -= rate * mean / (np.sqrt(square) + 1e-6)
        network.weights[:-1] *= 1 - rate * WEIGHT_DECAY
        network.weights[network.weights * allowed < 0] = 0
    return network
