"""Tells which sequence each row of logits belongs to, in each of vLLM's two model runners."""

import random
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
        return Sequence(plan.start(prompt, seed), len(prompt), plan.filters, is_masked)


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


class RunnerV2(_Runner):
    """A request keeps one slot until it ends or is preempted, and has a row for each draft.

    Each row comes with the token that was fed to it and that token's position. Syncing to that one
    token is enough: those before it were fed earlier, as drafts at least, and what lies after it
    in the sampler are drafts that were rejected.
    """

    def __init__(self, plans: Plans | None, seed: int | None, states: Any) -> None:
        super().__init__(plans, seed)
        self._states = states
        self._by_slot: dict[int, Sequence] = {}
        self._prefilling: dict[int, tuple[Plan, Any]] = {}

    def add_request(self, slot: int, params: Any) -> bool:
        self._by_slot.pop(slot, None)
        self._prefilling.pop(slot, None)
        if plan := self._plan_that_steers(params):
            self._prefilling[slot] = plan, params
        return plan is not None

    def apply(self, logits: Any, context: Any) -> None:
        slots = context.idx_mapping_np.tolist()
        if self._by_slot.keys().isdisjoint(slots) and self._prefilling.keys().isdisjoint(slots):
            return  # without waiting for the device
        positions, tokens = context.pos.tolist(), context.input_ids.tolist()
        if len(tokens) != len(slots):
            slots = context.expanded_idx_mapping.tolist()
        if self._prefilling:
            self._start_prefilled(slots, positions)

        steps: list[Step] = []
        for row, slot in enumerate(slots):
            sequence = self._by_slot.get(slot)
            if sequence and tokens[row] >= 0:  # -1 pads a draft
                start = positions[row] - sequence.prompt_length
                if start >= 0:
                    steps.append((row, sequence, start, [tokens[row]]))
                else:  # the prompt's last token
                    steps.append((row, sequence, 0, []))
        self._rows.steer(logits, steps)

    def _start_prefilled(self, slots: list[int], positions: list[int]) -> None:
        """Reads the prompt, and the output from before a preemption, once all of it is fed."""
        states = self._states
        for slot, position in zip(slots, positions, strict=True):
            if slot in self._prefilling and position + 1 >= states.prefill_len.np[slot]:
                history = states.all_token_ids.gpu[slot, : states.prefill_len.np[slot]].tolist()
                prompt_length = states.prompt_len.np[slot]
                sequence = self._start(*self._prefilling.pop(slot), history[:prompt_length])
                sequence.sampler.sync(0, history[prompt_length:])
                self._by_slot[slot] = sequence
