"""`libsampler audit`, on logs as they are really written."""

import contextlib
import gzip
import io
import json
import re
import subprocess
import tempfile
import tracemalloc
import unittest
from html.parser import HTMLParser
from pathlib import Path

from libsampler.audit.report import audit
from running import COMMAND
from scripted import OPENING, QUESTION, REPEAT, SOUND, parse, stream, stuck_conversation

LOOP = OPENING + REPEAT * 100


def exchange(name, text, tokens=None, finish="length", key="content"):
    choices = [{"message": {"role": "assistant", key: text}, "finish_reason": finish}]
    response = {"id": name, "choices": choices, "usage": {"completion_tokens": tokens}}
    return {"request": {"messages": QUESTION}, "response": response}


def lines(*records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records).encode()


LOG = lines(exchange("good", SOUND, 1000, "stop"), exchange("bad", LOOP, 1000))


class Elements(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


class Audit(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.log, self.page = Path(folder.name, "log"), Path(folder.name, "page.html")

    def audit(self, data, html=None):
        """The exit status, and what it printed on its two streams."""
        self.log.write_bytes(data)
        out, errors = io.StringIO(), io.StringIO()
        with contextlib.redirect_stdout(out), contextlib.redirect_stderr(errors):
            status = audit([str(self.log)], "normal", html)
        return status, out.getvalue(), errors.getvalue()

    def cut_names(self, *records):
        status, out, errors = self.audit(lines(*records))
        self.assertEqual((status, errors), (0, ""))
        return re.findall(r"^(.*): repeat in ", out, re.MULTILINE)

    def test_it_prints_shares_and_evidence(self):
        status, out, errors = self.audit(LOG)
        self.assertEqual((status, errors), (0, ""))
        self.assertRegex(out, rf"^bad: repeat in the answer .* of {len(REPEAT.encode())} bytes")
        self.assertIn("Replies in loops: 1 of 2 (50.00%)", out)
        in_loops, saved = map(int, re.findall(r"Tokens .*: (\d+) of 2,000", out))
        self.assertTrue(0 < saved < in_loops and 955 < in_loops < 985, out)
        self.assertNotRegex(out, "good|estimated")

    def test_the_way_a_log_was_saved_makes_no_difference(self):
        expected = self.audit(LOG)
        first, second = LOG.splitlines(keepends=True)
        for data in [
            gzip.compress(first) + gzip.compress(second),
            b"\xef\xbb\xbf" + first + b"\n \n\xef\xbb\xbf" + second.rstrip(),
            LOG.replace(b"\n", b"\r\n"),
            LOG.replace(b"1000", b"1000.0", 1).replace(b"1000}", b'"1000"}'),
        ]:
            self.assertEqual(self.audit(data), expected)
        for data in (LOG, gzip.compress(LOG)):
            result = subprocess.run(
                [*COMMAND, "audit"], input=data, capture_output=True, check=True
            )
            self.assertEqual(result.stdout.decode(), expected[1])

    def test_each_form_of_record_is_read(self):
        events, plain = b"".join(stream(LOOP, "length")), exchange("plain", LOOP)
        answers = [{"role": "Assistant", "content": text} for text in (SOUND, LOOP)]
        completions = {"choices": [{"text": SOUND}, {"text": LOOP}]}
        names = self.cut_names(
            {"id": "as text"} | {key: json.dumps(value) for key, value in plain.items()},
            {"custom_id": "batch"} | {key: {"body": value} for key, value in plain.items()},
            {"id": "events", "request": plain["request"], "response": events.decode()},
            {"id": "chunks", "request": plain["request"], "response": parse(events)[0]},
            {"request": {"prompt": "Once"}, "response": completions},
            {"id": 7, "messages": [*QUESTION, answers[0], *QUESTION, answers[1]]},
            exchange("thought", LOOP, key="reasoning"),
        )
        expected = ["as text", "batch", "events", "chunks", "line 5 choice 1", "7 messages[3]"]
        self.assertEqual(names, [*expected, "thought"])

    def test_the_request_excuses_what_it_asked_for(self):
        asked = [{"role": "user", "content": f"Write this 100 times: {REPEAT}"}]
        record = exchange("asked", REPEAT * 100, finish="stop")
        self.assertEqual(self.cut_names(record), ["asked"])
        self.assertEqual(self.cut_names(record | {"request": {"messages": asked}}), [])

    def test_a_stuck_agent_is_named(self):
        runs = [{"id": f"run{n}", "messages": stuck_conversation(n)} for n in (2, 12)]
        out = self.audit(lines(*runs))[1]
        self.assertEqual(re.findall(r"(\w+): stuck agent", out), ["run12"])

    def test_a_bad_line_is_named_and_skipped(self):
        bad = {
            b"{half": "not JSON",
            b"[1]": "not a JSON object",
            b"[" * 100000: "nested",
            b'{"messages": "caf\xe9"}': "not UTF-8",
            b'{"text": "a"}': "neither",
            b'{"messages": [{"from": "gpt", "value": "a"}]}': "assistant's",
            b'{"messages": [{"role": "user", "content": 3}]}': "content",
            b'{"request": {"prompt": "a"}, "response": {"error": "busy"}}': "no `choices`",
        }
        status, out, errors = self.audit(b"\n".join([*bad, LOG]))
        self.assertEqual(status, 0)
        self.assertRegex(out, r"(?s)loops: 1 of 2 .*skipped: 8 of 10")
        for number, (line, cause) in enumerate(zip(errors.splitlines(), bad.values(), strict=True)):
            self.assertRegex(line, f"log:{number + 1}: .*{cause}")

    def test_a_gzip_file_that_breaks_off_says_so(self):
        status, out, errors = self.audit(gzip.compress(LOG) + gzip.compress(LOG)[:40])
        self.assertEqual(status, 0)
        self.assertIn("loops: 1 of 2 ", out)
        self.assertIn("gzip", errors)

    def test_a_file_with_no_usable_line_is_an_error_that_changes_nothing(self):
        self.page.write_text("an earlier page")
        for data in (b"", b"a,b\n1,2\n", LOG.decode().encode("utf-16")):
            status, out, errors = self.audit(data, self.page)
            self.assertEqual((status, out, self.page.read_text()), (1, "", "an earlier page"))
            self.assertIn("no usable line", errors)
        self.assertEqual((self.audit(LOG, self.log)[0], self.log.read_bytes()), (1, LOG))

    def test_text_stays_text(self):
        markup = '</pre><script>alert("&amp;")</script><img src=x> '
        record = exchange(markup + "\x1b[2J", markup + LOOP)
        self.assertNotIn("\x1b", self.audit(lines(record), self.page)[1])
        page = Elements(self.page.read_text(encoding="utf-8"))
        self.assertFalse({"script", "img"} & {tag for tag, _ in page.tags})
        self.assertIn(markup + OPENING, page.text)
        (points,) = [attributes["points"] for tag, attributes in page.tags if tag == "polyline"]
        depths = [int(point.split(",")[1]) for point in points.split()]
        self.assertGreaterEqual(depths[0] - min(depths), 100, "the score never shows a loop")

    def test_memory_does_not_grow_with_the_log(self):
        def peak(copies):
            self.log.write_bytes(LOG * copies)
            tracemalloc.start()
            with open(self.page.with_name("out"), "w") as out, contextlib.redirect_stdout(out):
                audit([str(self.log)], "normal", self.page)
            most = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            return most

        self.assertLess(peak(200), peak(20) * 2)
