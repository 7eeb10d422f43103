"""Stuck agents under each flag, and a proxy that only watches."""

import json

import openai
from scripted import OPENING, REPEAT, SOUND, Case, stream, stuck_conversation, whole

HEADER = "X-Libsampler-Stuck"
STUCK = stuck_conversation()


class Reporting(Case):
    def test_a_stuck_agent_is_reported_and_served(self):
        script = self.play(stream(SOUND))
        response = self.send(messages=STUCK, stream=True)
        step = self.proxy.event("stuck")["first_step"]
        self.assertEqual((response.getheader(HEADER), response.status), (f"step={step}", 200))
        self.assertEqual(script.asked["messages"], STUCK)
        self.assertEqual(self.proxy.metric("libsampler_stuck_total", action="reported"), 1)


class Noting(Case):
    flags = ("--stuck", "note")

    def test_the_last_result_gets_a_note(self):
        in_parts = STUCK[-1] | {"content": [{"type": "text", "text": STUCK[-1]["content"]}]}
        for last in (STUCK[-1], in_parts):
            script = self.play(stream(SOUND))
            self.ask(messages=[*STUCK[:-1], last])
            *others, noted = script.asked["messages"]
            self.assertEqual(others, STUCK[:-1])
            self.assertRegex(json.dumps(noted["content"]), "no rule to make.*different approach")
            self.assertEqual(self.proxy.event("stuck")["action"], "noted")


class Refusing(Case):
    flags = ("--stuck", "refuse")

    def test_a_stuck_agent_is_refused(self):
        with self.assertRaises(openai.BadRequestError) as caught:
            self.ask(messages=STUCK)
        self.assertEqual(caught.exception.code, "agent_stuck")
        self.assertIn(HEADER, caught.exception.response.headers)
        self.proxy.event("stuck")

    def test_one_that_has_moved_on_is_served(self):
        function = {"name": "read", "arguments": '{"path": "docs/harbour.md", "lines": "all"}'}
        step = [
            STUCK[-2] | {"tool_calls": [{"function": function}]},
            STUCK[-1] | {"content": SOUND},
        ]
        told = [{"role": "assistant", "content": "I am stuck."}, {"role": "user", "content": SOUND}]
        for messages in (STUCK[:5], STUCK + step, STUCK + told):
            self.play(stream(SOUND))
            response = self.send(messages=messages)
            self.assertEqual((response.status, response.getheader(HEADER)), (200, None))


class Watching(Case):
    flags = ("--watch", "--stuck", "refuse", "--retry")

    def test_loops_are_reported_and_left_alone(self):
        text = OPENING + REPEAT * 200
        choice = {"message": {"content": text}, "finish_reason": "length"}
        for streams, data in [
            (True, b"".join(stream(text, "length"))),
            (True, b"".join(stream(text, key="reasoning"))),
            (False, json.dumps({"choices": [choice]}).encode()),
        ]:
            script = self.play([data]) if streams else self.play(whole(data))
            body = json.dumps({"messages": STUCK, "stream": streams}, indent=1).encode()
            response = self.send(body, headers={"X-Conversation-Id": "7"})
            self.assertEqual((response.read(), script.body), (data, body))
            self.assertEqual(script.request.headers["X-Conversation-Id"], "7")
            self.assertEqual(self.proxy.event("stuck")["action"], "reported")
            self.assertEqual(self.proxy.event("loop")["action"], "watched")
        watched = self.proxy.metric("libsampler_loops_total", action="watched", kind="repeat")
        self.assertEqual(watched, 3)
