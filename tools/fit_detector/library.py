"""The text detector, through ctypes. It can be built with other weights than those that ship."""

import ctypes
import os
import re
import shlex
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from samples import ROLES, Sample

ROOT = Path(__file__).resolve().parents[2]
NEEDED = ["detect/*.c", "text/words.c", "text/decoder.c"]
NEEDED += [f"base/{name}.c" for name in ("error", "memory", "sized_struct", "utf8")]

ANSWER, REASONING, TOOL_CALL = range(3)  # sampler_span
PATIENCE = {"normal": 0, "short": 1, "long": 2}
FIND_STUCK, OFFSETS_ONLY = 1, 2


def build(extra: Path, weights: str | None = None) -> ctypes.CDLL:
    """The detector and one more source, in a library of their own."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if weights is not None:
            (folder / "detect").mkdir()
            (folder / "detect/weights.h").write_text(weights)
        sources = [extra, *(path for glob in NEEDED for path in sorted(ROOT.glob(f"src/{glob}")))]
        (folder / "all.c").write_text("".join(f'#include "{path}"\n' for path in sources))
        includes = [f"-I{path}" for path in (folder, ROOT / "src", ROOT / "include")]
        compiler = [*shlex.split(os.environ.get("CC", "cc")), "-O3", "-shared", "-fPIC", *includes]
        subprocess.run([*compiler, str(folder / "all.c"), "-o", str(folder / "all.so")], check=True)
        return ctypes.CDLL(str(folder / "all.so"))


class Definition(ctypes.Structure):
    _fields_ = (
        ("struct_size", ctypes.c_size_t),
        *((name, ctypes.c_uint32) for name in ("action", "patience", "options")),
        ("allocator", ctypes.c_void_p),
    )


class Loop(ctypes.Structure):
    """The first fields of sampler_loop."""

    _fields_ = tuple(
        (name, ctypes.c_size_t) for name in ("start", "period", "count", "keep", "found_at")
    )


class Detector:
    """A sampler_text_detector that hides loops."""

    def __init__(self, library: ctypes.CDLL, patience: str) -> None:
        self._library, self._handle = library, ctypes.c_void_p()
        library.sampler_text_detector_stopped.restype = ctypes.POINTER(Loop)
        given = Definition(
            ctypes.sizeof(Definition), 0, PATIENCE[patience], FIND_STUCK | OFFSETS_ONLY
        )
        if library.sampler_text_detector_create(
            ctypes.byref(given), ctypes.byref(self._handle), None
        ):
            raise MemoryError

    def call(self, name: str, *arguments: object) -> int:
        return int(
            getattr(self._library, f"sampler_text_detector_{name}")(self._handle, *arguments)
        )

    def _give(self, name: str, span: int, text: bytes) -> None:
        if self.call(name, span, text, ctypes.c_size_t(len(text)), None):
            raise ValueError("the text is too long")

    def add_message(self, role: str, parts: list[tuple[int, str]]) -> None:
        self.call("begin_message", ROLES[role], None)
        for span, text in parts:
            self._give("add_text", span, text.encode(errors="replace"))

    def feed(self, span: int, text: bytes) -> None:
        self._give("feed", span, text)

    def loop(self) -> Loop | None:
        found = self._library.sampler_text_detector_stopped(self._handle)
        return Loop.from_buffer_copy(found.contents) if found else None


@contextmanager
def opened(library: ctypes.CDLL, sample: Sample | None = None) -> Iterator[Detector]:
    """A detector that has read the sample's conversation."""
    patience = sample.settings.get("loop_patience", "normal") if sample else "normal"
    detector = Detector(library, patience)
    try:
        for role, text in sample.messages if sample else ():
            detector.add_message(role, [(ANSWER, text)])
        yield detector
    finally:
        detector.call("destroy")


def spans(sample: Sample) -> Iterator[tuple[int, bytes]]:
    """The text in parts, by the thought markers that its settings give."""
    starts, ends = (sample.settings.get(f"reasoning_{end}", []) for end in ("start", "end"))
    markers = "|".join(map(re.escape, [*starts, *ends]))
    span = REASONING if sample.prompt.rstrip().endswith(tuple(map(str.strip, starts))) else ANSWER
    for part in re.split(f"({markers})", sample.text) if markers else [sample.text]:
        yield span, part.encode(errors="replace")
        span = REASONING if part in starts else ANSWER if part in ends else span


def first_loop(library: ctypes.CDLL, sample: Sample) -> Loop | None:
    with opened(library, sample) as detector:
        for span, part in spans(sample):
            detector.feed(span, part)
        return detector.loop()
