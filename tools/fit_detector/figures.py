"""What a detector catches and cuts, by domain."""

from collections import defaultdict
from collections.abc import Iterable

from samples import SPLITTER, Sample

# A sample, and the share of it that was left where the detector fired, if it did.
Result = tuple[Sample, float | None]
Figures = dict[str, float | None]


def ratio(part: float, whole: float) -> float | None:
    return round(part / whole, 5) if whole else None


def figures_of(results: list[Result]) -> Figures:
    runaway = [(len(SPLITTER.findall(one.text)), left) for one, left in results if one.is_runaway]
    sound = [(one.is_repetitive_pick, left) for one, left in results if not one.is_runaway]
    usual = [left is not None for is_pick, left in sound if not is_pick]
    picks = [left is not None for is_pick, left in sound if is_pick]
    return {
        "runaways": len(runaway),
        "caught": ratio(sum(left is not None for _, left in runaway), len(runaway)),
        "tokens saved": ratio(
            sum(length * (left or 0) for length, left in runaway),
            sum(length for length, _ in runaway),
        ),
        "sound": len(usual),
        "cut": ratio(sum(usual), len(usual)),
        "repetitive picks cut": ratio(sum(picks), len(picks)),
    }


def summarize(title: str, results: Iterable[Result]) -> dict[str, Figures]:
    """Prints a table with a row for each corpus and each of its domains, and returns the rows."""
    groups = defaultdict(list)
    for sample, left in results:
        groups[sample.corpus + ", after other turns" * bool(sample.turns)].append((sample, left))
        if sample.domain != sample.corpus and not sample.turns:
            groups[f"{sample.corpus}: {sample.domain}"].append((sample, left))
    rows = {name: figures_of(groups[name]) for name in sorted(groups)}
    headings = list(figures_of([]))
    print(f"\n| {title} | {' | '.join(headings)} |\n{'|---' * (len(headings) + 1)}|")
    for name, row in rows.items():
        cells = (f"{x:.2%}" if isinstance(x, float) else str(x or "") for x in row.values())
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
    return rows
