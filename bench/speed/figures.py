"""Measures everything on docs/performance.md, and rewrites that page's tables and its chart.

usage: python bench/speed/figures.py     with torch, transformers and matplotlib installed
"""

import re
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import torch
import transformers as hf

ROOT = Path(__file__).resolve().parents[2]
PAGE = ROOT / "docs/performance.md"
CHART = ROOT / "docs/performance.svg"
ROW_COUNT = 8
USUAL_SIZE = 151_936

Table = list[dict[str, str]]


def bench(*arguments: str | int | Path) -> bytes:
    command = [str(ROOT / "bench/run"), *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout


def table_from(*arguments: str | int | Path) -> Table:
    head, _, *rows = bench(*arguments).decode().strip().splitlines()
    names = [cell.strip() for cell in head.split("|")[1:-1]]
    return [
        dict(zip(names, (cell.strip() for cell in row.split("|")[1:-1]), strict=True))
        for row in rows
    ]


def markdown(table: Table) -> str:
    rules = ["---" if name in ("chain", "row", "operation") else "--:" for name in table[0]]
    lines = [list(table[0]), rules, *(list(row.values()) for row in table)]
    return "\n".join("| " + " | ".join(line) + " |" for line in lines)


def transformers_chain(name: str) -> list[hf.LogitsProcessor] | None:
    """None for the full chain, since transformers has neither DRY nor XTC."""
    heat = hf.TemperatureLogitsWarper(0.8)
    top_p, min_p = hf.TopPLogitsWarper(0.95), hf.MinPLogitsWarper(0.05)
    return {
        "greedy": [],
        "default": [hf.TopKLogitsWarper(40), top_p, min_p, heat],
        "min-p": [min_p, heat],
        "temperature": [heat],
        "top-p": [top_p, heat],
        "typical": [hf.TypicalLogitsWarper(0.95), heat],
    }.get(name)


def time_transformers(chain: list[hf.LogitsProcessor], rows: torch.Tensor) -> float:
    history = torch.zeros((1, 1), dtype=torch.long)
    micros = []
    for step in range(3 * ROW_COUNT):
        start = time.perf_counter()
        scores = rows[step % ROW_COUNT][None]
        for stage in chain:
            scores = stage(history, scores)
        torch.multinomial(scores.softmax(-1), 1) if chain else scores.argmax(-1)
        micros.append((time.perf_counter() - start) * 1e6)
    return statistics.median(micros)


def chains_table(size: int, recorded: Path | None = None) -> Table:
    source: list[str | Path] = ["--rows", recorded] if recorded else []
    measured = table_from("--vocab", size, *source, "chains")
    table = list({(row["chain"], row["row"]): row for row in measured}.values())
    for row in table:
        row["transformers, µs"] = ""
        if (chain := transformers_chain(row["chain"])) is not None:
            data = (
                recorded.read_bytes()
                if recorded
                else bench("--vocab", size, "--print-rows", row["row"])
            )
            rows = torch.frombuffer(bytearray(data), dtype=torch.float32).view(ROW_COUNT, size)
            row["transformers, µs"] = f"{time_transformers(chain, rows):.0f}"
    return table


def recorded_table() -> Table:
    rows = np.load(ROOT / "examples/recorded/logits.npy").astype(np.float32)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "rows.f32")
        rows.tofile(path)
        return chains_table(rows.shape[1], path)


def draw_chart(table: Table) -> None:
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "libsampler", "font.size": 9})
    figure, axes = plt.subplots(figsize=(8, 5), layout="constrained")
    series = {"µs": "libsampler", "llama.cpp, µs": "llama.cpp", "transformers, µs": "transformers"}
    for offset, (column, label) in enumerate(series.items()):
        bars = [
            (at + offset / 4, float(row[column])) for at, row in enumerate(table) if row[column]
        ]
        if bars:
            drawn = axes.barh(*zip(*bars, strict=True), height=0.24, label=label)
            axes.bar_label(drawn, fmt="{:,.0f}", padding=2, fontsize=7)
    read = statistics.median(float(row["read, µs"]) for row in table)
    axes.axvline(read, color="black", linestyle=":", linewidth=1, label="one read of the row")
    names = [
        row["chain"] + ("" if row["row"] == "medium" else f", {row['row']} row") for row in table
    ]
    axes.set_yticks([at + 0.25 for at in range(len(table))], names)
    axes.set(xscale="log", xlim=(3, 1e5), xlabel=f"µs per token, for {USUAL_SIZE:,} logits")
    axes.invert_yaxis()
    figure.legend(loc="outside upper center", ncols=4, frameon=False)
    figure.savefig(CHART, metadata={"Date": None, "Creator": None})


def main() -> None:
    torch.set_num_threads(1)
    tables = {f"chains {size}": chains_table(size) for size in (USUAL_SIZE, 32_000, 262_144)}
    tables["recorded"] = recorded_table()
    tables |= {name: table_from(name) for name in ("stages", "formats", "cliffs", "operations")}
    page = PAGE.read_text(encoding="utf-8")
    for name, table in tables.items():
        place = re.search(f"<!-- {name} -->\n(.*?)<!-- end -->", page, re.DOTALL)
        if place is None:
            raise SystemExit(f"{PAGE} has no place marked <!-- {name} -->")
        page = f"{page[: place.start(1)]}\n{markdown(table)}\n\n{page[place.end(1) :]}"
    PAGE.write_text(page, encoding="utf-8")
    draw_chart(tables[f"chains {USUAL_SIZE}"])


if __name__ == "__main__":
    main()
