"""Times the chains beside llama.cpp, and rewrites the table and the chart of docs/performance.md.

usage: python bench/speed/figures.py     with matplotlib installed
"""

import re
import subprocess
from pathlib import Path

import matplotlib.pyplot as plt
from matplotlib.axes import Axes

ROOT = Path(__file__).resolve().parents[2]
PAGE = ROOT / "docs/performance.md"
CHART = ROOT / "docs/performance.svg"

# Each series' label, its colour, and the benchmark's columns for its mean and 99th percentile.
SERIES = (
    ("libsampler", "#1f6fb2", "mean, reads", "p99, reads"),
    ("llama.cpp", "#b0b0b0", "llama.cpp, mean reads", "llama.cpp, p99"),
)

SIZES = (151936, 32000)

Table = list[dict[str, str]]


def measure(size: int) -> Table:
    command = [str(ROOT / "bench/run"), "--vocab", str(size), "chains"]
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout
    head, _, *rows = (
        [cell.replace("MISSED", "").strip() for cell in line.split("|")[1:-1]]
        for line in output.splitlines()
        if line.startswith("|")
    )
    table = [dict(zip(head, row, strict=True)) for row in rows]
    if not all(row["llama.cpp, p99"] for row in table):
        raise SystemExit("llama.cpp was not timed, so the page is left as it is")
    print(output)
    return table


def markdown(tables: dict[int, Table]) -> str:
    head = " | ".join(f"{size:,} logits: µs | reads | p99 | llama.cpp, reads" for size in tables)
    lines = [f"| chain | row | {head} |", "|---|---" + "|--:" * 4 * len(tables) + "|"]
    for rows in zip(*tables.values(), strict=True):
        cells = [rows[0]["chain"], rows[0]["row"]]
        # Recorded rows have a size of their own, so they are listed once.
        for row in rows[:1] if rows[0]["row"] == "recorded" else rows:
            cells += [row["mean, µs"], f"{float(row['mean, reads']):.1f}", row["p99, reads"]]
            cells.append(row["llama.cpp, mean reads"])
        cells += [""] * (2 + 4 * len(tables) - len(cells))
        lines.append("| " + " | ".join(cells) + " |")
    return "\n".join(lines)


def draw_panel(axes: Axes, table: Table) -> None:
    for offset, (label, colour, mean, slowest) in enumerate(SERIES):
        places = [at + 0.4 * offset for at in range(len(table))]
        means = [float(row[mean]) for row in table]
        tails = [float(row[slowest]) for row in table]
        axes.barh(places, means, height=0.36, color=colour, label=f"{label}, mean")
        axes.scatter(tails, places, marker="|", color="black", label="99th percentile" * offset)
        for place, value, tail in zip(places, means, tails, strict=True):
            text = f"{value:.1f}" if value < 10 else f"{value:,.0f}"
            axes.text(1.15 * max(value, tail), place, text, va="center", fontsize=8)
    names = [f"{row['chain']} ({row['row']} row)" for row in table]
    axes.set_yticks([at + 0.2 for at in range(len(table))], names)
    axes.set(xscale="log", xlim=(0.5, 8000))
    axes.set_xticks([1, 10, 100, 1000], ["1", "10", "100", "1,000"])
    axes.spines[["top", "right"]].set_visible(False)


def draw_chart(tables: dict[int, Table]) -> None:
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "libsampler", "font.size": 9})
    figure, panels = plt.subplots(1, len(tables), figsize=(9, 5), sharey=True, layout="constrained")
    for axes, (size, table) in zip(panels, tables.items(), strict=True):
        draw_panel(axes, [row for row in table if row["row"] != "recorded"])
        axes.set_title(f"{size:,} logits", fontsize=9)
    panels[0].invert_yaxis()
    figure.supxlabel("time per token, in reads of the row", fontsize=9)
    handles, labels = panels[0].get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside upper center", ncols=3, frameon=False)
    figure.savefig(CHART, metadata={"Date": None, "Creator": None})


def main() -> None:
    tables = {size: measure(size) for size in SIZES}
    page = PAGE.read_text(encoding="utf-8")
    place = re.search("<!-- chains -->\n(.*?)<!-- end -->", page, re.DOTALL)
    if place is None:
        raise SystemExit(f"{PAGE} has no place marked <!-- chains -->")
    page = f"{page[: place.start(1)]}\n{markdown(tables)}\n\n{page[place.end(1) :]}"
    PAGE.write_text(page, encoding="utf-8")
    draw_chart(tables)


if __name__ == "__main__":
    main()
