"""One sequence: its history, its text and its finish."""

import copy
import ctypes
from collections.abc import Iterable
from contextlib import ExitStack

from .buffers import Buffer, Dtype, lend_probabilities, lend_row
from .chain import Chain
from .detector import Escape, Loop, LoopDetails, convert_details, convert_loop, read_loop
from .native import Handle, call, token_array, token_id, unsigned
from .reports import Details as Details
from .reports import Score, ask_details, ask_logprobs, read_details, read_scores

_WIRES = ("native", "vllm", "openai", "openai_strict")
_SPANS = ("answer", "reasoning", "tool_call")


class Sampler:
    """Each method is the C function of the same name, which the header describes."""

    def __init__(self, chain: Chain, seed: int = 0) -> None:
        self.chain = chain
        self.handle = self._create("sampler_create", chain.handle, unsigned(seed, "seed", 64))

    def _create(self, function: str, *arguments: object) -> Handle:
        return Handle(function, *arguments, destroy="sampler_destroy", parent=self.chain)

    def sample(
        self,
        logits: Buffer,
        *,
        mask: Buffer | None = None,
        dtype: Dtype | None = None,
        scale: float | None = None,
        zero_point: int = 0,
    ) -> int:
        """Draws from a buffer of floats, or with `scale` of integers. Raw bits need `dtype`."""
        token = ctypes.c_int32()
        with lend_row(logits, mask, dtype, scale, zero_point) as row:
            call("sampler_sample", self.handle, row, token)
        return token.value

    def sample_details(
        self,
        logits: Buffer,
        *,
        mask: Buffer | None = None,
        dtype: Dtype | None = None,
        scale: float | None = None,
        zero_point: int = 0,
        top: int = 0,
        score: Iterable[int] = (),
        probabilities: Buffer | None = None,
    ) -> Details:
        """As sample. It also scores the tokens in `score`, and fills `probabilities`, a float32
        buffer, with the distribution."""
        details = ask_details(self.chain, top, score)
        token = ctypes.c_int32()
        with ExitStack() as loans:
            row = loans.enter_context(lend_row(logits, mask, dtype, scale, zero_point))
            if probabilities is not None:
                loans.enter_context(lend_probabilities(probabilities, details))
            call("sampler_sample_details", self.handle, row, details, token)
        return read_details(token.value, details)

    def score(
        self,
        logits: Buffer,
        tokens: Iterable[int],
        *,
        dtype: Dtype | None = None,
        scale: float | None = None,
        zero_point: int = 0,
    ) -> list[Score]:
        """These tokens' log-probabilities and ranks in the model's row, with no draw."""
        report = ask_logprobs(self.chain, 0, tokens)
        with lend_row(logits, None, dtype, scale, zero_point) as row:
            call("sampler_score", self.handle, row, report)
        return read_scores(report)

    def accept_prompt(self, tokens: Iterable[int]) -> None:
        ids = token_array(tokens)
        call("sampler_accept_prompt", self.handle, ids, len(ids))

    def accept(self, token: int) -> None:
        call("sampler_accept", self.handle, token_id(token))

    def rewind(self, count: int) -> None:
        call("sampler_rewind", self.handle, unsigned(count, "count"))

    def rewind_loop(self) -> int:
        """Takes back the repeats of a loop that is being left, and returns how many tokens."""
        count = ctypes.c_size_t()
        call("sampler_rewind_loop", self.handle, count)
        return count.value

    def reset(self, seed: int = 0) -> None:
        call("sampler_reset", self.handle, unsigned(seed, "seed", 64))

    def reseed(self, seed: int) -> None:
        call("sampler_reseed", self.handle, unsigned(seed, "seed", 64))

    def cut_output(self) -> None:
        call("sampler_cut_output", self.handle)

    def close_thought(self) -> None:
        call("sampler_close_thought", self.handle)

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
        return self.finish_name("native")

    def finish_name(self, wire: str) -> str | None:
        """The finish as a client is told it: `wire` is native, vllm, openai or openai_strict."""
        if wire not in _WIRES:
            raise ValueError(f"the wire {wire!r} is not one of {', '.join(_WIRES)}")
        finish = call("sampler_finish_reason", self.handle)
        name = call("sampler_finish_name", finish, _WIRES.index(wire))
        return str(name, "utf-8") if name else None

    @property
    def loop(self) -> Loop | None:
        return read_loop(call("sampler_loop_report", self.handle))

    @property
    def loops(self) -> list[LoopDetails]:
        count = call("sampler_loop_count", self.handle)
        return [convert_details(call("sampler_loop_at", self.handle, i)[0]) for i in range(count)]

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

    @property
    def safe_tokens(self) -> int:
        return int(call("sampler_safe_tokens", self.handle))

    def text_offset(self, index: int) -> int:
        return int(call("sampler_text_offset", self.handle, unsigned(index, "index")))

    def token_is_hidden(self, index: int) -> bool:
        return bool(call("sampler_token_is_hidden", self.handle, unsigned(index, "index")))

    @property
    def open_span(self) -> str:
        """Where the next token will lie: answer, reasoning or tool_call."""
        return _SPANS[int(call("sampler_open_span", self.handle))]

    @property
    def span_tokens(self) -> dict[str, int]:
        return {name: call("sampler_span_tokens", self.handle, i) for i, name in enumerate(_SPANS)}

    @property
    def span_count(self) -> int:
        return int(call("sampler_span_count", self.handle))

    def span_at(self, index: int) -> str:
        return _SPANS[int(call("sampler_span_at", self.handle, unsigned(index, "index")))]

    def read_span(self, index: int, offset: int = 0) -> bytes:
        """One span's bytes that are safe to show, without markers, from `offset` on."""
        index, offset = unsigned(index, "index"), unsigned(offset, "offset")
        text = ctypes.create_string_buffer(max(call("sampler_text_length", self.handle), 4))
        count = call("sampler_read_span", self.handle, index, offset, text, len(text))
        return ctypes.string_at(text, count)

    @property
    def spans(self) -> list[tuple[str, str]]:
        """The kind and the safe text of each span that has any."""
        texts = ((self.span_at(i), self.read_span(i)) for i in range(self.span_count))
        return [(kind, text.decode(errors="replace")) for kind, text in texts if text]
