"""The decode loop of `Sampling`.

It works on one column of the batch at a time: the first that some unfinished row still lacks. So
after a rewind the cache is cut to that row's length, and the rows ahead are fed their own tokens
again until it has caught up. A draft only means that the logits of the next few columns come from
one pass. They are used for as long as the tokens drawn are those that were guessed.

    row 0   a b c d e f
    row 1   g h              row 1 was rewound to 2 tokens, so columns 2 to 5 draw for it alone
"""

import time
from typing import Any

import torch
from transformers import generation

from .._core import sample_batch
from ..edits import Edits
from ..sampler import Sampler
from .cache import keep_past
from .call import Call
from .drafter import Drafter
from .method import edited
from .network import Network
from .outputs import Outputs, mixed, padded


class Decoding:
    def __init__(self, call: Call, samplers: list[Sampler], *, rewinds: bool) -> None:
        self._call = call
        self._samplers = samplers
        self._rewinds = rewinds
        self._outputs = Outputs(call, samplers, rewinds=rewinds)
        self._is_greedy = samplers[0].chain.settings.get("temperature") == 0
        self._ids = call.input_ids
        self._records: dict[str, list[Any]] = {name: [] for name in call.step_fields}

    def run(self, drafter: Drafter | None) -> Any:
        call, network = self._call, Network(self._call)
        goes_back = self._rewinds or drafter is not None
        if goes_back:
            keep_past(network.cache, True)
        try:
            while (step := self._next_step()) is not None:
                self._pass(network, step, drafter if step > 0 else None)
            # Each process of a sharded model must run as many passes as the others.
            while call.model._has_unfinished_sequences(True, call.synced_gpus, self._ids.device):
                network.logits(self._ids_before(self._step_count + 1), 1)
            self._ids_before(max(len(row.tokens) for row in self._outputs.rows))
            if goes_back:
                network.settle(self._ids)
            return self._outputs.shown(self._result(network))
        finally:
            if goes_back:
                keep_past(network.cache, False)

    @property
    def _step_count(self) -> int:
        return int(self._ids.shape[1] - self._call.input_ids.shape[1])

    def _next_step(self) -> int | None:
        lengths = [len(row.tokens) for row in self._outputs.rows if not row.sampler.finish]
        return min(lengths, default=None)

    def _ids_before(self, step: int) -> Any:
        """Cuts or extends the ids to that many columns of output."""
        missing = range(self._step_count, step)
        if missing:
            rows, pad = self._outputs.rows, self._outputs.pad_token
            columns = [[padded(row.tokens, index, pad) for index in missing] for row in rows]
            self._ids = torch.cat([self._ids, self._ids.new_tensor(columns)], 1)
        elif step < self._step_count:
            self._ids = self._ids[:, : self._call.input_ids.shape[1] + step]
        return self._ids

    def _pass(self, network: Network, step: int, drafter: Drafter | None) -> None:
        call, ids = self._call, self._ids_before(step)
        call.model._has_unfinished_sequences(False, call.synced_gpus, ids.device)
        draft: list[int] = []
        if drafter is not None:
            draft = drafter.propose(self._samplers[0], self._outputs.max_length - ids.shape[1] - 1)
        if draft:
            ids = torch.cat([ids, ids.new_tensor([draft])], 1)
        start = time.perf_counter()
        logits = network.logits(ids, len(draft) + 1)
        if drafter is not None:
            logits[0, 0, 0].item()  # waits for the device
            drafter.note_pass(len(draft), time.perf_counter() - start)

        for index, guess in enumerate([*draft, None]):
            tokens = self._draw_column(logits[:, index], network.result)
            if tokens[0] != guess or self._next_step() != step + index + 1:
                break

    def _draw_column(self, raw_logits: Any, result: Any) -> list[int]:
        step, outputs = self._step_count, self._outputs
        logits = raw_logits
        if self._call.processors:
            own = raw_logits.clone() if "logits" in self._records else raw_logits
            logits = self._call.processors(self._ids, own)
        waiting = [index for index, row in enumerate(outputs.rows) if row.awaits(step)]
        drawn, scores = self._draw(waiting, logits)
        tokens = [padded(row.tokens, step, outputs.pad_token) for row in outputs.rows]
        for index, token in zip(waiting, drawn, strict=True):
            tokens[index] = token

        for name, records in self._records.items():
            record = {"scores": scores, "logits": raw_logits}.get(name, result.get(name))
            if step == len(records):
                records.append(record)
            elif step > 0 or name == "scores":  # the prompt's own pass is not run again
                rows = range(len(tokens))
                records[step] = mixed([record if i in waiting else records[step] for i in rows])
        self._ids = torch.cat([self._ids, self._ids.new_tensor(tokens)[:, None]], 1)
        kept_scores = self._records.get("scores")
        outputs.accept(self._ids, kept_scores and tuple(kept_scores[: step + 1]))
        return tokens

    def _draw(self, waiting: list[int], logits: Any) -> tuple[list[int], Any]:
        """The tokens of these rows, and every row's scores if they are wanted."""
        samplers, rows = self._samplers, logits.cpu()
        if "scores" in self._records and not self._is_greedy:
            # They are the logarithms of the distributions that the tokens are drawn from.
            shares = torch.ones(rows.shape, dtype=torch.float32, device="cpu")
            draws = [samplers[i].sample_details(rows[i], probabilities=shares[i]) for i in waiting]
            return [draw.token for draw in draws], shares.log_().to(logits.device)
        if len(waiting) == len(samplers):
            tokens = sample_batch(samplers, rows)
        else:
            tokens = [samplers[index].sample(rows[index]) for index in waiting]
        # As in transformers' own greedy search, they are the logits after bans and penalties.
        return tokens, edited(logits, samplers, Edits()) if "scores" in self._records else None

    def _result(self, network: Network) -> Any:
        call = self._call
        if not call.config.return_dict_in_generate:
            return self._ids
        fields = {name: tuple(each[: self._step_count]) for name, each in self._records.items()}
        fields |= {"sequences": self._ids, "cache": network.cache}
        if not call.model.config.is_encoder_decoder:
            return generation.GenerateDecoderOnlyOutput(**fields)
        for name in ("attentions", "hidden_states"):
            if getattr(call.config, f"output_{name}"):
                fields[f"encoder_{name}"] = call.model_kwargs["encoder_outputs"].get(name)
        return generation.GenerateEncoderDecoderOutput(**fields)
