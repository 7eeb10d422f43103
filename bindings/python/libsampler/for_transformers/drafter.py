"""Asks a sampler for drafts, at the cost that the model's passes show."""

import statistics
from collections import deque

from ..sampler import Sampler

FIRST_GUESS = 0.2  # of a drafted token's cost, as a share of a pass without a draft

_LONGEST = 32
_LONG = 8
_REMEMBERED_PASSES = 15

# Drafts must not stop altogether after a few slow passes, since only a draft can show the cost.
_HIGHEST_COST = 0.6


class Drafter:
    """On a CPU, a token of a long draft costs a third of one in a short draft, so each has a price.

    Both are medians of the latest passes, so that one stall on a busy machine changes nothing.
    """

    def __init__(self) -> None:
        self._plain_seconds: deque[float] = deque(maxlen=_REMEMBERED_PASSES)
        self._short_costs = deque([FIRST_GUESS], _REMEMBERED_PASSES)
        self._long_costs = deque([FIRST_GUESS], _REMEMBERED_PASSES)

    def propose(self, sampler: Sampler, room: int) -> list[int]:
        draft = sampler.propose(min(room, _LONGEST), statistics.median(self._long_costs))
        if len(draft) >= _LONG:
            return draft
        return sampler.propose(min(room, _LONG - 1), statistics.median(self._short_costs))

    def note_pass(self, drafted: int, seconds: float) -> None:
        if drafted == 0:
            self._plain_seconds.append(seconds)
        elif self._plain_seconds:
            cost = (seconds / statistics.median(self._plain_seconds) - 1) / drafted
            costs = self._long_costs if drafted >= _LONG else self._short_costs
            costs.append(min(max(cost, 0.0), _HIGHEST_COST))


class FixedDrafter(Drafter):
    """Goes by the setting `draft_cost`, so that every run makes the same passes."""

    def propose(self, sampler: Sampler, room: int) -> list[int]:
        return sampler.propose(min(room, _LONGEST))
