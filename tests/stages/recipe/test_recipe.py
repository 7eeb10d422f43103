#!/usr/bin/env python3
"""Follows the manual's recipes on a copy of the sources: a penalty stage, its setting, a dialect.

usage: test_recipe.py COMPILER...
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[2]

SETTING = """ROW(LAST_TOKEN_PENALTY, "last_token_penalty", "", "last_token", SMP_A_SIZE,
    SMP_IS(0), "Subtracted from the last token")"""
DIALECT = """#include "config/dialect.h"
smp_dialect smp_mine_dialect(void) {
    static const smp_dialect dialect = {
        .order = "temperature top_k",
        .defaults = {{SMP_SET_LAST_TOKEN_PENALTY, 100}},
        .greedy_skips_filters = true,
    };
    return dialect;
}
"""


def add_after(path, anchor, added):
    text = path.read_text()
    assert text.count(anchor) == 1, (path, anchor)
    path.write_text(text.replace(anchor, anchor + added.replace("\n", " ")))


def build(folder):
    src = Path(shutil.copytree(ROOT / "src", folder / "src", ignore=shutil.ignore_patterns("json")))
    shutil.copy(HERE / "last_token.c", src / "stages")
    add_after(src / "stages/registry.h", "ROW(dry)", " ROW(last_token)")
    add_after(src / "settings/rows.h", '"Whose order, defaults and edge rules apply")', SETTING)

    (src / "config/dialects/mine.c").write_text(DIALECT)
    add_after(src / "config/dialect.h", "ROW(openai)", " ROW(mine)")
    add_after(src / "settings/rows.h", "mlx, openai", ", mine")

    # One translation unit parses each header once, and so compiles several times as fast.
    whole = folder / "whole.c"
    whole.write_text("".join(f'#include "{path}"\n' for path in sorted(src.rglob("*.c"))))
    program = folder / "first_tokens"
    includes = [f"-I{src}", f"-I{ROOT / 'include'}"]
    sources = [whole, HERE / "first_tokens.c"]
    subprocess.run([*sys.argv[1:], "-std=c11", *includes, *sources, "-o", program], check=True)
    return program


def main():
    # Each has the token that is drawn, and the numbers of edits and of warnings.
    cases = {"temperature=0": "0 0 0", "dialect=mine temperature=0 top_k=1": "1 1 0"}
    for dialect in ("native", "llama.cpp", "transformers", "vllm", "mlx", "openai", "mine"):
        for mode in ("do_sample=1", "do_sample=1 temperature=0", "do_sample=0"):
            # The penalty must come before a default filter has left it one token to choose from.
            cases[f"dialect={dialect} {mode} last_token_penalty=100"] = "1 1 0"
    with tempfile.TemporaryDirectory() as folder:
        lines = subprocess.check_output([build(Path(folder)), *cases], text=True).splitlines()
    assert dict(zip(cases, lines, strict=True)) == cases, list(zip(cases, lines, strict=True))


if __name__ == "__main__":
    main()
