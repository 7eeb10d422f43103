#!/usr/bin/env python3
"""Pastes the library into two files, sampler.c and sampler.h.

A header with an include guard is left out where an earlier copy is certain to have been compiled:
one in the same #if branch, or in a branch around it. A header without a guard is a template, and
is pasted every time.
"""

from __future__ import annotations

import argparse
import os
import re
import shutil
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PUBLIC = ROOT / "include"
PRIVATE = ROOT / "src"

PREAMBLE = """
#include "sampler.h"

#ifndef SMP_INTERNAL
#define SMP_INTERNAL static
#endif
"""

# Where a step spends its time. The other sources are pasted last, and compiled for size. When the
# host asks for size, so is all but the kernels.
KERNELS = ("base/math.c", "kernels/*")
HOT = (
    "candidates/*",
    "history/counts.c",
    "history/repeats.c",
    "detect/*",
    "guard/pattern.c",
    "stages/adaptive_p.c",
    "stages/bias.c",
    "stages/penalties.c",
)
BEGIN_SMALL = """
/* What follows is compiled for size. */
#if defined(__OPTIMIZE__) && defined(__clang__)
#pragma clang attribute push(__attribute__((minsize)), apply_to = function)
#elif defined(__OPTIMIZE__) && defined(__GNUC__)
#pragma GCC push_options
/* Setting a level brings the command line's flags back, so strict_float.h is repeated. */
#if __GNUC__ >= 12
#pragma GCC optimize("Oz", "no-fast-math")
#else
#pragma GCC optimize("Os", "no-fast-math")
#endif
#endif"""
# Each of these passes trades bytes for speed even at -Oz; together they cost 2% of the code.
BEGIN_SMALLEST = f"""
#define SMP_ALL_SMALL{BEGIN_SMALL}
#if defined(__GNUC__) && !defined(__clang__) && __GNUC__ >= 12
#pragma GCC optimize("no-move-loop-invariants", "no-tree-loop-optimize", "no-tree-dominator-opts")
#pragma GCC optimize("no-thread-jumps", "no-caller-saves", "no-expensive-optimizations")
#pragma GCC optimize("no-tree-sra", "no-partial-inlining")
#endif"""
END_SMALL = """
#if defined(__OPTIMIZE__) && defined(__clang__)
#pragma clang attribute pop
#elif defined(__OPTIMIZE__) && defined(__GNUC__)
#pragma GCC pop_options
#endif"""

DIRECTIVE = re.compile(r"\s*#\s*(\w+)\s*(.*)")
COMMENT = re.compile(r"/\*.*?\*/", re.DOTALL)
GUARD = re.compile(r"\s*#ifndef (\w+)\s+#define \1\s*\n")


def is_guarded(text: str) -> bool:
    code = COMMENT.sub("", text)
    return GUARD.match(code) is not None and code.rstrip().endswith("#endif")


def resolve(operand: str, includer: Path) -> Path | None:
    """The project's file that an #include names, or None for a system header."""
    named = re.match(r'"(.+?)"|<(.+?)>', operand)
    if named is None:
        raise SystemExit(f"{includer}: cannot paste a computed #include {operand}")
    quoted, angled = named.groups()
    for folder in (includer.parent, PUBLIC, PRIVATE) if quoted else (PUBLIC,):
        path = folder / (quoted or angled)
        if path.is_file():
            return path.resolve()
    if quoted:
        raise SystemExit(f"{includer}: cannot find {operand}")
    return None


class Amalgam:
    """One output file, and the files that have gone into it."""

    def __init__(self, already_included: set[Path]) -> None:
        self.lines: list[str] = []
        self.inputs: set[Path] = set()
        # For each open #if branch, outermost first, the guarded headers that it holds.
        self.branches: list[set[Path]] = [set(already_included)]

    def paste(self, path: Path) -> None:
        if any(path in branch for branch in self.branches):
            return
        text = path.read_text(encoding="utf-8")
        guarded = is_guarded(text)
        if guarded:
            self.branches[-1].add(path)
        self.inputs.add(path)
        self.lines.append(f"\n/* ==== {path.relative_to(ROOT).as_posix()} ==== */")

        lines = text.splitlines()
        directives = {n: found for n, line in enumerate(lines) if (found := DIRECTIVE.match(line))}
        if guarded:
            # The guard's own #ifndef and #endif open no branch that could be left out.
            del directives[min(directives)], directives[max(directives)]
        for number, line in enumerate(lines):
            name, operand = directives[number].groups() if number in directives else ("", "")
            self.follow_branches(name)
            if name == "include" and (header := resolve(operand, path)):
                self.paste(header)
            else:
                self.lines.append(line)

    def follow_branches(self, directive: str) -> None:
        if directive in ("elif", "else", "endif"):
            self.branches.pop()
        if directive in ("if", "ifdef", "ifndef", "elif", "else"):
            self.branches.append(set())

    def write(self, path: Path, preamble: str) -> None:
        licence = (ROOT / "LICENSE").read_text(encoding="utf-8").strip()
        head = f"/* libsampler's {path.name}, generated from its sources.\n\n{licence}\n*/\n"
        path.write_bytes((head + preamble + "\n".join(self.lines) + "\n").encode())


def core_sources() -> list[Path]:
    return sorted(path for path in PRIVATE.rglob("*.c") if path.parent.name != "json")


def escape_for_make(path: Path) -> str:
    return re.sub(r"([ #])", r"\\\1", path.as_posix()).replace("$", "$$")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, required=True, help="the folder to write to")
    parser.add_argument(
        "--dist",
        action="store_true",
        help="for `meson dist`: write within its tree, with the C++ header and the module map",
    )
    parser.add_argument("--depfile", type=Path, help="where to list the inputs, for ninja")
    parser.add_argument("sources", type=Path, nargs="*", help="the C files; by default the core's")
    arguments = parser.parse_args()

    output = arguments.output
    if arguments.dist:
        output = Path(os.environ["MESON_PROJECT_DIST_ROOT"], output)
    output.mkdir(parents=True, exist_ok=True)
    if arguments.dist:
        shutil.copy(PUBLIC / "libsampler" / "sampler.hpp", output)
        shutil.copy(PUBLIC / "libsampler" / "module.modulemap", output)

    header = Amalgam(set())
    header.paste(PUBLIC / "libsampler" / "sampler.h")
    source = Amalgam(header.inputs)
    source.paste(PRIVATE / "base" / "linkage.h")
    paths = [path.resolve() for path in arguments.sources or core_sources()]
    kernels = [path for path in paths if any(map(path.match, KERNELS))]
    hot = [path for path in paths if any(map(path.match, HOT))]
    cool = [path for path in paths if path not in kernels + hot]
    for preface, group in (
        ("", kernels),
        (f"\n#ifdef __OPTIMIZE_SIZE__{BEGIN_SMALLEST}\n#endif", hot),
        (f"\n#ifndef SMP_ALL_SMALL{BEGIN_SMALL}\n#endif", cool),
    ):
        source.lines.append(preface)
        for path in group:
            source.paste(path)
    source.lines.append(END_SMALL)

    header.write(output / "sampler.h", "")
    source.write(output / "sampler.c", PREAMBLE)
    if arguments.depfile:
        target = escape_for_make(output / "sampler.c")
        inputs = sorted(header.inputs | source.inputs | {ROOT / "LICENSE"})
        arguments.depfile.write_text(
            f"{target}: {' '.join(map(escape_for_make, inputs))}\n", encoding="utf-8"
        )


if __name__ == "__main__":
    main()
