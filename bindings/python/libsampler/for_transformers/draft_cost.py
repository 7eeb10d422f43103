"""What one more drafted token costs, as a share of a pass without a draft."""

import statistics
from collections import deque

_FIRST_GUESS = 0.2

# Drafts must not stop altogether after a few slow passes, since only a draft can show the cost.
_HIGHEST = 0.6

_REMEMBERED_PASSES = 15


class DraftCost:
    """Goes by medians of the latest passes, so that one stall on a busy machine changes nothing."""

    def __init__(self, fixed: float | None = None) -> None:
        self.value = _FIRST_GUESS if fixed is None else fixed
        self._is_fixed = fixed is not None
        self._plain: deque[float] = deque(maxlen=_REMEMBERED_PASSES)
        self._shares: deque[float] = deque([_FIRST_GUESS], maxlen=_REMEMBERED_PASSES)

    def add(self, drafted: int, seconds: float) -> None:
        if drafted == 0:
            self._plain.append(seconds)
        elif self._plain and not self._is_fixed:
            self._shares.append((seconds / statistics.median(self._plain) - 1) / drafted)
            self.value = min(max(statistics.median(self._shares), 0.0), _HIGHEST)
