"""An upstream on loopback that plays what a test gives it, and the texts that it plays."""

import contextlib
import http.client
import itertools
import json
import queue
import random
import re
import select
import socket
import threading
import time
import unittest
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

import openai
from running import Proxy

CHAT = "/v1/chat/completions"
QUESTION = [{"role": "user", "content": "Tell me about the harbour."}]
OPENING = "Die Hafenstraße was quiet that morning 🙂, and nobody had seen the ferry. "
REPEAT = "The café is closed, so I will check the timetable again. "
SOUND = (
    OPENING + "By noon a pilot came ashore with news: fog had kept three ships beyond the bar,\n"
    "their crews playing cards while gulls argued over scraps. 港は静かだった。"
)
# Long enough to be held back, and too short to be a loop.
SUSPECT = OPENING + REPEAT * 7
USAGE = {"prompt_tokens": 11, "completion_tokens": 22, "total_tokens": 33}
DONE = b"data: [DONE]\n\n"
DIE, STALL = object(), object()


def words(text):
    return re.findall(r"\s*\S{1,8}|\s+", text)


def endless(opening=OPENING, repeat=REPEAT):
    return itertools.chain(words(opening), itertools.cycle(words(repeat)))


def event(data):
    return b"data: %b\n\n" % json.dumps(data, ensure_ascii=False).encode()


def chunk(delta=None, finish=None, index=0, id="first", **others):
    choice = {"index": index, "delta": delta or {}, "finish_reason": finish, **others}
    top = {"id": id, "object": "chat.completion.chunk", "created": len(id), "model": "m"}
    return event(top | {"choices": [choice]})


def deltas(pieces, key="content", **options):
    return (chunk({key: piece}, **options) for piece in pieces)


def call(index, name=None, arguments="", **options):
    head = {"id": f"call{index}", "type": "function"} if name else {}
    function = {"name": name, "arguments": arguments} if name else {"arguments": arguments}
    return chunk({"tool_calls": [{"index": index, **head, "function": function}]}, **options)


def ending(finish="stop", id="first"):
    return [chunk(finish=finish, id=id), event({"id": id, "choices": [], "usage": USAGE}), DONE]


def stream(text, finish="stop", key="content", id="first"):
    opening = chunk({"role": "assistant", "content": None}, id=id)
    return [opening, *deltas(words(text), key, id=id), *ending(finish, id)]


def in_random_pieces(data, seed):
    chance, at = random.Random(seed), 0
    while at < len(data):
        size = chance.choice([1, 2, 7, 100, 1000])
        yield data[at : at + size]
        time.sleep(0.0002)  # or they would be read as one
        at += size


def stuck_conversation(steps=12):
    messages = [{"role": "user", "content": "Make the build pass."}]
    for step in range(steps):
        function = {"name": "shell", "arguments": '{"command": "make all in the build folder"}'}
        calls = [{"id": f"c{step}", "type": "function", "function": function}]
        result = "make: no rule to make target all. Stop."
        messages.append({"role": "assistant", "content": None, "tool_calls": calls})
        messages.append({"role": "tool", "tool_call_id": f"c{step}", "content": result})
    return messages


@dataclass
class Script:
    """One reply, and then what became of it. DIE drops the connection; STALL waits for its end."""

    pieces: Any
    status: int = 200
    headers: dict = field(default_factory=lambda: {"Content-Type": "text/event-stream"})
    request: Any = None
    body: bytes = b""
    sent: int = 0
    was_hung_up_on: threading.Event = field(default_factory=threading.Event)

    @property
    def asked(self):
        return json.loads(self.body)


