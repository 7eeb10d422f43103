"""Measures each output with trees that were fitted without its prompt, or without its source."""

import json
import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import trees
from figures import Result, summarize
from samples import Sample
from traces import Trace, Tracer

PROMPT_FOLDS = 5
GENERATED = ("made", "generated", "everyday")


def folds_by_prompt(given: list[Sample]) -> list[int]:
    """A generator's samples are too much alike, so those go by kind here too."""
    keys = (one.source if one.corpus in GENERATED else one.prompt for one in given)
    return [zlib.crc32(key.encode(errors="replace")) % PROMPT_FOLDS for key in keys]


def folds_by_source(given: list[Sample]) -> list[int]:
    """One for each published source. The other sources and the kinds are dealt out among them."""
    published = sorted({one.source for one in given if one.corpus == "domains"})
    sources = published + sorted({one.source for one in given} - set(published))
    return [sources.index(one.source) % len(published) for one in given]


def left_out(
    tracer: Tracer, traces: list[Trace], folds: list[int], model: trees.Model
) -> Iterator[Result]:
    for fold in sorted(set(folds)):
        fitted_on = [trace for trace, own in zip(traces, folds, strict=True) if own != fold]
        tracer.use_trees(trees.fit(fitted_on, tracer.directions, model.tree_count), model.bias)
        for trace in (trace for trace, own in zip(traces, folds, strict=True) if own == fold):
            scored = tracer.trace(trace.sample, model.has_bytes) if len(trace.units) else trace
            yield trace.sample, scored.saved


def report(tracer: Tracer, given: list[Sample], path: Path) -> None:
    figures = {}
    for name, model, splits in (
        ("auto", trees.TEXT, {"prompts": folds_by_prompt, "sources": folds_by_source}),
        ("auto, ids alone", trees.IDS, {"prompts": folds_by_prompt}),
    ):
        tracer.use_trees(np.zeros(0, trees.TREE), 0)
        traces = [tracer.trace(sample, model.has_bytes) for sample in given]
        for unseen, split in splits.items():
            title = f"{name}, unseen {unseen}"
            figures[title] = summarize(title, left_out(tracer, traces, split(given), model))
    path.write_text(json.dumps(figures, indent=1) + "\n")
