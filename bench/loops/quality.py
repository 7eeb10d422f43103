"""Compares the loop detectors on labelled outputs, each with its prompt."""

import argparse
import json
import sys
import time
from array import array
from dataclasses import dataclass
from pathlib import Path

from figures import Figures, summarize
from libsampler import Chain, Detector, Settings, Vocab, token_bytes
from samples import SPLITTER, Sample, from_templates, read

# A name, the settings, and whether the vocabulary has its bytes.
DETECTORS: list[tuple[str, Settings, bool]] = [
    ("auto", {"loop_detection": "auto"}, True),
    ("auto, ids alone", {"loop_detection": "auto"}, False),
    ("vLLM's rule", {"loop_detection": "1,20,4"}, False),
]


@dataclass(frozen=True)
class Tokenized:
    prompts: list[list[int]]
    outputs: list[list[int]]
    pieces: list[bytes]


def read_corpus(path: Path) -> list[Sample]:
    if path.suffix == ".toml":
        return list(from_templates(path))
    if not path.is_dir():
        return list(read(path))
    files = sorted(file for file in path.rglob("*") if file.is_file())
    return [
        Sample(path.name, str(file), path.name, False, "", file.read_text(errors="replace"))
        for file in files
    ]


def tokenize(name: str, given: list[Sample]) -> Tokenized:
    texts = [one.prompt for one in given] + [one.text for one in given]
    if name == "splitter":
        known = {"": 0}
        ids = [[known.setdefault(x, len(known)) for x in SPLITTER.findall(text)] for text in texts]
        pieces = [piece.encode(errors="replace") for piece in known]
    else:
        from tokenizers import Tokenizer  # the splitter needs no package

        tokenizer = Tokenizer.from_pretrained(name)
        ids = [tokenizer.encode(text, add_special_tokens=False).ids for text in texts]
        pieces = token_bytes(tokenizer)
    return Tokenized(ids[: len(given)], ids[len(given) :], pieces)


def scan(detector: Detector, tokens: Tokenized) -> tuple[list[float | None], float]:
    """The share of each output that was left where it was cut, and the nanoseconds a token."""
    shares, elapsed = [], 0
    for prompt, output in zip(tokens.prompts, tokens.outputs, strict=True):
        detector.set_prompt(prompt)
        ids = array("i", output)
        start = time.thread_time_ns()
        loop = detector.scan(ids)
        elapsed += time.thread_time_ns() - start
        shares.append(1 - loop.found_at / len(output) if loop else None)
    return shares, elapsed / max(sum(map(len, tokens.outputs)), 1)


def compare(
    tokenizer: str, given: list[Sample], list_errors: bool
) -> dict[str, dict[str, Figures]]:
    tokens, figures = tokenize(tokenizer, given), {}
    for name, settings, has_bytes in DETECTORS:
        vocab = Vocab(len(tokens.pieces), pieces=tokens.pieces if has_bytes else None)
        shares, nanos = scan(Detector(Chain(vocab, settings)), tokens)
        title, results = f"{name}, {tokenizer}", list(zip(given, shares, strict=True))
        figures[title] = summarize(title, results)
        print(f"\n{nanos:.0f} ns an output token, reading the prompts included")
        for number, (one, left) in enumerate(results, 1):
            if list_errors and name == "auto" and one.is_runaway == (left is None):
                print(
                    f"auto {'misses' if one.is_runaway else 'cuts'} output {number}: {one.source}"
                )
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/loops/run", description=__doc__)
    parser.add_argument(
        "corpus",
        type=Path,
        nargs="+",
        help='JSON lines, gzipped or not, of {"label": "runaway" or "sound", "prompt": ..., '
        '"text": ...}; a TOML file of templates; or a folder of files, each a sound text',
    )
    parser.add_argument(
        "--tokenizer",
        action="append",
        help="splitter, or a model on the hub; may be repeated (default: splitter and GPT-2's)",
    )
    parser.add_argument("--errors", action="store_true", help="list auto's misses and false cuts")
    parser.add_argument("--json", type=Path, metavar="FILE", help="write the figures there too")
    options = parser.parse_args()
    try:
        given = [one for path in options.corpus for one in read_corpus(path)]
    except (OSError, EOFError, ValueError) as error:
        sys.exit(f"error: cannot read the corpus: {error}")
    if not given:
        sys.exit("error: the corpus holds no outputs")
    figures: dict[str, dict[str, Figures]] = {}
    for tokenizer in options.tokenizer or ["splitter", "openai-community/gpt2"]:
        figures |= compare(tokenizer, given, options.errors)
    if options.json:
        options.json.write_text(json.dumps(figures, indent=1) + "\n")


if __name__ == "__main__":
    main()
