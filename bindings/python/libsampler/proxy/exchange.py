"""One request to a guarded path: its attempts upstream, and how its reply ends."""

import contextlib
import json
import time

from aiohttp import ClientResponse, web
from multidict import CIMultiDict

from .. import SamplerError, TextDetector
from . import chunks, conversation, rewriting, sse, whole
from .chunks import Json
from .ending import ending
from .errors import error_body, error_response
from .monitor import Monitor, excerpt
from .options import Options
from .outlets import StreamOutlet, WholeOutlet
from .reply import Choice, Reply
from .upstream import FAULTS, Observer, Upstream, failure_kind, relay, reply_headers

STUCK_HEADER = "X-Libsampler-Stuck"
_UNREADABLE = (ValueError, TypeError, KeyError, AttributeError, RecursionError, SamplerError)
_TOO_LONG = (sse.EventTooLong, SamplerError)
_LONGEST_SILENCE = 15  # seconds while text is held; gateways commonly give up after 60

Outlet = StreamOutlet | WholeOutlet


def read_request(body: bytes, options: Options) -> tuple[Json, TextDetector] | None:
    """None for what the guard cannot read. That goes upstream as it is, for the server to judge."""
    try:
        asked = json.loads(body)
        messages = conversation.messages_of(asked)
        prompt = TextDetector(
            messages, patience=options.patience, find_stuck=True, offsets_only=True
        )
    except _UNREADABLE:
        return None
    return (asked, prompt) if asked.get("stream") in (None, False, True) else None


