"""Tokens a second in transformers: plain decoding, its prompt lookup, and Sampling's drafts.

The three take turns on each request, in an order that rotates, so a busy machine slows all alike.
The time is that of all of generate(), the prompt's pass included.
"""

import argparse
import time
from collections import Counter, defaultdict
from typing import Any

import torch
from language_model import SMALL_CHAT_MODEL, LanguageModel
from libsampler.for_transformers import Sampling
from tasks import TASKS

Totals = defaultdict[tuple[str, str], Counter[str]]  # by kind of task and method


def measure(model: LanguageModel, options: argparse.Namespace) -> Totals:
    methods: dict[str, dict[str, Any]] = {
        "plain": {},
        "prompt lookup": {"prompt_lookup_num_tokens": 10},
        "Sampling(drafts=True)": {"custom_generate": Sampling(model.vocab, drafts=True)},
    }
    passes: list[None] = []
    model.network.register_forward_hook(lambda *_: passes.append(None))
    model.network.generate(torch.tensor([model.encode("Warm up")]), max_new_tokens=4)

    totals: Totals = defaultdict(Counter)
    for turn, task in enumerate(TASKS * options.rounds):
        prompt = torch.tensor([model.encode(task.request, as_chat=True, opening=task.opening)])
        limits = {"do_sample": False, "max_new_tokens": options.tokens}
        outputs = {}
        for name in [*methods, *methods][turn % len(methods) :][: len(methods)]:
            passes.clear()
            start = time.perf_counter_ns()
            ids = model.network.generate(prompt, **limits, **methods[name])
            outputs[name] = ids[0, prompt.shape[1] :].tolist()
            counts = {
                "ns": time.perf_counter_ns() - start,
                "tokens": len(outputs[name]),
                "passes": len(passes),
            }
            totals[task.kind, name].update(counts)
        for name, output in outputs.items():
            totals[task.kind, name].update(answers=1, differed=output != outputs["plain"])
    return totals


def show(totals: Totals) -> None:
    print(
        "| task | method | tokens a second | times plain | tokens a pass | answers that differed |"
    )
    print("|---|---|--:|--:|--:|--:|")
    speeds = {key: each["tokens"] * 1e9 / each["ns"] for key, each in totals.items()}
    for (kind, name), each in sorted(
        totals.items(), key=lambda item: (item[0][0], len(item[0][1]))
    ):
        speed = speeds[kind, name]
        print(
            f"| {kind} | {name} | {speed:.1f} | {speed / speeds[kind, 'plain']:.2f} "
            f"| {each['tokens'] / each['passes']:.2f} | {each['differed']} of {each['answers']} |"
        )


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/generation/run", description=__doc__)
    parser.add_argument("--model", default=SMALL_CHAT_MODEL)
    parser.add_argument("--tokens", type=int, default=128, help="the limit of each answer")
    parser.add_argument("--rounds", type=int, default=1)
    parser.add_argument("--threads", type=int, default=1)
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    show(measure(LanguageModel(options.model), options))


if __name__ == "__main__":
    main()
