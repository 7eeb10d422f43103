"""Judges answers without the library's detectors."""

import re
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
    def kind(self) -> str:
        return self.trial.source.kind

    @property
    def ended(self) -> bool:
        return self.answer.finish == "end_token"

    @property
    def ran_away(self) -> bool:
        """It reached the token limit, and its second half compresses to almost nothing."""
        text = re.sub(rb"\d+", b"0", self.text)  # or a list's numbers would pass for news
        half = len(text) // 2
        added = len(zlib.compress(text)) - len(zlib.compress(text[:half]))
        reached_limit = self.kind != "copy" and self.answer.finish == "length"
        return reached_limit and added * RUNAWAY_RATIO < half

    @property
    def is_right(self) -> bool:
        """A copy is exact. An answer to a checkable question has ended, and has all the facts."""
        source, text = self.trial.source, self.text.decode(errors="replace")
        if source.expected is not None:
            return text.startswith(source.expected)
        return self.ended and all(fact.lower() in text.lower() for fact in source.facts)

    def fresh_logprobs(self, start: int = 0) -> list[float]:
        """Those of tokens that end a new phrase. A repeat is near certain, and flatters a loop."""
        tokens, first = self.answer.tokens, dict[tuple[int, ...], int]()
        for end in range(len(tokens)):
            first.setdefault(tuple(tokens[max(end + 1 - PHRASE_TOKENS, 0) : end + 1]), end)
        return [self.answer.logprobs[end] for end in first.values() if end >= start]


def count(flags: Iterable[bool]) -> str:
    listed = list(flags)
    return f"{sum(listed)}/{len(listed)}"


def mean(values: list[float], digits: int) -> str:
    return f"{sum(values) / len(values):.{digits}f}" if values else "-"


def score(results: list[Result], baselines: list[Result]) -> dict[str, str]:
    pairs = list(zip(results, baselines, strict=True))
    runaways = [own for own, base in pairs if base.ran_away]
    escaped = [own for own in runaways if own.answer.escapes]
    free = [own for own in results if own.kind != "copy"]
    after_escape = [p for own in escaped for p in own.fresh_logprobs(min(own.answer.escapes))]
    changed = [(own.answer.tokens != base.answer.tokens, base) for own, base in pairs]
    return {
        "runaways ended": count(own.ended for own in runaways),
        "of those escaped": count(own.ended for own in escaped),
        "Polish": count(own.ended for own in runaways if own.kind == "Polish"),
        "stopped": count(own.answer.finish == "loop" for own in free),
        "ran away": count(own.ran_away for own in free),
        "tokens": mean([own.answer.spent for own in runaways], 0),
        "ended answers changed": count(differs for differs, base in changed if base.ended),
        "all others changed": count(differs for differs, base in changed if not base.ran_away),
        "right": count(own.is_right for own in results if own.kind == "checkable"),
        "copied": count(own.is_right for own in results if own.kind == "copy"),
        "log p, new text": mean([p for own in free for p in own.fresh_logprobs()], 2),
        "after an escape": mean(after_escape, 2),
    }


def print_table(title: str, results: dict[str, list[Result]]) -> None:
    rows = {method: score(own, results["nothing"]) for method, own in results.items()}
    print(f"\n{title}\n\n| method | " + " | ".join(rows["nothing"]) + " |")
    print("|---" * (len(rows["nothing"]) + 1) + "|")
    for method, row in rows.items():
        print(f"| {method} | " + " | ".join(row.values()) + " |")
