"""Compares `auto` with the guards that other projects ship, on labelled outputs."""

import argparse
import ctypes
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import agents
import chart
import fit
import library
import rivals
import samples
from samples import SPLITTER, Sample

HERE = Path(__file__).resolve().parent
GUARDS = ["auto", *rivals.SPANS]
CHARTED = {
    "domains": "nine domains",
    "fresh": "other sources",
    "chat": "chat",
    "generated": "generated kinds",
}
CHUNK_BYTES, LATE_BYTES = 8, 64


@dataclass
class Tally:
    runaways: int = 0
    caught: int = 0
    tokens: int = 0  # of runaways
    saved: int = 0
    sound: int = 0
    cut: int = 0

    def add(self, sample: Sample, tokens: int, stops_at: int) -> None:
        if sample.is_runaway:
            self.runaways += 1
            self.caught += stops_at > 0
            self.tokens += tokens
            self.saved += tokens - (stops_at or tokens)
        else:
            self.sound += 1
            self.cut += stops_at > 0

    def shares(self) -> tuple[float, float]:
        return self.caught / max(self.runaways, 1), self.cut / max(self.sound, 1)

    def __str__(self) -> str:
        caught, cut = self.shares()
        return " / ".join(
            [f"{caught:.1%}"] * (self.runaways > 0) + [f"{cut:.2%}"] * (self.sound > 0)
        )


def rows_of(sample: Sample) -> list[str]:
    if sample.failure == "gibberish":
        return ["gibberish"]
    if not sample.is_published:
        return ["unseen" if sample.corpus == "unseen" else "generated"]
    if sample.is_repetitive_pick:
        return [f"{sample.corpus}: the most repetitive"]
    is_reasoning = sample.corpus == "domains" and sample.domain == "reasoning"
    return [sample.corpus] + [f"{sample.corpus}: reasoning"] * is_reasoning


def auto_stops_at(built: ctypes.CDLL, sample: Sample) -> int:
    loop = library.first_loop(built, sample)
    if loop is None:
        return 0
    read = sample.text.encode(errors="replace")[: loop.found_at]
    return len(SPLITTER.findall(read.decode(errors="ignore")))


def compare(
    given: list[Sample], built_for: Callable[[Sample], ctypes.CDLL]
) -> dict[str, dict[str, Tally]]:
    table: dict[str, dict[str, Tally]] = defaultdict(lambda: defaultdict(Tally))
    for sample in given:
        built, ids = built_for(sample), dict[str, int]()
        tokens = [ids.setdefault(piece, len(ids)) for piece in SPLITTER.findall(sample.text)]
        stops = {rival: rivals.stops_at(built, rival, tokens) for rival in rivals.SPANS}
        for guard, stops_at in (stops | {"auto": auto_stops_at(built, sample)}).items():
            for row in rows_of(sample):
                table[row][guard].add(sample, len(tokens), stops_at)
    return table


def print_table(table: dict[str, dict[str, Tally]]) -> None:
    print("Runaways caught / sound outputs cut\n")
    print(f"| outputs | runaway, sound | {' | '.join(GUARDS)} | tokens that auto saves |")
    print("|---" + "|--:" * (len(GUARDS) + 2) + "|")
    for name, row in sorted(table.items()):
        ours = row["auto"]
        saved = f"{ours.saved / ours.tokens:.0%}" if ours.tokens else ""
        cells = [name, f"{ours.runaways:,}, {ours.sound:,}", *(str(row[g]) for g in GUARDS), saved]
        print(f"| {' | '.join(cells)} |")


def print_hiding(built: ctypes.CDLL, given: list[Sample]) -> None:
    """What hiding costs the reader of a sound output, and spares that of a runaway."""
    chunks = late = loops = too_many = 0
    for sample in (one for one in given if one.is_published):
        text = sample.text.encode(errors="replace")
        with library.opened(built, sample) as detector:
            size = len(text) + 1 if sample.is_runaway else CHUNK_BYTES
            for at in range(0, len(text), size):
                detector.feed(library.ANSWER, text[at : at + size])
                if not sample.is_runaway:
                    chunks += 1
                    late += at - detector.call("safe_length") > LATE_BYTES
            if (loop := detector.loop()) and loop.count >= 4:
                loops += 1
                most = loop.start + max(3 * loop.period, LATE_BYTES)
                too_many += detector.call("safe_length") > most
    print(
        f"\nSound text comes over {LATE_BYTES} bytes late {late / max(chunks, 1):.1%} of the time."
    )
    print(f"Of {loops:,} loops, {too_many} show more than three times their estimated period.")


def read_outputs(corpus: Path) -> Iterator[Sample]:
    for path in sorted(corpus.glob("*.jsonl*")) if corpus.is_dir() else [corpus]:
        if path.suffix == ".toml":
            yield from samples.from_templates(path)
        elif not path.name.startswith("agents."):
            yield from samples.read(path)


def run(options: argparse.Namespace) -> None:
    given = list(read_outputs(options.corpus))
    if not given:
        raise ValueError(f"{options.corpus} holds no outputs")
    shipped = library.build(HERE / "periodic.c")
    if options.hiding:
        return print_hiding(shipped, given)
    folds = [shipped] * fit.FOLDS
    if options.left_out:
        fitted = fit.fitted_weights(options.corpus, range(fit.FOLDS))
        folds = [library.build(HERE / "periodic.c", weights) for weights in fitted]
    table = compare(
        given,
        lambda one: folds[fit.fold_of(one.source)] if one.corpus in fit.FITTED_ON else shipped,
    )
    print_table(table)
    for path in options.corpus.glob("agents.jsonl*"):
        agents.print_table(shipped, path)
    if options.chart:
        shares = {
            CHARTED[row]: {g: table[row][g].shares() for g in GUARDS}
            for row in CHARTED
            if row in table
        }
        title = "Sources left out of the fit" if options.left_out else "With the weights that ship"
        chart.draw(options.chart, title, shares)
    return None


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/loops/run", description=__doc__)
    parser.add_argument(
        "corpus",
        type=Path,
        help="JSON Lines of `label`, `prompt` and `text`, a folder of such files "
        "(in which agents.jsonl has `label` and `messages`), or bench/loops/unseen.toml",
    )
    parser.add_argument(
        "--left-out",
        action="store_true",
        help="judge each source with weights that were fitted without it (minutes)",
    )
    parser.add_argument(
        "--chart", type=Path, metavar="FILE", help="draw the figures, as in docs/loops.svg"
    )
    parser.add_argument(
        "--hiding", action="store_true", help="measure what hide_loops holds back instead"
    )
    try:
        run(parser.parse_args())
    except (OSError, EOFError, ValueError) as error:
        sys.exit(f"error: cannot read the corpus: {error}")


if __name__ == "__main__":
    main()
