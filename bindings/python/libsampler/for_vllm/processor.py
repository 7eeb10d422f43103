"""The logits processor, for whichever of vLLM's two model runners loads it."""

import importlib
from typing import Any

from . import hooks
from .plans import Plans, is_asked_for
from .runners import RunnerV1, RunnerV2


def _interfaces() -> list[type]:
    """Both runners load the same entry point, and a release of vLLM may have only one of them."""
    found = []
    for module in ("vllm.v1.worker.gpu.sample.logits_processor", "vllm.v1.sample.logits_processor"):
        try:
            found.append(importlib.import_module(module).LogitsProcessor)
        except ModuleNotFoundError:
            continue
    return found


class LogitsProcessor(*_interfaces()):  # type: ignore[misc]
    """The entry point in `vllm.logits_processors`."""

    def __init__(self, vllm_config: Any, states_or_device: Any, *v1_only: Any) -> None:
        # VLLM_PLUGINS can leave the hooks out, but vLLM loads every logits processor regardless.
        plans = Plans(vllm_config) if hooks.is_installed else None
        seed = vllm_config.model_config.seed
        delay = getattr(vllm_config, "max_concurrent_batches", 2)
        self._runner: Any = (
            RunnerV1(plans, seed) if v1_only else RunnerV2(plans, seed, states_or_device, delay)
        )

    @classmethod
    def validate_params(cls, sampling_params: Any) -> None:
        if is_asked_for(sampling_params) and not hooks.is_installed:
            raise ValueError("libsampler is off: VLLM_PLUGINS leaves it out, or vLLM is too old")

    def apply(self, logits: Any, *context: Any) -> Any:
        self._runner.apply(logits, *context)
        return logits

    def add_request(self, req_idx: int, sampling_params: Any) -> bool:
        """V2 only."""
        return bool(self._runner.add_request(req_idx, sampling_params))

    def update_state(self, batch_update: Any) -> None:
        """V1 only."""
        if batch_update:
            self._runner.update_state(batch_update)

    def is_argmax_invariant(self) -> bool:
        """V1 only."""
        return False
