"""The two decoding methods. Both run transformers' own loop, with hooks in it."""

import copy
import sys
import warnings
from collections.abc import Callable
from typing import Any

import torch
import transformers

from ..chain import Chain
from ..sampler import Sampler
from ..settings import Layer, LayerSource
from ..vocab import Vocab
from .call import Call
from .steps import Drawing, Guarding, Stopping

# The stages that need no row, and so can be handed to transformers as edits.
_EDITING_STAGES = {"bias", "bad_words", "no_repeat_ngram", "min_tokens", "penalties", "dry"}

# The values of a GenerationConfig that a chain takes over, and the processors made for them.
_TAKEN_OVER = {
    "repetition_penalty": "RepetitionPenaltyLogitsProcessor",
    "temperature": "TemperatureLogitsWarper",
    "top_h": "TopHLogitsWarper",
    "top_k": "TopKLogitsWarper",
    "top_p": "TopPLogitsWarper",
    "min_p": "MinPLogitsWarper",
    "typical_p": "TypicalLogitsWarper",
    "epsilon_cutoff": "EpsilonLogitsWarper",
    "eta_cutoff": "EtaLogitsWarper",
}


class _Method:
    """A `custom_generate`. It serves any number of calls, as Whisper makes for one recording."""

    _draws: bool

    def __init__(
        self, source: Any, settings: LayerSource, on_finish: Callable[[Sampler], object] | None
    ) -> None:
        if isinstance(source, Chain) and settings is not None:
            raise ValueError("a Chain has its settings already: give a tokenizer or a Vocab")
        self.samplers: list[Sampler] = []  # of the latest call, one for each row
        self._source = source
        self._settings = Layer(settings)
        self._on_finish = on_finish
        self._vocabs: dict[int, Vocab] = {}  # by the length of the model's rows

    def __call__(
        self,
        model: Any,
        input_ids: Any,
        logits_processor: Any,
        stopping_criteria: Any,
        generation_config: Any,
        inputs_tensor: Any,
        **model_kwargs: Any,
    ) -> Any:
        call = Call(
            model,
            input_ids,
            inputs_tensor,
            logits_processor,
            stopping_criteria,
            copy.copy(generation_config),
            model_kwargs,
        )
        call.add_withheld_arguments(sys._getframe(1))
        try:
            call.check_mode()
            samplers = self.samplers = self._start_samplers(call)
            output = self._decode(call, samplers)
        finally:
            if call.streamer is not None:
                call.streamer.end()
        if self._on_finish is not None:
            for sampler in samplers:
                self._on_finish(sampler)
        return output

    def _model_settings(self, call: Call, vocab: Vocab) -> dict[str, Any]:
        """The layer below the user's settings."""
        raise NotImplementedError

    def _decode(self, call: Call, samplers: list[Sampler]) -> Any:
        raise NotImplementedError

    def _start_samplers(self, call: Call) -> list[Sampler]:
        chain = self._source if isinstance(self._source, Chain) else self._compile(call)
        size, samplers = chain.vocab.size, []
        # A chain's penalties must not see an encoder's text, but a guard should know what it holds.
        for prompt in call.prompts(with_source=not self._draws):
            samplers.append(Sampler(chain))
            # The place of an image may be held by an id that the model never draws.
            samplers[-1].accept_prompt([token for token in prompt if 0 <= token < size])
        return samplers

    def _compile(self, call: Call) -> Chain:
        vocab, length = self._source, call.row_length
        if not isinstance(vocab, Vocab):
            if length not in self._vocabs:
                self._vocabs[length] = Vocab.from_tokenizer(
                    vocab, size=length, end_tokens=(), keep_padding=not self._draws
                )
            vocab = self._vocabs[length]
        below = self._model_settings(call, vocab) | {"eos_token_id": call.end_tokens or None}
        chain = Chain.from_request(vocab, self._settings, generation_config=below, ceilings=None)
        for warning in chain.warnings:
            warnings.warn(warning, stacklevel=2)
        return chain