def whole(body, status=200, **headers):
    data = body if isinstance(body, bytes) else json.dumps(body).encode()
    return Script([data], status, {"Content-Type": "application/json", **headers})


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def play(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        try:
            script = self.server.scripts.get_nowait()
        except queue.Empty:
            self.server.unexpected.append(body)
            script = whole({}, 500)
        script.request, script.body, self.close_connection = self, body, True
        try:
            if script.status is STALL:
                self.stall()
            self.send_response_only(script.status)
            for name, value in {**script.headers, "Transfer-Encoding": "chunked"}.items():
                self.send_header(name, value)
            self.end_headers()
            for piece in script.pieces:
                if piece is DIE:
                    return
                if piece is STALL:
                    self.stall()
                self.wfile.write(b"%x\r\n%b\r\n" % (len(piece), piece))
                script.sent += len(piece)
            self.wfile.write(b"0\r\n\r\n")
        except OSError:
            script.was_hung_up_on.set()

    def stall(self):
        if select.select([self.connection], [], [], 60)[0]:
            raise ConnectionResetError

    do_GET = do_POST = do_DELETE = play


class Case(unittest.TestCase):
    """Each class has one proxy, with its `flags`, before one scripted upstream."""

    flags = ()

    @classmethod
    def setUpClass(cls):
        cls.upstream = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        cls.upstream_url = f"http://127.0.0.1:{cls.upstream.server_port}"
        threading.Thread(target=cls.upstream.serve_forever, args=[0.02], daemon=True).start()
        cls.addClassCleanup(cls.upstream.server_close)
        cls.addClassCleanup(cls.upstream.shutdown)
        cls.proxy = Proxy(cls.upstream_url + "/v1", *cls.flags)
        cls.addClassCleanup(cls.proxy.stop)
        cls.client = openai.OpenAI(base_url=cls.proxy.url + "/v1", api_key="k", max_retries=0)
        cls.addClassCleanup(cls.client.close)

    def setUp(self):
        self.upstream.scripts, self.upstream.unexpected = queue.Queue(), []

    def tearDown(self):
        self.assertEqual(self.upstream.unexpected, [])
        self.assertTrue(self.upstream.scripts.empty(), "a script was never asked for")
        self.proxy.metric("none")  # after which it has written all its lines
        self.assertEqual(self.proxy.unread_log(), [])

    def play(self, *pieces):
        script = pieces[0] if isinstance(pieces[0], Script) else Script(itertools.chain(*pieces))
        self.upstream.scripts.put(script)
        return script

    def send(self, body=None, path=CHAT, method="POST", headers=None, **fields):
        """Returns the response, unread. Without a body, it asks QUESTION."""
        if body is None and method == "POST":
            body = json.dumps({"model": "m", "messages": QUESTION, **fields})
        link = http.client.HTTPConnection(self.proxy.url.removeprefix("http://"), timeout=60)
        self.addCleanup(link.close)
        link.request(method, path, body, headers or {})
        response = link.getresponse()
        response.leave = lambda: leave(link)
        return response

    def ask(self, **fields):
        return self.client.chat.completions.create(**{"model": "m", "messages": QUESTION} | fields)

    def read_stream(self, **fields):
        return [each.to_dict() for each in self.ask(stream=True, **fields)]

    def assert_hung_up_on(self, script):
        self.assertTrue(script.was_hung_up_on.wait(30), "the upstream was left generating")

    def assert_cut(self, text, opening=OPENING, repeat=REPEAT):
        self.assertTrue((opening + repeat * 3).startswith(text), text)
        self.assertTrue(text.startswith(opening + repeat.rstrip()), text)


def leave(link):
    with contextlib.suppress(OSError):
        link.sock.shutdown(socket.SHUT_RDWR)
    link.close()


def choices_of(chunks, index=0):
    return [each for chunk in chunks for each in chunk["choices"] if each["index"] == index]


def text_of(chunks, key="content", index=0):
    return "".join(choice["delta"].get(key) or "" for choice in choices_of(chunks, index))


def finishes_of(chunks, index=0):
    return [each["finish_reason"] for each in choices_of(chunks, index) if each["finish_reason"]]


def parse(raw):
    """A stream's chunks, and whether [DONE] ends it."""
    data = [line[6:] for line in raw.splitlines() if line.startswith(b"data: ")]
    return [json.loads(each) for each in data if each != b"[DONE]"], data[-1] == b"[DONE]"
