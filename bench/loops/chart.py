"""Draws the runaways caught and the sound outputs cut, for each guard."""

from pathlib import Path

import matplotlib.pyplot as plt

COLOURS = {"auto": "#1f6fb2", "TabbyAPI": "#e0902b", "Rapid-MLX": "#7d7d7d", "vLLM": "#c9c9c9"}
PANELS = [("runaways caught, % (more is better)", 0), ("sound outputs cut, % (less is better)", 2)]


def draw(path: Path, title: str, shares: dict[str, dict[str, tuple[float, float]]]) -> None:
    """`shares` has, for each row and each guard, the two panels' figures."""
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "libsampler", "font.size": 9})
    figure, panels = plt.subplots(1, 2, figsize=(8, 4), sharey=True, layout="constrained")
    height = 0.85 / len(COLOURS)
    for panel, (axes, (heading, digits)) in enumerate(zip(panels, PANELS, strict=True)):
        for rank, (guard, colour) in enumerate(COLOURS.items()):
            places = [at + (rank + 0.5 - len(COLOURS) / 2) * height for at in range(len(shares))]
            widths = [100 * row[guard][panel] for row in shares.values()]
            bars = axes.barh(places, widths, height, color=colour, label=guard)
            axes.bar_label(bars, fmt=f"%.{digits}f", padding=2, fontsize=8)
        axes.set_title(heading, fontsize=9)
        axes.margins(x=0.12)
        axes.spines[["top", "right"]].set_visible(False)
    panels[0].set_yticks(range(len(shares)), list(shares))
    panels[0].invert_yaxis()
    figure.suptitle(title)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    figure.savefig(path, metadata={"Date": None} if path.suffix == ".svg" else None)
