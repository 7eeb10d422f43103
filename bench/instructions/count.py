"""usage: count.py AARCH64_PROGRAM [X86_64_PROGRAM]

Prints the instructions of a step for NEON and for AVX2, from two builds of steps.c. Fails if a
count is over its budget, or if the two draw different tokens.
"""

import array
import math
import random
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

ROW_COUNT = 4
STEPS = 12
PROMPT_LENGTH = 4096

DEFAULT = "top_k 40 top_p 0.95 min_p 0.05 temperature 0.8"
PENALTIES = "repetition_penalty 1.1 dry_multiplier 0.8"
CHAINS = {
    "greedy": "temperature 0",
    "default": DEFAULT,
    "top-p": "top_p 0.95 temperature 0.8",
    "typical, then top-p": "typical_p 0.9 top_p 0.95",
    "full": f"{DEFAULT} {PENALTIES} typical_p 0.95 xtc_probability 0.5",
}

# For NEON and AVX2, in thousands: about a tenth above the counts with Debian 12's gcc.
BUDGETS = {
    151936: {
        "greedy": (75, 88),
        "default": (81, 94),
        "top-p": (144, 128),
        "full": (112, 144),
    },
    32000: {
        "greedy": (18, 21),
        "default": (23, 26),
        "top-p": (40, 35),
        "typical, then top-p": (318, 202),
        "full": (39, 45),
    },
}


class Count(NamedTuple):
    instructions: int
    tokens: bytes


def zipf_row(generator: random.Random, size: int) -> bytes:
    """The logit of rank r is 20 - 1.6 ln r, plus noise. Likely tokens lean toward low ids."""
    ids = sorted(range(size), key=lambda token: (token + 1) * generator.random())
    logits = array.array("f", bytes(4 * size))
    for rank, token in enumerate(ids, 1):
        logits[token] = 20 - 1.6 * math.log(rank) + generator.gauss(0, 0.3)
    return logits.tobytes()


def write_input(path: Path, size: int) -> None:
    generator = random.Random(1)
    weights = [rank**-1.2 for rank in range(1, size + 1)]
    prompt = array.array("i", generator.choices(range(size), weights, k=PROMPT_LENGTH))
    rows = b"".join(zipf_row(generator, size) for _ in range(ROW_COUNT))
    path.write_bytes(prompt.tobytes() + rows)


def count_between_markers(log: Iterable[bytes]) -> int:
    """qemu logs a block's instructions when it translates them, and its address when it runs."""
    lengths: dict[bytes, int] = {}
    translated = total = 0
    counting = False
    for line in log:
        if line.startswith(b"Trace"):
            block = line.split()[2]
            if translated:
                lengths[block], translated = translated, 0
            if line.endswith(b"_counting\n"):
                counting = line.endswith(b"start_counting\n")
            elif counting:
                total += lengths[block]
        elif line.startswith(b"0x"):
            translated += 1
        elif not line.startswith((b"IN:", b"-", b"\n")):
            sys.stderr.buffer.write(line)
    return total


def count_under_qemu(command: list[str], source: Path) -> Count:
    with (
        source.open("rb") as stdin,
        subprocess.Popen(
            ["qemu-aarch64", "-d", "in_asm,exec,nochain", *command],
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        ) as qemu,
    ):
        total = count_between_markers(qemu.stderr or ())
        return Count(total, qemu.communicate()[0])


def count_under_callgrind(command: list[str], source: Path) -> Count:
    profile = source.with_suffix(".callgrind")
    options = ["--quiet", "--toggle-collect=take_step", f"--callgrind-out-file={profile}"]
    with source.open("rb") as stdin:
        tokens = subprocess.check_output(
            ["valgrind", "--tool=callgrind", *options, *command], stdin=stdin
        )
    total = re.search(rb"^totals: (\d+)", profile.read_bytes(), re.MULTILINE)
    return Count(int(total[1]) if total else 0, tokens)


def check_chain(programs: list[str], source: Path, size: int, chain: str) -> list[str]:
    """Prints the chain's line of the table, and returns its faults."""
    arguments = [str(size), str(STEPS), *CHAINS[chain].split()]
    tables = (("neon", count_under_qemu), ("avx2", count_under_callgrind))
    cells = [chain, f"{size:,}"]
    faults = []
    drawn = set()
    for program, (isa, count), budget in zip(programs, tables, BUDGETS[size][chain], strict=False):
        instructions, tokens = count([program, isa, *arguments], source)
        if instructions == 0 or len(tokens.split()) != STEPS:
            sys.exit(f"could not count {chain} with {isa}")
        per_step = instructions / STEPS
        cells += [f"{per_step:,.0f}", f"{per_step / size:.2f}"]
        drawn.add(tokens)
        if per_step > 1000 * budget:
            faults.append(f"{isa} takes {per_step:,.0f} instructions; its budget is {budget},000")
    print(f"| {' | '.join(cells)} |", flush=True)
    if len(drawn) > 1:
        faults.append("the two tables drew different tokens")
    return [f"{chain}, {size:,} logits: {fault}" for fault in faults]


def main() -> None:
    programs = sys.argv[1:]
    if len(programs) not in (1, 2):
        sys.exit(__doc__)
    print("| chain | logits | NEON, per step | per logit | AVX2, per step | per logit |")
    print("|---|--:|--:|--:|--:|--:|")
    faults = []
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "input")
        for size, chains in BUDGETS.items():
            write_input(source, size)
            for chain in chains:
                faults += check_chain(programs, source, size, chain)
    if faults:
        sys.exit("\n".join(faults))


if __name__ == "__main__":
    main()
