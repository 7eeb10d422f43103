"""In vLLM's front end: holds back what may be a loop's repeats, and logs and counts the loops."""

import functools
from typing import Any

from ..detector import Loop
from ..steering import Plan
from .plans import logger

CAUSE = "repetition_detected"  # the `stop_reason` of a cut, as vLLM's own detector names it


@functools.cache
def counters() -> tuple[Any, Any]:
    """Made on first use, once vLLM has said where Prometheus is to keep them."""
    from prometheus_client import Counter

    return (
        Counter("libsampler_requests", "Requests, by how they were handled.", ["action"]),
        Counter("libsampler_loops", "Loops, by what was done.", ["action", "kind"]),
    )


class OutputFilter:
    """Stands between one request's tokens and vLLM's detokenizer.

    It holds back whole tokens, so that the text, the ids and what vLLM's parsers make of them stay
    in step. vLLM keeps log-probabilities apart, by position, so a request for them hides nothing.
    """

    def __init__(self, plan: Plan, request: Any) -> None:
        params = request.sampling_params
        self._request_id = request.request_id
        self._sampler = plan.start(request.prompt_token_ids or ())
        self._only_reports = plan.only_reports
        self._loops_seen = 0
        self._hides = plan.hides and params.num_logprobs is None
        self._stops = [stop.encode(errors="replace") for stop in params.stop or ()]
        self._tail = b""  # of the text, as long as the longest of those
        self._held: list[int] = []
        self._released = 0  # the output index of the first held token
        counters()[0].labels("watched" if plan.only_reports else "guarded").inc()

    def filter(self, output: Any) -> None:
        """Changes one of the engine's outputs in place."""
        sampler, tokens = self._sampler, output.new_token_ids
        finish = None if output.finish_reason is None else str(output.finish_reason)
        # Like the scheduler's guard, this one is not asked about the end token.
        sampler.sync(sampler.output_length, tokens[:-1] if finish == "stop" else tokens)
        if finish == "length":
            sampler.cut_output()  # repeats that are still held may yet count as a loop
            if sampler.finish == "loop":
                output.stop_reason = CAUSE
        if sampler.loop and not (self._only_reports and self._loops_seen):
            for loop in sampler.loops[self._loops_seen :]:
                self._report(loop)
        if self._hides:
            self._held += tokens
            output.new_token_ids = self._release(
                bool(finish) or self._completes_a_stop_string(tokens)
            )

    def _release(self, everything: bool) -> list[int]:
        sampler, held, first = self._sampler, self._held, self._released
        count = len(held) if everything else max(0, sampler.safe_tokens - first)
        self._held, self._released = held[count:], first + count
        return [
            token
            for index, token in enumerate(held[:count], first)
            if not sampler.token_is_hidden(index)
        ]

    def _completes_a_stop_string(self, tokens: list[int]) -> bool:
        """vLLM looks for them in what it is given, and would go on past one that is held back."""
        if not self._stops:
            return False
        text = self._tail + b"".join(map(self._sampler.chain.vocab.piece, tokens))
        self._tail = text[-max(map(len, self._stops)) :]
        return any(stop in text for stop in self._stops)

    def _report(self, loop: Loop) -> None:
        self._loops_seen += 1
        action = "watched" if self._only_reports else loop.action
        counters()[1].labels(action, loop.kind).inc()
        logger.info(
            "libsampler: %s request=%s kind=%s span=%s start=%d period=%d copies=%d found_at=%d",
            "watching, and would have cut" if self._only_reports else action,
            *(self._request_id, loop.kind, loop.span),
            *(loop.start, loop.period, loop.count, loop.found_at),
        )
