#!/usr/bin/env python3
"""usage: layers.py libsampler.a

Passes if each folder of src/ includes and calls only itself and the folders before it in
src/meson.build's list, and no object files call each other in a circle.
"""

import re
import subprocess
import sys
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

SOURCES = Path(__file__).resolve().parents[2] / "src"


def folder_order():
    listed = re.search(r"foreach part : \[(.*?)\]", (SOURCES / "meson.build").read_text(), re.S)
    return re.findall(r"'(\w+)'", listed[1])


def core_files(pattern):
    folders = folder_order()
    paths = (path.relative_to(SOURCES) for path in sorted(SOURCES.rglob(pattern)))
    return [path for path in paths if path.parts[0] in folders]


def includes():
    """For each file, the core's headers that it includes."""
    named = re.compile(r'^#include "(\w+/.+?)"', re.M)
    headers = set(core_files("*.h"))
    return {
        path: headers.intersection(map(Path, named.findall((SOURCES / path).read_text())))
        for path in core_files("*.[ch]")
    }


def calls(library):
    """For each source, the sources whose symbols it uses."""
    source_of = {"_".join(path.parts) + ".o": path for path in core_files("*.c")}
    defined, used = {}, {path: set() for path in source_of.values()}
    listing = subprocess.check_output(["nm", "-APg", library], text=True)
    for name, symbol, kind in re.findall(r"([\w.]+\.o)\]?: (\S+) (\S)", listing):
        if kind == "U":
            used[source_of[name]].add(symbol)
        else:
            defined[symbol] = source_of[name]
    assert defined, f"nm lists no symbols in {library}"
    return {path: {defined[s] for s in symbols if s in defined} for path, symbols in used.items()}


def faults(graph, verb, order):
    found = [
        f"{user} {verb} {used}, which lies in a later folder"
        for user, all_used in graph.items()
        for used in sorted(all_used)
        if order.index(used.parts[0]) > order.index(user.parts[0])
    ]
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        found.append("a circle: " + f" {verb} ".join(map(str, reversed(error.args[1]))))
    return found


def main():
    order = folder_order()
    low, high = Path(order[0], "low.c"), Path(order[1], "high.c")
    assert len(faults({low: {high}, high: {low}}, "calls", order)) == 2, "the check is blind"
    found = faults(includes(), "includes", order) + faults(calls(sys.argv[1]), "calls", order)
    print("\n".join(found) or "the folders keep their order")
    return bool(found)


if __name__ == "__main__":
    sys.exit(main())
