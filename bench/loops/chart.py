"""Draws docs/loops.svg.

usage: chart.py VALIDATION QUALITY

The first is written by `tools/fit_detector/run CORPUS --validate`, and the second by
`bench/loops/run --json` on the domains and the chat answers. The chat answers are never fitted on,
so they are measured with the trees that ship, and the rest with trees fitted on other prompts.
"""

import json
import sys
from pathlib import Path

import matplotlib.pyplot as plt

CHART = Path(__file__).resolve().parents[2] / "docs/loops.svg"
PANELS = {"caught": "runaways caught, %", "cut": "sound outputs cut, %"}
COLOURS = {"auto": "#1f6fb2", "vLLM's rule": "#b8b8b8"}


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    validation, quality = (json.loads(Path(path).read_text()) for path in sys.argv[1:])
    series = {
        "auto": validation["auto, unseen prompts"] | {"chat": quality["auto, splitter"]["chat"]},
        "vLLM's rule": quality["vLLM's rule, splitter"],
    }
    rows = ["chat", *(name for name in series["auto"] if name.startswith("domains: "))]
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "libsampler", "font.size": 9})
    figure, panels = plt.subplots(1, 2, figsize=(8, 4.5), sharey=True, layout="constrained")
    for axes, (key, title) in zip(panels, PANELS.items(), strict=True):
        for offset, (name, figures) in zip((-0.2, 0.2), series.items(), strict=True):
            shares = [figures[row][key] for row in rows]
            places = [at + offset for at in range(len(rows))]
            widths = [100 * (share or 0) for share in shares]
            bars = axes.barh(places, widths, 0.4, color=COLOURS[name], label=name)
            digits = 0 if key == "caught" else 2
            labels = ["" if share is None else f"{100 * share:.{digits}f}" for share in shares]
            axes.bar_label(bars, labels, padding=2, fontsize=8)
        axes.set_title(title)
        axes.margins(x=0.12)
        axes.spines[["top", "right"]].set_visible(False)
    panels[0].set_yticks(range(len(rows)), [row.removeprefix("domains: ") for row in rows])
    panels[0].invert_yaxis()
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    figure.savefig(CHART, metadata={"Date": None})


if __name__ == "__main__":
    main()
