"""What the adapters share for engines that draw their own tokens: settings, and the filters."""

from collections.abc import Iterable
from typing import Any

import numpy

from .chain import Chain
from .native import SamplerError, Status
from .sampler import Sampler
from .settings import Layer, LayerSource, Request, setting_table
from .vocab import Vocab

# The stages that depend on the history alone, and so come as edits. The others need the row.
_EDITING_STAGES = {"bias", "bad_words", "no_repeat_ngram", "penalties", "dry"}
_ENGINES_GROUPS = {"temperature", "mirostat", "adaptive_p", "min_tokens", "stopping"}
_ENGINES_NAMES = {"dialect", "seed", "do_sample", "allowed_token_ids", "forced_eos_token_id"}
_ENGINES_SETTINGS = [
    row.name
    for row in setting_table()
    if row.group in _ENGINES_GROUPS or row.name in _ENGINES_NAMES
]


def read_settings(source: LayerSource) -> Layer:
    """Refuses an unknown name, in JSON too, and what the engine that draws must do itself."""
    if isinstance(source, str) and source.lstrip("\ufeff \t\r\n").startswith("{"):
        source = dict(Request.of(source))
    layer = Layer(source)
    for name in _ENGINES_SETTINGS:
        by_span = (layer.get(span, {}) for span in ("in_reasoning", "in_tool_call"))
        if layer.format(name) or any(name in settings for settings in by_span):
            message = f"{name} is not taken here: the engine draws and stops by its own settings"
            raise SamplerError(Status.SETTING, message)
    if layer.get("hide_loops"):
        raise SamplerError(Status.SETTING, "hide_loops is not taken here: the engine owns the text")
    return layer


class Plan:
    """A chain for an engine that draws, and which kinds of work it asks of that engine."""

    def __init__(
        self,
        vocab: Vocab,
        settings: Layer,
        *,
        operator: Layer | None = None,
        ceilings: str | None = None,
        min_tokens: int = 0,
    ) -> None:
        below = Layer(operator)
        below.merge(Layer({"ignore_eos": True, "min_tokens": min_tokens}))
        self.chain = Chain.from_request(vocab, settings, operator=below, ceilings=ceilings)

        resolved = self.chain.settings
        stages = set(self.chain.stages) - {"min_tokens", "temperature"}
        self.filters = bool(stages - _EDITING_STAGES)
        # Whether any logit may change. Otherwise the chain only watches for loops.
        self.steers = bool(
            stages
            or self.chain.has_markers
            or resolved.get("loop_action") == "escape"
            or resolved.format("forced_bos_token_id")
        )

    def start(self, prompt: Iterable[int], seed: int = 0) -> Sampler:
        """Leaves out ids past the vocabulary, which stand for images or sound in some prompts."""
        size = self.chain.vocab.size
        sampler = Sampler(self.chain, seed % 2**64)
        sampler.accept_prompt([token for token in prompt if 0 <= token < size])
        return sampler


def removed_by_filters(sampler: Sampler, row: Any, ids: Any = None) -> Any:
    """Flags the logits that the chain leaves no chance. With `ids`, `row` holds only theirs.

    The row is taken before the sampler's edits, since the chain makes those too.
    """
    probabilities = numpy.empty(sampler.chain.vocab.size, numpy.float32)
    sampler.sample_details(row, ids=ids, probabilities=probabilities)
    return (probabilities if ids is None else probabilities[ids]) == 0
