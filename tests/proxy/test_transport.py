"""Other paths, headers and limits, and upstreams and clients that fail."""

import gzip
import http.client
import itertools
import json
import socket
import subprocess
import time
import unittest
import urllib.error
import urllib.request

import openai
import psutil
from running import COMMAND, Proxy
from scripted import (
    CHAT,
    DIE,
    DONE,
    QUESTION,
    SOUND,
    STALL,
    SUSPECT,
    Case,
    Script,
    chunk,
    deltas,
    event,
    finishes_of,
    leave,
    parse,
    stream,
    text_of,
    whole,
    words,
)


class Passing(Case):
    flags = ("--max-body", "200000")

    def test_other_paths_pass_unread_and_are_counted(self):
        before = self.proxy.metric("libsampler_requests_total", action="unguarded")
        packed = gzip.compress(SOUND.encode())
        for method, path, body in [
            ("GET", "/v1/models?a=%2F+b&a=", None),
            ("DELETE", "/v1/files/a%2Fb", None),
            ("POST", "/completions", b'{"prompt": "a"}'),
            ("POST", CHAT, b"{not JSON"),
            ("POST", CHAT, b'{"messages": [3]}'),
            ("POST", CHAT, packed),
        ]:
            script = self.play(whole(packed, 201, **{"Content-Encoding": "gzip"}))
            coding = {"Content-Encoding": "gzip"} if body is packed else {}
            response = self.send(body, path, method, coding)
            self.assertEqual((response.status, response.read()), (201, packed))
            self.assertEqual((script.request.command, script.request.path), (method, path))
            self.assertEqual(script.body, body or b"")
        after = self.proxy.metric("libsampler_requests_total", action="unguarded")
        self.assertEqual(after, before + 6)

    def test_credentials_pass_and_nothing_is_kept(self):
        self.play(whole({}, **{"Set-Cookie": "user=one"}))
        self.assertEqual(self.send().getheader("Set-Cookie"), "user=one")
        script = self.play(stream(SOUND))
        own = {"Authorization": "Bearer " + "k" * 20000, "Api-Key": "a b"}
        dropped = {"X-Conversation-Id": "7", "Connection": "x-hop", "X-Hop": "1"}
        self.send(headers=own | dropped).read()
        seen = script.request.headers
        self.assertEqual({name: seen[name] for name in own}, own)
        self.assertEqual(
            [seen[name] for name in ("Cookie", "X-Hop", "X-Conversation-Id")], [None] * 3
        )

    def test_errors_and_redirects_keep_their_status_and_body(self):
        for status, streams in itertools.product((307, 400, 429, 503), (False, True)):
            headers = {"Location": self.upstream_url + "/elsewhere", "Retry-After": "3"}
            self.play(whole(b"the server's own words", status, **headers))
            response = self.send(stream=streams)
            self.assertEqual(
                (response.status, response.read()), (status, b"the server's own words")
            )
            self.assertEqual({name: response.getheader(name) for name in headers}, headers)

    def test_a_request_cannot_name_another_server(self):
        with socket.create_server(("127.0.0.1", 0)) as other:
            other.setblocking(False)
            address = f"127.0.0.1:{other.getsockname()[1]}"
            for target in (f"http://{address}/a", f"//{address}/a", f"/@{address}/a"):
                self.play(whole(b"the upstream"))
                response = self.send(None, target, "GET", {"Host": address})
                self.assertEqual(response.read(), b"the upstream")
            self.assertRaises(BlockingIOError, other.accept)

    def test_a_long_body_is_refused(self):
        def body(size):
            return json.dumps({"messages": QUESTION, "stream": True}).encode().ljust(size)

        self.play(stream(SOUND))
        self.assertEqual(self.send(body(200000)).status, 200)
        for too_long in (body(200001), iter([body(200001)])):  # with a length, and without
            response = self.send(too_long)
            self.assertEqual(response.status, 413)
            self.assertIn("200000", json.load(response)["error"]["message"])

    def test_an_endless_event_is_an_error(self):
        script = self.play([b"data: "], itertools.repeat(b"x" * 10000))
        self.assertEqual(self.send().status, 502)
        self.assert_hung_up_on(script)
        self.assertEqual(self.proxy.event("upstream_failure")["kind"], "too_long")

    def test_a_malformed_request_does_not_put_its_key_in_the_log(self):
        host, port = self.proxy.url.removeprefix("http://").split(":")
        with socket.create_connection((host, port)) as link:
            link.sendall(b"GET / HTTP/1.1\r\nHost: a\r\nAuthorization : sk-9\r\n\r\n")
            self.assertIn(b" 400 ", link.recv(100))
        self.assertNotIn("sk-9", json.dumps(self.proxy.event("error")))


