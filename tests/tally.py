"""Counts the results that `meson test` left in these build directories.

Each cmocka case counts once, and so does any other program. A program that was skipped counts as
failed, and so does a directory without results.
"""

import json
import re
import sys
from pathlib import Path


def read_results(build):
    log = Path(build, "meson-logs", "testlog.json")
    lines = log.read_text(encoding="utf-8").splitlines() if log.exists() else []
    return [json.loads(line) for line in lines]


def count_cases(result, outcome):
    output = result.get("stdout", "") + result.get("stderr", "")
    return len(re.findall(rf"^\[ *{outcome} *\] ", output, re.MULTILINE))


def main():
    passed = failed = 0
    for build in sys.argv[1:]:
        results = read_results(build)
        if not results:
            print(f"{Path(build).name}: no test ran")
            failed += 1
        for result in results:
            good = count_cases(result, "OK")
            bad = count_cases(result, "RUN") - good
            if result["result"] in ("OK", "EXPECTEDFAIL") and bad == 0:
                passed += max(good, 1)
            else:
                print(f"{Path(build).name}: {result['name']} failed or skipped cases")
                passed += good
                failed += max(bad, 1)
    print(f"{passed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
