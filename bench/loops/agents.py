"""Stuck agents: `stuck_detection` beside the harnesses' own rules."""

import ctypes
from collections import Counter
from pathlib import Path
from typing import Any

import library
import rivals
import samples

Message = dict[str, Any]


def content_of(message: Message) -> str:
    content = message.get("content") or ""
    return content if isinstance(content, str) else "".join(p.get("text", "") for p in content)


def calls_of(message: Message) -> list[str]:
    calls = message.get("tool_calls") or []
    return [call["function"][part] for call in calls for part in ("name", "arguments")]


def steps_of(messages: list[Message]) -> list[rivals.Step]:
    steps: list[rivals.Step] = []
    for message in messages:
        if message["role"] == "assistant":
            steps.append((" ".join(calls_of(message)), ""))
        elif steps:
            steps[-1] = (steps[-1][0], steps[-1][1] + content_of(message))
    return steps


def is_stuck(built: ctypes.CDLL, messages: list[Message]) -> bool:
    with library.opened(built) as detector:
        for message in messages:
            calls = [(library.TOOL_CALL, part) for part in calls_of(message)]
            detector.add_message(message["role"], [(library.ANSWER, content_of(message)), *calls])
        return detector.call("stuck_at") > 0


def print_table(built: ctypes.CDLL, path: Path) -> None:
    runs: Counter[str] = Counter()
    flagged: Counter[tuple[str, str]] = Counter()
    for run in samples.records(path):
        label, steps = run["label"], steps_of(run["messages"])
        runs[label] += 1
        flagged["auto", label] += is_stuck(built, run["messages"])
        for name, rule in rivals.HARNESSES.items():
            flagged[name, label] += rule(steps)
    print(f"\n| rule | of {runs['runaway']} stuck runs | of {runs['sound']:,} successful ones |")
    print("|---|--:|--:|")
    for name in ("auto", *rivals.HARNESSES):
        found, wrong = (
            flagged[name, label] / max(runs[label], 1) for label in ("runaway", "sound")
        )
        print(f"| {name} | {found:.0%} | {wrong:.2%} |")
