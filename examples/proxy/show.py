"""usage: show.py LLAMA_SERVER MODEL     The same request, straight and through the proxy."""

import contextlib
import socket
import subprocess
import sys
import time
import urllib.request
from collections.abc import Iterator

import openai

QUESTION = "Write a poem about a cat who cannot sleep."
MAX_TOKENS = 500


@contextlib.contextmanager
def serving(*command: str, log: int | None = None) -> Iterator[str]:
    """Runs a server on a free loopback port, and gives its URL once it answers."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    with subprocess.Popen([*command, "--port", str(port)], stdout=log, stderr=log) as process:
        try:
            while not is_up(url):
                if process.poll() is not None:
                    sys.exit(f"This did not start: {' '.join(command)}")
                time.sleep(0.2)
            yield url
        finally:
            process.terminate()


def is_up(url: str) -> bool:
    with contextlib.suppress(OSError), urllib.request.urlopen(url + "/health"):
        return True
    return False


def ask(url: str) -> None:
    chunks = openai.OpenAI(base_url=url + "/v1", api_key="none").chat.completions.create(
        model="SmolLM2",
        messages=[{"role": "user", "content": QUESTION}],
        temperature=0,
        max_tokens=MAX_TOKENS,
        stream=True,
        stream_options={"include_usage": True},
        extra_body={"cache_prompt": False},  # a cached prompt rounds otherwise, into other words
    )
    for chunk in chunks:
        for choice in chunk.choices:
            print(choice.delta.content or "", end="", flush=True)
            if choice.finish_reason:
                print(f"\n\nfinish_reason: {choice.finish_reason}")
                print(f"libsampler: {getattr(choice, 'libsampler', None)}")
        if chunk.usage:
            print(f"tokens generated: {chunk.usage.completion_tokens}")


def main() -> None:
    server, model = sys.argv[1:]
    with serving(server, "--model", model, "--host", "127.0.0.1", log=subprocess.DEVNULL) as url:
        print(f"> {QUESTION}\n\n==== Straight from llama-server\n")
        ask(url)
        print(f"\n==== Through: libsampler proxy --upstream {url}\n")
        command = [sys.executable, "-m", "libsampler", "proxy", "--upstream", url]
        with serving(*command, log=subprocess.DEVNULL) as guarded:
            ask(guarded)


if __name__ == "__main__":
    main()
