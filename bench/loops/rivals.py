"""The rules of the guards that other projects ship, rebuilt from their descriptions."""

import ctypes
from array import array
from collections.abc import Callable, Sequence
from itertools import groupby

# For each period from 1 up, how many of the last tokens must have it.
SPANS = {
    "TabbyAPI": [800] * 400,
    "Rapid-MLX": [
        256 if period < 6 else max(3, -(-72 // period)) * period for period in range(1, 129)
    ],
    "vLLM": [4 * period for period in range(1, 21)],
}


def stops_at(library: ctypes.CDLL, rival: str, tokens: Sequence[int]) -> int:
    """How many tokens the rival lets through, or 0 if it never fires."""
    arguments: list[object] = []
    for values in (tokens, SPANS[rival]):
        arguments += [array("i", values).tobytes(), ctypes.c_size_t(len(values))]
    return int(library.first_periodic(*arguments))


Step = tuple[str, str]  # its calls, and their results


def longest_streak(items: Sequence[object]) -> int:
    return max((len(list(same)) for _, same in groupby(items)), default=0)


def same_call(times: int) -> Callable[[list[Step]], bool]:
    return lambda steps: longest_streak([call or object() for call, _ in steps]) >= times


def same_steps_or_two_in_turn(steps: list[Step]) -> bool:
    in_turn = (steps[at : at + 6] == steps[at : at + 2] * 3 for at in range(len(steps) - 5))
    return longest_streak(steps) >= 4 or any(in_turn)


HARNESSES: dict[str, Callable[[list[Step]], bool]] = {
    "OpenHands": same_steps_or_two_in_turn,
    "gemini-cli": same_call(5),
    "opencode": same_call(3),
}