class Guard(_Method):
    """Stops loops, keeps them from a streamer, and closes a thought that loops.

    transformers still draws, so until then its tokens are those that it gives without a guard.
    `source` is a tokenizer, a Vocab or a Chain. `settings` may add stopping rules, an escape,
    penalties and DRY. `on_finish` is shown each row's sampler at the end of each call.
    """

    _draws = False

    def __init__(
        self,
        source: Any,
        settings: LayerSource = None,
        *,
        on_finish: Callable[[Sampler], object] | None = None,
    ) -> None:
        super().__init__(source, settings, on_finish)

    def _model_settings(self, call: Call, vocab: Vocab) -> dict[str, Any]:
        spans = "auto" if Chain(vocab, {"spans": "auto"}).has_markers else None  # else it warns
        return {"loop_detection": "auto", "hide_loops": True, "spans": spans}

    def _decode(self, call: Call, samplers: list[Sampler]) -> Any:
        if stages := _drawing_stages(samplers[0].chain):
            raise ValueError(f"a Guard does not draw, so {', '.join(stages)} needs Sampling")
        return _run_loop(call, Guarding(samplers, call.processors), Stopping(call, samplers, None))


class Sampling(_Method):
    """Draws every token with libsampler, after generate()'s other processors have run.

    With a tokenizer or a Vocab as the `source`, `settings` lie over generate()'s temperature,
    filters and repetition penalty. It samples under `do_sample`, or if they name a temperature or
    a filter. A Chain as the `source` replaces those values.

    Row i has the seed `seed + i`. Without one here or in the settings, torch's generator gives it.
    """

    _draws = True

    def __init__(
        self,
        source: Any,
        settings: LayerSource = None,
        *,
        seed: int | None = None,
        on_finish: Callable[[Sampler], object] | None = None,
    ) -> None:
        super().__init__(source, settings, on_finish)
        self._seed = seed

    def _model_settings(self, call: Call, vocab: Vocab) -> dict[str, Any]:
        config = call.config
        names = _TAKEN_OVER if config.do_sample else ["repetition_penalty"]
        values = {name: getattr(config, name, None) for name in names}
        samples = (
            bool(config.do_sample)
            or self._settings.get("temperature", 0) > 0
            or bool(_drawing_stages(Chain(vocab, self._settings)))
        )
        top_k = values.get("top_k") or 0  # else the dialect's 50 would hold
        return values | {"dialect": "transformers", "do_sample": samples, "top_k": top_k}

    def _decode(self, call: Call, samplers: list[Sampler]) -> Any:
        seed = samplers[0].chain.settings.get("seed", -1)
        if seed == -1:
            seed = torch.randint(2**63 - 1, ()) if self._seed is None else self._seed
        for row, sampler in enumerate(samplers):
            sampler.reseed((int(seed) + row) % 2**64)

        processors = transformers.LogitsProcessorList(
            processor
            for processor in call.processors
            if type(processor).__name__ not in _TAKEN_OVER.values()
            or processor in call.own_processors
        )
        config = call.config
        drawing = Drawing(
            samplers, processors, bool(config.output_scores and config.return_dict_in_generate)
        )
        config.do_sample = config.output_scores = False
        output = _run_loop(call, drawing, Stopping(call, samplers, drawing.scores))
        if drawing.scores is not None:
            # On a GPU the loop may run one step too many, and take it back.
            output["scores"] = tuple(drawing.scores[: max(each.output_length for each in samplers)])
        return output


def _drawing_stages(chain: Chain) -> list[str]:
    return [stage for stage in chain.stages if stage not in _EDITING_STAGES]


def _run_loop(call: Call, processor: Guarding | Drawing, stopping: Stopping) -> Any:
    for each in call.processors:
        is_forced_end = isinstance(each, transformers.ForcedEOSTokenLogitsProcessor)
        if is_forced_end and each not in call.own_processors:
            each.max_length = stopping.max_length
    return call.model._sample(
        call.input_ids,
        logits_processor=processor,
        stopping_criteria=stopping,
        generation_config=call.config,
        synced_gpus=call.synced_gpus,
        **call.model_kwargs,
    )
