"""A LogitsProcessor and a StoppingCriteria for one call to generate(). `Sampling` does more.

sampling = BatchSampling(chain, inputs["attention_mask"], seed=1)
model.generate(**inputs, **sampling.arguments, max_new_tokens=200)
for sampler in sampling.close():
    print(sampler.text, sampler.finish)
"""

from typing import Any

import torch
from transformers import (
    LogitsProcessor,
    LogitsProcessorList,
    StoppingCriteria,
    StoppingCriteriaList,
)

from ..chain import Chain
from ..sampler import Sampler


class BatchSampling:
    """The samplers of one call to generate(). Row i has the seed `seed + i`.

    `attention_mask` tells the prompts from their padding. Leave it out for an encoder-decoder
    model, whose decoder never sees the prompt.
    """

    def __init__(self, chain: Chain, attention_mask: Any = None, seed: int = 0) -> None:
        self.samplers: list[Sampler] = []
        self._chain = chain
        self._attention_mask = attention_mask
        self._seed = seed
        self._seen: Any = None
        self._drawn: dict[int, int] = {}

    @property
    def arguments(self) -> dict[str, Any]:
        """For generate(). The penalty turns off one that the model's own defaults may apply."""
        return {
            "logits_processor": LogitsProcessorList([SamplerLogitsProcessor(self)]),
            "stopping_criteria": StoppingCriteriaList([SamplerStoppingCriteria(self)]),
            "repetition_penalty": 1.0,
        }

    def close(self) -> list[Sampler]:
        """Finishes the rows that generate() ended on its own, which releases their last text."""
        for sampler in self.samplers:
            sampler.cut_output()
        return self.samplers

    def draw(self, scores: Any) -> dict[int, int]:
        """A token for each unfinished row."""
        rows = scores.detach().float().cpu().contiguous().numpy()
        self._drawn = {
            row: sampler.sample(rows[row])
            for row, sampler in enumerate(self.samplers)
            if not sampler.finish
        }
        return self._drawn

    def follow(self, input_ids: Any) -> None:
        """Brings the samplers up to date with what generate() holds."""
        if self._seen is None:
            self._accept_prompts(input_ids)
        elif torch.equal(input_ids[:, :-1], self._seen):
            self._accept_last(input_ids[:, -1].tolist())
        elif not torch.equal(input_ids, self._seen):
            raise ValueError(
                "the rows did not grow by one token: a BatchSampling serves one call to "
                "generate(), without beam search or an assistant model"
            )
        self._seen = input_ids.clone()

    def _accept_prompts(self, input_ids: Any) -> None:
        mask = self._attention_mask
        mask = torch.ones_like(input_ids) if mask is None else mask.to(input_ids.device)
        mask = mask.repeat_interleave(len(input_ids) // len(mask), 0)  # num_return_sequences
        if mask.shape != input_ids.shape:
            raise ValueError(f"attention_mask does not fit prompts of {tuple(input_ids.shape)}")
        for row, ids in enumerate(input_ids):
            sampler = Sampler(self._chain, (self._seed + row) % 2**64)
            sampler.accept_prompt(ids[mask[row].bool()].tolist())
            self.samplers.append(sampler)

    def _accept_last(self, tokens: list[int]) -> None:
        for row, drawn in self._drawn.items():
            if tokens[row] == drawn:
                self.samplers[row].accept(drawn)
            else:  # padding: a rule of generate()'s own has ended this row
                self.samplers[row].cut_output()


class SamplerLogitsProcessor(LogitsProcessor):
    """Draws each row's token and bans the rest, so generate() takes it, sampling or greedy."""

    def __init__(self, sampling: BatchSampling) -> None:
        self._sampling = sampling

    def __call__(self, input_ids: Any, scores: Any) -> Any:
        self._sampling.follow(input_ids)
        chosen = scores.clone()
        for row, token in self._sampling.draw(scores).items():
            chosen[row] = -torch.inf
            chosen[row, token] = 0.0
        return chosen


class SamplerStoppingCriteria(StoppingCriteria):
    """Ends each row when its sampler finishes: end token, stop string, length or loop."""

    def __init__(self, sampling: BatchSampling) -> None:
        self._sampling = sampling

    def __call__(self, input_ids: Any, scores: Any, **_: Any) -> Any:
        self._sampling.follow(input_ids)
        finished = [sampler.finish is not None for sampler in self._sampling.samplers]
        return torch.tensor(finished, device=input_ids.device)
