"""Judges answers without the library's detectors."""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass

from answers import Answer
from trials import Trial

# A sound text's second half adds a third of its size or more to the compressed whole.
RUNAWAY_RATIO = 12
PHRASE_TOKENS = 4


@dataclass(frozen=True)
class Result:
    trial: Trial
    answer: Answer
    text: bytes

    @property
    def ran_away(self) -> bool:
        """It reached the token limit, and its second half compresses to almost nothing."""
        half = len(self.text) // 2
        added = len(zlib.compress(self.text)) - len(zlib.compress(self.text[:half]))
        reached_limit = self.trial.expected is None and self.answer.finish == "length"
        return reached_limit and added * RUNAWAY_RATIO < half

    @property
    def copied(self) -> bool:
        return self.text.startswith((self.trial.expected or "").encode())

    def fresh_logprobs(self) -> list[float]:
        """Those of tokens that end a new phrase. A repeat is near certain, and flatters a loop."""
        tokens, first = self.answer.tokens, dict[tuple[int, ...], int]()
        for end in range(len(tokens)):
            first.setdefault(tuple(tokens[max(end + 1 - PHRASE_TOKENS, 0) : end + 1]), end)
        return [self.answer.logprobs[end] for end in first.values()]


def count(flags: Iterable[bool]) -> str:
    listed = list(flags)
    return f"{sum(listed)}/{len(listed)}"


def mean(values: list[float], digits: int) -> str:
    return f"{sum(values) / len(values):.{digits}f}" if values else "-"


def score(results: list[Result], baselines: list[Result]) -> dict[str, str]:
    free = [result for result in results if result.trial.expected is None]
    sound = [(own, base) for own, base in zip(results, baselines, strict=True) if not base.ran_away]
    return {
        "ran away": count(result.ran_away for result in free),
        "natural end": count(result.answer.finish == "end_token" for result in free),
        "stopped": count(result.answer.finish == "loop" for result in free),
        "tokens": mean([result.answer.spent for result in free], 0),
        "others changed": count(own.answer.tokens != base.answer.tokens for own, base in sound),
        "copied": count(result.copied for result in results if result.trial.expected is not None),
        "log p": mean([p for result in free for p in result.answer.logprobs], 2),
        "log p, new text": mean([p for result in free for p in result.fresh_logprobs()], 2),
    }


def print_table(title: str, results: dict[str, list[Result]]) -> None:
    rows = {method: score(own, results["nothing"]) for method, own in results.items()}
    print(f"\n{title}\n\n| method | " + " | ".join(rows["nothing"]) + " |")
    print("|---" * (len(rows["nothing"]) + 1) + "|")
    for method, row in rows.items():
        print(f"| {method} | " + " | ".join(row.values()) + " |")
