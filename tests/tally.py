"""Counts the results that `meson test` left in these build directories.

Each cmocka case counts once, and so does any other program. One that was skipped counts as failed,
and so does a directory without results.
"""

import json
import sys
from pathlib import Path
from xml.etree import ElementTree


def tally(logs):
    """How many passed, and the names of those that did not."""
    if not (logs / "testlog.json").exists():
        return 0, ["no test ran"]
    cases = list(ElementTree.parse(logs / "testlog.junit.xml").iter("testcase"))
    bad = [
        case.get("name")
        for case in cases
        if {"failure", "error", "skipped"} & {part.tag for part in case}
    ]
    # A program can fail after its last case, as when it has leaked.
    programs = map(json.loads, (logs / "testlog.json").read_text(encoding="utf-8").splitlines())
    return len(cases) - len(bad), bad or [
        each["name"] for each in programs if each["result"] != "OK"
    ]


def main():
    passed = failed = 0
    for build in map(Path, sys.argv[1:]):
        count, names = tally(build / "meson-logs")
        for name in names:
            print(f"{build.name}: failed or skipped: {name}")
        passed += count
        failed += len(names)
    print(f"{passed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
