"""The one server that the proxy speaks to, and passing its replies on as they are."""

import asyncio
from collections.abc import Callable

import aiohttp
from aiohttp import web
from multidict import CIMultiDict, CIMultiDictProxy
from yarl import URL

from .options import Options

FAULTS = (aiohttp.ClientError, asyncio.TimeoutError)
Observer = Callable[[bytes], None]

# Headers about one connection, which a proxy must not pass on (RFC 9110, 7.6.1).
_HOP_BY_HOP = {
    *("connection", "keep-alive", "proxy-connection", "te", "trailer", "transfer-encoding"),
    *("upgrade", "proxy-authenticate", "proxy-authorization"),
}
_ABOUT_THE_BYTES = ("content-length", "content-encoding", "etag", "content-digest")


def _passed_on(headers: CIMultiDictProxy[str], *dropped: str) -> CIMultiDict[str]:
    named = ",".join(headers.getall("connection", ())).lower().replace(" ", "").split(",")
    unwanted = _HOP_BY_HOP.union(named, dropped)
    return CIMultiDict(
        (key, value) for key, value in headers.items() if key.lower() not in unwanted
    )


def reply_headers(response: aiohttp.ClientResponse, is_decoded: bool) -> CIMultiDict[str]:
    return _passed_on(response.headers, *(_ABOUT_THE_BYTES if is_decoded else ()))


def failure_kind(fault: BaseException | None) -> str:
    if isinstance(fault, asyncio.TimeoutError):
        return "timeout"
    if isinstance(fault, aiohttp.ClientConnectorError):
        return "unreachable"
    return "disconnected" if fault is None or isinstance(fault, FAULTS) else "too_long"


class Upstream:
    def __init__(self, options: Options) -> None:
        self._options = options
        self._session = aiohttp.ClientSession(
            # A kept connection can be closed by the server just as it is used, and a POST cannot
            # safely be sent again. A new one costs little beside a generation.
            connector=aiohttp.TCPConnector(limit=0, force_close=True),
            timeout=aiohttp.ClientTimeout(sock_connect=30, sock_read=options.idle_timeout),
            cookie_jar=aiohttp.DummyCookieJar(),
            skip_auto_headers=("Accept", "Accept-Encoding", "Content-Type", "User-Agent"),
            max_field_size=1 << 16,
        )

    async def close(self) -> None:
        await self._session.close()

    async def send(
        self, request: web.Request, body: bytes, is_read: bool
    ) -> aiohttp.ClientResponse:
        """The client's request with this body. A reply that `is_read` comes uncompressed."""
        headers = _passed_on(request.headers, "host", "content-length", "expect")
        if is_read:
            headers["Accept-Encoding"] = "identity"
        if is_read and not self._options.watch:
            # With this, llama-server goes on generating after the connection is closed.
            headers.popall("X-Conversation-Id", None)
        path = "/" + request.rel_url.raw_path_qs.removeprefix("/")
        return await self._session.request(
            request.method,
            URL(self._options.upstream + path, encoded=True),
            headers=headers,
            data=body or None,
            allow_redirects=False,
            auto_decompress=is_read,
        )


async def relay(
    request: web.Request,
    source: aiohttp.ClientResponse,
    headers: CIMultiDict[str],
    observe: Observer | None = None,
) -> tuple[web.StreamResponse, BaseException | None]:
    """Passes a reply on byte for byte. Returns the upstream's fault too, if it broke off."""
    response = web.StreamResponse(status=source.status, reason=source.reason, headers=headers)
    await response.prepare(request)
    while True:
        try:
            data = await source.content.readany()
        except FAULTS as fault:
            if request.transport:
                request.transport.close()  # with no end to the body, so that the client can tell
            return response, fault
        if not data:
            return response, None
        await response.write(data)
        if observe:
            observe(data)
