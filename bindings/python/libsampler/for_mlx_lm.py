"""Guards and steers mlx-lm, which draws the tokens itself.

for response in stream_generate(model, tokenizer, prompt, "loop_detection=auto"):
    print(response.text, end="")
"""

import dataclasses
import functools
import inspect
import math
import secrets
import warnings
from collections.abc import Iterator, Sequence
from typing import Any

import mlx.core as mx
import mlx_lm
import numpy
from mlx_lm.tokenizer_utils import TokenizerWrapper

from .edits import EditArrays, Edits
from .host import marker_settings, markers_of
from .sampler import Sampler
from .settings import Layer, LayerSource
from .steering import Plan, read_settings
from .vocab import Vocab

_DEFAULT_LIMIT = inspect.signature(mlx_lm.stream_generate).parameters["max_tokens"].default


class LogitsProcessor:
    """For one sequence, wherever mlx-lm takes `logits_processors`, as in a `BatchGenerator`.

    It ends a loop with an end token, and `sampler.finish` is then "loop". Give `prompt` if mlx-lm
    will pass only its end, as it does after a cached prefix and with a draft model. `max_tokens`
    is mlx-lm's limit, which `answer_tokens` goes by.
    """

    def __init__(
        self,
        tokenizer: Any,
        settings: LayerSource,
        *,
        prompt: Sequence[int] | None = None,
        seed: int | None = None,
        max_tokens: int | None = None,
    ) -> None:
        self.sampler: Sampler | None = None
        self._tokenizer = _wrapped(tokenizer)
        self._settings = read_settings(settings)
        self._prompt = prompt
        self._max_tokens = max_tokens
        self._seed = secrets.randbits(64) if seed is None else seed
        self._edits = Edits()

    def __call__(self, tokens: mx.array, logits: mx.array) -> mx.array:
        if self.sampler is None:
            self._start(tokens, logits.shape[-1])
        sampler = self.sampler
        assert sampler is not None
        # With a draft model the last token may replace one, and any number may have been dropped.
        start = max(0, min(sampler.output_length, tokens.size - self._output_start - 1))
        sampler.sync(start, tokens[self._output_start + start :].tolist())

        self._edits.clear()
        if not self._edits.add(0, sampler):
            return _only(mx.array([min(self._tokenizer.eos_token_ids)]), logits)
        if self._filters:
            row = numpy.array(logits.astype(mx.float32))
            sampler.filter_row(row)
            logits = mx.array(row).astype(logits.dtype)
        return _edited(self._edits.arrays(), logits) if self._edits else logits

    def _start(self, tokens: mx.array, width: int) -> None:
        plan = _plan(self._tokenizer, self._settings, width, self._max_tokens)
        self._filters = plan.filters
        self._output_start = tokens.size
        prompt: Any = tokens.tolist() if self._prompt is None else self._prompt
        self.sampler = plan.start(prompt, self._seed)


def stream_generate(
    model: Any,
    tokenizer: Any,
    prompt: Any,
    settings: LayerSource,
    *,
    seed: int | None = None,
    **options: Any,
) -> Iterator[Any]:
    """As mlx-lm's, which gets the `options`. A loop ends it with the `finish_reason` "repetition".

    `seed` is for XTC's coin alone.
    """
    tokenizer = _wrapped(tokenizer)
    layer = read_settings(settings)
    ids = _encoded(tokenizer, prompt)
    # Only a row tells the model's width, and watching for loops needs none.
    limit = options.get("max_tokens", _DEFAULT_LIMIT)
    limit = limit if limit > 0 else None
    plan = _plan(tokenizer, layer, None, limit)
    if plan.steers:
        ours = LogitsProcessor(tokenizer, layer, prompt=ids, seed=seed, max_tokens=limit)
        options["logits_processors"] = [*(options.get("logits_processors") or ()), ours]

    # The processor runs ahead, on tokens that may not stand, so it cannot tell when to stop.
    guard = plan.start(ids)
    responses = mlx_lm.stream_generate(model, tokenizer, ids, **options)
    for response in responses:
        if not (response.finish_reason or guard.finish) and response.token < plan.chain.vocab.size:
            guard.accept(response.token)
        if guard.finish == "loop":
            responses.close()
            yield dataclasses.replace(response, finish_reason="repetition")
            return
        yield response


def _wrapped(tokenizer: Any) -> Any:
    return tokenizer if isinstance(tokenizer, TokenizerWrapper) else TokenizerWrapper(tokenizer)


def _encoded(tokenizer: Any, prompt: Any) -> Any:
    if isinstance(prompt, str):
        has_start = tokenizer.bos_token is not None and prompt.startswith(tokenizer.bos_token)
        return tokenizer.encode(prompt, add_special_tokens=not has_start)
    return prompt.tolist() if isinstance(prompt, mx.array) else list(prompt)


@functools.lru_cache(4)
def _vocab(tokenizer: Any, width: int | None, end_tokens: frozenset[int]) -> Vocab:
    return Vocab.from_tokenizer(tokenizer, size=width, end_tokens=end_tokens, keep_padding=True)


def _plan(tokenizer: Any, settings: Layer, width: int | None, max_tokens: int | None) -> Plan:
    vocab = _vocab(tokenizer._tokenizer, width, frozenset(tokenizer.eos_token_ids))
    markers = marker_settings(settings, markers_of(tokenizer))
    plan = Plan(vocab, settings, model=markers, max_tokens=max_tokens)
    for warning in plan.chain.warnings:
        warnings.warn(warning, stacklevel=3)
    return plan


def _only(ids: mx.array, logits: mx.array) -> mx.array:
    forced = mx.full(logits.shape, -math.inf, logits.dtype)
    forced[0, ids] = 0
    return forced


def _edited(edits: EditArrays, logits: mx.array) -> mx.array:
    """Adds to mlx's graph, so the row is neither copied to numpy nor waited for."""
    ids = mx.array(edits.ids)
    if len(edits.force_rows):
        return _only(ids, logits)
    repetition = mx.array(edits.repetition)
    edited = logits.astype(mx.float32)[0]
    values = edited[ids] + mx.array(edits.before)
    values = mx.where(values > 0, values / repetition, values * repetition)
    edited[ids] = values + mx.array(edits.after)
    return edited[None]
