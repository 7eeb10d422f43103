"""The markers and end tokens that a host's tokenizer knows."""

import unittest
from types import SimpleNamespace

from libsampler import Layer
from libsampler.host import end_tokens_of, marker_settings, markers_of

MARKERS = {"reasoning_start": "<muse>", "reasoning_end": "</muse>"}


class Hosts(unittest.TestCase):
    def test_a_response_templates_literal_markers_are_taken_and_its_patterns_are_not(self):
        fields = {
            "thinking": {"open": "<muse>", "close": "</muse>"},
            "tool_calls": {"open_pattern": r"\s*<call>", "close": "</call>"},
        }
        self.assertEqual(markers_of(SimpleNamespace(response_template={"fields": fields})), MARKERS)
        self.assertEqual(markers_of(SimpleNamespace(response_template=None)), {})

    def test_every_end_token_is_taken(self):
        tokenizer = SimpleNamespace(eos_token_id=2, eos_token_ids={2, 7})
        self.assertEqual(end_tokens_of(tokenizer), {2, 7})

    def test_markers_go_to_settings_that_want_spans_and_name_none(self):
        for settings in ("spans=auto", "reasoning_budget=9", "answer_tokens=9"):
            self.assertEqual(marker_settings(Layer(settings), MARKERS), {"spans": "auto"} | MARKERS)
        for settings in ("top_k=3", "spans=off reasoning_budget=9", "reasoning_end=done"):
            self.assertEqual(marker_settings(Layer(settings), MARKERS), {})
