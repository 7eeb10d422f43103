"""What one call to generate() was given, and the limits that follow from it."""

from dataclasses import dataclass, field
from types import FrameType
from typing import Any, NamedTuple

import torch

from . import cache

_DEFAULT_NEW_TOKENS = 20  # generate()'s own, when nobody gives a limit

# transformers' processors that keep a state or call the user's code, and so cannot go back.
_FORWARD_ONLY = {
    "PrefixConstrainedLogitsProcessor",
    "SynthIDTextWatermarkLogitsProcessor",
    "UnbatchedClassifierFreeGuidanceLogitsProcessor",
}


class Origin(NamedTuple):
    """Which of the caller's inputs a call decodes."""

    new_inputs: int  # 0 if it goes on with those of the call before
    rows: list[tuple[int, int]]  # each one's input, and which sequence or window of it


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
    origin: Origin = field(init=False)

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
        copies, rows = self.config.num_return_sequences or 1, range(len(self.input_ids))
        whole = Origin(len(rows) // copies, [divmod(row, copies) for row in rows])
        self.origin = _whisper_origin(generate) or whole

    def check_mode(self) -> None:
        mode = self.config.get_generation_mode(self.assistant_model).value
        if mode not in ("greedy_search", "sample"):
            raise ValueError(
                f"libsampler cannot follow {mode.replace('_', ' ')}: give generate() num_beams=1, "
                "and no assistant model or prompt lookup (Sampling has drafts=True for that)"
            )

    @property
    def is_speech(self) -> bool:
        return self.model.main_input_name in ("input_features", "input_values")

    @property
    def can_rewind(self) -> bool:
        """A user's processor, such as a grammar's, may count on seeing each token once."""
        kinds = [type(processor) for processor in self.processors]
        return cache.can_rewind(self.model_kwargs.get("cache")) and all(
            kind.__module__.startswith("transformers.") and kind.__name__ not in _FORWARD_ONLY
            for kind in kinds
        )

    @property
    def can_draft(self) -> bool:
        has_only_rows = set(self.step_fields) <= {"scores", "logits"}
        return self.can_rewind and len(self.input_ids) == 1 and has_only_rows

    @property
    def step_fields(self) -> list[str]:
        """The fields of the result that are wanted, and have an item for each step."""
        fields = {name: [name] for name in ("scores", "logits", "attentions", "hidden_states")}
        if self.model.config.is_encoder_decoder:
            fields["attentions"] = ["decoder_attentions", "cross_attentions"]
            fields["hidden_states"] = ["decoder_hidden_states"]
        if not self.config.return_dict_in_generate:
            return []
        return [
            name
            for kind in fields
            if getattr(self.config, f"output_{kind}")
            for name in fields[kind]
        ]

    @property
    def pad_token(self) -> int:
        token = self.config._pad_token_tensor
        return 0 if token is None else int(token)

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


def _whisper_origin(frame: FrameType | None) -> Origin | None:
    """Whisper calls generate() for each window of 30 seconds, with the recordings that are left."""
    while frame is not None and frame.f_code.co_name != "generate_with_fallback":
        frame = frame.f_back
    if frame is None:
        return None
    state = frame.f_locals
    inputs = [state["batch_idx_map"][row] for row in state["fallback_index_map"]]
    is_first = state["fallback_idx"] == 0 and not state["seek"].any()
    rows = [(index, int(state["seek"][index])) for index in inputs]
    return Origin(state["batch_size"] if is_first else 0, rows)


def _unpadded(ids: Any, mask: Any) -> list[list[int]]:
    if mask is None or mask.shape != ids.shape:
        return list(ids.tolist())
    return [row[keep].tolist() for row, keep in zip(ids, mask.bool().to(ids.device), strict=True)]
