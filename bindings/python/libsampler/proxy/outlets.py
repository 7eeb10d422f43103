"""Where a guarded reply's events go: to the client as they come, or into one object."""

from aiohttp import web
from multidict import CIMultiDict

from . import sse
from .chunks import Json
from .whole import Joiner


class StreamOutlet:
    def __init__(self, request: web.Request, headers: CIMultiDict[str]) -> None:
        self._request = request
        self._response = web.StreamResponse(headers=headers)
        self.write = self._response.write

    async def open(self) -> None:
        await self._response.prepare(self._request)

    async def close(self) -> web.StreamResponse:
        return self._response

    async def fail(self, error: Json, status: int) -> web.StreamResponse:
        await self.write(sse.encode(error))
        return self._response


class WholeOutlet:
    def __init__(self, headers: CIMultiDict[str], longest: int) -> None:
        self._headers = headers
        self._headers.popall("Content-Type", None)
        self._longest = longest
        self._joiner = Joiner(longest)

    async def open(self) -> None:
        """Also to start again: nothing has been sent."""
        self._joiner = Joiner(self._longest)

    async def write(self, events: bytes) -> None:
        self._joiner.feed(events)

    async def close(self) -> web.StreamResponse:
        return web.json_response(self._joiner.result(), headers=self._headers)

    async def fail(self, error: Json, status: int) -> web.StreamResponse:
        partial = self._joiner.result()
        if partial["choices"]:
            error = error | {"libsampler": {"partial": partial}}
        return web.json_response(error, status=status, headers=self._headers)
