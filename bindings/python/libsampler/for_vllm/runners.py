"""Tells which sequence each row of logits belongs to, in each of vLLM's two model runners."""

import random
from collections import deque
from dataclasses import dataclass
from typing import Any

from ..native import SamplerError
from ..steering import Plan
from .plans import Plans
from .rows import Rows, Sequence, Step


class _Runner:
    def __init__(self, plans: Plans | None, seed: int | None) -> None:
        self._plans = plans
        self._rows = Rows()
        # Tensor-parallel workers each draw for the whole batch, so their coins must agree.
        self._seeds = random.Random(seed or 0)

    def _plan_that_steers(self, params: Any) -> Plan | None:
        try:
            plan = self._plans and self._plans.of(params)
        except SamplerError:
            return None  # the front end refuses it, or else the scheduler fails it
        return plan if plan and plan.steers else None

    def _start(self, plan: Plan, params: Any, prompt: list[int]) -> Sequence:
        seed = self._seeds.getrandbits(64) if params.seed is None else params.seed
        is_masked = bool(params.structured_outputs or params.allowed_token_ids)
        return Sequence(plan.start(prompt, seed), plan.filters, is_masked)


class RunnerV1(_Runner):
    """A request has one row, and vLLM reports each time that rows are added, dropped or moved."""

    def __init__(self, plans: Plans | None, seed: int | None) -> None:
        super().__init__(plans, seed)
        self._by_row: dict[int, tuple[Sequence, list[int]]] = {}  # with vLLM's own list of output

    def update_state(self, update: Any) -> None:
        by_row = self._by_row
        for row in update.removed:
            by_row.pop(row, None)
        for row, params, prompt, output in update.added:
            by_row.pop(row, None)
            if plan := self._plan_that_steers(params):
                by_row[row] = self._start(plan, params, prompt or []), output
        for source, target, direction in update.moved:
            moved, displaced = by_row.pop(source, None), by_row.pop(target, None)
            if moved:
                by_row[target] = moved
            if displaced and direction.name == "SWAP":
                by_row[source] = displaced

    def apply(self, logits: Any) -> None:
        steps: list[Step] = []
        for row, (sequence, output) in self._by_row.items():
            start = min(sequence.sampler.output_length, len(output))
            steps.append((row, sequence, start, output[start:]))
        if steps:
            self._rows.steer(logits, steps)


@dataclass(slots=True)
class _Request:
    """A request in a slot of the V2 runner. Its sequence starts once its history has been read."""

    plan: Plan
    params: Any
    prompt_length: int = 0
    prefill_length: int = 0  # the prompt, and the output from before a preemption; 0 until known
    sequence: Sequence | None = None

    def may_need_edits(self, length: int) -> bool:
        """When the history has at most `length` tokens, the last few of which are still unread."""
        if self.plan.always_edits:
            return True
        unread = length - self.prompt_length
        if self.sequence is None:
            return unread >= self.plan.thought_budget or self.prefill_length > self.prompt_length
        sampler = self.sequence.sampler
        if sampler.loop:
            return True
        if unread < self.plan.thought_budget:
            return False
        unread -= sampler.output_length
        return sampler.span_tokens["reasoning"] + unread >= self.plan.thought_budget


class _Download:
    """Tensors on their way from a device. Starting the copy does not wait for the device."""

    def __init__(self, tensors: list[Any]) -> None:
        import torch

        self._copies = [tensor.to("cpu", non_blocking=True) for tensor in tensors]
        self._done = torch.Event(tensors[0].device)
        self._done.record()

    def arrived(self) -> list[Any]:
        self._done.synchronize()
        return self._copies


class RunnerV2(_Runner):
    """A request keeps one slot until it ends or is preempted, and has a row for each draft.

    Each row comes with the token that was fed to it and that token's position. Syncing to that one
    token is enough: those before it were fed earlier, as drafts at least, and what lies after it
    in the sampler are drafts that were rejected.

    Those tokens lie on the device, and to read them is to wait for the model's pass, during which
    vLLM would have prepared the next. So while no request can need an edit, each step only starts
    a copy, and reads the one of `delay` steps before, which vLLM has already waited for:

        step       7        8        9        10
        starts     copy 7   copy 8   copy 9   -
        reads      copy 5   copy 6   copy 7   copies 8 and 9, and step 10 itself
                                     a loop!  edits

    A loop is thus acted on up to `delay` steps late. A budget is met exactly, since lengths are
    known on the host.
    """

    def __init__(self, plans: Plans | None, seed: int | None, states: Any, delay: int) -> None:
        super().__init__(plans, seed)
        self._states = states
        self._delay = delay
        self._by_slot: dict[int, _Request] = {}
        self._downloads: deque[tuple[dict[int, _Request], _Download]] = deque()

    def add_request(self, slot: int, params: Any) -> bool:
        self._by_slot.pop(slot, None)
        if plan := self._plan_that_steers(params):
            self._by_slot[slot] = _Request(plan, params)
        return plan is not None

    def apply(self, logits: Any, context: Any) -> None:
        slots, by_slot = context.idx_mapping_np.tolist(), self._by_slot
        requests = {slot: by_slot[slot] for slot in slots if slot in by_slot}
        if not requests:
            return
        inputs = [context.expanded_idx_mapping, context.pos, context.input_ids]
        inputs += [self._history(*each) for each in requests.items() if not each[1].prefill_length]

        if getattr(logits, "is_cpu", True) or any(
            slot in requests and requests[slot].may_need_edits(length)
            for slot, length in zip(slots, context.seq_lens_upper_bound_np.tolist(), strict=True)
        ):
            self._read_downloads(leave=0)
            self._rows.steer(logits, self._steps(requests, inputs))
        else:
            self._downloads.append((requests, _Download(inputs)))
            self._read_downloads(leave=self._delay)

    def _history(self, slot: int, request: _Request) -> Any:
        request.prompt_length = int(self._states.prompt_len.np[slot])
        request.prefill_length = int(self._states.prefill_len.np[slot])
        return self._states.all_token_ids.gpu[slot, : request.prefill_length]

    def _read_downloads(self, leave: int) -> None:
        while len(self._downloads) > leave:
            requests, download = self._downloads.popleft()
            self._rows.follow(self._steps(requests, download.arrived()))

    def _steps(self, requests: dict[int, _Request], inputs: list[Any]) -> list[Step]:
        slots, positions, tokens, *histories = [tensor.tolist() for tensor in inputs]
        if histories:
            new = [request for request in requests.values() if request.sequence is None]
            for request, history in zip(new, histories, strict=True):
                prompt = history[: request.prompt_length]
                request.sequence = self._start(request.plan, request.params, prompt)
                self._rows.follow([(0, request.sequence, 0, history[len(prompt) :])])

        steps: list[Step] = []
        for row, slot in enumerate(slots):
            found = requests.get(slot)
            # -1 pads a draft, and vLLM does not use a row from the middle of a prefill.
            if found and tokens[row] >= 0 and positions[row] + 1 >= found.prefill_length:
                assert found.sequence
                start = positions[row] - found.prompt_length
                if start >= 0:
                    steps.append((row, found.sequence, start, [tokens[row]]))
                else:  # the prompt's last token
                    steps.append((row, found.sequence, 0, []))
        return steps
