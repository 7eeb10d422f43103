"""The chart of what drafts gain, by domain."""

from pathlib import Path

import matplotlib.pyplot as plt

# Tokens for each unit of cost: by draft cost, then by drafter, then by domain.
Gains = dict[float, dict[str, dict[str, float]]]

COLOURS = ("#1f6fb2", "#d9a05b", "#b0b0b0")
BAR = 0.27


def draw_chart(gains: Gains, path: Path) -> None:
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "libsampler", "font.size": 9})
    ours = gains[min(gains)]["libsampler"]
    domains = sorted(ours, key=ours.__getitem__, reverse=True)
    size = (8, 1.3 + 0.42 * len(domains))
    figure, panels = plt.subplots(
        1, len(gains), figsize=size, sharex=True, sharey=True, layout="constrained"
    )
    for axes, (cost, drafters) in zip(panels, gains.items(), strict=True):
        for at, ((drafter, by_domain), colour) in enumerate(
            zip(drafters.items(), COLOURS, strict=True)
        ):
            places = [place + BAR * (at - 1) for place in range(len(domains))]
            values = [by_domain[domain] for domain in domains]
            # The bars start at 1, so that a loss points the other way.
            lengths = [value - 1 for value in values]
            bars = axes.barh(places, lengths, left=1, height=BAR, color=colour, label=drafter)
            axes.bar_label(bars, [f"{value:.2f}" for value in values], padding=2, fontsize=7)
        axes.axvline(1, color="black", linewidth=0.8)
        axes.set_title(f"a drafted token costs {cost} of a pass", fontsize=9)
        axes.set_yticks(range(len(domains)), domains)
        axes.spines[["top", "right"]].set_visible(False)
    panels[0].set_xlim(0.1, 1.12 * max(ours.values()))
    panels[0].invert_yaxis()
    figure.supxlabel("tokens for each unit of cost; plain decoding has 1", fontsize=9)
    figure.legend(
        *panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=3, frameon=False
    )
    figure.savefig(
        path, metadata={"Date": None, "Creator": None} if path.suffix == ".svg" else None
    )
