"""`Guard`, which runs transformers' own loop with a hook before each draw and one after."""

import warnings
from collections.abc import Callable
from typing import Any

import transformers

from ..chain import Chain
from ..edits import Edits
from ..host import marker_settings
from ..sampler import Sampler
from ..settings import Layer, LayerSource
from ..vocab import Vocab
from .call import Call
from .method import Method, drawing_stages, edited
from .outputs import Outputs


class Guard(Method):
    """Stops loops, leaves their repeats out of the result, and closes a thought that loops.

    transformers still draws, so until then its tokens are those that it gives without a guard.
    `source` is a tokenizer, a Vocab or a Chain. `settings` may add stopping rules, an escape, bans,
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
        if not call.end_tokens and not vocab.end_tokens:
            message = "the model names no end token, so only a limit or a loop ends its output"
            warnings.warn(message, stacklevel=2)
        values: dict[str, Any] = {"loop_detection": "auto", "hide_loops": True}
        if call.is_speech:  # people do repeat themselves, and a stop loses the rest of the window
            values["loop_action"] = "escape"
        wanted = Layer(self._settings)
        if self._finds_markers(call, vocab):
            values["spans"] = "auto"
            wanted.set("spans", "auto")
        return values | marker_settings(wanted, self._markers)

    def _finds_markers(self, call: Call, vocab: Vocab) -> bool:
        """Beside the user's own markers, a format counts only if the vocabulary has its tokens."""
        if call.model.config.is_encoder_decoder or "spans" in self._settings:
            return False
        names_markers = "reasoning_start" in self._settings or "tool_call_start" in self._settings
        return not names_markers or Chain(vocab, {"spans": "auto"}).has_markers

    def _decode(self, call: Call, samplers: list[Sampler]) -> Any:
        chain = samplers[0].chain
        if stages := drawing_stages(chain):
            raise ValueError(f"a Guard does not draw, so {', '.join(stages)} needs Sampling")
        if chain.settings.get("host_rewinds"):
            raise ValueError("a Guard does not rewind, so host_rewinds needs Sampling")
        outputs, edits = Outputs(call, samplers), Edits()

        def process(input_ids: Any, logits: Any) -> Any:
            """An escape's bans go before the filters, which might leave nothing but the loop."""
            logits = edited(logits, samplers, edits)
            return call.processors(input_ids, logits) if call.processors else logits

        result = call.model._sample(
            call.input_ids,
            logits_processor=process,
            stopping_criteria=_Stopping(outputs, call.config._pad_token_tensor),
            generation_config=call.config,
            synced_gpus=call.synced_gpus,
            **call.model_kwargs,
        )
        return outputs.shown(result)


class _Stopping(transformers.StoppingCriteriaList):
    """The loop looks through this list for its limit, and pads only if it finds end tokens."""

    def __init__(self, outputs: Outputs, pad_token: Any) -> None:
        super().__init__([transformers.MaxLengthCriteria(outputs.max_length)])
        if pad_token is not None:
            self.append(transformers.EosTokenCriteria(pad_token))
        self._outputs = outputs
        self._finished: list[bool] = []
        self._result: Any = None

    def __call__(self, input_ids: Any, scores: Any, **_: Any) -> Any:
        self._outputs.accept(input_ids, scores)
        finished = [sampler.finish is not None for sampler in self._outputs.samplers]
        if finished != self._finished:
            self._finished, self._result = finished, input_ids.new_tensor(finished).bool()
        return self._result
