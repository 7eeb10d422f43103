"""The two hooks of transformers' decode loop: before it picks the tokens, and after."""

from typing import Any

import numpy
import torch
import transformers

from .._core import sample_batch
from ..edits import Edits
from ..sampler import Sampler
from .call import Call
from .streaming import SafeStreamer


class Guarding:
    """The logits processor for when transformers draws: escapes and forced tokens go first."""

    def __init__(self, samplers: list[Sampler], processors: Any) -> None:
        self._samplers = samplers
        self._processors = processors
        self._edits = Edits()

    def __call__(self, input_ids: Any, logits: Any) -> Any:
        logits = _edited(logits, self._samplers, self._edits)
        return self._processors(input_ids, logits) if self._processors else logits


class Drawing:
    """The logits processor for when the chain draws. It returns rows whose argmax is the token."""

    def __init__(self, samplers: list[Sampler], processors: Any, keeps_scores: bool) -> None:
        self.scores: list[Any] | None = [] if keeps_scores else None
        self._samplers = samplers
        self._processors = processors
        self._is_greedy = samplers[0].chain.settings.get("temperature") == 0

    def __call__(self, input_ids: Any, logits: Any) -> Any:
        if self._processors:
            logits = self._processors(input_ids, logits)
        rows = logits if logits.is_cpu else logits.cpu()
        if self.scores is None or self._is_greedy:
            tokens = sample_batch(self._samplers, rows, skip_finished=True)
            if self.scores is not None:  # as in transformers' own greedy search
                self.scores.append(_edited(logits, self._samplers, Edits()))
        else:
            tokens, scores = self._draw_with_scores(rows)
            self.scores.append(scores.to(logits.device))

        # No wider than they must be, since an argmax over a whole row costs more than the draw.
        marks = numpy.zeros((len(tokens), max(*tokens, 0) + 1), numpy.uint8)
        for row, token in enumerate(tokens):
            marks[row, token] = 1
        chosen = torch.from_numpy(marks)
        return chosen if rows is logits else chosen.to(logits.device)

    def _draw_with_scores(self, rows: Any) -> tuple[list[int], Any]:
        """The scores are the logarithms of the distributions that the tokens were drawn from."""
        tokens = [-1] * len(rows)
        probabilities = torch.ones(rows.shape, dtype=torch.float32, device="cpu")
        for row, sampler in enumerate(self._samplers):
            if not sampler.finish:
                details = sampler.sample_details(rows[row], probabilities=probabilities[row])
                tokens[row] = details.token
        return tokens, probabilities.log_()


def _edited(logits: Any, samplers: list[Sampler], edits: Edits) -> Any:
    edits.clear()
    for row, sampler in enumerate(samplers):
        edits.add(row, sampler)
    if edits:
        logits = logits.clone()  # generate() may keep the model's own
        edits.apply(logits)
    return logits


class Stopping(transformers.StoppingCriteriaList):
    """Accepts each row's token, and ends the rows that have finished.

    It takes the place of generate()'s criteria for length and end tokens, which settings override.
    """

    def __init__(self, call: Call, samplers: list[Sampler], scores: list[Any] | None) -> None:
        settings = samplers[0].chain.settings
        self._samplers = samplers
        self._scores = scores
        self._max_length = call.max_length(settings.get("max_tokens"))
        self._end_tokens = frozenset(() if settings.get("ignore_eos") else call.end_tokens)
        replaced = transformers.MaxLengthCriteria, transformers.EosTokenCriteria
        self._others = transformers.StoppingCriteriaList(
            criterion
            for criterion in call.criteria
            if type(criterion) not in replaced or criterion in call.own_criteria
        )
        self._finished: list[bool] = []
        self._result: Any = None

        # The loop looks through this list for its limit, and pads only if it finds end tokens.
        pad_token = call.config._pad_token_tensor
        super().__init__([transformers.MaxLengthCriteria(self._max_length)])
        if pad_token is not None:
            self.append(transformers.EosTokenCriteria(pad_token))
        self._streamer = None
        if call.streamer is not None:
            self._streamer = SafeStreamer(call.streamer, samplers, int(pad_token or 0))

    def __call__(self, input_ids: Any, scores: Any, **_: Any) -> Any:
        tokens = input_ids.select(1, -1).tolist()
        ended = [input_ids.shape[1] >= self._max_length] * len(tokens)
        if self._others:
            scores = scores if self._scores is None else tuple(self._scores)
            ended = (self._others(input_ids, scores) | ended[0]).tolist()
        for sampler, token, has_ended in zip(self._samplers, tokens, ended, strict=True):
            if not sampler.finish:
                sampler.accept(token)
                if has_ended or token in self._end_tokens:
                    sampler.cut_output()
        if self._streamer:
            self._streamer.update(tokens)

        finished = [sampler.finish is not None for sampler in self._samplers]
        if finished != self._finished:
            self._finished, self._result = finished, torch.tensor(finished, device=input_ids.device)
        return self._result
