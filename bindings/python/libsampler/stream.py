"""A decode step for a server: what is new to send after each token."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from .sampler import Sampler


@dataclass(slots=True)
class TokenLogprob:
    """A token of the text, in the model's own row. `top` pairs ids with log-probabilities."""

    token: int
    logprob: float
    top: list[tuple[int, float]]


@dataclass(slots=True)
class Step:
    token: int | None  # the one that was drawn, which a rewind may have taken back
    spans: list[tuple[str, str]]  # new safe text, each with answer, reasoning or tool_call
    logprobs: Sequence[TokenLogprob]  # of the tokens that this text completes
    finish: str | None
    rewound: int  # how many tokens were taken back; the next row must follow `sampler.history`

    @property
    def text(self) -> str:
        """What is new of the answer."""
        return "".join(text for kind, text in self.spans if kind == "answer")


class Stream:
    """Draws and accepts one turn's tokens. Text is given once, when it is safe to show.

    `logprobs` asks for log-probabilities, with that many alternatives. `rewind` is for an engine
    that can cut its cache: a loop that is being left is then taken out of the history.
    """

    def __init__(self, sampler: Sampler, *, logprobs: int | None = None, rewind: bool = False):
        self.sampler = sampler
        self._top = logprobs
        self._rewinds = rewind
        self._span = self._offset = 0
        self._unsent: dict[int, TokenLogprob] = {}  # by output index, in order

    def step(self, logits: Any, **row: Any) -> Step:
        """Takes the arguments of Sampler.sample."""
        sampler = self.sampler
        if self._top is None:
            token = sampler.sample(logits, **row) if row else sampler.sample(logits)
            sampler.accept(token)
        else:
            token, logprob, top = sampler._sample_raw(logits, top=self._top, **row)
            sampler.accept(token)
            self._unsent[sampler.output_length - 1] = TokenLogprob(token, logprob, top)
        rewound = sampler.rewind_loop() if self._rewinds else 0
        spans, self._span, self._offset = sampler._read_spans(self._span, self._offset)
        logprobs = self._settled_logprobs() if self._unsent else ()
        if rewound:
            self._follow_rewind()
        return Step(token, spans, logprobs, sampler.finish, rewound)

    def cut(self) -> Step:
        """For an engine that cannot go on: finishes with `length`, and gives the held text."""
        self.sampler.cut_output()
        spans, self._span, self._offset = self.sampler._read_spans(self._span, self._offset)
        return Step(None, spans, self._settled_logprobs(), self.sampler.finish, 0)

    def _settled_logprobs(self) -> list[TokenLogprob]:
        sampler, settled = self.sampler, []
        safe = sampler.safe_tokens
        while self._unsent and (index := next(iter(self._unsent))) < safe:
            entry = self._unsent.pop(index)
            if not sampler.token_is_cut(index):
                settled.append(entry)
        return settled

    def _follow_rewind(self) -> None:
        sampler = self.sampler
        self._unsent = {i: entry for i, entry in self._unsent.items() if i < sampler.output_length}
        # Without hide_loops, the rewind may have taken text that was sent.
        self._span = sampler.span_count - 1
        self._offset = len(sampler.read_span(self._span))
