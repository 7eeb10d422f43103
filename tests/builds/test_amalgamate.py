#!/usr/bin/env python3
"""The rules by which headers are pasted into the two-file copy."""

import sys
import tempfile
import unittest
from pathlib import Path
from unittest import mock

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tools"))
import amalgamate  # noqa: E402

HEADERS = {
    "guarded.h": "/* A comment. */\n#ifndef G_H\n#define G_H\nguarded\n#endif\n",
    "outer.h": '#ifndef O_H\n#define O_H\n#include "guarded.h"\n#endif\n',
    "template.h": "#ifndef WIDTH\n#define WIDTH 4\n#endif\ntemplate\n#if WIDTH\n#endif\n",
}
GUARDED = '#include "guarded.h"\n'


def paste(source):
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder).resolve()
        for name, text in {**HEADERS, "main.c": source}.items():
            (root / name).write_text(text)
        amalgam = amalgamate.Amalgam(set())
        with mock.patch.object(amalgamate, "ROOT", root):
            amalgam.paste(root / "main.c")
        return amalgam.lines


class Pasting(unittest.TestCase):
    def test_guarded_header_is_pasted_once(self):
        lines = paste(f'#include "outer.h"\n{GUARDED}#if A\n{GUARDED}#endif\n')
        self.assertEqual(lines.count("guarded"), 1)

    def test_copy_in_a_branch_does_not_serve_other_branches(self):
        lines = paste(f"#if A\n{GUARDED}{GUARDED}#else\n{GUARDED}#endif\n{GUARDED}")
        self.assertEqual(lines.count("guarded"), 3)

    def test_template_is_pasted_every_time(self):
        self.assertEqual(paste('#include "template.h"\n' * 2).count("template"), 2)

    def test_system_header_stays_an_include(self):
        self.assertIn("#include <stdint.h>", paste("#include <stdint.h>\n"))

    def test_missing_header_is_named(self):
        with self.assertRaisesRegex(SystemExit, "absent.h"):
            paste('#include "absent.h"\n')

    def test_sources_compiled_for_speed_still_exist(self):
        for pattern in amalgamate.KERNELS + amalgamate.HOT:
            self.assertTrue(any(amalgamate.PRIVATE.glob(pattern)), pattern)


if __name__ == "__main__":
    unittest.main()
