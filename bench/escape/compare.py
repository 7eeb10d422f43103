"""Compares the ways to deal with repetition, on real models."""

import argparse
from pathlib import Path

from answers import Answer, Generator
from engine import Engine
from language_model import LanguageModel
from scores import Result, print_table
from trials import PREVENTIONS, REACTIONS, Trial, make_trials

CACHE = Path(__file__).resolve().parents[2] / ".cache" / "escape"
MODELS = ["HuggingFaceTB/SmolLM2-135M-Instruct", "HuggingFaceTB/SmolLM2-360M-Instruct"]
BATCH = 80
CONTEXT = 704


def answer_all(
    generator: Generator, trials: list[Trial], name: str, options: argparse.Namespace
) -> dict[str, list[Answer]]:
    methods = ["nothing", *(method for method in options.method if method in PREVENTIONS)]
    jobs = [trial.job(PREVENTIONS.get(method, {})) for trial in trials for method in methods]
    made = generator.answers(jobs, f"{name}, without a detector")
    answers = {method: made[at :: len(methods)] for at, method in enumerate(methods)}
    methods = [method for method in options.method if method in REACTIONS]
    jobs = [
        trial.job(REACTIONS[method], baseline)
        for trial, baseline in zip(trials, answers["nothing"], strict=True)
        for method in methods
    ]
    made = generator.answers(jobs, f"{name}, with one", afresh=options.redo)
    return answers | {method: made[at :: len(methods)] for at, method in enumerate(methods)}


def run_model(name: str, options: argparse.Namespace) -> dict[str, list[Result]]:
    model = LanguageModel(name)
    trials = make_trials(model, options.prompts, options.kind, full=options.full)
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
    kinds = ["open", "Polish", "checkable", "copy"]
    parser.add_argument("--model", nargs="+", default=MODELS)
    parser.add_argument(
        "--method", nargs="+", choices=[*REACTIONS, *PREVENTIONS], default=REACTIONS
    )
    parser.add_argument("--kind", nargs="+", choices=kinds, default=kinds, help="of the prompts")
    parser.add_argument("--prompts", choices=["reported", "tuning"], default="reported")
    parser.add_argument("--full", action="store_true", help="every prompt at both temperatures")
    parser.add_argument("--cache", type=Path, default=CACHE, help="where answers are kept")
    parser.add_argument("--redo", action="store_true", help="generate stop and escape again")
    options = parser.parse_args()

    together: dict[str, list[Result]] = {}
    for name in options.model:
        results = run_model(name, options)
        print_table(name, results)
        for method, own in results.items():
            together.setdefault(method, []).extend(own)
    if len(options.model) > 1:
        print_table("all models", together)


if __name__ == "__main__":
    main()
