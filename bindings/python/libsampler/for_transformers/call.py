"""What one call to generate() was given, and the limits that follow from it."""

from dataclasses import dataclass
from types import FrameType
from typing import Any

import torch

_DEFAULT_NEW_TOKENS = 20  # generate()'s own, when nobody gives a limit


@dataclass
class Call:
    model: Any
    input_ids: Any
    encoder_input: Any
    processors: Any  # all of them, in generate()'s order
    criteria: Any
    config: Any
    model_kwargs: dict[str, Any]
    own_processors: Any = ()  # those among `processors` that the user passed
    own_criteria: Any = ()
    streamer: Any = None
    synced_gpus: bool = False
    assistant_model: Any = None
    has_own_limit: bool = False

    def add_withheld_arguments(self, generate: FrameType) -> None:
        """generate() does not pass these on to a `custom_generate`, so they are read from its
        frame. A streamer that was dropped would leave its reader waiting for ever."""
        given = generate.f_locals if generate.f_code.co_name == "generate" else {}
        self.own_processors = given.get("logits_processor") or ()
        self.own_criteria = given.get("stopping_criteria") or ()
        self.streamer = given.get("streamer")
        self.synced_gpus = bool(given.get("synced_gpus"))
        self.assistant_model = given.get("assistant_model")
        self.has_own_limit = any(map(given.get("kwargs", {}).get, ("max_new_tokens", "max_length")))

    def check_mode(self) -> None:
        mode = self.config.get_generation_mode(self.assistant_model).value
        if mode not in ("greedy_search", "sample"):
            raise ValueError(
                f"libsampler cannot follow {mode.replace('_', ' ')}: give generate() num_beams=1, "
                "and no assistant model or prompt lookup"
            )

    @property
    def row_length(self) -> int:
        return int(self.model.config.get_text_config(decoder=True).vocab_size)

    @property
    def end_tokens(self) -> list[int]:
        ends = self.config.eos_token_id
        return [] if ends is None else list(torch.as_tensor(ends).flatten().tolist())

    def prompts(self, *, with_source: bool) -> list[list[int]]:
        """Each row's ids without padding. `with_source` puts an encoder's text before them."""
        is_encoder_decoder = self.model.config.is_encoder_decoder
        mask_name = "decoder_attention_mask" if is_encoder_decoder else "attention_mask"
        prompts = _unpadded(self.input_ids, self.model_kwargs.get(mask_name))
        source = self.encoder_input
        if with_source and is_encoder_decoder and source.ndim == 2 and source.dtype == torch.long:
            source = source.repeat_interleave(len(prompts) // len(source), 0)
            sources = _unpadded(source, self.model_kwargs.get("attention_mask"))
            return [first + second for first, second in zip(sources, prompts, strict=True)]
        return prompts

    def max_length(self, max_tokens: int | None) -> int:
        """A limit that was passed to generate() holds. A default yields to `max_tokens`."""
        config, defaults = self.config, self.model.generation_config
        prompt_length = self.input_ids.shape[1]
        if config.max_new_tokens is not None:
            is_default = config.max_new_tokens == defaults.max_new_tokens
        else:
            default = defaults.max_length or prompt_length + _DEFAULT_NEW_TOKENS
            is_default = config.max_length == default
        if max_tokens is None or self.has_own_limit or not is_default:
            return int(config.max_length)

        length: int = prompt_length + max_tokens
        text_config = self.model.config.get_text_config(decoder=True)
        for name in ("max_position_embeddings", "max_target_positions"):
            length = min(length, getattr(text_config, name, None) or length)
        if length > config.max_length and "static" in (config.cache_implementation or ""):
            raise ValueError(f"a static cache needs max_new_tokens={max_tokens} in generate()")
        return length


def _unpadded(ids: Any, mask: Any) -> list[list[int]]:
    if mask is None or mask.shape != ids.shape:
        return list(ids.tolist())
    return [row[keep].tolist() for row, keep in zip(ids, mask.bool().to(ids.device), strict=True)]
