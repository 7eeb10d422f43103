"""From a server's configuration and a request's parameters to what the plug-in must do."""

import functools
import json
import logging
from collections.abc import Mapping
from typing import Any

from ..native import SamplerError, Status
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
        self._operator = None if given is None else read_settings(_as_text(given))
        self._compile = functools.lru_cache(_KEPT_PLANS)(self._compile_anew)
        if self._operator is not None:
            self._compile("", 0)

    def apply_to(self, params: Any) -> bool:
        is_generating = hasattr(params, "min_tokens")  # and not pooling
        return is_asked_for(params) or (is_generating and self._operator is not None)

    def of(self, params: Any) -> Plan | None:
        """None for a request that the plug-in leaves alone. Bad settings are a SamplerError."""
        if not self.apply_to(params):
            return None
        text = _as_text(params.extra_args[KEY]) if is_asked_for(params) else ""
        return self._compile(text, params.min_tokens)

    def _compile_anew(self, text: str, min_tokens: int) -> Plan:
        plan = Plan(
            self._vocab,
            read_settings(text),
            operator=self._operator,
            ceilings="server",
            min_tokens=min_tokens,
        )
        if plan.steers and (cause := why_unsteerable(self._config)):
            raise SamplerError(Status.SETTING, f"only stopping loops works here: {cause}")
        for warning in plan.chain.warnings:
            logger.warning("libsampler: %s", warning)
        return plan

    @functools.cached_property
    def _vocab(self) -> Vocab:
        return read_vocab(self._config.model_config)


def read_vocab(model_config: Any) -> Vocab:
    from vllm.tokenizers import cached_tokenizer_from_config

    size = model_config.get_vocab_size()
    tokenizer = cached_tokenizer_from_config(model_config)
    if tokenizer is not None:
        try:
            return Vocab.from_tokenizer(tokenizer, size=size, keep_padding=True)
        except (TypeError, ValueError) as fault:
            logger.warning("libsampler goes by ids alone, without the tokens' text: %s", fault)
    return Vocab(size)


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
