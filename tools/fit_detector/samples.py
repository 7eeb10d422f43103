"""The labelled outputs that the trees are fitted on and measured with."""

import gzip
import importlib.metadata
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import endless
import sound
import templates
from writer import Writer

# A stand-in for a tokenizer, which needs no download.
SPLITTER = re.compile(r" ?[A-Za-z]{1,8}|\d|\n| ?[^\sA-Za-z\d]{1,2}|[^\S\n]{1,8}")

# One that takes other scripts in pieces as long as a multilingual tokenizer does.
MULTILINGUAL = re.compile(r"[\u3040-\u9fff]|[^\W\d]{1,7}|\d|\n|[^\w\s]{1,2}|_|[^\S\n]{2,8}")

LABELS = ("sound", "runaway", "gibberish", "circling")
ROLES = {"user": 0, "assistant": 1, "system": 2, "developer": 2, "tool": 3}  # sampler_role

SAMPLES_OF_A_KIND = 30
SAMPLES_OF_A_TEMPLATE = 10
DATA_PIECES = 9000
SHORTEST_FILE, LONGEST_FILE = 3000, 24000
SOURCE_SUFFIXES = (".py", ".pyi", ".h", ".c", ".csv", ".js", ".css", ".html", ".mplstyle", ".txt")
LONGEST_TURN = 20000


@dataclass(frozen=True)
class Sample:
    corpus: str
    source: str  # or kind: what validation leaves out whole
    domain: str
    is_runaway: bool
    prompt: str
    text: str
    is_repetitive_pick: bool = False
    loop_start: int = 0  # in characters, where it is known
    turns: tuple[tuple[str, str], ...] = ()  # earlier messages, each with its role
    is_published: bool = False  # a model's real output, and not a generator's
    failure: str = "runaway"  # or another label, such as "gibberish"
    settings: dict[str, Any] = field(default_factory=dict)

    @property
    def messages(self) -> tuple[tuple[str, str], ...]:
        return (*self.turns, ("user", self.prompt))


def records(path: Path) -> Iterator[Any]:
    """JSON Lines, gzipped or not."""
    data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return (json.loads(line) for line in data.splitlines() if line.strip())


def read(path: Path) -> Iterator[Sample]:
    """Each record has a label, a prompt and a text."""
    corpus = path.name.split(".")[0]
    for number, record in enumerate(records(path), 1):
        if not isinstance(record, dict) or not isinstance(record.get("text"), str):
            raise ValueError(f"line {number} of {path} has no text")
        if record.get("label") not in LABELS:
            raise ValueError(f"line {number} of {path} has none of the labels {LABELS}")
        yield Sample(
            corpus,
            source=record.get("source") or record.get("kind") or corpus,
            domain=record.get("domain", corpus),
            is_runaway=record["label"] != "sound",
            prompt=record.get("prompt", ""),
            text=record["text"],
            is_repetitive_pick=record.get("pick") == "repetitive",
            loop_start=record.get("loop_start") or 0,
            is_published="kind" not in record,
            failure=record["label"],
            settings=record.get("settings") or {},
        )


def after_other_turns(given: list[Sample]) -> Iterator[Sample]:
    """Each sample again, as a later turn. Published prompts are short, and served ones are not."""
    turns = defaultdict(list)
    for one in given:
        if one.corpus == "domains" and not one.is_runaway:
            turns[one.domain].append((one.prompt, one.text[:LONGEST_TURN]))
    everything = [turn for domain in turns.values() for turn in domain]
    for number, one in enumerate(given):
        w = Writer(f"turns {number}")
        among, length, earlier = turns.get(one.domain, everything), w.between(1000, 100000), []
        while among and length > 0:
            prompt, turn = w.choice(among)
            if prompt != one.prompt:
                earlier += [("user", prompt), (w.choice(["assistant", "tool"]), turn)]
            length -= len(prompt) + len(turn)
        if earlier:
            yield replace(one, turns=tuple(earlier))


def take(rounds: Iterator[str], pieces: int) -> str:
    taken = []
    while pieces > 0 and (more := next(rounds, None)) is not None:
        taken.append(more)
        pieces -= len(MULTILINGUAL.findall(more))
    return "".join(taken)


def generate_runaway(kind: endless.Kind, w: Writer, domain: str, pieces: int) -> Sample:
    prompt, beginning, rounds = kind(w)
    beginning = w.preamble() + beginning
    text = beginning + take(rounds, pieces)
    return Sample("generated", kind.__name__, domain, True, prompt, text, loop_start=len(beginning))


def from_templates(path: Path, seeds: int = SAMPLES_OF_A_TEMPLATE) -> Iterator[Sample]:
    for name, kind in templates.read(path).items():
        domain = "meant" if "loop" not in kind else "prose" if "pieces" in kind else "data"
        for seed in range(seeds):
            w = Writer(f"{name} {seed}")
            prompt, beginning, rounds = templates.write(kind, w)
            loop = take(rounds, w.between(*kind["pieces"]) if domain == "prose" else DATA_PIECES)
            text, start = beginning + loop, len(beginning) if loop else 0
            yield Sample(path.stem, name, domain, bool(loop), prompt, text, loop_start=start)


def from_source_files(packages: list[str]) -> Iterator[Sample]:
    """Real code and data, as a coding agent writes them, from the installed packages' own files."""
    for package in packages:
        paths = sorted(str(path.locate()) for path in importlib.metadata.files(package) or [])
        for path in (Path(one) for one in paths if one.endswith(SOURCE_SUFFIXES)):
            text = path.read_text("utf-8", errors="replace")[:LONGEST_FILE]
            if len(text) > SHORTEST_FILE:
                yield Sample("files", package, "code", False, f"Write {path.name}", text)


def generate() -> Iterator[Sample]:
    yield from from_templates(Path(__file__).with_name("everyday.toml"))
    for seed in range(SAMPLES_OF_A_KIND):
        for meant in sound.KINDS:
            w = Writer(f"{meant.__name__} {seed}")
            prompt, text = meant(w)
            yield Sample("generated", meant.__name__, "meant", False, prompt, w.preamble() + text)
        for kind in endless.BRIEF:
            w = Writer(f"{kind.__name__} {seed}")
            yield generate_runaway(kind, w, "prose", w.between(180, 400))
        for kind in endless.PROSE:
            w = Writer(f"{kind.__name__} {seed}")
            yield generate_runaway(kind, w, "prose", w.between(700, 2500))
        for kind in endless.DATA if seed % 2 == 0 else []:
            yield generate_runaway(kind, Writer(f"{kind.__name__} {seed}"), "data", DATA_PIECES)
