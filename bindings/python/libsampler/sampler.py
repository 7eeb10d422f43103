"""One sequence: its history, its text and its finish."""

import copy
import ctypes
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass

from . import abi
from .buffers import Buffer, Dtype, lend_probabilities, lend_row
from .chain import Chain
from .detector import Escape, Loop, convert_loop, read_loop
from .native import Handle, call, token_array, token_id, unsigned


@dataclass(frozen=True)
class Details:
    token: int
    kept: list[int]  # how many candidates each stage left
    raw_logprob: float  # the token's, in the model's row
    final_logprob: float  # the token's, after the chain
    raw_top: list[tuple[int, float]]  # (id, log-probability), the most likely first
    final_top: list[tuple[int, float]]


class Sampler:
    """Each method is the C function of the same name, which the header describes."""

    def __init__(self, chain: Chain, seed: int = 0) -> None:
        self.chain = chain
        self.handle = self._create("sampler_create", chain.handle, unsigned(seed, "seed", 64))

    def _create(self, function: str, *arguments: object) -> Handle:
        return Handle(function, *arguments, destroy="sampler_destroy", parent=self.chain)

    def sample(
        self, logits: Buffer, *, mask: Buffer | None = None, dtype: Dtype | None = None
    ) -> int:
        """Draws from a float32 or float16 buffer. Bytes and 16-bit integers need `dtype`."""
        token = ctypes.c_int32()
        with lend_row(logits, mask, dtype) as row:
            call("sampler_sample", self.handle, row, token)
        return token.value

    def sample_details(
        self,
        logits: Buffer,
        *,
        mask: Buffer | None = None,
        dtype: Dtype | None = None,
        top: int = 0,
        probabilities: Buffer | None = None,
    ) -> Details:
        """As sample. It also fills `probabilities`, a float32 buffer, with the distribution."""
        top = min(unsigned(top, "top"), self.chain.vocab.size)
        raw, final = _logprobs(top), _logprobs(top)
        kept = (ctypes.c_size_t * call("sampler_chain_stage_count", self.chain.handle))()
        details = abi.Details(
            raw_logprobs=ctypes.pointer(raw),
            final_logprobs=ctypes.pointer(final),
            kept=kept,
            kept_count=len(kept),
        )
        token = ctypes.c_int32()
        with ExitStack() as loans:
            row = loans.enter_context(lend_row(logits, mask, dtype))
            if probabilities is not None:
                loans.enter_context(lend_probabilities(probabilities, details))
            call("sampler_sample_details", self.handle, row, details, token)
        return Details(
            token.value, list(kept), raw.token_logprob, final.token_logprob, _top(raw), _top(final)
        )

    def accept_prompt(self, tokens: Iterable[int]) -> None:
        ids = token_array(tokens)
        call("sampler_accept_prompt", self.handle, ids, len(ids))

    def accept(self, token: int) -> None:
        call("sampler_accept", self.handle, token_id(token))

    def rewind(self, count: int) -> None:
        call("sampler_rewind", self.handle, unsigned(count, "count"))

    def rewind_loop(self) -> int:
        """Takes back the repeats if an escape has just begun, and returns how many tokens."""
        count = ctypes.c_size_t()
        call("sampler_rewind_loop", self.handle, count)
        return count.value

    def reset(self, seed: int = 0) -> None:
        call("sampler_reset", self.handle, unsigned(seed, "seed", 64))

    def reseed(self, seed: int) -> None:
        call("sampler_reseed", self.handle, unsigned(seed, "seed", 64))

    def cut_output(self) -> None:
        call("sampler_cut_output", self.handle)

    def clone(self) -> "Sampler":
        clone = copy.copy(self)
        clone.handle = self._create("sampler_clone", self.handle)
        return clone

    @property
    def history(self) -> list[int]:
        length = call("sampler_history_length", self.handle)
        return list(call("sampler_history", self.handle)[:length])

    @property
    def output_length(self) -> int:
        return int(call("sampler_output_length", self.handle))

    @property
    def output(self) -> list[int]:
        end = call("sampler_history_length", self.handle)
        return list(call("sampler_history", self.handle)[end - self.output_length : end])

    @property
    def finish(self) -> str | None:
        """None until the output finishes, then end_token, stop_string, length or loop."""
        name = call("sampler_finish_name", call("sampler_finish_reason", self.handle), 0)
        return str(name, "utf-8") if name else None

    @property
    def loop(self) -> Loop | None:
        return read_loop(call("sampler_loop_report", self.handle))

    @property
    def escapes(self) -> list[Escape]:
        count = call("sampler_escape_count", self.handle)
        reports = (call("sampler_escape_at", self.handle, i).contents for i in range(count))
        return [Escape(convert_loop(report.loop), report.resumed_at) for report in reports]

    def read_text(self, offset: int = 0) -> bytes:
        """The output's bytes that are safe to show, from `offset` on."""
        length = call("sampler_text_length", self.handle) - unsigned(offset, "offset")
        text = ctypes.create_string_buffer(max(length, 4))
        count = call("sampler_read_text", self.handle, offset, text, len(text))
        return text.raw[:count]

    @property
    def text(self) -> str:
        return self.read_text().decode(errors="replace")


def _logprobs(top: int) -> abi.Logprobs:
    return abi.Logprobs(
        top_capacity=top, top_ids=(ctypes.c_int32 * top)(), top_logprobs=(ctypes.c_double * top)()
    )


def _top(logprobs: abi.Logprobs) -> list[tuple[int, float]]:
    return [(logprobs.top_ids[i], logprobs.top_logprobs[i]) for i in range(logprobs.top_count)]
