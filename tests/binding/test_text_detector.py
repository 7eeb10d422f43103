"""The detector for plain text, and the reader of chat messages."""

import copy
import random

from libsampler import Status, TextDetector
from libsampler.messages import message_parts
from support import Case

SENTENCE = "Żółta łódź wraca do portu o zmierzchu. "
OPENING = "Here is what I found in the harbour's records.\n"


def step(command, result):
    call = {"id": str(random.random()), "function": {"name": "run", "arguments": command}}
    return [
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "content": [{"type": "text", "text": result}]},
    ]


class Replies(Case):
    def test_a_loop_is_hidden_and_reported_alike_in_any_chunks(self):
        reply, results = (OPENING + SENTENCE * 60).encode(), set()
        for size in (1, 7, len(reply)):
            detector, shown = TextDetector([{"role": "user", "content": "Go on."}]), ""
            for start in range(0, len(reply), size):
                held = detector.feed(reply[start : start + size])
                self.assertEqual(held, detector.length - detector.safe_length)
                shown += "".join(text for _, text in detector.take())
            self.assertEqual(shown.encode(), reply[: detector.safe_length])
            self.assertEqual(detector.loops, [detector.stopped])
            results.add((shown, detector.stopped))
        ((shown, loop),) = results
        self.assertIn(shown.count(SENTENCE.strip()), (1, 2, 3))
        self.assertEqual((loop.kind, loop.action, loop.span), ("repeat", "stopped", "answer"))
        self.assertEqual(loop.period, len(SENTENCE.encode()))

    def test_a_clone_has_the_conversation_which_can_excuse_repeats(self):
        asked = TextDetector([{"role": "user", "content": f"Copy this:\n{SENTENCE * 60}"}])
        for detector in (asked.clone(), copy.copy(asked)):
            detector.feed(SENTENCE * 60)
            detector.finish()
            self.assertEqual((detector.stopped, detector.safe_length), (None, detector.length))
        asked.reset()
        asked.feed(SENTENCE * 60)
        self.assertIsNotNone(asked.stopped)

    def test_an_answer_follows_a_thought_that_was_stopped(self):
        detector = TextDetector()
        detector.feed(SENTENCE * 200, "reasoning")
        self.assertEqual(detector.stopped.span, "reasoning")
        detector.resume()
        detector.feed("Half a pair: \ud83d")
        detector.finish()
        self.assertEqual(detector.take()[-1], ("answer", "Half a pair: " + "\ufffd" * 3))

    def test_a_report_holds_nothing_back_and_the_score_rises(self):
        detector = TextDetector(action="report", patience="short", offsets_only=True)
        self.assertEqual((detector.feed(OPENING), detector.score < 100), (0, True))
        self.assertEqual((detector.feed(SENTENCE * 60), detector.stopped), (0, None))
        self.assertEqual([loop.action for loop in detector.loops], ["reported"])
        self.assertGreaterEqual(detector.score, 100)
        self.assertTrue(detector.evidence)

    def test_bad_arguments_are_named(self):
        self.assertRaisesRegex(ValueError, "'drop'.*hide", TextDetector, action="drop")
        self.assertRaisesRegex(ValueError, "'thought'", TextDetector().feed, "a", "thought")
        self.assertRaisesRegex(TypeError, "str or bytes", TextDetector().feed, 5)


class Conversations(Case):
    def test_an_agent_is_stuck_until_it_does_something_new(self):
        detector = TextDetector(action="ignore", find_stuck=True)
        same = "make: the target 'all' failed, since the header zlib.h was not found"
        detector.add_messages(step("make all --jobs 4", same))
        self.assertEqual((detector.stuck_at, detector.is_stuck), (None, False))
        for _ in range(12):
            detector.add_messages(step("make all --jobs 4", same))
        self.assertEqual((detector.stuck_at in range(3, 13), detector.is_stuck), (True, True))
        news = "Unpacking the compression library, and setting up its development files for amd64"
        detector.add_messages(step("apt-get install --yes zlib1g-dev build-essential", news))
        self.assertEqual((bool(detector.stuck_at), detector.is_stuck), (True, False))

    def test_each_shape_of_message_gives_its_roles_and_spans(self):
        image = {"type": "image_url", "image_url": {"url": "data:,"}}
        use = {"type": "tool_use", "id": "1", "name": "ls", "input": {"path": "é"}}
        result = {"type": "tool_result", "content": [{"type": "text", "text": "a.c"}]}
        custom = {"type": "custom", "custom": {"name": "sh", "input": "pwd"}}
        calls = [("tool_call", "ls"), ("tool_call", '{"path": "é"}')]
        for message, expected in [
            ({"role": "developer", "content": "Hi"}, [("system", [("answer", "Hi")])]),
            (
                {"role": "critic", "content": [image, {"text": "Hm"}]},
                [("user", [("answer", "Hm")])],
            ),
            ({"role": "assistant", "content": None}, [("assistant", [])]),
            (
                {"role": "assistant", "reasoning": "So", "content": "No", "tool_calls": [custom]},
                [
                    (
                        "assistant",
                        [
                            ("reasoning", "So"),
                            ("answer", "No"),
                            ("tool_call", "sh"),
                            ("tool_call", "pwd"),
                        ],
                    )
                ],
            ),
            (
                {"role": "assistant", "content": [{"type": "thinking", "thinking": "So"}, use]},
                [("assistant", [("reasoning", "So"), *calls])],
            ),
            (
                {"role": "user", "content": [result, {"type": "text", "text": "Go"}]},
                [("tool", [("answer", "a.c")]), ("user", [("answer", "Go")])],
            ),
        ]:
            self.assertEqual(message_parts(message), expected)

    def test_a_malformed_message_is_named_and_adds_nothing(self):
        detector = TextDetector()
        detector.feed("Kept")
        for word, message in [
            (r"messages\[1\] must be an object", "Hi"),
            (r"messages\[1\].content must be a list", {"content": 5}),
            (r"content\[0\].text must be a string", {"content": [{"text": 5}]}),
            (r"tool_calls\[0\].function must be", {"tool_calls": [{"function": "ls"}]}),
        ]:
            self.assert_refused(Status.ARGUMENT, word, detector.add_messages, [{}, message])
        self.assertEqual(detector.length, 4)
