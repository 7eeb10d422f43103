"""Compares the ways to deal with repetition, on real models."""

import argparse
from pathlib import Path

from answers import Answer, Generator
from engine import Engine
from language_model import LanguageModel
from scores import Result, print_table
from trials import PREVENTIONS, REACTIONS, Trial, make_trials

CACHE = Path(__file__).resolve().parents[2] / ".cache" / "escape"
BATCH = 80
CONTEXT = 704


def answer_all(
    generator: Generator, trials: list[Trial], name: str, options: argparse.Namespace
) -> dict[str, list[Answer]]:
    methods = ["nothing"] if options.detectors_only else list(PREVENTIONS)
    jobs = [trial.job(PREVENTIONS[method]) for trial in trials for method in methods]
    made = generator.answers(jobs, f"{name}, without a detector")
    answers = {method: made[at :: len(methods)] for at, method in enumerate(methods)}
    jobs = [
        trial.job(method, rewinds, baseline)
        for trial, baseline in zip(trials, answers["nothing"], strict=True)
        for method, rewinds in REACTIONS.values()
    ]
    made = generator.answers(jobs, f"{name}, with one", afresh=options.redo)
    return answers | {method: made[at :: len(REACTIONS)] for at, method in enumerate(REACTIONS)}


def run_model(name: str, options: argparse.Namespace) -> dict[str, list[Result]]:
    model = LanguageModel(name)
    trials = make_trials(model, options.half, options.prompts, full=options.full)
    store = options.cache / f"{name.replace('/', '--')}.jsonl"
    generator = Generator(Engine(model.network, BATCH, CONTEXT), model.vocab, store)
    return {
        method: [
            Result(trial, answer, b"".join(map(model.vocab.piece, answer.tokens)))
            for trial, answer in zip(trials, answers, strict=True)
        ]
        for method, answers in answer_all(generator, trials, name, options).items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/escape/run", description=__doc__)
    parser.add_argument("--model", action="append", help="may be repeated (default: both)")
    parser.add_argument("--half", choices=["reported", "tuning"], default="reported")
    parser.add_argument("--full", action="store_true", help="every prompt at both temperatures")
    parser.add_argument("--prompts", type=int, default=40, help="how many of the open prompts")
    parser.add_argument("--detectors-only", action="store_true", help="leave out the penalties")
    parser.add_argument("--cache", type=Path, default=CACHE, help="where answers are kept")
    parser.add_argument("--redo", action="store_true", help="generate stop and escape again")
    options = parser.parse_args()

    together: dict[str, list[Result]] = {}
    for name in options.model or ["gpt2", "smollm2-135m-instruct"]:
        results = run_model(name, options)
        print_table(name, results)
        for method, own in results.items():
            together.setdefault(method, []).extend(own)
    for temperature in sorted({result.trial.temperature for result in together["nothing"]}):
        chosen = {
            method: [result for result in own if result.trial.temperature == temperature]
            for method, own in together.items()
        }
        print_table(f"all models at temperature {temperature}", chosen)


if __name__ == "__main__":
    main()
