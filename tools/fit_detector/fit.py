"""Fits the network of the `auto` loop detector, and writes src/detect/weights.h."""

import argparse
import sys
import textwrap
from pathlib import Path

import network
import numpy as np
import samples
from traces import Array, Trace, Tracer

HERE = Path(__file__).resolve().parent
WEIGHTS = HERE.parents[1] / "src/detect/weights.h"
FITTED_ON = ("domains", "fresh", "made", "reported")

HEADER = """\
/* Written by tools/fit_detector, whose data docs/loops.md credits. Do not edit. */
#ifndef SMP_DETECT_WEIGHTS_H
#define SMP_DETECT_WEIGHTS_H

#include <stdint.h>

/* clang-format off */
enum {{ FITTED_LEVEL = {level} }};
static const int16_t FITTED_BIASES[] = {biases};
static const int16_t FITTED_WEIGHTS[][{features}] = {{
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
        features=len(fitted.weights) - 1,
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


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/fit_detector/run", description=__doc__)
    parser.add_argument("library", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("corpus", type=Path, help=f"a folder with NAME.jsonl.gz for {FITTED_ON}")
    options = parser.parse_args()
    paths = [options.corpus / f"{name}.jsonl.gz" for name in FITTED_ON]
    try:
        given = [one for path in [*paths, HERE / "recorded.jsonl.gz"] for one in samples.read(path)]
    except (OSError, EOFError, ValueError) as error:
        sys.exit(f"error: cannot read the corpus: {error}")
    tracer = Tracer(options.library)
    traces = trace_all(tracer, [*given, *samples.generate()])
    WEIGHTS.write_text(as_c(network.fit(traces, tracer.directions)))


if __name__ == "__main__":
    main()
