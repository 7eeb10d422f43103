"""Tokens a second with drafts, as a multiple of the same program's without them.

Every method answers a prompt in turn, greedily and on one thread, so that a noisy machine slows
them alike. Each prompt counts with the median of its rounds.
"""

import json
import re
import socket
import statistics
import subprocess
import sys
import time
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

TOKENS = 96
CODE = """def total_weight(parcels, limit):
    total = 0
    for parcel in parcels:
        if parcel.weight > limit:
            raise ValueError(f"parcel {parcel.label} is too heavy")
        total += parcel.weight
    print(f"{len(parcels)} parcels weigh {total} kg")
    return total
"""
TEXT = (
    "The lighthouse was built in 1871 on a ledge of granite. Its keeper rowed to the village every "
    "Friday for oil, flour and letters, and in winter he often had to wait there for days. The "
    "lamp was made automatic in 1958, and the cottage is now a small museum about the coast."
)
# The question, and how the answer starts, since so small a model would rather talk about an edit.
PROMPTS = {
    "edits": [
        (f"Rename `limit` to `most`:\n```python\n{CODE}```", "```python\ndef total_weight("),
        (f"Copy this, with Monday in place of Friday:\n{TEXT}", "The lighthouse was built"),
    ],
    "chat": [
        ("Why do leaves change colour in autumn?", ""),
        ("Give me some advice for a first job interview.", ""),
    ],
}

# From a prompt to the tokens a second and the text.
Method = Callable[[str], tuple[float, str]]


def in_runner(runner: str, model: str, settings: list[str], prompt: str) -> tuple[float, str]:
    fixed = ["temperature=0", "loop_detection=off", f"max_tokens={TOKENS}"]
    done = subprocess.run(
        [runner, model, prompt, *fixed, *settings], capture_output=True, text=True, check=True
    )
    return float(re.findall(r"speed: (\S+)", done.stderr)[0]), done.stdout


def ask(url: str, body: dict[str, Any] | None = None) -> Any:
    data = None if body is None else json.dumps(body).encode()
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with opener.open(url, data, timeout=600) as response:
        return json.load(response)


def in_server(url: str, prompt: str) -> tuple[float, str]:
    body = {"prompt": prompt, "temperature": 0, "n_predict": TOKENS, "cache_prompt": False}
    reply = ask(f"{url}/completion", body)
    return reply["timings"]["predicted_per_second"], reply["content"]


@contextmanager
def served(server: str, model: str, drafts: str) -> Iterator[Method]:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    options = ["--port", str(port), "-t", "1", "-c", "2048", "-np", "1", "--spec-type", drafts]
    url = f"http://127.0.0.1:{port}"
    with subprocess.Popen([server, "-m", model, "--log-disable", *options]) as process:
        try:
            while True:
                try:
                    ask(f"{url}/health")
                    break
                except OSError:
                    if process.poll() is not None:
                        sys.exit("llama-server did not start")
                    time.sleep(0.2)
            yield partial(in_server, url)
        finally:
            process.terminate()


def compare(methods: dict[str, Method], plain_of: dict[str, str], rounds: int) -> None:
    for kind, prompts in PROMPTS.items():
        ratios: dict[str, list[float]] = {name: [] for name in plain_of}
        changed = dict.fromkeys(plain_of, 0)
        for question, start in prompts:
            prompt = f"<|im_start|>user\n{question}<|im_end|>\n<|im_start|>assistant\n{start}"
            runs = [{name: run(prompt) for name, run in methods.items()} for _ in range(rounds)]
            for name, plain in plain_of.items():
                ratios[name].append(statistics.median(r[name][0] / r[plain][0] for r in runs))
                changed[name] += sum(r[name][1] != r[plain][1] for r in runs)
        for name in plain_of:
            speed = statistics.geometric_mean(ratios[name])
            answers = f"{changed[name]} of {rounds * len(prompts)} answers differ"
            print(f"{kind:6} {name:13} {speed:5.2f} times plain decoding; {answers}", flush=True)


def main() -> None:
    runner, server, model, rounds = sys.argv[1:]
    with ExitStack() as servers:
        methods: dict[str, Method] = {
            "runner": partial(in_runner, runner, model, []),
            "libsampler": partial(in_runner, runner, model, ["draft_cost=0.5"]),
        }
        for drafts in ("none", "ngram-simple", "ngram-map-k"):
            methods[drafts] = servers.enter_context(served(server, model, drafts))
        plain_of = {"libsampler": "runner", "ngram-simple": "none", "ngram-map-k": "none"}
        compare(methods, plain_of, int(rounds))


if __name__ == "__main__":
    main()
