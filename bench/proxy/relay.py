"""usage: relay.py UPSTREAM     The least that a proxy on aiohttp can do: pass each read on."""

import json
import socket
import sys

import aiohttp
from aiohttp import web


async def relay(request: web.Request) -> web.StreamResponse:
    url, body = sys.argv[1] + request.path, await request.read()
    async with aiohttp.request("POST", url, data=body) as source:
        response = web.StreamResponse(headers={"Content-Type": source.content_type})
        await response.prepare(request)
        while data := await source.content.readany():
            await response.write(data)
        return response


if __name__ == "__main__":
    application = web.Application()
    application.router.add_post("/{path:.*}", relay)
    listener = socket.create_server(("127.0.0.1", 0))
    print(json.dumps({"url": f"http://127.0.0.1:{listener.getsockname()[1]}"}), file=sys.stderr)
    web.run_app(application, sock=listener, backlog=1024, print=None, access_log=None)
