"""Made-up text in ten scripts. The detector knows no word of any language, only what repeats, so
words need just the right lengths and frequencies."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate


@dataclass(frozen=True)
class Script:
    onsets: Sequence[str]
    vowels: Sequence[str]
    space: str = " "
    comma: str = ","
    stop: str = "."


def characters(first: int, count: int) -> str:
    return "".join(map(chr, range(first, first + count)))


ENGLISH = Script([*"bcdfghlmnprstvw", "th", "st", "ch"], [*"aeiou", "ea", "en", "er"])
SCRIPTS = [
    *[ENGLISH] * 8,
    *[Script([*"bćdgjklłmnprstwzż", "sz", "cz", "prz"], [*"aąeęioóuy", "ie"])] * 2,  # Polish
    Script([*"bdfghklmnrstwz", "sch", "pf"], [*"aäeioöuü", "ei", "ung", "en"]),  # German
    Script("бвгдзклмнпрстчш", "аеиоуыя"),
    Script("βγδκλμνπρστφ", "αεηιουω"),
    Script(characters(0x628, 18), ["", "ا", "و", "ي"], comma="،"),  # Arabic
    Script(characters(0x915, 30), characters(0x93E, 5), stop="।"),  # Devanagari
    Script(characters(0xAC00, 400), [""]),  # Hangul
    Script(characters(0x4E00, 1500), [""], "", "，", "。"),  # Chinese
    Script(characters(0x3042, 70) * 8 + characters(0x4E00, 500), [""], "", "、", "。"),  # Japanese
]
VOCABULARY = 3000
ZIPF = list(accumulate(1 / rank for rank in range(2, VOCABULARY + 2)))


class Writer(random.Random):
    """Chance and words for one sample, in one script."""

    def __init__(self, seed: str) -> None:
        super().__init__(seed)
        self.script = self.choice(SCRIPTS)
        self._words: dict[int, str] = {}

    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def between(self, low: int, high: int) -> int:
        """As likely to lie in one octave as in another."""
        return round(low * float((high / low) ** self.random()))

    def name(self, syllables: int = 3) -> str:
        """A word that has most likely not been used."""
        length = syllables if self.script.space else min(syllables, 2)
        return "".join(
            self.choice(self.script.onsets) + self.choice(self.script.vowels) for _ in range(length)
        )

    def names(self, count: int) -> list[str]:
        words = self.choice([1, 1, 2])
        return [self.script.space.join(self.name() for _ in range(words)) for _ in range(count)]

    def word(self) -> str:
        rank = self.choices(range(VOCABULARY), cum_weights=ZIPF)[0]
        if rank not in self._words:
            self._words[rank] = self.name(1 if rank < 12 else 2 if rank < 400 else 3)
        return self._words[rank]

    def words(self, low: int, high: int) -> str:
        return self.script.space.join(self.word() for _ in range(self.randint(low, high)))

    def sentence(self) -> str:
        clauses = (self.words(4, 10) for _ in range(self.choice([1, 1, 2])))
        return (self.script.comma + self.script.space).join(clauses).capitalize() + self.script.stop

    def prose(self, low: int, high: int) -> str:
        return self.script.space.join(self.sentence() for _ in range(self.randint(low, high)))

    def key(self) -> str:
        """An identifier, which is in Latin letters whatever the language."""
        return "".join(self.choice(ENGLISH.onsets) + self.choice("aeiou") for _ in range(3))

    def context(self) -> str:
        lines = (self.prose(1, 3) + "\n" for _ in range(self.between(2, 300)))
        return "".join(lines) + "\n"

    def request(self, *details: object) -> str:
        """A prompt that names the details, half the time after other turns."""
        system = self.context() if self.chance(0.5) else ""
        asked = "".join(f" {detail} {self.words(1, 4)}" for detail in details)
        return system + self.words(3, 14) + asked + self.script.stop

    def preamble(self) -> str:
        return "" if self.chance(0.4) else self.prose(1, self.between(1, 16)) + "\n\n"
