"""What is no loop arrives as the upstream sent it."""

import gzip
import json
import random
import unittest

from libsampler.proxy import sse
from scripted import (
    DONE,
    OPENING,
    QUESTION,
    REPEAT,
    SOUND,
    SUSPECT,
    USAGE,
    Case,
    Script,
    call,
    chunk,
    deltas,
    ending,
    event,
    in_random_pieces,
    stream,
    whole,
    words,
)

PLAIN = b"".join(stream(SUSPECT + SOUND))
ODD_STREAMS = {
    "carriage returns and line feeds": PLAIN.replace(b"\n", b"\r\n"),
    "carriage returns": PLAIN.replace(b"\n", b"\r"),
    "no space after the colon": PLAIN.replace(b"data: ", b"data:"),
    "names and ids": PLAIN.replace(b"data: ", b"event: message\nid: 1\ndata: "),
    "data on several lines": PLAIN.replace(b'"choices": ', b'"choices":\ndata: '),
    "a byte order mark and a comment": b"\xef\xbb\xbf: hello\n\n" + PLAIN,
    "events that are no chunks": b'data: ping\n\ndata: {"choices": 3}\n\ndata:\n\n' + PLAIN,
    "JSON that is not strict": PLAIN.replace(b'"index"', b'"logprob": -Infinity, "index"'),
    "no [DONE]": PLAIN.removesuffix(DONE),
    "no finish reason": b"".join([*deltas(words(SUSPECT)), DONE]),
}


class SoundReplies(Case):
    def test_a_stream_and_its_request_pass_byte_for_byte(self):
        script = self.play([PLAIN])
        body = b'{"stream":  true, "messages": [{"role": "user", "content": "\\ud83d"}], "x": 1e2}'
        self.assertEqual(self.send(body).read(), PLAIN)
        self.assertEqual(script.body, body)

    def test_odd_but_legal_streams_pass_in_any_pieces(self):
        for seed, (name, data) in enumerate(ODD_STREAMS.items()):
            with self.subTest(name):
                self.play(in_random_pieces(data, seed))
                self.assertEqual(self.send(stream=True).read(), data)
                self.play([data])
                self.assertEqual(
                    self.ask().choices[0].message.content,
                    SUSPECT if name == "no finish reason" else SUSPECT + SOUND,
                )

    def test_repeats_that_were_asked_for_are_kept(self):
        data = b"".join(stream(REPEAT * 60))
        self.play([data])
        messages = [{"role": "user", "content": f"Write this 60 times: {REPEAT}"}]
        self.assertEqual(self.send(stream=True, messages=messages).read(), data)

    def test_a_whole_reply_is_joined_from_a_stream(self):
        logprob = {"token": "x", "logprob": -1}
        script = self.play(
            [chunk({"role": "assistant", "content": None})],
            deltas(words(OPENING), "reasoning_content"),
            deltas(["Two ", "calls."], logprobs={"content": [logprob]}, token_ids=[7]),
            [call(0, "look", '{"a"'), call(1, "find"), call(0, None, ": 1}"), call(1, None, "{}")],
            ending("tool_calls"),
        )
        calls = [
            {
                "id": f"call{index}",
                "type": "function",
                "function": {"name": name, "arguments": text},
            }
            for index, (name, text) in enumerate([("look", '{"a": 1}'), ("find", "{}")])
        ]
        message = {"role": "assistant", "content": "Two calls.", "reasoning_content": OPENING}
        choice = {"index": 0, "message": message | {"tool_calls": calls}, "token_ids": [7, 7]}
        choice |= {"logprobs": {"content": [logprob] * 2}, "finish_reason": "tool_calls"}
        top = {"id": "first", "object": "chat.completion", "created": 5, "model": "m"}
        response = self.send()
        self.assertEqual(json.load(response), top | {"choices": [choice], "usage": USAGE})
        self.assertEqual(response.headers.get_content_type(), "application/json")
        streaming = {"stream": True, "stream_options": {"include_usage": True}}
        self.assertEqual(script.asked, {"model": "m", "messages": QUESTION, **streaming})

    def test_calls_that_share_an_index_are_told_apart_by_their_ids(self):
        second = call(1, "find", "{}").replace(b'"index": 1', b'"index": 0')
        self.play([call(0, "look", "{}"), second], ending("tool_calls"))
        calls = self.ask().choices[0].message.tool_calls
        self.assertEqual([each.function.name for each in calls], ["look", "find"])

    def test_names_in_pieces_and_content_in_parts_lose_nothing(self):
        thought = {"type": "thinking", "thinking": "Hm."}
        calls = [call(0, "lo"), call(0, "ok", "{"), call(0, "look", "}")]
        self.play(deltas(["", [thought], "Yes."]), calls, ending("tool_calls"))
        message = json.load(self.send())["choices"][0]["message"]
        self.assertEqual(message["content"], [thought, {"type": "text", "text": "Yes."}])
        self.assertEqual(message["tool_calls"][0]["function"], {"name": "look", "arguments": "{}"})

    def test_a_character_may_be_split_between_two_chunks(self):
        halves = [chunk({"content": "@"}).replace(b"@", half) for half in (rb"\ud83d", rb"\ude42")]
        self.play(halves, ending())
        self.assertEqual(self.ask().choices[0].message.content, "🙂")

    def test_what_a_server_cannot_stream_is_asked_for_whole(self):
        body = b'{"choices":  [{"message": {"content": "Yes."}, "finish_reason": "stop"}]}'
        script = self.play(whole(body))
        self.assertEqual(self.send(prompt_logprobs=0).read(), body)
        self.assertNotIn("stream", script.asked)

    def test_a_compressed_stream_is_read(self):
        headers = {"Content-Type": "text/event-stream", "Content-Encoding": "gzip"}
        self.play(Script([gzip.compress(PLAIN)], headers=headers))
        response = self.send(stream=True)
        self.assertEqual((response.read(), response.getheader("Content-Encoding")), (PLAIN, None))

    def test_completions_are_joined_by_choice(self):
        def piece(index, text, finish=None):
            choices = [{"index": index, "text": text, "finish_reason": finish}]
            return event({"object": "text_completion", "choices": choices})

        self.play(
            [piece(1, "b"), piece(0, "a"), piece(1, "c", "stop"), piece(0, "", "length"), DONE]
        )
        reply = self.client.completions.create(model="m", prompt=["one", "two"])
        results = [(choice.text, choice.finish_reason) for choice in reply.choices]
        self.assertEqual(results, [("a", "length"), ("bc", "stop")])


class Splitting(unittest.TestCase):
    def test_events_do_not_depend_on_the_pieces(self):
        chance = random.Random(1)
        parts = [b"data: {}", b"data:x", b": c", b"\n", b"\n", b"\r", b"\r\n", b"}"]
        for _ in range(2000):
            data = b"".join(chance.choices(parts, k=12)) + b"\n\n\n"
            cuts = sorted(chance.choices(range(len(data)), k=chance.randrange(8)))
            splitter = sse.Splitter(1000)
            pieces = [data[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)]
            events = [each for piece in pieces for each in splitter.feed(piece)]
            self.assertEqual(events, sse.Splitter(1000).feed(data), pieces)
            self.assertEqual(b"".join(raw for raw, _ in events), data)
