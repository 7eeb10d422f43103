#!/usr/bin/env python3
"""usage: run_code_blocks.py PAGE LIBRARY [COMPILER_FLAG...]

Compiles and runs each C and C++ block of a Markdown page as a whole program. Where the next block
is marked `text`, it must be what the program prints.
"""

import os
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

INCLUDE = Path(__file__).resolve().parents[2] / "include"
BLOCK = re.compile(r"^ *```(\S*)[^\n]*\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
C = [*shlex.split(os.environ.get("CC", "cc")), "-std=c11", "-xc"]
CPP = [*shlex.split(os.environ.get("CXX", "c++")), "-std=c++17", "-xc++"]
COMPILERS = {"c": C, "cpp": CPP, "c++": CPP}
WARNINGS = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]


def run_program(compiler, source, link_arguments):
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "block")
        command = [*compiler, *WARNINGS, f"-I{INCLUDE}", "-", "-xnone", *link_arguments]
        subprocess.run([*command, "-o", program], input=source, encoding="utf-8", check=True)
        return subprocess.check_output([program], encoding="utf-8")


def main():
    page, *link_arguments = sys.argv[1:]
    text = Path(page).read_text(encoding="utf-8")
    blocks = list(BLOCK.finditer(text))
    programs = 0
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        if block[1] not in COMPILERS:
            continue
        line = text.count("\n", 0, block.start(2)) + 1
        source = f'#line {line} "{Path(page).name}"\n{block[2]}'
        output = run_program(COMPILERS[block[1]], source, link_arguments)
        if following and following[1] == "text" and output.strip() != following[2].strip():
            sys.exit(f"{page}:{line}: the program printed\n{output}\ninstead of\n{following[2]}")
        programs += 1
    if programs == 0:
        sys.exit(f"{page} has no block marked c or cpp")


if __name__ == "__main__":
    main()
