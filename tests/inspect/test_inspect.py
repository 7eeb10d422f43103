"""sampler-inspect as its users call it."""

import json
import math
import os
import re
import shlex
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path

COMMAND = os.environ["SAMPLER_INSPECT"]
ROOT = Path(__file__).resolve().parents[2]


def run(*arguments, feed=b""):
    return subprocess.run(
        [COMMAND, *arguments], input=feed, capture_output=True, cwd=ROOT, check=False
    )


def ask(*flags, **request):
    return json.loads(run("--json", *flags, feed=json.dumps(request).encode()).stdout)


def npy(header, data):
    return b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header)) + header.encode() + data


def header(descr="<f4", order=False, shape=(2, 3)):
    return repr({"descr": descr, "fortran_order": order, "shape": shape})


class WithFiles(unittest.TestCase):
    def save(self, content):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        path = Path(folder.name, "file")
        path.write_bytes(content)
        return str(path)


class TextFiles(WithFiles):
    LINES = "Zażółć gęślą jaźń, and then say it again.\n" * 60

    def scan(self, content, *flags):
        return json.loads(run("--json", "--text-file", self.save(content), *flags).stdout)

    def test_loop_is_cut_with_its_evidence_and_offsets(self):
        reply = self.scan(self.LINES.encode())
        (loop,) = reply["loops"]
        self.assertEqual((reply["finish"], loop["evidence"]), ("loop", ["verbatim", "score"]))
        self.assertEqual(loop["keep_byte"], len(self.LINES.encode()) // 60)
        self.assertEqual(reply["scores"][-1], [loop["found_at"], loop["score"], loop["evidence"]])

    def test_prompt_spares_it_and_the_table_says_why(self):
        path = self.save(self.LINES.encode())
        for flags, reason in (
            (["--prompt-text", "Write this 60 times."], "asked_for"),
            (["--prompt-file", path], "uses_prompt"),
        ):
            *_, last, finish = run("--text-file", path, *flags).stdout.decode().splitlines()
            self.assertRegex(last, rf"^ +60 +\d+  verbatim.* {reason} +Zażółć .* again\.$")
            self.assertEqual(finish, "finish   not yet")

    def test_file_from_windows_gives_the_same_reply(self):
        saved = self.LINES.replace("\n", "\r\n").encode("utf-8-sig")
        self.assertEqual(self.scan(saved), self.scan(self.LINES.encode()))

    def test_empty_file_is_served_and_a_rule_for_tokens_is_refused(self):
        self.assertEqual(self.scan(b"")["scores"], [])
        self.assertIn("counts tokens", self.scan(b"a", "--loop-detection", "1,99,3")["error"])

    def test_what_cannot_be_read_is_named(self):
        for encoding in ("utf-16", "utf-16-le", "cp1250"):
            self.assertIn("not UTF-8", self.scan(self.LINES.encode(encoding))["error"])
        self.assertIn("text_file or output", self.scan(b"a", "--output", "0")["error"])
        self.assertIn("need text_file", ask(prompt_text="a")["error"])

    def test_ids_can_be_scored_too(self):
        reply = ask(settings={"loop_detection": "auto"}, output=[1, 2, 3] * 999, scores=True)
        self.assertEqual(reply["scores"][-1][0], reply["finished_at"])


def said(role, content, **more):
    return {"role": role, "content": content, **more}


class Conversations(unittest.TestCase):
    SENTENCE = "Żółwie śpią całą zimę pod lodem, więc jedzą mało. "
    QUESTION = said("user", [{"type": "image_url"}, {"type": "text", "text": "Co jedzą żółwie?"}])
    HIDE = {"loop_detection": "auto", "hide_loops": True}

    def test_loop_is_cut_by_bytes_and_only_if_asked(self):
        messages = [self.QUESTION, said("assistant", self.SENTENCE * 80)]
        self.assertEqual(ask(messages=messages), {"finish": None, "text": self.SENTENCE * 80})
        reply = ask(messages=messages, settings=self.HIDE)
        self.assertEqual(reply["finish"], "loop")
        self.assertEqual(reply["loop"]["period"], len(self.SENTENCE.encode()))
        self.assertEqual(reply["finished_at"], reply["loops"][0]["found_byte"])
        self.assertIn(reply["text"].count("Żółwie"), (1, 2, 3))
        watched = ask(messages=messages, settings={**self.HIDE, "loop_action": "report"})
        self.assertEqual((watched["finish"], watched["text"]), (None, self.SENTENCE * 80))
        self.assertEqual(watched["loop"], reply["loop"])

    def test_answer_and_calls_follow_a_looping_thought(self):
        calls = [{"id": "1", "function": {"name": "feed", "arguments": {"grams": 5}}}]
        thought = said("assistant", None, reasoning_content=self.SENTENCE * 80)
        self.assertEqual(ask(messages=[thought], settings=self.HIDE)["finish"], "loop")
        reply = ask(
            messages=[thought | {"content": "Mało.", "tool_calls": calls}], settings=self.HIDE
        )
        self.assertEqual((reply["finish"], len(reply["loops"])), (None, 1))
        self.assertEqual(
            reply["spans"][1:], [["answer", "Mało."], ["tool_call", 'feed{"grams": 5}']]
        )

    def test_stuck_agent_is_reported_only_if_asked(self):
        call = {"function": {"name": "open", "arguments": '{"path": "tank/heater.log"}'}}
        step = [said("assistant", None, tool_calls=[call]), said("tool", "No such file.")]
        messages = [self.QUESTION, *step * 12]
        self.assertEqual(ask(messages=messages), {"finish": None})
        stuck_at = ask(messages=messages, settings={"stuck_detection": "auto"})["stuck_at"]
        self.assertIn(stuck_at, range(3, 9))

    def test_bad_message_is_named(self):
        for message, words in [
            ("Hi", "messages[1]: a message is an object"),
            (said("robot", ""), "robot"),
            (said("user", 7), "content takes"),
            (said("assistant", "", tool_calls={}), "tool_calls"),
        ]:
            self.assertIn(words, ask(messages=[self.QUESTION, message])["error"])
        self.assertIn("messages or output", ask(messages=[], output=[1])["error"])


class Drafts(unittest.TestCase):
    def test_copy_of_the_prompt_takes_few_passes_and_new_tokens_one_each(self):
        words = list(range(200))
        copy = ask(prompt=words, output=words, replay_drafts=True)
        self.assertLess(copy["passes"], 50)
        self.assertGreaterEqual(copy["passes"] + copy["drafted"], 200)
        self.assertEqual(ask(output=words, replay_drafts=True)["passes"], 200)
        dear = ask(prompt=words, output=words, replay_drafts=True, settings={"draft_cost": 1})
        self.assertEqual((dear["passes"], dear["drafted"]), (200, 0))


class Replies(WithFiles):
    def test_reply_has_the_distribution_and_what_each_stage_kept(self):
        reply = ask(
            settings={"top_k": 2}, logits=[0, math.log(3), "-inf", 0, -1], allowed=[0, 1, 4]
        )
        self.assertEqual([token for token, _ in reply["candidates"]], [1, 0])
        self.assertAlmostEqual(reply["candidates"][0][1], 0.75, places=6)
        self.assertEqual(reply["stages"], [{"name": "top_k", "kept": 2}])
        self.assertIsNone(reply["finish"])

    def test_logprobs_are_raw_and_final_whatever_top_is(self):
        reply = ask(settings={"top_k": 1}, logits=[0, 0], logprobs=2, top=0)
        self.assertEqual(reply["candidates"], [])
        self.assertEqual(reply["logprobs"]["final"], [[0, 0.0]])
        self.assertAlmostEqual(reply["logprobs"]["raw"][1][1], math.log(0.5), places=6)

    def test_draws_are_those_of_consecutive_seeds(self):
        tokens = [ask(settings={"seed": seed}, logits=[0] * 4)["token"] for seed in range(7, 13)]
        counts = ask(settings={"seed": 7}, logits=[0] * 4, draws=6)["counts"]
        self.assertEqual(counts, [[token, tokens.count(token)] for token in sorted(set(tokens))])

    def test_finished_output_is_not_sampled(self):
        reply = ask(settings={"loop_detection": "1,4,2"}, logits=[0] * 3, output=[0, 1, 2, 1, 2, 0])
        self.assertEqual((reply["finish"], reply["finished_at"]), ("loop", 5))
        self.assertEqual(reply["loop"], {"start": 1, "period": 2, "count": 2})
        self.assertEqual(reply["loop_details"]["keep"], 3)
        self.assertNotIn("token", reply)

    def test_an_escape_is_listed_and_bans_the_loops_next_token(self):
        settings = {"loop_detection": "1,4,3", "loop_action": "escape"}
        reply = ask(settings=settings, logits=[0, 99, 0], output=[0, 1, 2, 1, 2, 1, 2])
        self.assertEqual(reply["escapes"], [{"found_at": 7, "start": 1, "period": 2, "keep": 3}])
        self.assertEqual([token for token, _ in reply["candidates"]], [0, 2])
        self.assertIsNone(reply["finish"])

    def test_rewind_undoes_a_finish_and_then_goes_on(self):
        reply = ask(pieces=["a", "b", "c"], end_tokens=[2], output=[0, 2], rewind=1, then=[1])
        self.assertEqual((reply["finish"], reply["text"]), (None, "ab"))

    def test_timing_goes_on_past_a_finish_and_leaves_the_reply_alone(self):
        reply = ask(settings={"max_tokens": 2}, logits=[1, 2], time=50)
        self.assertGreaterEqual(reply["ns_per_token"], 0)
        self.assertIsNone(reply["finish"])

    def test_bad_request_names_its_fault_and_has_nothing_else(self):
        for request, words in [
            ({"logits": [1], "logits_file": "x"}, "not both"),
            ({"logits": []}, "empty"),
            ({"logits": [1, True]}, "true"),
            ({"logits": [1], "row": 1}, "row 1"),
            ({"logits": [1], "top": -1}, "top"),
            ({"logits": [1], "allowed": [2**32]}, "4294967296"),
            ({"output": 3}, "a list"),
            ({"model": {"top_p": 2}}, "model: top_p"),
            ({"logits_file": "/no/such"}, "/no/such"),
            ({"vocab_size": 0}, "vocab_size"),
        ]:
            with self.subTest(request):
                reply = ask(**request)
                self.assertEqual(list(reply), ["error"])
                self.assertIn(words, reply["error"])

    def test_empty_list_of_pieces_is_a_vocabulary_without_bytes(self):
        self.assertEqual(ask(pieces=[], output=[5]), {"finish": None})

    def test_misplaced_key_is_a_warning(self):
        self.assertIn("belongs in settings", ask(top_k=1)["warnings"][0])

    def test_lines_as_people_save_them_get_one_reply_each(self):
        done = run("--json", feed=b'\xef\xbb\xbf\r\n{}\r\n \r\n{"top"\r[]\n{"logits": [1]}')
        replies = [json.loads(line) for line in done.stdout.splitlines()]
        self.assertEqual(["error" in reply for reply in replies], [False, True, True, False])
        self.assertIn("line 4", replies[1]["error"])
        self.assertEqual(done.returncode, 1)

    def test_request_may_be_pretty_printed_and_a_cut_one_spares_the_next(self):
        request = {"settings": {"stop": ['"{']}, "pieces": ["a", "b"], "logits": [1, 2]}
        pretty = json.dumps(request, indent=2)
        feed = "\n".join([pretty, '{"logits": [1,', pretty.replace("\n", "\r\n\r\n"), "{\n x\n}"])
        replies = [
            json.loads(line) for line in run("--json", feed=feed.encode()).stdout.splitlines()
        ]
        self.assertEqual(replies[::2], [ask(**request)] * 2)
        self.assertIn(f"line {len(pretty.splitlines()) + 1}:", replies[1]["error"])
        self.assertIn("invalid JSON at line 2", replies[3]["error"])

    def test_table_draws_probabilities_as_bars(self):
        table = run(
            "--logits", "0,0,0,-99", "--logit-bias", f'{{"0": {math.log(2)}}}'
        ).stdout.decode()
        self.assertIn("0.500000  " + "\u2588" * 12 + "\n", table)
        self.assertIn("0.250000  " + "\u2588" * 6 + "\n", table)

    def test_token_text_stays_text(self):
        request = {
            "pieces": ["\x1b[2J\u202e", [0xFF, 0x9B], "\0é"],
            "output": [0, 1, 2],
            "logits": [1, 2, 3],
        }
        self.assertEqual(ask(**request)["text"], "\x1b[2J\u202e\ufffd\ufffd\0é")
        table = run(feed=json.dumps(request).encode()).stdout.decode()
        self.assertTrue(table.replace("\n", "").isprintable())
        self.assertIn(r'"\xFF\x9B"', table)


class NpyFiles(WithFiles):
    def test_integers_mean_the_float_row(self):
        for descr, code in [("|i1", "b"), ("|u1", "B"), ("<i2", "h"), ("<u2", "H")]:
            path = self.save(npy(header(descr, shape=(3,)), struct.pack(f"<3{code}", 4, 9, 7)))
            self.assertEqual(ask(logits_file=path), ask(logits=[4, 9, 7]))
            scaled = ask(logits=[3, 5.5, 4.5], logprobs=3)
            self.assertEqual(ask(logits_file=path, scale=0.5, zero_point=-2, logprobs=3), scaled)
        for key, value in [("scale", 0), ("scale", "nan"), ("scale", []), ("zero_point", 0.5)]:
            self.assertIn(key, ask(logits_file=path, **{key: value})["error"])
        self.assertIn("integers", ask(logits=[1, 2], scale=2)["warnings"][0])

    def test_row_is_picked_from_floats_of_any_width(self):
        for descr, code in [("<f8", "d"), ("<f4", "f"), ("<f2", "e")]:
            path = self.save(npy(header(descr), struct.pack(f"<6{code}", 9, 0, 0, 0, 0, 9)))
            self.assertEqual(ask(logits_file=path)["candidates"][0][0], 0)
            self.assertEqual(ask(logits_file=path, row=1)["candidates"][0][0], 2)
            self.assertIn("row 2", ask(logits_file=path, row=2)["error"])

    def test_column_of_logits_gets_a_warning(self):
        path = self.save(npy(header(shape=(6, 1)), bytes(24)))
        self.assertIn("one logit long", ask(logits_file=path)["warnings"][0])

    def test_other_files_are_refused_with_the_cause(self):
        for content, words in [
            (b"", "not a .npy"),
            (npy(header(), b"")[:20], "inside its header"),
            (npy(header(), bytes(23)), "shorter"),
            (npy(header(shape=(2**63, 2)), bytes(24)), "shorter"),
            (npy(header(shape=(0, 3)), b""), "no values"),
            (npy(header("<c8"), bytes(48)), "float32"),
            (npy(header("<f8"), bytes(47)), "shorter"),
            (npy(header(">f4"), bytes(24)), "little-endian"),
            (npy(header(order=True), bytes(24)), "Fortran"),
        ]:
            with self.subTest(words):
                self.assertIn(words, ask(logits_file=self.save(content))["error"])


class CommandLine(WithFiles):
    def test_request_beats_flag_and_flag_beats_file(self):
        path = self.save(b'{"topK": 1, "top_p": 0.5, "repeat_penalty": 2}')
        flags = "--repetition-penalty=3", "--top-k", "2", "--settings", path, "--explain"
        explained = ask(*flags, settings={"top_k": 4})["explain"]
        for line in ["top_k = 4 (", "top_p = 0.5 (", "repetition_penalty = 3 ("]:
            self.assertIn(line, explained)

    def test_repeated_flag_adds_to_a_list(self):
        flags = "--stop", "[INST]", "--stop", '["a", "b"]', "--ignore-eos", "--pieces", "a,b"
        explained = run(*flags, "--explain").stdout.decode()
        self.assertIn('stop = ["[INST]", "a", "b"]', explained)
        self.assertIn("ignore_eos = true", explained)

    def test_wrong_call_exits_with_2_and_says_why(self):
        for arguments, words in [
            (["--top-q", "1"], "--top-q"),
            (["--top-k"], "needs a value"),
            (["--top-p", "high"], "top_p"),
            (["--settings", self.save(b"{\n,")], "line 2"),
            (["a", "b"], "one FILE"),
            (["/no/such"], "/no/such"),
            (["docs"], "docs"),
        ]:
            with self.subTest(arguments):
                done = run(*arguments)
                self.assertEqual((done.returncode, done.stdout), (2, b""))
                self.assertIn(words, done.stderr.decode())

    def test_help_lists_request_keys_and_settings(self):
        done = run("--help")
        self.assertEqual(done.returncode, 0)
        self.assertRegex(done.stdout, rb"(?s)--logits-file FILE.*--dry-base X")


class Manual(unittest.TestCase):
    def test_table_of_settings_is_the_generated_one(self):
        page = (ROOT / "docs/settings.md").read_text(encoding="utf-8")
        shown = re.search(r"^\| setting \| part of .*?\n(?=\n|\Z)", page, re.MULTILINE | re.DOTALL)
        self.assertEqual(
            shown[0],
            run("--list-settings").stdout.decode(),
            "paste the output of sampler-inspect --list-settings",
        )

    def test_examples_print_what_the_manual_shows(self):
        pages = "".join(
            (ROOT / f"docs/{name}.md").read_text(encoding="utf-8")
            for name in ["inspect", "settings"]
        )
        examples = re.findall(
            r"^\$ sampler-inspect ((?:.*\\\n)*.*)\n((?s:.*?))^```", pages, re.MULTILINE
        )
        self.assertGreater(len(examples), 2)
        for arguments, output in examples:
            self.assertEqual(
                run(*shlex.split(arguments.replace("\\\n", ""))).stdout.decode(), output
            )


if __name__ == "__main__":
    unittest.main()
