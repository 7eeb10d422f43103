"""The audit as one web page, with no script and nothing to fetch."""

import codecs
import contextlib
import html
import shutil
import tempfile
from pathlib import Path

from .verdicts import Cut

_ENOUGH = 100  # the score at which a reply is a loop
_SHADES = 4
_BEFORE, _AFTER = 600, 1500  # bytes of text shown before the loop, and after the cut

_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Loops in the log</title>
<style>
:root { color-scheme: light dark; --loop: #d1495b; --line: #8886; }
body { font: 16px/1.5 system-ui, sans-serif; max-width: 60rem; margin: 2rem auto; padding: 0 1rem; }
section { border-top: 1px solid var(--line); margin-top: 1.5rem; content-visibility: auto;
          contain-intrinsic-size: auto 30rem; }
h2 { font-size: 1.05rem; margin-bottom: 0; overflow-wrap: anywhere; }
p { margin: .3rem 0; }
svg { display: block; width: 100%; height: 6rem; background: #8881; }
svg * { vector-effect: non-scaling-stroke; }
polyline { fill: none; stroke: var(--loop); stroke-width: 2; }
line { stroke: currentColor; }
rect { fill: #8883; }
.enough { stroke: var(--line); stroke-dasharray: 4; }
.axis { display: flex; justify-content: space-between; font-size: .8rem; opacity: .75; }
pre { white-space: pre-wrap; overflow-wrap: anywhere; max-height: 20rem; overflow: auto;
      font-size: .85rem; padding: .5rem; border: 1px solid var(--line); }
pre b { font-family: system-ui, sans-serif; background: CanvasText; color: Canvas; padding: 0 .3em;
        white-space: nowrap; user-select: none; }
.s1 { background: #d1495b18; } .s2 { background: #d1495b30; }
.s3 { background: #d1495b48; } .s4 { background: #d1495b66; }
</style>
<h1>Loops in the log</h1>
"""
_LEGEND = """<p>Each chart follows the detector's score along a reply. The dashed line is the score
that makes a loop, the upright one is where generation would have stopped, and the reader would not
have seen the grey part. The text is shaded by the same score.</p>
"""


class Page(contextlib.AbstractContextManager["Page"]):
    """The summary comes first but is known last, so the sections wait in a file."""

    def __init__(self, path: Path) -> None:
        self._path = path
        path.parent.stat()  # so that a missing folder is named before the work, not after
        self._sections = tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace")  # noqa: SIM115

    def __exit__(self, *_: object) -> None:
        self._sections.close()

    def add(self, cut: Cut, evidence: str) -> None:
        self._sections.write(
            f"<section><h2>{html.escape(cut.reply.name)}</h2><p>{html.escape(evidence)}</p>\n"
            f"{_chart(cut)}\n<pre tabindex=0>\n{_text(cut)}</pre></section>\n"
        )

    def save(self, summary: list[str]) -> None:
        with self._path.open("w", encoding="utf-8") as page:
            page.write(f"{_HEAD}<ul>{''.join(f'<li>{line}' for line in summary)}</ul>\n")
            page.write(_LEGEND if self._sections.tell() else "")
            self._sections.seek(0)
            shutil.copyfileobj(self._sections, page)


def _chart(cut: Cut) -> str:
    """In bytes across, and in score downwards from a quarter above what makes a loop."""
    loop, length, top = cut.loop, cut.reply.length, _ENOUGH * 5 // 4
    points = " ".join(f"{at},{top - min(score, top - 3)}" for at, score in [(0, 0), *cut.scores])
    return (
        f'<svg viewBox="0 0 {length} {top + 3}" preserveAspectRatio="none" role="img" '
        'aria-label="The score along the reply">'
        f'<rect x="{cut.shown}" width="{max(cut.end - cut.shown, 0)}" height="{top + 3}"/>'
        f'<line class="enough" x2="{length}" y1="{top - _ENOUGH}" y2="{top - _ENOUGH}"/>'
        f'<line x1="{loop.found_at}" x2="{loop.found_at}" y2="{top + 3}"/>'
        f'<polyline points="{points}"/></svg>'
        f'<div class="axis"><span>0</span><span>{length:,} bytes</span></div>'
    )


def _text(cut: Cut) -> str:
    loop, text = cut.loop, b"".join(part for _, part in cut.reply.parts)
    first, last = max(loop.start - _BEFORE, 0), min(loop.found_at + _AFTER, len(text))
    labels = {cut.shown: "hidden from here", loop.found_at: "stopped here"}
    decode = codecs.getincrementaldecoder("utf-8")("replace").decode  # a border may split a letter
    scores = iter(cut.scores)
    pieces, start, scored_to, score = [], first, 0, 0
    for end in sorted({last, *labels, *(at for at, _ in cut.scores)}):
        if first <= end <= last:
            while scored_to < end:
                scored_to, score = next(scores)
            shade = min(score * _SHADES // _ENOUGH, _SHADES)
            pieces.append(f"<span class=s{shade}>{html.escape(decode(text[start:end]))}</span>")
            pieces.append(f"<b>{labels[end]}</b>" if end in labels else "")
            start = end
    before = f"<b>{first:,} bytes before</b>" if first else ""
    after = f"<b>{len(text) - last:,} bytes more</b>" if last < len(text) else ""
    return before + "".join(pieces) + after
