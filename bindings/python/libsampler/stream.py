"""A decode step for a server: `Sampler.next`, with log-probabilities and rewinds."""

from typing import Any

from .reports import Step, TokenLogprob
from .sampler import Sampler


class Stream:
    """Draws and accepts tokens, turn after turn. Text is given once, when it is safe to show.

    `logprobs` asks for log-probabilities, with that many alternatives. `rewind` is for an engine
    that can cut its cache: a loop that is being left is then taken out of the history. The setting
    `host_rewinds` turns it on too, and then a banned string is also taken back.
    """

    def __init__(self, sampler: Sampler, *, logprobs: int | None = None, rewind: bool = False):
        self.sampler = sampler
        self._top = logprobs
        self._rewinds = rewind or sampler.chain.settings.get("host_rewinds", False)
        self._unsent: dict[int, TokenLogprob] = {}  # by output index, in order

    def step(self, logits: Any, **row: Any) -> Step:
        """Takes the arguments of Sampler.sample."""
        sampler = self.sampler
        if self._top is None and not self._rewinds:
            return sampler.next(logits, **row)
        if self._top is None:
            token = sampler.sample(logits, **row)
        else:
            token, logprob, top = sampler._sample_raw(logits, top=self._top, **row)
            self._forget_dropped_tokens()
            self._unsent[sampler.output_length] = TokenLogprob(token, logprob, top)
        sampler.accept(token)
        rewound = sampler.rewind_loop() if self._rewinds else 0
        _, spans, finish = sampler._take_text()
        return Step(token, spans, self._settled_logprobs() if self._unsent else (), finish, rewound)

    def cut(self) -> Step:
        """For an engine that cannot go on: finishes the output, and gives the held text."""
        self._forget_dropped_tokens()
        self.sampler.cut_output()
        _, spans, finish = self.sampler._take_text()
        return Step(None, spans, self._settled_logprobs(), finish, 0)

    def _settled_logprobs(self) -> list[TokenLogprob]:
        sampler, settled = self.sampler, []
        safe = sampler.safe_tokens
        while self._unsent and (index := next(iter(self._unsent))) < safe:
            entry = self._unsent.pop(index)
            if not sampler.token_is_cut(index):
                settled.append(entry)
        return settled

    def _forget_dropped_tokens(self) -> None:
        """Those that a rewind or a new turn has taken out of the output."""
        while self._unsent and next(reversed(self._unsent)) >= self.sampler.output_length:
            self._unsent.popitem()

    def __setstate__(self, state: dict[str, Any]) -> None:
        """In a pickle of 0.2.0 the stream knew how much text it had given, and the sampler not."""
        vars(self).update(state)
        if "_offset" in state:
            del vars(self)["_span"], vars(self)["_offset"]
            self.sampler.take_text()
