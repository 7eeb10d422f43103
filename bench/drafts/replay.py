"""Counts the model passes that drafts from the history would need for recorded outputs.

A pass costs 1, and each drafted token adds the draft cost. The figures are tokens for each unit of
cost, so plain decoding has 1.
"""

import argparse
import gzip
import json
import random
import re
import subprocess
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

from chart import Gains, draw_chart
from lookup import LOOKUPS, Replay

COSTS = (0.05, 0.25)
NOISE_ALPHABETS = (2, 4, 6, 10, 30, 100, 1000)

# Cuts text about as a byte-pair tokenizer would.
PIECE = re.compile(r" ?[A-Za-z]{1,8}|\d|\n| ?[^\sA-Za-z\d]{1,2}|[^\S\n]{1,8}")


class Sample(NamedTuple):
    prompt: list[int]
    output: list[int]


def split_into_pieces(prompt: str, text: str) -> Sample:
    ids: dict[str, int] = {}
    return Sample(
        *([ids.setdefault(p, len(ids)) for p in PIECE.findall(part)] for part in (prompt, text))
    )


def load_tokenizer(path: str) -> Callable[[str, str], Sample]:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(path).compile()
    return lambda prompt, text: Sample(tokenizer.encode(prompt).ids, tokenizer.encode(text).ids)


def read_domains(paths: list[Path], most: int) -> dict[str, list[tuple[str, str]]]:
    """Up to `most` prompts and outputs for each domain. Loops and picked-out repeats would flatter
    any drafter, so records labelled as such are left out."""
    domains = defaultdict(list)
    for path in paths:
        with (gzip.open if path.suffix == ".gz" else open)(
            path, "rt", encoding="utf-8-sig"
        ) as file:
            for record in map(json.loads, filter(str.strip, file)):
                if record.get("label", "sound") == "sound" and record.get("pick") != "repetitive":
                    domain = record.get("domain") or path.name.partition(".")[0]
                    domains[domain].append((record.get("prompt") or "", record["text"]))
    return {
        domain: random.Random(0).sample(texts, min(most, len(texts)))
        for domain, texts in sorted(domains.items())
    }


def replay_ours(inspect: str, samples: list[Sample], cost: float) -> list[Replay]:
    requests = (
        json.dumps({"settings": {"draft_cost": cost}, "replay_drafts": True, **sample._asdict()})
        for sample in samples
    )
    replies = subprocess.check_output([inspect, "--json"], input="\n".join(requests), text=True)
    return [Replay(r["passes"], r["drafted"]) for r in map(json.loads, replies.splitlines())]


def measure(inspect: str, groups: dict[str, list[Sample]]) -> Gains:
    gains: Gains = {cost: defaultdict(dict) for cost in COSTS}
    for group, samples in groups.items():
        tokens = sum(len(sample.output) for sample in samples)
        theirs = {name: [rule.replay(*s) for s in samples] for name, rule in LOOKUPS.items()}
        for cost in COSTS:
            drafters = {"libsampler": replay_ours(inspect, samples, cost), **theirs}
            for drafter, replays in drafters.items():
                spent = sum(replay.passes + cost * replay.drafted for replay in replays)
                gains[cost][drafter][group] = tokens / spent
    return gains


def print_table(title: str, gains: Gains) -> None:
    columns = {
        f"{name}, {cost}": by_group for cost in COSTS for name, by_group in gains[cost].items()
    }
    groups = next(iter(columns.values()))
    lines = {group: [column[group] for column in columns.values()] for group in groups}
    lines["geometric mean"] = [geometric_mean(column.values()) for column in columns.values()]
    lines["worst"] = [min(column.values()) for column in columns.values()]
    print(f"| {title} | {' | '.join(columns)} |\n|---|{'--:|' * len(columns)}")
    for name, values in lines.items():
        print(f"| {name} | {' | '.join(f'{value:.2f}' for value in values)} |")
    print()


def noise() -> dict[str, list[Sample]]:
    generator = random.Random(0)
    return {
        f"{size:,} symbols": [Sample([], generator.choices(range(size), k=500)) for _ in range(20)]
        for size in NOISE_ALPHABETS
    }


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/drafts/run", description=__doc__)
    parser.add_argument(
        "outputs",
        nargs="+",
        type=Path,
        help="JSON Lines, perhaps gzipped, with `text`, `prompt` and optionally `domain`",
    )
    parser.add_argument("--inspect", required=True, help=argparse.SUPPRESS)
    parser.add_argument("--most", type=int, default=200, help="outputs for each domain")
    parser.add_argument("--tokenizer", help="a tokenizer.json; by default a simple splitter")
    parser.add_argument("--chart", type=Path, help="also draw this .svg or .png")
    options = parser.parse_args()

    tokenize = load_tokenizer(options.tokenizer) if options.tokenizer else split_into_pieces
    try:
        domains = read_domains(options.outputs, options.most)
    except (OSError, ValueError, KeyError) as error:
        parser.error(f"cannot read the outputs: {error!r}")
    groups = {name: [tokenize(*text) for text in texts] for name, texts in domains.items()}
    groups = {name: group for name, group in groups.items() if any(s.output for s in group)}
    if not groups:
        parser.error("the files hold no output")
    gains = measure(options.inspect, groups)
    print_table("domain", gains)
    print_table("noise", measure(options.inspect, noise()))
    if options.chart:
        draw_chart(gains, options.chart)


if __name__ == "__main__":
    main()
