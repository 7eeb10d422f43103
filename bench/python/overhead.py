"""Times a step in Python beside the same step in C, and in transformers' generate().

Each figure is the least of several interleaved rounds, in CPU time, on a recorded row.
"""

import ctypes
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy
import torch
import transformers
from libsampler import Chain, Sampler, Stream, Vocab
from libsampler.for_transformers import Guard, Sampling

SETTINGS = "top_k=40 top_p=0.95 min_p=0.05 temperature=0.8"
ROW = numpy.load(Path(__file__).parents[2] / "examples/recorded/logits.npy")[0].astype("float32")


def microseconds(
    runs: dict[str, Callable[[], object]], steps: int, rounds: int
) -> dict[str, float]:
    least = dict.fromkeys(runs, float("inf"))
    for _ in range(rounds):
        for name, run in runs.items():
            start = time.thread_time()
            run()
            least[name] = min(least[name], (time.thread_time() - start) * 1e6 / steps)
    return least


def show(title: str, times: dict[str, float]) -> None:
    first, baseline = next(iter(times.items()))
    print(f"\n| {title} | µs a step | over {first} |\n|---|---|---|")
    for name, each in times.items():
        print(f"| {name} | {each:.2f} | {each - baseline:+.2f} |")


def plain_steps(row: Any, steps: int) -> int:
    sampler = Sampler(Chain(Vocab(len(row)), SETTINGS), 1)
    for _ in range(steps):
        if not sampler.finish:
            sampler.accept(token := sampler.sample(row))
    return token


def streaming_steps(row: Any, steps: int) -> None:
    stream = Stream(Sampler(Chain(Vocab(len(row), pieces=[b" word"] * 256), SETTINGS), 1))
    for _ in range(steps):
        stream.step(row)


def compare_with_c(library: str, row: Any, steps: int = 2000) -> None:
    sizes = ctypes.c_size_t(len(row)), ctypes.c_size_t(steps)
    address = ctypes.c_void_p(row.ctypes.data)
    in_c = partial(ctypes.CDLL(library).run_steps, SETTINGS.encode(), address, *sizes)
    if in_c() != plain_steps(row, steps):
        sys.exit("C and Python drew different tokens")
    runs: dict[str, Callable[[], object]] = {
        "C": in_c,
        "numpy row": partial(plain_steps, row, steps),
        "torch row": partial(plain_steps, torch.from_numpy(row), steps),
        "Stream.step, with text": partial(streaming_steps, row, steps),
    }
    show(f"{len(row):,} logits", microseconds(runs, steps, rounds=30))


class RecordedModel(transformers.GPT2LMHeadModel):
    """Gives the same row at no cost, which leaves only generate()'s own work."""

    def forward(self, input_ids: Any = None, attention_mask: Any = None, **_: Any) -> Any:
        logits = torch.from_numpy(ROW)[None, None]
        return transformers.modeling_outputs.CausalLMOutput(logits=logits)


def compare_in_generate(steps: int = 300) -> None:
    transformers.logging.set_verbosity_error()
    config = transformers.GPT2Config(vocab_size=len(ROW), n_layer=0, n_embd=4, n_head=1)
    generate = partial(
        RecordedModel(config).generate, torch.tensor([[1]]), max_new_tokens=steps, use_cache=False
    )
    vocab = Vocab(len(ROW))
    chain = Chain(vocab, SETTINGS)
    # The row never changes, so the greedy output is a loop, which must not end the run.
    guard = Guard(Chain(vocab, "loop_detection=auto loop_action=report"))
    runs: dict[str, Callable[[], object]] = {
        "its greedy search": generate,
        "Guard": partial(generate, custom_generate=guard),
        "its sampling": partial(
            generate, do_sample=True, top_k=40, top_p=0.95, min_p=0.05, temperature=0.8
        ),
        "Sampling": partial(generate, custom_generate=Sampling(chain)),
    }
    show("all of generate()", microseconds(runs, steps, rounds=5))


if __name__ == "__main__":
    compare_with_c(sys.argv[1], ROW[:256])
    compare_with_c(sys.argv[1], ROW)
    compare_in_generate()
