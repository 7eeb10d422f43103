"""`Sampling`, which has a decode loop of its own, since transformers' cannot go back."""

from collections.abc import Callable
from typing import Any

import torch

from ..chain import Chain
from ..host import marker_settings
from ..sampler import Sampler
from ..settings import Layer, LayerSource, setting_table
from ..vocab import Vocab
from .call import Call
from .decoding import Decoding
from .drafter import FIRST_GUESS, Drafter, FixedDrafter
from .method import Method, drawing_stages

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


class Sampling(Method):
    """Draws every token with libsampler, after generate()'s other processors have run.

    With a tokenizer or a Vocab as the `source`, `settings` lie over generate()'s temperature,
    filters and repetition penalty. It samples under `do_sample`, or if they name a temperature or
    a filter. A Chain as the `source` replaces those values.

    Row i has the seed `seed + i`. Without one here or in the settings, torch's generator gives it.

    It rewinds the cache for an escape and for a banned string. With `drafts`, it guesses tokens
    from the history and checks them in one pass, as far as that pays at the cost that it measures.
    The setting `draft_cost` does the same at a fixed cost.
    """

    _draws = True

    def __init__(
        self,
        source: Any,
        settings: LayerSource = None,
        *,
        seed: int | None = None,
        drafts: bool = False,
        on_finish: Callable[[Sampler], object] | None = None,
    ) -> None:
        super().__init__(source, settings, on_finish)
        if drafts and isinstance(source, Chain) and "draft_cost" not in source.settings:
            raise ValueError("drafts need a Chain that has the setting draft_cost")
        self._seed = seed
        self._drafter = Drafter() if drafts else None

    def _model_settings(self, call: Call, vocab: Vocab) -> dict[str, Any]:
        config, settings = call.config, self._settings
        names = _TAKEN_OVER if config.do_sample else ["repetition_penalty"]
        values = {name: getattr(config, name, None) for name in names}
        values |= marker_settings(settings, self._markers)
        samples = (
            bool(config.do_sample)
            or settings.get("temperature", 0) > 0
            or bool(drawing_stages(Chain(vocab, settings)))
        )
        if settings.get("loop_action") == "escape":  # so that no rewind takes what was shown
            values["hide_loops"] = True
        hides = settings.get("hide_loops", values.get("hide_loops"))
        return values | {
            "dialect": "transformers",
            "do_sample": samples,
            "top_k": values.get("top_k") or 0,  # else the dialect's 50 would hold
            "host_rewinds": _may_rewind(call, settings, hides),
            "draft_cost": FIRST_GUESS if self._drafter else None,
        }

    def _decode(self, call: Call, samplers: list[Sampler]) -> Any:
        settings = samplers[0].chain.settings
        seed = settings.get("seed", -1)
        if seed == -1:
            seed = torch.randint(2**63 - 1, ()) if self._seed is None else self._seed
        for row, sampler in enumerate(samplers):
            sampler.reseed((int(seed) + row) % 2**64)

        may_rewind = _may_rewind(call, settings, settings.get("hide_loops"))
        if settings.get("host_rewinds") and not may_rewind:
            raise ValueError("this call's cache, processors or streamer rule out host_rewinds")
        call.processors[:] = [
            processor
            for processor in call.processors
            if type(processor).__name__ not in _TAKEN_OVER.values()
            or processor in call.own_processors
        ]
        decoding = Decoding(call, samplers, rewinds=settings.get("host_rewinds", may_rewind))
        drafts = "draft_cost" in settings and call.can_draft
        return decoding.run((self._drafter or FixedDrafter()) if drafts else None)


def _may_rewind(call: Call, settings: Layer, hides_loops: bool) -> bool:
    """A streamer cannot take back the repeats that it has been given."""
    finds_loops = any(row.group == "loops" and row.name in settings for row in setting_table())
    return call.can_rewind and (call.streamer is None or hides_loops or not finds_loops)
