"""The listening side: which requests are guarded, and which only pass through."""

import asyncio
import contextlib
import logging
import socket
import sys
from collections.abc import AsyncIterator

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST

from .errors import error_response
from .exchange import Exchange, read_request
from .monitor import FaultLog, Monitor, log
from .options import Options
from .upstream import FAULTS, Upstream, failure_kind, relay, reply_headers

# Without /v1, llama-server's /completions is an API of its own.
_GUARDED_PATHS = ("/chat/completions", "/v1/completions")
_LONG_BODY = 1 << 16  # reading a longer one would hold up the other streams


class Proxy:
    def __init__(self, options: Options) -> None:
        self._options = options
        self._monitor = Monitor()

    def application(self) -> web.Application:
        application = web.Application(client_max_size=self._options.max_body)
        application.cleanup_ctx.append(self._connected)
        application.router.add_get("/metrics", self._metrics)
        application.router.add_route("*", "/{path:(?s:.*)}", self._handle)
        return application

    async def _connected(self, _: web.Application) -> AsyncIterator[None]:
        self._upstream = Upstream(self._options)
        yield
        await self._upstream.close()

    async def _metrics(self, _: web.Request) -> web.Response:
        headers = {"Content-Type": CONTENT_TYPE_LATEST}
        return web.Response(body=self._monitor.metrics(), headers=headers)

    async def _handle(self, request: web.Request) -> web.StreamResponse:
        body = await self._read_body(request)
        if body is None:
            self._monitor.request("too_large")
            message = f"the body is over {self._options.max_body} bytes (--max-body)"
            return error_response(message, "body_too_large", 413)
        try:
            return await self._forward(request, body)
        except (*FAULTS, ConnectionError) as fault:
            if request.transport is None or request.transport.is_closing():
                raise asyncio.CancelledError from None  # it is the client that has gone
            kind = failure_kind(fault)
            self._monitor.failure(kind)
            status = 504 if kind == "timeout" else 502
            return error_response(
                f"no reply from the upstream ({kind})", f"upstream_{kind}", status
            )

    async def _read_body(self, request: web.Request) -> bytes | None:
        if (request.content_length or 0) <= self._options.max_body:
            with contextlib.suppress(web.HTTPRequestEntityTooLarge):
                return await request.read()
        return None

    async def _forward(self, request: web.Request, body: bytes) -> web.StreamResponse:
        options, read = self._options, None
        if request.method == "POST" and request.path.rstrip("/").endswith(_GUARDED_PATHS):
            if len(body) > _LONG_BODY:
                read = await asyncio.to_thread(read_request, body, options)
            else:
                read = read_request(body, options)
        if read:
            self._monitor.request("watched" if options.watch else "guarded")
            return await Exchange(options, self._upstream, self._monitor, request, *read).run(body)

        self._monitor.request("unguarded")
        async with await self._upstream.send(request, body, is_read=False) as source:
            response, fault = await relay(request, source, reply_headers(source, is_decoded=False))
        if fault:
            self._monitor.failure(failure_kind(fault))
        return response


def serve(options: Options, host: str, port: int) -> None:
    """Until SIGINT or SIGTERM. Replies under way then get a minute to end."""
    _allow_many_connections()
    logging.getLogger().addHandler(FaultLog())
    family, *_ = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
    listener = socket.create_server((host, port), family=family)
    url = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
    log("listening", url=url, upstream=options.upstream, watch=options.watch)
    web.run_app(
        Proxy(options).application(),
        sock=listener,
        backlog=1024,
        print=None,
        access_log=None,
        handler_cancellation=True,  # so that a client that leaves ends its generation
        auto_decompress=False,
        max_field_size=1 << 16,
    )


def _allow_many_connections() -> None:
    """Each stream takes two descriptors, and the usual soft limit is 1,024 or less."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        with contextlib.suppress(ValueError, OSError):
            wanted = 10240 if hard == resource.RLIM_INFINITY else hard  # the most that macOS takes
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
