#!/usr/bin/env python3
"""usage: test_floors.py LIBRARY. Holds `auto` to floors, on outputs of the project's own making."""

import ctypes
import sys
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.dont_write_bytecode = True
sys.path.insert(0, str(ROOT / "tools/fit_detector"))

import library  # noqa: E402
import samples  # noqa: E402

BUILT = ctypes.CDLL(sys.argv.pop(1))


class Floors(unittest.TestCase):
    def check(self, given, least_caught, most_cut):
        stopped = {True: [], False: []}
        for sample in given:
            stopped[sample.is_runaway].append(library.first_loop(BUILT, sample) is not None)
        caught, cut = (sum(stopped[key]) / max(len(stopped[key]), 1) for key in (True, False))
        print(f"{self.id()}: {caught:.1%} caught, {cut:.1%} cut")
        self.assertGreaterEqual(caught, least_caught)
        self.assertLessEqual(cut, most_cut)

    def test_kinds_that_were_never_fitted_to(self):
        self.check(samples.from_templates(ROOT / "bench/loops/unseen.toml", seeds=3), 0.72, 0.03)

    def test_everyday_kinds(self):
        path = ROOT / "tools/fit_detector/everyday.toml"
        self.check(samples.from_templates(path, seeds=2), 0.75, 0.04)

    def test_loops_recorded_from_small_models(self):
        self.check(samples.read(ROOT / "tools/fit_detector/recorded.jsonl.gz"), 0.9, 0)


if __name__ == "__main__":
    unittest.main()
