"""What the two decoding methods share: from one call's arguments to a sampler for each row."""

import copy
import sys
import warnings
from collections.abc import Callable
from typing import Any

from ..chain import Chain
from ..edits import Edits
from ..host import markers_of
from ..sampler import Sampler
from ..settings import Layer, LayerSource
from ..vocab import Vocab
from .call import Call


class Method:
    """A `custom_generate`. It serves any number of calls, as a pipeline or Whisper makes."""

    _draws: bool

    def __init__(
        self, source: Any, settings: LayerSource, on_finish: Callable[[Sampler], object] | None
    ) -> None:
        if isinstance(source, Chain) and settings is not None:
            raise ValueError("a Chain has its settings already: give a tokenizer or a Vocab")
        self._source = source
        self._markers = markers_of(source)
        self._settings = Layer(settings)
        self._on_finish = on_finish
        self._vocabs: dict[int, Vocab] = {}  # by the length of the model's rows
        self.reset()

    def reset(self) -> None:
        """Forgets the calls so far, so that `cut` counts inputs from 0 again."""
        self.samplers: list[Sampler] = []  # of the latest call, one for each row
        self._first_input = self._input_count = 0
        self._cuts: set[tuple[int, int]] = set()  # inputs, each with one of its parts

    @property
    def cut(self) -> list[int]:
        """The inputs whose output was stopped for a loop, counted over all calls since `reset`."""
        return sorted({index for index, _ in self._cuts})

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
        self._note_cuts(call, samplers)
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
        samplers = []
        # A chain's penalties must not see an encoder's text, but a guard should know what it holds.
        for prompt in call.prompts(with_source=not self._draws):
            samplers.append(Sampler(chain))
            # Some models hold an image's place with a negative id.
            samplers[-1].accept_prompt([token for token in prompt if token >= 0])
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
        settings = Layer(self._settings)
        if "max_length" not in settings:  # `answer_tokens` and rewinds go by generate()'s limit
            own_limit = settings.get("max_tokens") or sys.maxsize
            room = call.max_length(settings.get("max_tokens")) - call.input_ids.shape[1]
            settings.set("max_tokens", max(1, min(own_limit, room)))
        chain = Chain.from_request(
            vocab, settings, generation_config=below, ceilings=None, dialect="native"
        )
        for warning in chain.warnings:
            warnings.warn(warning, stacklevel=2)
        return chain

    def _note_cuts(self, call: Call, samplers: list[Sampler]) -> None:
        if call.origin.new_inputs:
            self._first_input = self._input_count
            self._input_count += call.origin.new_inputs
        # Whisper pads a batch for a static cache, and decodes a window again at a fallback.
        for (index, part), sampler in zip(call.origin.rows, samplers, strict=False):
            note = self._cuts.add if sampler.finish == "loop" else self._cuts.discard
            note((self._first_input + index, part))


def drawing_stages(chain: Chain) -> list[str]:
    """Those that need the row, and so cannot be handed to transformers as edits."""
    roles = zip(chain.stages, chain.stage_roles, strict=True)
    return [stage for stage, role in roles if role not in ("ban", "penalty")]


def edited(logits: Any, samplers: list[Sampler], edits: Edits) -> Any:
    edits.clear()
    for row, sampler in enumerate(samplers):
        edits.add(row, sampler)
    if edits:
        logits = logits.clone()  # generate() may keep the model's own
        edits.apply(logits)
    return logits
