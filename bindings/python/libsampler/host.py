"""What a host's tokenizer knows of its chat format: the end tokens, and the markers of spans."""

from collections.abc import Iterable
from typing import Any

from .settings import Layer, Settings, setting_table
from .tokenizer import unwrapped

_MARKERS = ("reasoning_start", "reasoning_end", "tool_call_start", "tool_call_end")

# The fields of a `response_template` that are spans.
_TEMPLATE_FIELDS = {
    "reasoning": "reasoning",
    "reasoning_content": "reasoning",
    "thinking": "reasoning",
    "tool_calls": "tool_call",
}
# The prefixes of the attributes of mlx-lm's wrapper.
_MLX_NAMES = {"think": "reasoning", "tool_call": "tool_call"}


def end_tokens_of(tokenizer: Any) -> set[int]:
    """mlx-lm's wrapper has those of the generation config too. Others have one at most."""
    own = getattr(unwrapped(tokenizer), "eos_id", None)  # Mistral's or SentencePiece's
    found: list[Any] = [own() if callable(own) else own]
    for name in ("eos_token_id", "eos_token_ids"):
        value = getattr(tokenizer, name, None)
        found += value if isinstance(value, Iterable) else [value]
    return {token for token in found if token is not None and token >= 0}


def markers_of(tokenizer: Any) -> dict[str, Any]:
    """As settings, from transformers' `response_template` or from mlx-lm's wrapper.

    A span whose markers are patterns is left out, for `spans: auto` to find.
    """
    pairs = {
        span: [getattr(tokenizer, f"{name}_{side}", None) for side in ("start", "end")]
        for name, span in _MLX_NAMES.items()
    }
    fields = (getattr(tokenizer, "response_template", None) or {}).get("fields", {})
    for name, span in _TEMPLATE_FIELDS.items():
        if all(pair := [fields.get(name, {}).get(side) for side in ("open", "close")]):
            pairs[span] = pair
    markers: dict[str, Any] = {}
    for span, (start, end) in pairs.items():
        if start and end:
            markers |= {f"{span}_start": start, f"{span}_end": end}
    return markers


def marker_settings(settings: Layer, markers: Settings) -> dict[str, Any]:
    """A layer with the host's markers, if `settings` want spans and name no marker."""
    given = {row.name for row in setting_table() if row.group == "spans" and row.name in settings}
    if not markers or not given or given & set(_MARKERS) or settings.get("spans") == "off":
        return {}
    return {"spans": "auto", **markers}
