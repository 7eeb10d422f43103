"""Sends the same streams through the proxy and through a plain relay, at the same time.

Each stream is a stretch of this project's manual, a word to a chunk, in vLLM's format and at a
model's pace. The figure is each process's own CPU time, which includes reading the requests.
"""

import asyncio
import json
import re
import subprocess
import sys
from pathlib import Path

import aiohttp
import psutil
from aiohttp import web

STREAMS, CHUNKS, ROUNDS = 500, 200, 3
PAUSE = 0.1  # seconds between a stream's chunks
PROMPT_WORDS = 200
MANUAL = "".join(page.read_text() for page in sorted(Path("docs").glob("*.md")))
WORDS = re.findall(r"\s*\S{1,8}", MANUAL)


def stretch(number: int) -> list[str]:
    start = number * (len(WORDS) - PROMPT_WORDS - CHUNKS) // STREAMS
    return WORDS[start : start + PROMPT_WORDS + CHUNKS]


def events(number: int) -> list[bytes]:
    def event(delta: dict[str, str], finish: str | None) -> bytes:
        choice = {"index": 0, "delta": delta, "logprobs": None, "finish_reason": finish}
        chunk = {"id": f"chatcmpl-{number:016x}", "object": "chat.completion.chunk"}
        rest = {"created": 1798687878, "model": "a-model", "choices": [choice]}
        return b"data: %b\n\n" % json.dumps(chunk | rest, separators=(",", ":")).encode()

    text = [event({"content": word}, None) for word in stretch(number)[PROMPT_WORDS:]]
    return [*text, event({}, "stop") + b"data: [DONE]\n\n"]


EVENTS = [events(number) for number in range(STREAMS)]


async def generate(request: web.Request) -> web.StreamResponse:
    number = (await request.json())["seed"]
    response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
    await response.prepare(request)
    await asyncio.sleep(PAUSE * number / STREAMS)
    for event in EVENTS[number]:
        await response.write(event)
        await asyncio.sleep(PAUSE)
    return response


class Subject:
    def __init__(self, *arguments: str) -> None:
        self.process = psutil.Popen([sys.executable, *arguments], stderr=subprocess.PIPE)
        self.url = json.loads(self.process.stderr.readline())["url"] + "/v1/chat/completions"

    async def measure(self, session: aiohttp.ClientSession) -> tuple[float, float, int]:
        """Microseconds a chunk, the most megabytes resident, and how many streams were changed."""

        async def is_changed(number: int) -> bool:
            messages = [{"role": "user", "content": "".join(stretch(number)[:PROMPT_WORDS])}]
            body = {"messages": messages, "stream": True, "seed": number}
            async with session.post(self.url, json=body) as response:
                return bool(await response.read() != b"".join(EVENTS[number]))

        before, resident = sum(self.process.cpu_times()[:2]), 0
        streams = asyncio.gather(*map(is_changed, range(STREAMS)))
        while not streams.done():
            resident = max(resident, self.process.memory_info().rss)
            await asyncio.sleep(0.5)
        spent = sum(self.process.cpu_times()[:2]) - before
        return spent / (STREAMS * CHUNKS) * 1e6, resident / 1e6, sum(streams.result())


async def main() -> int:
    application = web.Application()
    application.router.add_post("/v1/chat/completions", generate)
    runner = web.AppRunner(application)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0, backlog=2048).start()
    upstream = f"http://127.0.0.1:{runner.addresses[0][1]}"
    relay = Subject(str(Path(__file__).with_name("relay.py")), upstream)
    proxy = Subject("-m", "libsampler", "proxy", "--upstream", upstream, "--port", "0")

    print(f"{STREAMS} streams of {CHUNKS} chunks through each, at once\n")
    print("| round | relay, µs a chunk | proxy | more | relay, MB | proxy | streams changed |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    changed = 0
    try:
        async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as session:
            for number in range(1, ROUNDS + 1):
                plain, ours = await asyncio.gather(relay.measure(session), proxy.measure(session))
                changed += ours[2]
                print(
                    f"| {number} | {plain[0]:.1f} | {ours[0]:.1f} | {ours[0] / plain[0] - 1:.0%} "
                    f"| {plain[1]:.0f} | {ours[1]:.0f} | {ours[2]} |",
                    flush=True,
                )
    finally:
        for subject in (relay, proxy):
            subject.process.terminate()
        await runner.cleanup()
    return int(changed > 0)


if __name__ == "__main__":
    raise SystemExit(asyncio.run(main()))
