"""Checks requests and filters outputs in vLLM's front end, and stops loops in its scheduler.

vLLM has no interface for these, so `install` wraps its functions. Each wrapper calls the original,
and does nothing more for a request without settings.
"""

import contextlib
import functools
import importlib
from collections.abc import Callable
from typing import Any

from ..native import SamplerError
from ..sampler import Sampler
from .outputs import CAUSE, OutputFilter, counters
from .plans import Plans, logger

Function = Callable[..., Any]

is_installed = False


class Guard:
    """Follows one request's output in the scheduler, which sees only tokens that are final."""

    def __init__(self, plans: Plans) -> None:
        self._plans = plans
        self._sampler: Sampler | None = None

    def finish_after_token(self, request: Any) -> str | None:
        output = request.output_token_ids
        sampler = self._sampler
        # A streamed input starts the output afresh, after a longer prompt and with new settings.
        if sampler is None or len(output) != sampler.output_length + 1:
            plan = self._plans.of(request.sampling_params)
            if plan is None:
                return None
            sampler = self._sampler = plan.start(request.prompt_token_ids or ())
            sampler.sync(0, list(output))
        else:
            sampler.accept(output[-1])
        return sampler.finish


def install() -> None:
    """The entry point in `vllm.general_plugins`, which each of vLLM's processes calls."""
    global is_installed
    if is_installed:
        return
    try:
        wrappers = _wrappers()
        originals = [getattr(owner, name) for owner, name, _ in wrappers]
    except (ImportError, AttributeError) as fault:
        # Having this package installed must never keep vLLM from starting.
        logger.warning("libsampler is off, since it does not know this vLLM: %s", fault)
        return
    for (owner, name, wrap), original in zip(wrappers, originals, strict=True):
        setattr(owner, name, functools.wraps(original)(wrap(original)))
    is_installed = True


def _wrappers() -> list[tuple[Any, str, Callable[[Function], Function]]]:
    from vllm.v1.core.sched import scheduler
    from vllm.v1.engine.async_llm import AsyncLLM
    from vllm.v1.engine.input_processor import InputProcessor
    from vllm.v1.engine.llm_engine import LLMEngine
    from vllm.v1.engine.output_processor import OutputProcessor

    # Without this, the default model runner would take no processor.
    importlib.import_module("vllm.v1.worker.gpu.sample.logits_processor")
    return [
        (InputProcessor, "__init__", _reading_the_operators_settings),
        (InputProcessor, "process_inputs", _checking_requests),
        (AsyncLLM, "__init__", _sharing_plans_with_the_output),
        (LLMEngine, "__init__", _sharing_plans_with_the_output),
        (OutputProcessor, "add_request", _giving_requests_a_filter),
        # The one call between counting an output's tokens and turning them into text.
        (OutputProcessor, "_update_stats_from_output", _filtering_outputs),
        (scheduler.Scheduler, "__init__", _announcing_the_guard),
        (scheduler.Scheduler, "add_request", _giving_requests_a_guard),
        (scheduler, "check_stop", _stopping_loops),
    ]


def _reading_the_operators_settings(original: Function) -> Function:
    def init(self: Any, *args: Any, **kwargs: Any) -> None:
        original(self, *args, **kwargs)
        try:
            self._libsampler_plans = Plans(self.vllm_config)
        except SamplerError as fault:
            raise ValueError(f"libsampler in --additional-config: {fault}") from None

    return init


def _checking_requests(original: Function) -> Function:
    from vllm.exceptions import VLLMValidationError

    def process_inputs(
        self: Any, request_id: str, prompt: Any, params: Any, *args: Any, **kwargs: Any
    ) -> Any:
        try:
            self._libsampler_plans.of(params)
        except SamplerError as fault:
            raise VLLMValidationError(f"libsampler: {fault}", parameter="vllm_xargs") from None
        return original(self, request_id, prompt, params, *args, **kwargs)

    return process_inputs


def _sharing_plans_with_the_output(original: Function) -> Function:
    def init(self: Any, *args: Any, **kwargs: Any) -> None:
        original(self, *args, **kwargs)
        self.output_processor._libsampler_plans = self.input_processor._libsampler_plans
        counters()

    return init


def _giving_requests_a_filter(original: Function) -> Function:
    def add_request(self: Any, request: Any, *args: Any, **kwargs: Any) -> None:
        original(self, request, *args, **kwargs)
        plans = getattr(self, "_libsampler_plans", None)
        # With a streamed input, the front end is not told what each turn's prompt is.
        plan = plans and not request.resumable and plans.of(request.sampling_params)
        if plan and (state := self.request_states.get(request.request_id)):
            state._libsampler_filter = OutputFilter(plan, request)

    return add_request


def _filtering_outputs(original: Function) -> Function:
    def update_stats(self: Any, state: Any, output: Any, *args: Any, **kwargs: Any) -> None:
        original(self, state, output, *args, **kwargs)
        if output_filter := getattr(state, "_libsampler_filter", None):
            # Raised here, it would end the server. The scheduler fails the request for the same.
            with contextlib.suppress(SamplerError):
                output_filter.filter(output)

    return update_stats


def _announcing_the_guard(original: Function) -> Function:
    def init(self: Any, *args: Any, **kwargs: Any) -> None:
        original(self, *args, **kwargs)
        self._libsampler_plans = Plans(self.vllm_config)
        logger.info("libsampler is on, %s", self._libsampler_plans.describe())

    return init


def _giving_requests_a_guard(original: Function) -> Function:
    def add_request(self: Any, request: Any, *args: Any, **kwargs: Any) -> Any:
        if self._libsampler_plans.apply_to(request.sampling_params):
            request._libsampler_guard = Guard(self._libsampler_plans)
        return original(self, request, *args, **kwargs)

    return add_request


def _stopping_loops(original: Function) -> Function:
    from vllm.v1.request import RequestStatus

    def check_stop(request: Any, max_model_len: int) -> bool:
        if original(request, max_model_len):
            return True
        guard = getattr(request, "_libsampler_guard", None)
        try:
            finish = guard and guard.finish_after_token(request)
        except SamplerError as fault:  # raised here, it would end the engine
            logger.error("libsampler: request %s failed: %s", request.request_id, fault)
            request.status = RequestStatus.FINISHED_ERROR
            return True
        if finish:
            # vLLM's own `repetition` reaches /v1/responses, and some clients, as a normal end.
            request.status = RequestStatus.FINISHED_LENGTH_CAPPED
            request.stop_reason = CAUSE if finish == "loop" else None
        return bool(finish)

    return check_stop
