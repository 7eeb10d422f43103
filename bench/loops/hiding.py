"""Measures what hide_loops costs the reader of a sound output, and spares that of a runaway."""

import argparse
import sys
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from libsampler import Chain, Sampler, Vocab
from quality import read_corpus, tokenize

SETTINGS = {"loop_detection": "auto", "hide_loops": True}
LATE_TOKENS = 16
MOST_COPIES, MOST_TOKENS = 3, 12


@dataclass
class Tally:
    tokens: int = 0  # of sound outputs
    late: int = 0
    lost: int = 0  # sound outputs that were not cut, and still lack text
    cut: int = 0  # runaways
    shown_too_often: int = 0


def stream(sampler: Sampler, output: list[int]) -> int:
    """Accepts the output until it is cut, and returns how many of its tokens came late."""
    late = safe = length = 0
    for length, token in enumerate(output, 1):
        sampler.accept(token)
        if sampler.finish:
            return late
        now_safe = sampler.safe_tokens
        late += max(0, min(now_safe, length - LATE_TOKENS - 1) - safe)
        safe = now_safe
    sampler.cut_output()
    return late + max(0, length - LATE_TOKENS - 1 - safe)


def shows_too_often(sampler: Sampler) -> bool:
    """Counts the loop's last round all through what was shown, so across its slips too."""
    period = sampler.loops[-1].loop.period
    output = sampler.output
    shown = [token for at, token in enumerate(output) if not sampler.token_is_hidden(at)]
    copies = "".join(map(chr, shown)).count("".join(map(chr, output[-period:])))
    return copies > MOST_COPIES and copies * period > MOST_TOKENS


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/loops/run --hiding", description=__doc__)
    parser.add_argument("corpus", type=Path, nargs="+", help="as for the detectors")
    parser.add_argument("--tokenizer", default="splitter", help="or a model on the hub")
    options = parser.parse_args()
    try:
        given = [one for path in options.corpus for one in read_corpus(path)]
    except (OSError, EOFError, ValueError) as error:
        sys.exit(f"error: cannot read the corpus: {error}")
    given = [one for one in given if not one.is_repetitive_pick]
    tokens = tokenize(options.tokenizer, given)
    chain = Chain(Vocab(len(tokens.pieces), pieces=tokens.pieces), SETTINGS)

    tallies = defaultdict[str, Tally](Tally)
    for one, prompt, output in zip(given, tokens.prompts, tokens.outputs, strict=True):
        sampler = Sampler(chain)
        sampler.accept_prompt(prompt)
        late, tally = stream(sampler, output), tallies[f"{one.corpus}: {one.domain}"]
        if one.is_runaway and sampler.finish == "loop":
            tally.cut += 1
            tally.shown_too_often += shows_too_often(sampler)
        elif not one.is_runaway and sampler.finish != "loop":
            tally.tokens += len(output)
            tally.late += late
            tally.lost += sampler.read_text() != b"".join(tokens.pieces[at] for at in output)

    print(
        f"| outputs | sound tokens | over {LATE_TOKENS} tokens late | sound outputs lacking text"
        f" | runaways cut | with over {MOST_COPIES} copies shown |\n{'|---' * 6}|"
    )
    for name, tally in sorted(tallies.items()):
        print(
            f"| {name} | {tally.tokens} | {tally.late / max(tally.tokens, 1):.2%} | {tally.lost}"
            f" | {tally.cut} | {tally.shown_too_often} |"
        )


if __name__ == "__main__":
    main()
