"""The counters behind /metrics, and a line of JSON for each event."""

import json
import logging
import sys
from datetime import datetime, timezone
from typing import Any

from prometheus_client import CollectorRegistry, Counter, ProcessCollector, generate_latest

from .. import Loop
from .chunks import Json


def describe(loop: Loop) -> Json:
    """With no text of the user's. Offsets count the choice's bytes, over all its spans."""
    return {
        "kind": loop.kind,
        "span": loop.span,
        "evidence": [str(bit.name).lower() for bit in type(loop.evidence) if bit in loop.evidence],
        "start": loop.start,
        "period": loop.period,
        "copies": loop.count,
        "found_at": loop.found_at,
    }


def excerpt(text: bytes | bytearray, loop: Loop, length: int) -> str:
    return text[loop.start : loop.start + length].decode(errors="ignore")


def log(event: str, **fields: Any) -> None:
    time = datetime.now(timezone.utc).isoformat(timespec="milliseconds")
    print(json.dumps({"time": time, "event": event, **fields}), file=sys.stderr, flush=True)


class FaultLog(logging.Handler):
    """For aiohttp's messages, whose exceptions can quote a request, with its key."""

    def emit(self, record: logging.LogRecord) -> None:
        fault = record.exc_info and record.exc_info[0]
        log("error", source=record.name, cause=fault.__name__ if fault else str(record.msg))


class Monitor:
    def __init__(self) -> None:
        self._registry = CollectorRegistry()
        ProcessCollector(registry=self._registry)
        self._requests = self._counter("requests", "Requests, by how they were handled.", "action")
        self._loops = self._counter("loops", "Loops, by what was done.", "action", "kind")
        self._stuck = self._counter("stuck", "Requests of stuck agents.", "action")
        self._failures = self._counter("upstream_failures", "Replies that broke off.", "kind")

    def _counter(self, name: str, text: str, *labels: str) -> Counter:
        return Counter(name, text, labels, namespace="libsampler", registry=self._registry)

    def metrics(self) -> bytes:
        return generate_latest(self._registry)

    def request(self, action: str) -> None:
        self._requests.labels(action).inc()

    def loop(self, action: str, loop: Loop, **fields: Any) -> None:
        self._loops.labels(action, loop.kind).inc()
        log("loop", action=action, **describe(loop), **fields)

    def stuck(self, action: str, **fields: Any) -> None:
        self._stuck.labels(action).inc()
        log("stuck", action=action, **fields)

    def failure(self, kind: str, **fields: Any) -> None:
        self._failures.labels(kind).inc()
        log("upstream_failure", kind=kind, **fields)
