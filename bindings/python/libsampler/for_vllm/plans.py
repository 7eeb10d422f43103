"""From a server's configuration and a request's parameters to what the plug-in must do."""

import functools
import json
import logging
import os
from collections.abc import Mapping
from typing import Any

from ..host import end_tokens_of, marker_settings
from ..native import SamplerError, Status
from ..settings import Layer
from ..steering import Plan, read_settings
from ..vocab import Vocab

KEY = "libsampler"  # in a request's vllm_xargs, and in the server's --additional-config
logger = logging.getLogger("vllm.libsampler")

_LONGEST_TEXT = 2**17
_KEPT_PLANS = 64


def is_asked_for(params: Any) -> bool:
    return KEY in (getattr(params, "extra_args", None) or ())


class Plans:
    """One engine's. The vocabulary is read when it is first needed."""

    def __init__(self, vllm_config: Any) -> None:
        self._config = vllm_config
        extra = vllm_config.additional_config
        given = extra.get(KEY) if isinstance(extra, Mapping) else None
        self._read = functools.lru_cache(_KEPT_PLANS)(self._read_anew)
        self._compile = functools.lru_cache(_KEPT_PLANS)(self._compile_anew)
        self._operator = None if given is None else self._read(_as_text(given))[0]
        if self._operator is not None:
            self._compile(Layer(), 0, None)

    def describe(self) -> str:
        if self._operator is None:
            return "but only for requests that ask for it in vllm_xargs"
        return f"for every request, with {json.dumps(self._operator.to_dict())[:1000]}"

    def apply_to(self, params: Any) -> bool:
        is_generating = hasattr(params, "min_tokens")  # and not pooling
        return is_asked_for(params) or (is_generating and self._operator is not None)

    def of(self, params: Any) -> Plan | None:
        """None for a request that the plug-in leaves alone. Bad settings are a SamplerError."""
        if not self.apply_to(params):
            return None
        text = _as_text(params.extra_args[KEY]) if is_asked_for(params) else ""
        settings, answer_tokens = self._read(text)
        if answer_tokens is None and self._operator is not None:
            answer_tokens = self._operator.get("answer_tokens")
        # max_tokens differs from request to request, so it is left out of the plans that can be
        # shared without it.
        max_tokens = params.max_tokens if answer_tokens else None
        return self._compile(settings, params.min_tokens, max_tokens)

    def _read_anew(self, text: str) -> tuple[Layer, int | None]:
        settings = read_settings(text, can_hide=True)
        return settings, settings.get("answer_tokens")

    def _compile_anew(self, settings: Layer, min_tokens: int, max_tokens: int | None) -> Plan:
        given = Layer(self._operator)
        given.merge(settings)
        plan = Plan(
            self._vocab,
            settings,
            model=marker_settings(given, self._markers),
            operator=self._operator,
            ceilings="server",
            min_tokens=min_tokens,
            max_tokens=max_tokens,
        )
        if plan.steers and (cause := why_unsteerable(self._config)):
            raise SamplerError(Status.SETTING, f"no logit can be changed here: {cause}")
        if (plan.hides or plan.only_reports) and has_rust_front_end():
            raise SamplerError(Status.SETTING, "vLLM's Rust front end can neither hide nor watch")
        for warning in plan.chain.warnings:
            logger.warning("libsampler: %s", warning)
        return plan

    @functools.cached_property
    def _vocab(self) -> Vocab:
        return read_vocab(self._config.model_config)

    @functools.cached_property
    def _markers(self) -> dict[str, str]:
        return read_markers(self._config)


def read_vocab(model_config: Any) -> Vocab:
    from vllm.tokenizers import cached_tokenizer_from_config

    size = model_config.get_vocab_size()
    tokenizer = cached_tokenizer_from_config(model_config)
    given = model_config.try_get_generation_config().get("eos_token_id")
    ends = end_tokens_of(tokenizer).union(given if isinstance(given, list) else [given])
    end_tokens = [token for token in ends if token is not None and 0 <= token < size]
    if tokenizer is not None:
        try:
            return Vocab.from_tokenizer(
                tokenizer, size=size, end_tokens=end_tokens, keep_padding=True
            )
        except (TypeError, ValueError) as fault:
            logger.warning("libsampler goes by ids alone, without the tokens' text: %s", fault)
    return Vocab(size, end_tokens=end_tokens)


def read_markers(config: Any) -> dict[str, str]:
    """A thought's markers, as --reasoning-parser and --reasoning-config give them."""
    reasoning = getattr(config, "reasoning_config", None)
    if reasoning is None or not reasoning.enabled:
        return {}
    start, end = reasoning.reasoning_start_str, reasoning.reasoning_end_str
    if reasoning.reasoning_parser:
        from vllm.reasoning import ReasoningParserManager
        from vllm.tokenizers import cached_tokenizer_from_config

        tokenizer = cached_tokenizer_from_config(config.model_config)
        parser = ReasoningParserManager.get_reasoning_parser(reasoning.reasoning_parser)(tokenizer)
        start, end = start or parser.reasoning_start_str, end or parser.reasoning_end_str
    return {"reasoning_start": start, "reasoning_end": end}


def has_rust_front_end() -> bool:
    """It stands in for the Python one, and loads no plug-in."""
    return os.environ.get("VLLM_USE_RUST_FRONTEND", "0").strip() != "0"


def _as_text(settings: Any) -> str:
    if isinstance(settings, Mapping):
        try:
            settings = json.dumps(settings)
        except (TypeError, ValueError) as fault:
            raise SamplerError(Status.SETTING, f"the settings are not JSON: {fault}") from None
    if not isinstance(settings, str):
        raise SamplerError(Status.SETTING, "give name=value pairs, or the text of a JSON object")
    if len(settings) > _LONGEST_TEXT:
        raise SamplerError(Status.LIMIT, f"the settings are over {_LONGEST_TEXT} characters long")
    return settings


def why_unsteerable(config: Any) -> str | None:
    """Where vLLM would pass over the processor in silence, or call it without the tokens."""
    from vllm.platforms import current_platform

    is_standalone = getattr(current_platform, "uses_standalone_cpu_model_runner", None)
    if current_platform.is_tpu() or (is_standalone and is_standalone()):
        return "vLLM runs no logits processor on this platform"
    if config.model_config.is_diffusion:
        return "a diffusion model does not draw one token after another"
    if getattr(config.parallel_config, "enable_batch_sharded_sampling", False):
        return "with batch-sharded sampling, no worker sees all of a request's tokens"
    if getattr(config, "use_v2_model_runner", True):  # vLLM 0.35 has no other
        return None
    if config.speculative_config:
        return "vLLM's V1 model runner runs no logits processor with speculative decoding"
    if config.scheduler_config.async_scheduling:
        return "vLLM's V1 model runner needs --no-async-scheduling to show a processor the output"
    return None
