"""One sequence: its history, its text and its finish."""

from typing import Any

from . import _core
from .reports import Step
from .vocab import Vocab


class Sampler(_core.Sampler):
    """Each method is the C function of the same name, which the header describes."""

    def next(self, logits: Any, **row: Any) -> Step:
        """Draws a token, accepts it, and gives the new safe text. Takes the arguments of sample."""
        token, spans, finish = self._next(logits, **row) if row else self._next(logits)
        return Step(token, spans, (), finish, 0)

    def take_text(self) -> Step:
        """The safe text that no step has given yet, as after accept, speculate or cut_output."""
        _, spans, finish = self._take_text()
        return Step(None, spans, (), finish, 0)

    def token_is_cut(self, index: int) -> bool:
        """Whether a hidden loop or a stop string leaves this output token out of the text."""
        return self.token_is_hidden(index) or (
            self.finish == "stop_string" and self.text_offset(index) == self.text_length
        )

    def clone(self) -> "Sampler":
        clone = type(self).__new__(type(self))
        _core.Sampler.__init__(clone, self)
        vars(clone).update(vars(self))
        return clone

    @classmethod
    def restore(cls, vocab: Vocab, snapshot: bytes) -> "Sampler":
        """A sampler, with a chain of its own, that goes on as the saved one would have."""
        from .chain import Chain  # which imports this module

        sampler = cls.__new__(cls)
        _core.Sampler.__init__(sampler, Chain.__new__(Chain), vocab, bytes(memoryview(snapshot)))
        return sampler

    def __copy__(self) -> "Sampler":
        return self.clone()

    def __deepcopy__(self, memo: object) -> "Sampler":
        return self.clone()

    def __reduce__(self) -> tuple[Any, ...]:
        state = vars(self), self.chain._pickled_state()
        return type(self).restore, (self.chain.vocab, self.snapshot()), state

    def __setstate__(self, state: tuple[dict[str, Any], dict[str, Any]]) -> None:
        vars(self).update(state[0])
        vars(self.chain).update(state[1])
