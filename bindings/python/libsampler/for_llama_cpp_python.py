"""Guards and steers llama-cpp-python, which draws the tokens itself.

llama = Llama("model.gguf", libsampler="loop_detection=auto")
"""

import ctypes
import inspect
import math
import secrets
import warnings
from collections.abc import Generator, Iterator, Sequence
from typing import Any

import llama_cpp
import numpy

from .edits import Edits
from .sampler import Sampler
from .settings import LayerSource
from .steering import Plan, read_settings
from .vocab import Vocab

# llama.cpp applies its grammar after us, and aborts if that leaves nothing. A token lowered by this
# much is drawn only then.
_YIELDING_BAN = 1e4


class Llama(llama_cpp.Llama):
    """A `Llama` whose completions, chats and `generate` all follow the settings in `libsampler`.

    A loop ends a completion with the `finish_reason` "length", and `sampler.finish` is then "loop".
    """

    sampler: Sampler | None = None  # of the latest generation
    _libsampler_limit: int | None = None  # `max_tokens` of the completion that is about to start

    def __init__(self, *args: Any, libsampler: LayerSource = None, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._libsampler_vocab = _read_vocab(self)
        self.set_libsampler(libsampler)

    def set_libsampler(self, settings: LayerSource) -> None:
        """For the generations that start from now on."""
        self._libsampler_plan = Plan(self._libsampler_vocab, read_settings(settings))
        for warning in self._libsampler_plan.chain.warnings:
            warnings.warn(warning, stacklevel=2)

    def generate(
        self, tokens: Sequence[int], *args: Any, **kwargs: Any
    ) -> Generator[int, Sequence[int] | None, None]:
        """After a loop it yields the end token, and stops."""
        options = inspect.signature(super().generate).bind(tokens, *args, **kwargs).arguments
        plan = self._libsampler_plan
        kept = [] if options.get("reset", True) else self._input_ids.tolist()
        limit, self._libsampler_limit = self._libsampler_limit, None
        if (settings := plan.chain.settings).get("answer_tokens"):
            room = self.n_ctx() - len(kept) - len(tokens)
            settings.set("max_tokens", max(1, min(room, limit if limit and limit > 0 else room)))
            plan = Plan(plan.chain.vocab, settings)
        is_seeded = self._seed != llama_cpp.LLAMA_DEFAULT_SEED
        sampler = plan.start([*kept, *tokens], self._seed if is_seeded else secrets.randbits(64))
        self.sampler = sampler
        steer = _Steer(sampler, plan.filters)
        if plan.steers:
            theirs = options.get("logits_processor") or ()
            options["logits_processor"] = llama_cpp.LogitsProcessorList([*theirs, steer])

        drawn, drafts = super().generate(**options), None
        while not sampler.finish:
            try:
                token = drawn.send(drafts)
            except StopIteration:
                return
            if steer.fault:
                raise steer.fault
            sampler.accept(token)
            drafts = yield token
        yield self.token_eos()

    def create_completion(self, *args: Any, **kwargs: Any) -> Any:
        options = inspect.signature(super().create_completion).bind(*args, **kwargs)
        options.apply_defaults()
        self._libsampler_limit = options.arguments["max_tokens"]
        result = super().create_completion(*args, **kwargs)
        return (
            map(self._mark_cut, result) if isinstance(result, Iterator) else self._mark_cut(result)
        )

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "_libsampler_plan": self._libsampler_plan}

    def __setstate__(self, state: dict[str, Any]) -> None:
        plan = state.pop("_libsampler_plan")
        super().__setstate__(state)
        self._libsampler_plan = plan

    def _mark_cut(self, completion: Any) -> Any:
        choice = completion["choices"][0]
        if choice["finish_reason"] and self.sampler and self.sampler.finish:
            choice["finish_reason"] = self.sampler.finish_name("openai_strict")
        return completion


class _Steer:
    """The logits processor. It ignores the ids that it is given, which may include drafts."""

    def __init__(self, sampler: Sampler, filters: bool) -> None:
        self.fault: Exception | None = None
        self._sampler = sampler
        self._filters = filters
        self._edits = Edits()

    def __call__(self, _: Any, logits: Any) -> Any:
        row = numpy.array(logits)
        try:
            self._edits.clear()
            self._edits.add(0, self._sampler)
            if self._filters:
                self._sampler.filter_row(row)
            self._edits.apply(row)
        except Exception as fault:  # ctypes would print it and go on
            self.fault = fault
        return numpy.where(row == -math.inf, logits - _YIELDING_BAN, row)


def _read_vocab(llama: Any) -> Vocab:
    vocab = llama_cpp.llama_model_get_vocab(llama.model)
    tokens = range(llama.n_vocab())
    return Vocab(
        len(tokens),
        pieces=[_piece(vocab, token) for token in tokens],
        end_tokens=[token for token in tokens if llama_cpp.llama_vocab_is_eog(vocab, token)],
        special_tokens=[
            token for token in tokens if llama_cpp.llama_vocab_is_control(vocab, token)
        ],
    )


def _piece(vocab: Any, token: int, room: int = 64) -> bytes:
    """`Llama.detokenize` would fail on a long piece, and strip a first space."""
    buffer = ctypes.create_string_buffer(room)
    length = llama_cpp.llama_token_to_piece(vocab, token, buffer, room, 0, True)
    return buffer.raw[:length] if length >= 0 else _piece(vocab, token, -length)
