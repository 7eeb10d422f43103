"""Compares the loop detectors on a corpus of labelled answers."""

import argparse
import gzip
import json
import re
import sys
import time
from array import array
from dataclasses import dataclass
from pathlib import Path

from libsampler import Chain, Detector, Settings, Vocab, token_bytes

SPLITTER = re.compile(r" ?[A-Za-z]{1,8}|\d|\n| ?[^\sA-Za-z\d]{1,2}|[^\S\n]{1,8}")

# A name, the settings, and whether the vocabulary has its bytes.
DETECTORS: list[tuple[str, Settings, bool]] = [
    ("auto", {"loop_detection": "auto"}, True),
    ("auto, ids alone", {"loop_detection": "auto"}, False),
    ("pattern 1..20 x 4", {"loop_detection": "1,20,4"}, False),
    ("pattern 1..20 x 12", {"loop_detection": "1,20,12"}, False),
    ("pattern 1..64 x 3", {"loop_detection": "1,64,3"}, False),
    ("pattern 50..4096 x 4", {"loop_detection": "50,4096,4"}, False),
    ("consecutive 16", {"max_consecutive_tokens": 16}, False),
    ("n-gram 64 x 3", {"ngram_size": 64, "max_ngram_repeats": 3}, False),
]


@dataclass(frozen=True)
class Answer:
    name: str
    is_runaway: bool
    text: str


def read_corpus(path: Path) -> list[Answer]:
    """A folder holds answers.jsonl.gz, or else files of sound text."""
    if (path / "answers.jsonl.gz").is_file():
        path /= "answers.jsonl.gz"
    if path.is_dir():
        files = sorted(file for file in path.rglob("*") if file.is_file())
        return [Answer(str(file), False, file.read_text(errors="replace")) for file in files]
    data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    answers = []
    for number, line in enumerate(data.splitlines(), 1):
        record = json.loads(line)
        if not isinstance(record, dict) or not isinstance(record.get("text"), str):
            raise ValueError(f"line {number} has no text")
        if record.get("label") not in ("runaway", "sound"):
            raise ValueError(f"line {number} is labelled neither runaway nor sound")
        answers.append(Answer(f"line {number}", record["label"] == "runaway", record["text"]))
    return answers


def tokenize(name: str, answers: list[Answer]) -> tuple[list[list[int]], list[bytes]]:
    """Each answer's ids, and each id's bytes."""
    if name == "splitter":
        ids = {"": 0}
        pieces = (SPLITTER.findall(answer.text) for answer in answers)
        outputs = [[ids.setdefault(piece, len(ids)) for piece in own] for own in pieces]
        return outputs, [piece.encode(errors="replace") for piece in ids]

    from tokenizers import Tokenizer  # the splitter needs no package

    tokenizer = Tokenizer.from_pretrained(name)
    encoded = (tokenizer.encode(answer.text, add_special_tokens=False) for answer in answers)
    return [encoding.ids for encoding in encoded], token_bytes(tokenizer)


def scan(detector: Detector, outputs: list[list[int]]) -> tuple[list[int], float]:
    """Where each output was cut, or 0, and the nanoseconds for each token read, calls included."""
    arrays = [array("i", output) for output in outputs]
    start = time.thread_time_ns()
    loops = [detector.scan(tokens) for tokens in arrays]
    elapsed = time.thread_time_ns() - start
    cuts = [loop.found_at if loop else 0 for loop in loops]
    read = sum(cut or len(output) for cut, output in zip(cuts, outputs, strict=True))
    return cuts, elapsed / max(read, 1)


def share(part: int, whole: int, digits: int) -> str:
    return f"{part / whole:.{digits}%}" if whole else "-"


def compare(tokenizer: str, answers: list[Answer], *, list_errors: bool) -> None:
    outputs, pieces = tokenize(tokenizer, answers)
    runaway = [index for index, answer in enumerate(answers) if answer.is_runaway]
    sound = [index for index, answer in enumerate(answers) if not answer.is_runaway]
    print(f"\n{tokenizer}: {len(runaway)} runaway answers, {len(sound)} sound\n")
    print("| detector | runaway caught | sound cut | runaway tokens saved | ns per token |")
    print("|---" * 5 + "|")
    errors = []
    for name, settings, has_bytes in DETECTORS:
        vocab = Vocab(len(pieces), pieces=pieces if has_bytes else None)
        cuts, nanos = scan(Detector(Chain(vocab, settings)), outputs)
        caught = [index for index in runaway if cuts[index]]
        wronged = [index for index in sound if cuts[index]]
        saved = sum(len(outputs[index]) - cuts[index] for index in caught)
        print(
            f"| {name} | {share(len(caught), len(runaway), 1)} ({len(caught)}) "
            f"| {share(len(wronged), len(sound), 2)} ({len(wronged)}) "
            f"| {share(saved, sum(len(outputs[index]) for index in runaway), 1)} | {nanos:.0f} |"
        )
        if list_errors and name == "auto":
            errors += [f"auto misses {answers[i].name}" for i in runaway if not cuts[i]]
            errors += [f"auto cuts {answers[i].name} at token {cuts[i]}" for i in wronged]
    for error in errors:
        print(error)


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/loops/run", description=__doc__)
    parser.add_argument(
        "corpus",
        type=Path,
        help='JSON lines, gzipped or not, of {"label": "runaway" or "sound", "text": ...}; '
        "or a folder of files, each a sound text",
    )
    parser.add_argument(
        "--tokenizer",
        action="append",
        help="splitter, or a model on the hub; may be repeated (default: splitter and GPT-2's)",
    )
    parser.add_argument("--errors", action="store_true", help="list auto's misses and false cuts")
    options = parser.parse_args()
    try:
        answers = read_corpus(options.corpus)
    except (OSError, EOFError, ValueError) as error:
        sys.exit(f"error: cannot read {options.corpus}: {error}")
    if not answers:
        sys.exit(f"error: {options.corpus} holds no answers")
    for tokenizer in options.tokenizer or ["splitter", "openai-community/gpt2"]:
        compare(tokenizer, answers, list_errors=options.errors)


if __name__ == "__main__":
    main()
