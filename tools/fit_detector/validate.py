"""Measures each output with trees that were fitted without its source, or its kind."""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import trees
from figures import summarize
from samples import Sample
from traces import Trace, Tracer


def folds(given: list[Sample]) -> list[set[str]]:
    """One for each published source. The generated kinds are dealt out among them."""
    published = sorted({one.source for one in given if one.corpus == "domains"})
    others = sorted({one.source for one in given} - set(published))
    return [{source, *others[at :: len(published)]} for at, source in enumerate(published)]


def left_out(tracer: Tracer, given: list[Sample], model: trees.Model) -> Iterator[Trace]:
    tracer.use_trees(np.zeros(0, trees.TREE), 0)
    traces = [tracer.trace(sample, model.has_bytes) for sample in given]
    for fold in folds(given):
        fitted_on = [trace for trace in traces if trace.sample.source not in fold]
        tracer.use_trees(trees.fit(fitted_on, tracer.directions, model.tree_count), model.bias)
        for trace in traces:
            if trace.sample.source in fold:
                yield tracer.trace(trace.sample, model.has_bytes) if len(trace.units) else trace


def report(tracer: Tracer, given: list[Sample], path: Path) -> None:
    figures = {}
    for name, model in (("auto", trees.TEXT), ("auto, ids alone", trees.IDS)):
        results = [(trace.sample, trace.saved) for trace in left_out(tracer, given, model)]
        figures[name] = summarize(name, results)
    path.write_text(json.dumps(figures, indent=1) + "\n")
