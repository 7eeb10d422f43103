"""Generates with a Hugging Face model. libsampler draws every token and decides when to stop."""

import argparse
import json
import sys
from typing import Any

from language_model import THOUGHTS, LanguageModel
from libsampler import Chain, Sampler, SamplerError, Settings, Stream

DEFAULTS = {
    "top_k": 40,
    "top_p": 0.95,
    "min_p": 0.05,
    "temperature": 0.8,
    "max_tokens": 200,
    "loop_detection": "auto",
}
GUARDS = {"loop_detection": "auto", "hide_loops": True, "loop_action": "escape"}

LOOPING_CHAT_PROMPT = "List many animals."
CHAT_PROMPT = "In a few sentences, why do lighthouses flash?"
TEXT_PROMPT = "The lighthouse keeper climbed the stairs and"


def stream(model: LanguageModel, sampler: Sampler) -> int:
    """Prints the safe text as it grows, naming each span. Returns how many tokens were rewound."""
    open_span, shown, rewound = "answer", 0, 0
    for step in model.steps(Stream(sampler, rewind=True)):
        for span, text in step.spans:
            if span != open_span:
                open_span = span
                print(f"\n[{span}]")
            print(text, end="", flush=True)
        if sampler.output_length < shown:  # hide_loops would have held this text
            kept = sampler.text[-40:]
            print(
                f"\n[escape: took back {step.rewound} tokens of a loop, and goes on from {kept!r}]"
            )
        shown = sampler.safe_tokens
        rewound += step.rewound
    print()
    return rewound


def generate(
    model: LanguageModel, prompt: str, settings: Settings, seed: int, opening: str = ""
) -> None:
    """`opening` goes at the end of the prompt, where the model's own words begin."""
    chain = Chain(model.vocab, settings)
    for warning in chain.warnings:
        print(f"warning: {warning}", file=sys.stderr)
    sampler = Sampler(chain, seed)
    sampler.accept_prompt(model.encode(prompt, as_chat=model.is_chat, opening=opening))

    print(f"[{' -> '.join([*chain.stages, 'draw'])}; seed {settings.get('seed', seed)}]")
    print(f"> {prompt}\n" if model.is_chat else prompt, opening, sep="", end="", flush=True)
    rewound = stream(model, sampler)
    print(f"[stopped: {sampler.finish}, after {sampler.output_length} tokens]")
    for loop in sampler.loops:
        print(f"[loop: {loop.count} copies of {loop.period} tokens, from token {loop.start}]")
    if sampler.escapes or rewound:
        print(f"[escapes: {len(sampler.escapes)}; tokens rewound: {rewound}]")


def compare_on_a_loop(model: LanguageModel, seed: int) -> None:
    prompt = LOOPING_CHAT_PROMPT if model.is_chat else TEXT_PROMPT
    greedy = {"temperature": 0, "max_tokens": 400}
    print("\n== Greedy decoding, which tends to loop, with nothing against it")
    generate(model, prompt, greedy, seed)
    print(f"\n== The same with {json.dumps(GUARDS)}")
    generate(model, prompt, greedy | GUARDS, seed)
    print("\n== The same inside a thought, which the prompt opens and the loop closes")
    patient = greedy | {"max_tokens": 1500}  # a thought's loop is given longer
    generate(model, prompt, patient | GUARDS | THOUGHTS, seed, "<think>\n")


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
        generate(model, prompt, DEFAULTS | dict(options.set), options.seed)
        if options.prompt is None and not options.set:
            compare_on_a_loop(model, options.seed)
    except SamplerError as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
