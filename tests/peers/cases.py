"""What a case is, and the rows and histories that every peer's cases are made of."""

import random
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

RECORDED = np.load(Path(__file__).parents[2] / "examples/recorded/logits.npy").astype(np.float32)
SHARE_OF_REAL_ROWS = 0.2


@dataclass
class Case:
    settings: dict
    rows: list  # one a step; each step accepts the token that the peer drew
    prompt: list
    output: list
    is_real: bool
    end_tokens: list = field(default_factory=list)

    def likely_ids(self, count=12):
        return [int(token) for token in np.argsort(-self.rows[0], kind="stable")[:count]]


@dataclass
class Step:
    """A peer's result for one row."""

    logits: np.ndarray  # by id, and -inf for a token that is out
    token: int | None = None
    cuts: dict = field(default_factory=dict)  # by stage that sums in float32: (mass, tokens kept)
    mass_error: float = (
        0.0  # how far its p were from summing to 1, where a stage computed from them
    )


def synthetic_row(rng, size):
    noise = np.random.default_rng(rng.getrandbits(64))
    if rng.random() < 0.5:
        row = noise.normal(rng.uniform(-3, 3), rng.uniform(0.5, 4), size)
    else:
        ranks = noise.permutation(size) + 1
        row = 12 - rng.uniform(1, 3) * np.log(ranks) + noise.normal(0, 0.3, size)
    return row.astype(np.float32)


def repetitive_history(rng, ids, length):
    history = []
    while len(history) < length:
        if history and rng.random() < 0.4:
            start = rng.randrange(len(history))
            history += history[start : start + rng.randint(1, 8)]
        else:
            history.append(rng.choice(ids))
    return history[:length]


def blank_case(rng: random.Random, steps=1):
    is_real = rng.random() < SHARE_OF_REAL_ROWS
    size = rng.choice([8, 33, 200, 1000, 5000])
    rows = [rng.choice(RECORDED) if is_real else synthetic_row(rng, size) for _ in range(steps)]
    case = Case({}, rows, [], [], is_real)
    history = repetitive_history(rng, case.likely_ids(), rng.choice([1, 5, 30, 100]))
    cut = rng.randint(1, len(history))
    case.prompt, case.output = history[:cut], history[cut:]
    return case


def some_of(rng, options, chance=0.35):
    """Each option is a group of settings, of which the first turns the others on."""
    chosen = {}
    for group in options:
        if rng.random() < chance:
            first, *others = group.items()
            chosen.update([first, *(other for other in others if rng.random() < 0.6)])
    return chosen