class Failures(Case):
    def test_an_upstream_that_dies_releases_held_text_and_ends_in_an_error(self):
        for end in ([DIE], [], [chunk({"content": "half"})[:-9], DIE]):
            self.play(deltas(words(SUSPECT)), end)
            (*chunks, error), is_done = parse(self.send(stream=True).read())
            self.assertEqual((text_of(chunks), finishes_of(chunks), is_done), (SUSPECT, [], False))
            self.assertEqual(error["error"]["code"], "upstream_disconnected")

            self.play(deltas(words(SUSPECT)), end)
            response = self.send()
            partial = json.load(response)["libsampler"]["partial"]["choices"][0]
            self.assertEqual((response.status, partial["message"]["content"]), (502, SUSPECT))
            for _ in range(2):
                self.assertEqual(self.proxy.event("upstream_failure")["kind"], "disconnected")

    def test_an_error_in_a_stream_reaches_the_client(self):
        error = event({"error": {"message": "the context is full", "code": 400}})
        self.play(deltas(words(SUSPECT)), [error, DONE])
        chunks = []
        with self.assertRaisesRegex(openai.APIError, "context is full"):
            chunks.extend(each.to_dict() for each in self.ask(stream=True))
        self.assertEqual(text_of(chunks), SUSPECT)
        self.play([error, DONE])
        with self.assertRaisesRegex(openai.BadRequestError, "context is full"):
            self.ask()
        for _ in range(2):
            self.assertEqual(self.proxy.event("upstream_failure")["kind"], "error")

    def test_an_unguarded_reply_that_breaks_off_does_not_look_whole(self):
        self.play([b"half"], [DIE])
        with self.assertRaises(http.client.IncompleteRead):
            self.send(path="/api/chat").read()
        self.proxy.event("upstream_failure")

    def test_a_client_that_leaves_ends_the_generation(self):
        for path, fields, pieces in [
            (CHAT, {"stream": True}, Script([chunk({"content": "a"}), STALL])),
            (CHAT, {"stream": True}, Script([], status=STALL)),
            (CHAT, {}, Script([chunk({"content": "a"}), STALL])),
            ("/api/chat", {}, Script([b"a", STALL])),
        ]:
            script = self.play(pieces)
            link = http.client.HTTPConnection(self.proxy.url.removeprefix("http://"))
            link.request("POST", path, json.dumps({"messages": QUESTION, **fields}))
            while script.request is None:
                time.sleep(0.005)
            leave(link)
            self.assert_hung_up_on(script)

    def test_comments_pass_while_text_is_held(self):
        self.play(deltas(words(SUSPECT)), [b": still here\n\n", STALL])
        response = self.send(stream=True)
        before = b"".join(itertools.takewhile(b": still here\n".__ne__, response))
        self.assertLess(len(text_of(parse(before)[0])), len(SUSPECT))
        response.leave()

    def test_a_slow_reader_slows_the_upstream_and_takes_no_memory(self):
        process = psutil.Process(self.proxy.process.pid)
        before = process.memory_info().rss
        padded = chunk(padding="x" * 50000)
        script = self.play(itertools.repeat(padded, 4000), stream(SOUND))
        response, sent = self.send(stream=True), -1
        while sent < script.sent:
            sent = script.sent
            time.sleep(0.3)
        self.assertLess(sent, 50e6)  # of 200 MB; the rest is what the sockets hold
        self.assertLess(process.memory_info().rss - before, 10e6)
        while len(response.read(1 << 20)) and script.sent == sent:
            pass
        self.assertGreater(script.sent, sent)
        response.leave()


class Stalls(Case):
    flags = ("--idle-timeout", "1")

    def test_a_silent_upstream_is_given_up(self):
        script = self.play([b"".join(deltas(words(SUSPECT))), STALL])
        *chunks, error = parse(self.send(stream=True).read())[0]
        self.assertEqual((text_of(chunks), error["error"]["code"]), (SUSPECT, "upstream_timeout"))
        self.assert_hung_up_on(script)
        self.play(Script([], status=STALL))
        self.assertEqual(self.send().status, 504)
        for _ in range(2):
            self.assertEqual(self.proxy.event("upstream_failure")["kind"], "timeout")


class Starting(unittest.TestCase):
    def test_it_listens_on_loopback_and_says_when_the_upstream_is_down(self):
        with socket.socket() as deaf:
            deaf.bind(("127.0.0.1", 0))
            proxy = Proxy(f"http://127.0.0.1:{deaf.getsockname()[1]}")
            self.addCleanup(proxy.stop)
            links = psutil.Process(proxy.process.pid).net_connections()
            self.assertEqual([link.laddr.ip for link in links], ["127.0.0.1"])
            with self.assertRaisesRegex(urllib.error.HTTPError, "502"):
                urllib.request.urlopen(proxy.url + "/v1/models")
        self.assertEqual(proxy.event("upstream_failure")["kind"], "unreachable")

    def test_bad_flags_name_their_cause(self):
        with socket.create_server(("127.0.0.1", 0)) as taken:
            port = str(taken.getsockname()[1])
            for flags, cause in [
                (["--upstream", f"127.0.0.1:{port}"], "http://"),
                (["--upstream", f"http://a:b@127.0.0.1:{port}"], "credentials"),
                (["--max-body", "-1"], "above 0"),
                (["--port", port], "in use"),
            ]:
                command = [*COMMAND, "proxy", "--upstream", f"http://127.0.0.1:{port}", *flags]
                result = subprocess.run(command, capture_output=True, text=True, timeout=60)
                self.assertIn(cause, result.stderr.splitlines()[-1])
                self.assertNotIn("Traceback", result.stderr)
                self.assertNotEqual(result.returncode, 0)
