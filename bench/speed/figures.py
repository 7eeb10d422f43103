"""Times the chains beside llama.cpp, and rewrites the table and the chart of docs/performance.md.

usage: python bench/speed/figures.py     with matplotlib installed
"""

import re
import subprocess
from pathlib import Path

import matplotlib.pyplot as plt

ROOT = Path(__file__).resolve().parents[2]
PAGE = ROOT / "docs/performance.md"
CHART = ROOT / "docs/performance.svg"

# Each series' label, its colour, and the benchmark's columns for its mean and 99th percentile.
SERIES = (
    ("libsampler", "#1f6fb2", "mean, reads", "p99, reads"),
    ("llama.cpp", "#b0b0b0", "llama.cpp, mean reads", "llama.cpp, p99"),
)

Table = list[dict[str, str]]


def measure() -> Table:
    command = [str(ROOT / "bench/run"), "chains"]
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout
    head, _, *rows = (
        [cell.replace("MISSED", "").strip() for cell in line.split("|")[1:-1]]
        for line in output.strip().splitlines()
    )
    table = [dict(zip(head, row, strict=True)) for row in rows]
    if not all(row["llama.cpp, p99"] for row in table):
        raise SystemExit("llama.cpp was not timed, so the page is left as it is")
    return table


def markdown(table: Table) -> str:
    lines = [
        "| chain | row | µs | mean | p99 | llama.cpp, mean | p99 |",
        "|---|---" + "|--:" * 5 + "|",
    ]
    for row in table:
        cells = [row["chain"], row["row"], f"{float(row['mean, µs']):.0f}"]
        cells += [f"{float(row['mean, reads']):.1f}", row["p99, reads"]]
        cells += [row["llama.cpp, mean reads"], row["llama.cpp, p99"]]
        lines.append("| " + " | ".join(cells) + " |")
    return "\n".join(lines)


def draw_chart(table: Table) -> None:
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "libsampler", "font.size": 9})
    figure, axes = plt.subplots(figsize=(8, 5), layout="constrained")
    for offset, (label, colour, mean, slowest) in enumerate(SERIES):
        places = [at + 0.4 * offset for at in range(len(table))]
        means = [float(row[mean]) for row in table]
        tails = [float(row[slowest]) for row in table]
        axes.barh(places, means, height=0.36, color=colour, label=f"{label}, mean")
        axes.scatter(tails, places, marker="|", color="black", label="99th percentile" * offset)
        for place, value, tail in zip(places, means, tails, strict=True):
            text = f"{value:.1f}" if value < 10 else f"{value:,.0f}"
            axes.text(1.12 * max(value, tail), place, text, va="center", fontsize=8)
    names = [f"{row['chain']} ({row['row']} row)" for row in table]
    axes.set_yticks([at + 0.2 for at in range(len(table))], names)
    axes.set(xscale="log", xlim=(0.5, 8000), xlabel="time per token, in reads of the row")
    axes.set_xticks([1, 10, 100, 1000], ["1", "10", "100", "1,000"])
    axes.spines[["top", "right"]].set_visible(False)
    axes.invert_yaxis()
    figure.legend(loc="outside upper center", ncols=3, frameon=False)
    figure.savefig(CHART, metadata={"Date": None, "Creator": None})


def main() -> None:
    table = measure()
    page = PAGE.read_text(encoding="utf-8")
    place = re.search("<!-- chains -->\n(.*?)<!-- end -->", page, re.DOTALL)
    if place is None:
        raise SystemExit(f"{PAGE} has no place marked <!-- chains -->")
    page = f"{page[: place.start(1)]}\n{markdown(table)}\n\n{page[place.end(1) :]}"
    PAGE.write_text(page, encoding="utf-8")
    draw_chart(table)


if __name__ == "__main__":
    main()
