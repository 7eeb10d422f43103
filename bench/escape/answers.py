"""Generates answers, drawing every token through the library, and keeps them on disk."""

import dataclasses
import hashlib
import itertools
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from engine import Engine, Feed
from libsampler import Chain, Sampler, Settings, Vocab
from tqdm import tqdm

DRAFT_CONTEXT, DRAFT_TOKENS = 32, 12


@dataclass
class Answer:
    tokens: list[int] = field(default_factory=list)
    logprobs: list[float] = field(default_factory=list)  # the model's own, one a token
    spent: int = 0  # tokens drawn, those taken back too
    finish: str = ""
    escapes: list[int] = field(default_factory=list)  # where the output went on after each

    def truncate(self, length: int) -> None:
        del self.tokens[length:], self.logprobs[length:]


@dataclass
class Job:
    prompt: list[int]
    settings: Settings

    # The answer with detection off. Until a detector fires, its tokens are taken and not redrawn.
    baseline: Answer | None = None

    @property
    def key(self) -> str:
        text = json.dumps([self.prompt, self.settings], sort_keys=True)
        return hashlib.sha256(text.encode()).hexdigest()


def guess_repeat(tokens: list[int]) -> list[int]:
    """What followed the last tokens before. It only saves time: a loop takes fewer model steps."""
    context = tokens[-DRAFT_CONTEXT:]
    for end in range(len(tokens) - 1, DRAFT_CONTEXT - 1, -1):
        if tokens[end - 1] == tokens[-1] and tokens[end - DRAFT_CONTEXT : end] == context:
            return (tokens[end:] * DRAFT_TOKENS)[:DRAFT_TOKENS]
    return []


class Run:
    """One job under way."""

    def __init__(self, job: Job, vocab: Vocab) -> None:
        self.job, self.answer, self.cached = job, Answer(), 0
        self.draft: list[int] = []
        self.sampler = Sampler(Chain(vocab, job.settings))
        self.sampler.accept_prompt(job.prompt)
        if job.baseline is not None:
            for token, logprob in zip(job.baseline.tokens, job.baseline.logprobs, strict=True):
                if self.sampler.finish or self.sampler.escapes:
                    break
                self.accept(token, logprob)

    def accept(self, token: int, logprob: float) -> None:
        self.sampler.accept(token)
        self.answer.tokens.append(token)
        self.answer.logprobs.append(logprob)
        self.answer.spent += 1
        if self.job.settings.get("host_rewinds") and self.sampler.rewind_loop():
            self.answer.truncate(self.sampler.output_length)

    @property
    def history(self) -> list[int]:
        return self.job.prompt + self.answer.tokens

    def shared_with(self, other: "Run") -> int:
        """How many tokens of the other's cache hold for this run too."""
        pairs = zip(self.history, other.history[: other.cached], strict=False)
        return sum(1 for _ in itertools.takewhile(lambda pair: pair[0] == pair[1], pairs))

    def feed(self, slot: int) -> Feed:
        history = self.history
        start, self.cached = min(self.cached, len(history) - 1), len(history)
        self.draft = guess_repeat(self.answer.tokens)
        return Feed(slot, start, history[start:] + self.draft, len(self.draft) + 1)

    def draw(self, rows: Any) -> int:
        """Draws from each row for as long as the draft proves right, and returns how many."""
        spent, length = self.answer.spent, len(self.answer.tokens)
        for index, row in enumerate(rows):
            if self.sampler.finish or self.answer.tokens[length:] != self.draft[:index]:
                break
            self.cached = len(self.job.prompt) + length + index
            details = self.sampler.sample_details(row)
            self.accept(details.token, details.raw_logprob)
        return self.answer.spent - spent

    def result(self) -> Answer:
        self.answer.finish = self.sampler.finish or ""
        if self.job.baseline is not None:
            self.answer.escapes = [escape.resumed_at for escape in self.sampler.escapes]
        return self.answer


class Generator:
    def __init__(self, engine: Engine, vocab: Vocab, store: Path) -> None:
        self.engine, self.vocab, self.store = engine, vocab, store

    def answers(self, jobs: list[Job], title: str, *, afresh: bool = False) -> list[Answer]:
        """Generates those that are not in the store. The others too, with `afresh`."""
        known = {} if afresh else self._stored()
        self._generate([job for job in jobs if job.key not in known], title)
        known = self._stored()
        return [known[job.key] for job in jobs]

    def _stored(self) -> dict[str, Answer]:
        lines = self.store.read_text().splitlines() if self.store.exists() else []
        return {key: Answer(**fields) for key, fields in map(json.loads, lines)}

    def _save(self, run: Run) -> None:
        self.store.parent.mkdir(parents=True, exist_ok=True)
        with self.store.open("a") as store:
            store.write(json.dumps([run.job.key, dataclasses.asdict(run.result())]) + "\n")

    def _generate(self, jobs: list[Job], title: str) -> None:
        waiting = jobs[::-1]
        running: dict[int, Run] = {}
        with tqdm(total=len(jobs), desc=title, unit="answer", disable=not jobs) as progress:
            drawn = 0
            while waiting or running:
                for slot in range(self.engine.slots):
                    if waiting and slot not in running:
                        running[slot] = Run(waiting.pop(), self.vocab)
                drawn += self._step(running)
                progress.set_postfix_str(f"{drawn} tokens", refresh=False)
                for slot in [slot for slot, run in running.items() if run.sampler.finish]:
                    self._save(running.pop(slot))
                    progress.update()

    def _borrow_cache(self, slot: int, running: dict[int, Run]) -> bool:
        """Returns whether it found another run of the same prompt."""
        run = running[slot]
        length, source = max((run.shared_with(other), at) for at, other in running.items())
        if length > 0:
            self.engine.copy(source, slot, length)
        run.cached = length
        return length >= len(run.job.prompt)

    def _step(self, running: dict[int, Run]) -> int:
        live: dict[int, Run] = {}
        starting: list[list[int]] = []
        for slot, run in running.items():
            if run.sampler.finish or (run.cached == 0 and run.job.prompt in starting):
                continue  # the latter takes that run's cache in the next step
            if run.cached == 0:
                starting += [] if self._borrow_cache(slot, running) else [run.job.prompt]
            live[slot] = run
        feeds = [run.feed(slot) for slot, run in live.items()]
        rows = self.engine.step(feeds) if feeds else []
        return sum(run.draw(own) for run, own in zip(live.values(), rows, strict=True))
