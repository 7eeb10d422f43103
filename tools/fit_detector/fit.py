"""Fits the trees of the `auto` loop detector, and writes src/loop/auto/weights.h."""

import argparse
import sys
import textwrap
from pathlib import Path

import samples
import trees
import validate
from traces import Array, Tracer

HERE = Path(__file__).resolve().parent
WEIGHTS = HERE.parents[1] / "src/loop/auto/weights.h"

HEAD = """\
/* Written by tools/fit_detector, whose data docs/loops.md credits. Do not edit. */
#ifndef SMP_LOOP_AUTO_WEIGHTS_H
#define SMP_LOOP_AUTO_WEIGHTS_H

#include "loop/auto/score.h"

/* clang-format off */
enum {{ FITTED_FEATURE_COUNT = {} }};
"""


def as_c(model: trees.Model, table: Array) -> str:
    def row(tree: Array) -> str:
        fields = ("{" + ",".join(map(str, tree[name])) + "}" for name in trees.TREE.names or ())
        return textwrap.fill("{" + ", ".join(fields) + "},", 100, break_long_words=False)

    return (
        f"\nenum {{ {model.name}_BIAS = {model.bias} }};\n"
        f"static const smp_score_tree {model.name}_TREES[] = {{\n"
        + "\n".join(map(row, table))
        + "\n};\n"
    )


def weights(tracer: Tracer, fitted_on: list[samples.Sample]) -> str:
    text = HEAD.format(len(tracer.directions))
    for model in (trees.TEXT, trees.IDS):
        traces = [tracer.trace(sample, model.has_bytes) for sample in fitted_on]
        text += as_c(model, trees.fit(traces, tracer.directions, model.tree_count))
    return text + "/* clang-format on */\n\n#endif\n"


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/fit_detector/run", description=__doc__)
    parser.add_argument("library", type=Path, help=argparse.SUPPRESS)
    parser.add_argument(
        "corpus", type=Path, help="a folder with domains.jsonl.gz and made.jsonl.gz"
    )
    action = parser.add_mutually_exclusive_group()
    action.add_argument(
        "--check", action="store_true", help="fail if the fit differs from weights.h"
    )
    action.add_argument(
        "--validate",
        type=Path,
        metavar="FILE",
        help="fit without some prompts, then sources; print the figures, and write them to FILE",
    )
    options = parser.parse_args()
    paths = [options.corpus / name for name in ("domains.jsonl.gz", "made.jsonl.gz")]
    try:
        given = [one for path in [*paths, HERE / "recorded.jsonl.gz"] for one in samples.read(path)]
    except (OSError, EOFError, ValueError) as error:
        sys.exit(f"error: cannot read the corpus: {error}")
    tracer, fitted_on = (
        Tracer(options.library),
        [*given, *samples.after_other_turns(given), *samples.generate()],
    )
    if options.validate:
        validate.report(tracer, fitted_on, options.validate)
    elif not options.check:
        WEIGHTS.write_text(weights(tracer, fitted_on))
    elif WEIGHTS.read_text() != weights(tracer, fitted_on):
        sys.exit(f"error: {WEIGHTS} is not what this corpus gives")


if __name__ == "__main__":
    main()
