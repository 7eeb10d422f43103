"""Generates with a Hugging Face model. libsampler draws every token and decides when to stop."""

import argparse
import json
import sys
from typing import Any

from language_model import LanguageModel
from libsampler import Chain, Sampler, SamplerError, Settings

DEFAULTS = {
    "top_k": 40,
    "top_p": 0.95,
    "min_p": 0.05,
    "temperature": 0.8,
    "max_tokens": 200,
    "loop_detection": "auto",
}
CHAT_PROMPT = "In a few sentences, why do lighthouses flash?"
TEXT_PROMPT = "The lighthouse keeper climbed the stairs and"


def stream(model: LanguageModel, sampler: Sampler) -> None:
    shown = 0
    for row in model.rows(sampler):
        sampler.accept(sampler.sample(row))
        shown += show(sampler.read_text(shown))
        if count := sampler.rewind_loop():
            kept = sampler.read_text()
            shown = len(kept)
            ending = kept[-40:].decode(errors="ignore")
            print(f"\n[escape: took back {count} tokens of a loop, and goes on from {ending!r}]")
    show(sampler.read_text(shown) + b"\n")


def show(text: bytes) -> int:
    print(text.decode(errors="replace"), end="", flush=True)
    return len(text)


def generate(model: LanguageModel, prompt: str, chat: bool, settings: Settings, seed: int) -> None:
    chain = Chain(model.vocab, settings)
    for warning in chain.warnings:
        print(f"warning: {warning}", file=sys.stderr)
    sampler = Sampler(chain, seed)
    sampler.accept_prompt(model.encode(prompt, as_chat=chat))

    print(f"[{' -> '.join([*chain.stages, 'draw'])}; seed {settings.get('seed', seed)}]")
    print(f"> {prompt}\n" if chat else prompt, end="", flush=True)
    stream(model, sampler)
    print(f"[stopped: {sampler.finish}, after {sampler.output_length} tokens]")
    if sampler.escapes:
        print(f"[escapes: {len(sampler.escapes)}]")
    elif loop := sampler.loop:
        print(f"[loop: {loop.count} copies of {loop.period} tokens, from token {loop.start}]")


def compare_loop_actions(model: LanguageModel, seed: int) -> None:
    greedy = {"temperature": 0, "loop_detection": "auto", "max_tokens": 400}
    for action in ("stop", "escape"):
        print(f"\n== Greedy decoding, which tends to loop, with loop_action: {action}")
        generate(model, TEXT_PROMPT, False, greedy | {"loop_action": action}, seed)


def assignment(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"expected NAME=VALUE, not {text!r}")
    try:
        return name, json.loads(value) if value.startswith(("[", "{")) else value
    except json.JSONDecodeError as error:
        raise argparse.ArgumentTypeError(f"{value!r} is not JSON: {error}") from None


def main() -> None:
    parser = argparse.ArgumentParser(prog="examples/run", description=__doc__)
    parser.add_argument("--model", required=True)
    parser.add_argument("--prompt")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--set", type=assignment, action="append", default=[], metavar="NAME=VALUE")
    options = parser.parse_args()

    model = LanguageModel(options.model)
    prompt = options.prompt
    if prompt is None:
        prompt = CHAT_PROMPT if model.is_chat else TEXT_PROMPT
    try:
        generate(model, prompt, model.is_chat, DEFAULTS | dict(options.set), options.seed)
        if options.prompt is None and not options.set:
            compare_loop_actions(model, options.seed)
    except SamplerError as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
