"""Runs an audit, and prints what it finds."""

import contextlib
import sys
from dataclasses import dataclass
from pathlib import Path

from tqdm import tqdm

from .. import SamplerError
from ..proxy.monitor import describe
from .lines import BadLine, parse, read_lines
from .page import Page
from .verdicts import Cut, Verdict, judge


@dataclass
class Totals:
    lines: int = 0
    bad_lines: int = 0
    replies: int = 0
    cuts: int = 0
    cuts_that_ended: int = 0
    stuck: int = 0
    tokens: float = 0
    loop_tokens: float = 0
    saved_tokens: float = 0
    is_estimated: bool = False

    def add(self, verdict: Verdict) -> None:
        self.lines += 1
        self.stuck += verdict.stuck_at is not None
        for reply in verdict.replies:
            self.replies += 1
            self.tokens += reply.tokens
            self.is_estimated |= reply.counted_tokens is None and reply.length > 0
        for cut in verdict.cuts:
            self.cuts += 1
            self.cuts_that_ended += cut.reply.has_ended
            self.loop_tokens += cut.tokens_from(cut.loop.keep)
            self.saved_tokens += cut.tokens_from(cut.loop.found_at)

    def summary(self) -> list[str]:
        note = ", estimated at 4 bytes each where the log has no usage" * self.is_estimated
        ended = f"; {self.cuts_that_ended:,} of them ended by themselves" * bool(
            self.cuts_that_ended
        )
        return [
            f"Replies in loops: {_share(self.cuts, self.replies)}{ended}",
            f"Tokens in loops: {_share(self.loop_tokens, self.tokens)}{note}",
            f"Tokens that cutting would save: {_share(self.saved_tokens, self.tokens)}",
            f"Lines with a stuck agent: {_share(self.stuck, self.lines)}",
            f"Lines skipped: {_share(self.bad_lines, self.lines + self.bad_lines)}",
        ]


def _share(part: float, whole: float) -> str:
    return f"{part:,.0f} of {whole:,.0f} ({part / (whole or 1):.2%})"


def audit(paths: list[str], patience: str, html: Path | None) -> int:
    """Returns the command's exit status."""
    if html and html.exists() and any(path != "-" and html.samefile(path) for path in paths):
        _warn(f"libsampler audit: --html would overwrite the log {html}")
        return 1
    totals, status = Totals(), 0
    with Page(html) if html else contextlib.nullcontext() as page:
        for path in paths:
            if not _audit_file(path, patience, totals, page):
                _warn(
                    f"libsampler audit: {_shown_path(path)} has no usable line. Each must be one "
                    "JSON object, in UTF-8, with `request` and `response`, or with `messages`."
                )
                status = 1
        if totals.lines:
            print("\n" * bool(totals.cuts or totals.stuck) + "\n".join(totals.summary()))
            if page:
                page.save(totals.summary())
    return status


def _audit_file(path: str, patience: str, totals: Totals, page: Page | None) -> bool:
    """Returns whether any line could be used."""
    lines_before = totals.lines
    for number, line in read_lines(path):
        try:
            verdict = judge(parse(line), f"line {number}", patience, with_scores=page is not None)
        except (
            BadLine,
            SamplerError,
            ValueError,
            TypeError,
            AttributeError,
            RecursionError,
        ) as bad:
            totals.bad_lines += 1
            _warn(f"{_shown_path(path)}:{number}: skipped: {_printable(str(bad))}")
            continue
        totals.add(verdict)
        for cut in verdict.cuts:
            tqdm.write(f"{_printable(cut.reply.name)}: {_evidence(cut)}")
            if page:
                page.add(cut, _evidence(cut))
        if verdict.stuck_at is not None:
            tqdm.write(f"{_printable(verdict.name)}: stuck agent, from step {verdict.stuck_at}")
    return totals.lines > lines_before


def _evidence(cut: Cut) -> str:
    loop, reply = cut.loop, cut.reply
    copies = f", {loop.count} copies of {loop.period:,} bytes" if loop.period else ""
    what = f"{loop.kind} in the {loop.span}".replace("_", " ")
    signs = ", ".join(describe(loop)["evidence"])
    return (
        f"{what} from byte {loop.start:,}{copies}; "
        f"cut at {loop.found_at:,} of {reply.length:,} ({signs})"
        + "; it ended by itself"
        * reply.has_ended
    )


def _printable(text: str) -> str:
    """A log's text must not reach the terminal as its control codes."""
    return text[:200] if text.isprintable() else ascii(text[:200])


def _shown_path(path: str) -> str:
    return "standard input" if path == "-" else path


def _warn(message: str) -> None:
    tqdm.write(message, file=sys.stderr)