class Exchange:
    def __init__(
        self,
        options: Options,
        upstream: Upstream,
        monitor: Monitor,
        request: web.Request,
        asked: Json,
        prompt: TextDetector,
    ) -> None:
        self._options, self._upstream, self._monitor = options, upstream, monitor
        self._request, self._asked, self._prompt = request, asked, prompt
        self._streams = bool(asked.get("stream"))
        self._headers: dict[str, str] = {}  # the proxy's own
        self._reply = self._new_reply()
        self._reported: set[Choice] = set()

    async def run(self, body: bytes) -> web.StreamResponse:
        given = self._asked
        if self._prompt.is_stuck and (refusal := self._handle_stuck_agent()):
            return refusal
        if not (self._options.watch or self._streams) and rewriting.can_stream(self._asked):
            self._asked = rewriting.streamed(self._asked)  # only a stream can be stopped
        if self._asked is not given:
            body = json.dumps(self._asked).encode()

        async with await self._upstream.send(self._request, body, is_read=True) as source:
            headers = reply_headers(source, is_decoded=True)
            headers.update(self._headers)
            try:
                if source.status != 200:
                    return await self._relay(source, headers)
                if not _is_stream(source):
                    return await self._guard_whole(source, headers)
                if self._options.watch:
                    return await self._relay(source, headers, self._watch)
                return await self._guard_stream(source, headers)
            finally:  # also if the client has left
                self._report(self._reply, "watched" if self._options.watch else "stopped")

    def _handle_stuck_agent(self) -> web.Response | None:
        step = self._prompt.stuck_at
        self._headers[STUCK_HEADER] = f"step={step}"
        wanted = "report" if self._options.watch else self._options.stuck
        action = {"report": "reported", "note": "noted", "refuse": "refused"}[wanted]
        self._monitor.stuck(action, first_step=step, messages=len(self._asked["messages"]))
        if wanted == "note":
            self._asked = rewriting.with_stuck_note(self._asked)
        if wanted != "refuse":
            return None
        message = "the agent is stuck: its last steps have brought nothing new"
        refusal = error_response(message, "agent_stuck", 400)  # clients do not retry a 400
        refusal.headers.update(self._headers)
        return refusal

    # ---- The three ways in which a reply is read ----

    async def _relay(
        self, source: ClientResponse, headers: CIMultiDict[str], observe: Observer | None = None
    ) -> web.StreamResponse:
        response, fault = await relay(self._request, source, headers, observe)
        if fault:
            self._monitor.failure(failure_kind(fault), id=self._reply.identity.get("id"))
        return response

    def _watch(self, data: bytes) -> None:
        with contextlib.suppress(*_TOO_LONG):
            if not self._reply.is_done:
                self._reply.feed(data)
        if self._reply.is_changed:
            self._report(self._reply, "watched")

    async def _guard_whole(
        self, source: ClientResponse, headers: CIMultiDict[str]
    ) -> web.StreamResponse:
        """The generation is over by now, but its repeats can still be left out."""
        body, reply, events = await source.read(), self._reply, b""
        with contextlib.suppress(*_UNREADABLE, *_TOO_LONG):
            events = reply.feed(whole.as_stream(chunks.load(body)))
        looping = [choice for choice in reply.choices.values() if choice.loop]
        # A thought that came out of its loop by itself must not cost the answer after it.
        if self._options.watch or all(choice.answers_after_loop for choice in looping):
            self._report(reply, "watched")
            return web.Response(body=body, headers=headers)
        outlet = WholeOutlet(headers, self._options.max_body)
        await outlet.write(events + ending(self._asked, reply))
        return await outlet.close()

    async def _guard_stream(
        self, source: ClientResponse, headers: CIMultiDict[str]
    ) -> web.StreamResponse:
        outlet: Outlet = (
            StreamOutlet(self._request, headers)
            if self._streams
            else WholeOutlet(headers, self._options.max_body)
        )
        await outlet.open()
        first, second, action = self._reply, None, ""
        fault = await _pump(source, first, outlet)
        if first.has_ended and (recovery := self._recovery(source)):
            action, asked = recovery
            if sequel := await self._second_attempt(asked):
                async with sequel:
                    self._report(first, action)
                    if action == "retried":
                        await outlet.open()
                    second = self._reply = self._new_reply(follows=first)
                    fault = await _pump(sequel, second, outlet)

        last = second or first
        if not (last.has_ended and (last.choices or self._streams)):
            return await self._fail(outlet, last, fault)
        if last.is_changed:
            await outlet.write(ending(self._asked, first, second, action))
        return await outlet.close()

    # ---- After a loop ----

    def _recovery(self, source: ClientResponse) -> tuple[str, Json] | None:
        """What to ask for next. Other choices cannot be asked for apart from their siblings."""
        reply, asked = self._reply, self._asked
        choice = reply.choices.get(0)
        if not (choice and choice.loop) or conversation.choice_count(asked) > 1:
            return None
        if choice.loop.span == "reasoning" and not choice.shows_answer and "messages" in asked:
            length = choice.detector.safe_length
            thought = choice.text[:length].decode(errors="ignore")
            spent, server = choice.estimate_tokens(length), _server_name(source, reply)
            if sequel := rewriting.continued(asked, server, choice.thought_key, thought, spent):
                return "closed_thought", sequel
        if self._options.retry and not self._streams:
            return "retried", rewriting.flatter(asked)
        return None

    async def _second_attempt(self, asked: Json) -> ClientResponse | None:
        """None if the server will not have it. The reply then ends where it was cut."""
        try:
            body = json.dumps(asked).encode()
            source = await self._upstream.send(self._request, body, is_read=True)
        except FAULTS as fault:
            self._monitor.failure(failure_kind(fault), id=self._reply.identity.get("id"))
            return None
        if source.status == 200 and _is_stream(source):
            return source
        source.close()
        self._monitor.failure("refused", id=self._reply.identity.get("id"), status=source.status)
        return None

    async def _fail(
        self, outlet: Outlet, reply: Reply, fault: BaseException | None
    ) -> web.StreamResponse:
        kind = "error" if reply.error else failure_kind(fault)
        self._monitor.failure(kind, id=reply.identity.get("id"))
        if reply.error is None:
            status = 504 if kind == "timeout" else 502
            message = f"the upstream's reply broke off ({kind})"
            return await outlet.fail(error_body(message, f"upstream_{kind}", status), status)
        error = chunks.load(reply.error)
        code = error["error"].get("code", 0) if isinstance(error["error"], dict) else 0
        return await outlet.fail(error, code if code in range(400, 600) else 502)

    def _new_reply(self, follows: Reply | None = None) -> Reply:
        count = conversation.choice_count(self._asked)
        return Reply(self._prompt, count, self._options.max_body, follows)

    def _report(self, reply: Reply, action: str) -> None:
        for index, choice in reply.choices.items():
            if choice.loop and choice not in self._reported:
                self._reported.add(choice)
                fields = {key: reply.identity.get(key) for key in ("id", "model")}
                if self._options.log_text:
                    fields["text"] = excerpt(choice.text, choice.loop, 500)
                self._monitor.loop(action, choice.loop, choice=index, **fields)


async def _pump(source: ClientResponse, reply: Reply, outlet: Outlet) -> BaseException | None:
    """Reads no faster than the client does. Returns the upstream's fault, if there was one."""
    read, fault, silent_since = source.content.readany, None, 0.0
    while True:
        try:
            data = await read()
            safe = reply.feed(data)
        except (*FAULTS, *_TOO_LONG) as caught:
            fault, safe = caught, b""
        if fault or not data or reply.is_done:
            break
        if safe or (silent_since and time.monotonic() - silent_since > _LONGEST_SILENCE):
            await outlet.write(safe or b": libsampler is holding text back\n\n")
            silent_since = 0.0
        elif not silent_since:
            silent_since = time.monotonic()
    source.close()  # this is what stops the generation, so it must not wait for a slow client
    await outlet.write(safe + reply.end())
    return fault


def _is_stream(source: ClientResponse) -> bool:
    return source.content_type == "text/event-stream"


def _server_name(source: ClientResponse, reply: Reply) -> str:
    if reply.identity.get("system_fingerprint") == "fp_ollama":
        return "ollama"
    return source.headers.get("Server", "")
