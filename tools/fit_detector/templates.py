"""Kinds of output that are written as templates, in a TOML file with a table for each.

prompt       the request, in which $rows stands for `given`, once for each round
head, tail   what comes before and after the rounds
round        one round of the sound part
rounds       the least and the most of those; $count is how many there are
loop         one round of what follows for ever, which makes the kind a runaway
pieces       the least and the most tokens of that which are kept, if it is prose

A template has $fields, which `Fields` defines. One that ends in a digit, such as $number1, keeps
its value throughout a round, in the prompt and in the output.
"""

import datetime
import itertools
import re
import tomllib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from writer import ENGLISH, Writer

FIELD = re.compile(r"\$([A-Za-z]+)(\d?)(?:\[([^]]*)\])?")
SPELT = {10: "ten", 12: "twelve", 20: "twenty", 30: "thirty", 50: "fifty", 100: "a hundred"}
ONES = ["", "first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth"]
TENS = ["", "ten", "twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]

Template = dict[str, Any]


class Fields:
    """The values of one sample's fields."""

    def __init__(self, w: Writer, count: int) -> None:
        self._kept: dict[tuple[int, str], str] = {}
        self._w, self._count = w, count
        self._names, self._pool = w.names(count), w.names(w.between(3, 30))
        self._cycle, self._topic, self._line = w.names(w.between(1, 8)), w.name(), w.words(4, 10)
        self._said = [w.sentence() for _ in range(w.between(2, 8))]

    def _value(self, field: str, n: int, options: list[str]) -> object:
        w = self._w
        day = datetime.datetime(2025, 1, 6, 9)
        values: dict[str, Callable[[], object]] = {
            "count": lambda: self._count,
            "spelt": lambda: SPELT[self._count],
            "topic": lambda: self._topic,
            "line": lambda: self._line,
            # These follow from the round's number.
            "n": lambda: n * int(options[0] or 1) + int(options[-1] if options[1:] else 0),
            "left": lambda: self._count + 1 - n,
            "nth": lambda: f"{TENS[n // 10 % 10]}-{ONES[n % 10] or 'th'}".strip("-"),
            "name": lambda: self._names[(n - 1) % len(self._names)],
            "stuck": lambda: self._cycle[n % len(self._cycle)],
            "again": lambda: self._said[n % len(self._said)],
            "date": lambda: (day + datetime.timedelta(days=n)).strftime(options[0] or "%Y-%m-%d"),
            "time": lambda: (day + datetime.timedelta(seconds=n * int(options[0] or 3))).time(),
            "turn": lambda: options[n % len(options)],
            "grow": lambda: options[0] * n,
            "so": lambda: options[0].join(self._names[:n]),
            # These are drawn.
            "word": w.word,
            "new": w.name,
            "words": lambda: w.words(2, 6),
            "sentence": w.sentence,
            "prose": lambda: w.prose(2, 6),
            "number": lambda: w.randrange(int(options[0] or 1000)),
            "amount": lambda: f"{w.between(1, 10**7):,}",
            "hex": lambda: w.randbytes(int(options[0] or 4)).hex(),
            "pool": lambda: w.choice(self._pool),
            "said": lambda: w.choice(self._said),
            "any": lambda: self.fill(w.choice(options), n),
            "mostly": lambda: self.fill(w.choice(options[1:]) if w.chance(0.12) else options[0], n),
            "run": lambda: options[0] * w.between(1, int(options[1])),
        }
        return values[field]()

    def fill(self, template: str, n: int = 0) -> str:
        def replace(match: re.Match[str]) -> str:
            field, options = match[1], (match[3] or "").split("~")
            if not match[2] or (n, match[0]) not in self._kept:
                value = str(self._value(field.lower(), n, options))
                self._kept[n, match[0]] = value.capitalize() if field.istitle() else value
            return self._kept[n, match[0]]

        return FIELD.sub(replace, template)


def read(path: Path) -> dict[str, Template]:
    return tomllib.loads(path.read_text())


def write(kind: Template, w: Writer) -> tuple[str, str, Iterator[str]]:
    """A prompt, the sound part of its answer, and the rounds of the loop if there is one."""
    w.script = ENGLISH if w.chance(0.7) else w.script
    low, high = kind.get("rounds", (1, 1))
    is_spelt = "$spelt" in kind["prompt"]
    count = w.choice([n for n in SPELT if low <= n <= high]) if is_spelt else w.between(low, high)
    fields, numbers = Fields(w, count), range(1, count + 1)
    given, rounds = (
        "".join(fields.fill(kind.get(part, default), n) for n in numbers)
        for part, default in (("given", "$name, "), ("round", ""))
    )
    prompt = "".join(
        given if part == "$rows" else fields.fill(part)
        for part in re.split(r"(\$rows)", kind["prompt"])
    )
    sound = fields.fill(kind.get("head", "")) + rounds + fields.fill(kind.get("tail", ""))
    first = count + 1 if "round" in kind else 1
    loop = (fields.fill(kind["loop"], n) for n in itertools.count(first) if n)
    return prompt, sound, loop if "loop" in kind else iter(())
