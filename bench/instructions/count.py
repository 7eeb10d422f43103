"""usage: count.py STEPS_PROGRAM

Prints instructions per step for NEON and for the portable table. Fails if the two draw different
tokens, or if NEON takes no fewer instructions.

qemu logs each block of instructions when it translates it, and its address each time it runs.
"""

import array
import math
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterable

VOCAB_SIZE = 151936
ROW_COUNT = 4
CHAINS = {
    "greedy": "temperature 0",
    "default": "top_k 40 top_p 0.95 min_p 0.05 temperature 0.8",
    "top-p": "top_p 0.95 temperature 0.8",
}


def zipf_row(generator: random.Random) -> bytes:
    """The logit of rank r is 20 - 1.6 ln r, plus noise. Likely tokens lean toward low ids."""
    ids = sorted(range(VOCAB_SIZE), key=lambda token: (token + 1) * generator.random())
    logits = array.array("f", bytes(4 * VOCAB_SIZE))
    for rank, token in enumerate(ids, 1):
        logits[token] = 20 - 1.6 * math.log(rank) + generator.gauss(0, 0.3)
    return logits.tobytes()


def count_between_markers(log: Iterable[bytes]) -> int:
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


def measure(command: list[str], rows: bytes) -> tuple[float, bytes]:
    """Instructions per step, and the tokens drawn."""
    with tempfile.TemporaryFile() as source:
        source.write(rows)
        source.seek(0)
        with subprocess.Popen(
            ["qemu-aarch64", "-d", "in_asm,exec,nochain", *command],
            stdin=source,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        ) as qemu:
            total = count_between_markers(qemu.stderr or ())
            tokens, _ = qemu.communicate()
    if qemu.returncode != 0 or len(tokens.split()) != ROW_COUNT or total == 0:
        sys.exit(f"could not count: {' '.join(command)}")
    return total / ROW_COUNT, tokens


def main() -> None:
    generator = random.Random(1)
    rows = b"".join(zipf_row(generator) for _ in range(ROW_COUNT))
    print(f"aarch64 instructions for {VOCAB_SIZE:,} float32 logits, mean of {ROW_COUNT} rows\n")
    print("| chain | NEON, per step | per logit | portable, per step | per logit | ratio |")
    print("|---|--:|--:|--:|--:|--:|")
    for name, settings in CHAINS.items():
        neon, neon_tokens = measure([sys.argv[1], "neon", *settings.split()], rows)
        portable, portable_tokens = measure([sys.argv[1], "scalar", *settings.split()], rows)
        print(
            f"| {name} | {neon:,.0f} | {neon / VOCAB_SIZE:.2f} "
            f"| {portable:,.0f} | {portable / VOCAB_SIZE:.2f} | {portable / neon:.1f} |"
        )
        if neon_tokens != portable_tokens:
            sys.exit(f"{name}: the two tables drew different tokens")
        if neon >= portable:
            sys.exit(f"{name}: NEON saves nothing")


if __name__ == "__main__":
    main()
