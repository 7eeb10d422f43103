"""Fits the network of the `auto` loop detector, and writes src/detect/weights.h."""

import argparse
import sys
import textwrap
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path

import library
import network
import numpy as np
import samples
from traces import Array, Trace, Tracer

HERE = Path(__file__).resolve().parent
WEIGHTS = HERE.parents[1] / "src/detect/weights.h"
FITTED_ON = ("domains", "fresh", "made", "reported")

FOLDS = 3

HEADER = """\
/* Written by tools/fit_detector, whose data docs/loops.md credits. Do not edit. */
#ifndef SMP_DETECT_WEIGHTS_H
#define SMP_DETECT_WEIGHTS_H

#include "detect/signs.h"

/* clang-format off */
enum {{ FITTED_LEVEL = {level} }};
static const int16_t FITTED_BIASES[] = {biases};
static const int16_t FITTED_WEIGHTS[][SMP_FEATURE_COUNT] = {{
{weights}
}};
/* clang-format on */

#endif
"""


def as_c(fitted: network.Network) -> str:
    def row(values: Array) -> str:
        numbers = ", ".join(str(round(value * network.WEIGHT_ONE)) for value in values.tolist())
        return "{" + textwrap.fill(numbers, 96, subsequent_indent=" ") + "}"

    return HEADER.format(
        level=round(float(fitted.level) * network.WEIGHT_ONE),
        biases="\n" + row(fitted.weights[-1] - network.CENTRE * fitted.weights[:-1].sum(axis=0)),
        weights=",\n".join(map(row, np.transpose(fitted.weights[:-1]))),
    )


def trace_all(tracer: Tracer, given: list[samples.Sample]) -> list[Trace]:
    """Each sample as it is, and some again as later turns, or as ids without bytes."""
    repeats = [one for one in given if one.failure != "gibberish"]
    return [
        *map(tracer.trace, repeats),
        *map(tracer.trace, samples.after_other_turns(repeats[::8])),
        *(tracer.trace(one, as_ids=True) for one in repeats[1::8]),
    ]


def read_fitted_on(corpus: Path) -> list[samples.Sample]:
    paths = [*(corpus / f"{name}.jsonl.gz" for name in FITTED_ON), HERE / "recorded.jsonl.gz"]
    given = [one for path in paths for one in samples.read(path)]
    return [*given, *samples.generate(), *samples.from_source_files(["numpy", "matplotlib"])]


def fold_of(source: str) -> int:
    return zlib.crc32(source.encode()) % FOLDS


def fitted_weights(corpus: Path, folds_left_out: Sequence[int | None]) -> Iterator[str]:
    """The text of weights.h, fitted without each fold's sources and kinds in turn."""
    tracer = Tracer(library.build(HERE / "trace.c"))
    traces = trace_all(tracer, read_fitted_on(corpus))
    for fold in folds_left_out:
        kept = [trace for trace in traces if fold_of(trace.sample.source) != fold]
        yield as_c(network.fit(kept, tracer.directions))


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/fit_detector/run", description=__doc__)
    names = ", ".join(f"{name}.jsonl.gz" for name in FITTED_ON)
    parser.add_argument("corpus", type=Path, help=f"a folder with {names}")
    try:
        WEIGHTS.write_text(next(fitted_weights(parser.parse_args().corpus, [None])))
    except (OSError, EOFError, ValueError) as error:
        sys.exit(f"error: cannot read the corpus: {error}")


if __name__ == "__main__":
    main()
