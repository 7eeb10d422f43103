"""What the adapters share for engines that draw their own tokens: their settings and plans."""

import math
from collections.abc import Iterable

from .chain import Chain
from .native import SamplerError, Status
from .sampler import Sampler
from .settings import Layer, LayerSource, Request, setting_table
from .vocab import Vocab

# The engine draws and stops, so it keeps the settings that say how.
_ENGINES_SETTINGS = [
    row.name
    for row in setting_table()
    if row.role in ("temperature", "adaptive") or row.group in ("min_tokens", "stopping")
] + ["dialect", "n", "seed", "do_sample", "allowed_token_ids", "forced_eos_token_id"]
_EXACT_DETECTORS = ["max_pattern_size", "max_consecutive_tokens", "max_ngram_repeats"]


def read_settings(source: LayerSource, *, can_hide: bool = False) -> Layer:
    """Refuses an unknown name, in JSON too, and whatever would do nothing in such an engine."""
    if isinstance(source, str) and source.lstrip("\ufeff \t\r\n").startswith("{"):
        source = dict(Request.of(source))
    layer = Layer(source)
    by_span = {*layer.get("in_reasoning", ()), *layer.get("in_tool_call", ())}
    for name in _ENGINES_SETTINGS:
        if name in layer or name in by_span:
            raise _not_taken(name, "the engine draws and stops by its own settings")
    for name in ("host_rewinds", "draft_cost"):
        if layer.get(name, False) is not False:
            raise _not_taken(name, "the engine cannot be told to take tokens back")
    if layer.get("stuck_detection", "off") != "off":
        raise _not_taken("stuck_detection", "it needs the messages, which `libsampler proxy` sees")
    if layer.get("hide_loops") and not can_hide:
        raise _not_taken("hide_loops", "the engine owns the text")
    return layer


def _not_taken(name: str, reason: str) -> SamplerError:
    return SamplerError(Status.SETTING, f"{name} is not taken here: {reason}")


class Plan:
    """A chain for an engine that draws, and which kinds of work it asks of that engine.

    `model` holds what the host knows of the model, such as its markers. `min_tokens` and
    `max_tokens` are the engine's own limits, which detectors and `answer_tokens` go by.
    """

    def __init__(
        self,
        vocab: Vocab,
        settings: Layer,
        *,
        model: LayerSource = None,
        operator: Layer | None = None,
        ceilings: str = "none",
        min_tokens: int = 0,
        max_tokens: int | None = None,
    ) -> None:
        below = Layer(operator)
        limits = {"min_tokens": min_tokens, "max_tokens": max_tokens}
        below.merge(Layer({"ignore_eos": True, **limits}))
        self.chain = Chain.from_request(
            vocab,
            settings,
            generation_config=Layer(model),
            operator=below,
            ceilings=ceilings,
            dialect="native",
        )
        resolved = self.chain.settings
        self.hides = bool(resolved.get("hide_loops"))
        self.only_reports = resolved.get("loop_action") == "report"

        stages = zip(self.chain.stages, self.chain.stage_roles, strict=True)
        roles = {role for name, role in stages if name != "min_tokens"} - {"temperature"}
        # Bans and penalties depend on the history alone, and come as edits. Filters need the row.
        self.filters = "filter" in roles
        self.always_edits = bool(
            roles or "forced_bos_token_id" in resolved or resolved.get("answer_tokens")
        )
        # Otherwise no logit changes until the output loops, or has thought for this many tokens.
        budgets = [resolved.get(name, -1) for name in ("reasoning_budget", "reasoning_soft_budget")]
        self.thought_budget = min((each for each in budgets if each >= 0), default=math.inf)
        # Whether any logit may ever change. If not, the chain only follows the output.
        self.steers = (
            self.always_edits or self.thought_budget < math.inf or self._steers_loops(resolved)
        )

    def _steers_loops(self, resolved: Layer) -> bool:
        """By an escape, or by closing a thought."""
        detects = resolved.get("loop_detection") == "auto" or any(
            map(resolved.get, _EXACT_DETECTORS)
        )
        has_thoughts = self.chain.has_markers or resolved.get("spans") == "auto"
        escapes = resolved.get("loop_action") == "escape"
        return detects and not self.only_reports and (escapes or has_thoughts)

    def start(self, prompt: Iterable[int], seed: int = 0) -> Sampler:
        """Leaves out the negative ids that stand for images or sound in some prompts."""
        sampler = Sampler(self.chain, seed % 2**64)
        sampler.accept_prompt([token for token in prompt if token >= 0])
        return sampler
