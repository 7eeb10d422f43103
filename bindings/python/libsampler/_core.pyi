"""
The compiled half of the package. Each name is the C function's, which the header describes.
"""

from collections.abc import Iterable, MutableMapping, Sequence
from typing import overload

import libsampler.chain
import libsampler.detector
import libsampler.native
import libsampler.reports
import libsampler.vocab


def version() -> str: ...

def self_test() -> None: ...

class Layer:
    def __init__(self, source: object | None = None) -> None: ...

    def set(self, name: str, value: float | str | Iterable[int] | None) -> None:
        """None makes the setting absent."""

    def add(self, name: str, entry: str | bytes | Iterable[int]) -> None: ...

    def add_bias(self, tokens: int | Sequence[int], bias: float) -> None: ...

    def add_warning(self, arg: str, /) -> None: ...

    @property
    def warnings(self) -> list[str]: ...

    def merge(self, arg: Layer, /) -> None: ...

    def format(self, arg: str, /) -> str: ...

def setting_at(arg: int, /) -> tuple[str, str, str, str, str, str, int, int] | None: ...

def setting_find(arg: str, /) -> tuple[str, str, str, str, str, str, int, int] | None: ...

class Vocab:
    def __init__(self, arg0: int, arg1: tuple[bytes, ...], arg2: bool, arg3: Iterable[int], arg4: Iterable[int], arg5: int, arg6: bool, /) -> None: ...

    @property
    def size(self) -> int: ...

    @property
    def drops_first_space(self) -> bool: ...

    def piece(self, token: int) -> bytes:
        """A token's bytes, or a special token's spelling."""

class Chain:
    @overload
    def __init__(self, vocab: Vocab, settings: Layer | None, is_empty: bool) -> None: ...

    @overload
    def __init__(self, vocab: Vocab, family: str | None, dialect: str, model: Layer, operator: Layer, request: Layer) -> None: ...

    @property
    def vocab(self) -> libsampler.vocab.Vocab: ...

    def _add_stage(self, arg0: str, arg1: Layer, /) -> None: ...

    def add_custom_stage(self, stage: libsampler.native.Stage, position: int | None = None, name: str = 'custom') -> None:
        """
        `stage(ids, logits, history, output_length)` changes the candidates' logits in place.
        """

    def _merge_settings_into(self, arg: Layer, /) -> None: ...

    @property
    def stages(self) -> list[str]: ...

    @property
    def _stage_roles(self) -> list[int]: ...

    @property
    def _warnings(self) -> list[str]: ...

    @property
    def isa(self) -> str: ...

    @property
    def has_markers(self) -> bool: ...

    def memory(self, history_length: int) -> tuple[int, int]:
        """
        The bytes of a sampler with room for this history, and those of a workspace.
        """

    def explain(self) -> str: ...

class Detector:
    @overload
    def __init__(self, chain: Chain) -> None: ...

    @overload
    def __init__(self, original: Detector) -> None: ...

    def set_prompt(self, tokens: Iterable[int]) -> None:
        """Starts afresh, with the prompt that the next outputs answer."""

    def scan(self, tokens: Iterable[int]) -> libsampler.detector.Loop | None:
        """Starts afresh, with the same prompt, and accepts a whole output."""

    def accept(self, token: int) -> None: ...

    def rewind(self, count: int) -> None: ...

    def reset(self) -> None: ...

    @property
    def loop(self) -> libsampler.detector.Loop | None: ...

    @property
    def score(self) -> int:
        """Of the output as it now ends. From 100 it is evidence of a loop."""

    @property
    def evidence(self) -> libsampler.detector.Evidence: ...

class TextDetector:
    @overload
    def __init__(self, action: str, patience: str, finds_stuck: bool, offsets_only: bool) -> None: ...

    @overload
    def __init__(self, original: TextDetector) -> None: ...

    def reset(self) -> None: ...

    def begin_message(self, role: str) -> None:
        """This and add_text discard the reply."""

    def add_text(self, text: str | bytes, span: str = 'answer') -> None: ...

    @property
    def stuck_at(self) -> int | None:
        """The first step, from 1, after which it was stuck."""

    @property
    def is_stuck(self) -> bool: ...

    def feed(self, text: str | bytes, span: str = 'answer') -> int:
        """Returns how many bytes of the reply are not safe."""

    def finish(self, was_cut: bool = False) -> None: ...

    def resume(self) -> None: ...

    def take(self) -> list[tuple[str, str]]:
        """The safe text that has not been taken yet, by span."""

    @property
    def length(self) -> int:
        """The bytes of the reply that were fed."""

    @property
    def safe_length(self) -> int: ...

    @property
    def stopped(self) -> libsampler.detector.Loop | None: ...

    @property
    def loops(self) -> list[libsampler.detector.Loop]: ...

    @property
    def score(self) -> int: ...

    @property
    def evidence(self) -> libsampler.detector.Evidence: ...

class Sampler:
    @overload
    def __init__(self, chain: Chain, seed: int = 0) -> None: ...

    @overload
    def __init__(self, original: Sampler) -> None: ...

    @overload
    def __init__(self, chain: Chain, vocab: Vocab, snapshot: bytes) -> None: ...

    @property
    def chain(self) -> libsampler.chain.Chain: ...

    def accept_prompt(self, tokens: Iterable[int]) -> None: ...

    def accept(self, token: int) -> None: ...

    def rewind(self, count: int) -> None: ...

    def rewind_loop(self) -> int:
        """
        Takes back a loop's repeats or a banned string, and returns how many tokens.
        """

    def reset(self, seed: int = 0) -> None: ...

    def reseed(self, seed: int) -> None: ...

    def reserve(self, history_length: int) -> None: ...

    def copy_from(self, original: Sampler) -> None: ...

    def set_chain(self, chain: Chain) -> None: ...

    def cut_output(self) -> None: ...

    def close_thought(self) -> None: ...

    def snapshot(self) -> bytes: ...

    @staticmethod
    def _snapshot_of_chain(arg: Chain, /) -> bytes: ...

    @property
    def history_length(self) -> int: ...

    @property
    def output_length(self) -> int: ...

    @property
    def history(self) -> list[int]: ...

    @property
    def output(self) -> list[int]: ...

    @property
    def loop(self) -> libsampler.detector.Loop | None: ...

    @property
    def loops(self) -> list[libsampler.detector.Loop]: ...

    @property
    def escapes(self) -> list[libsampler.detector.Loop]: ...

    @property
    def finish(self) -> str | None:
        """
        None until the output finishes, then end_token, stop_string, length or loop.
        """

    def finish_name(self, wire: str) -> str | None:
        """
        The finish as a client is told it: `wire` is native, vllm, openai or openai_strict.
        """

    def read_text(self, offset: int = 0) -> bytes:
        """The output's bytes that are safe to show, from `offset` on."""

    @property
    def text(self) -> str:
        """All the safe text, with thoughts and ordinary markers."""

    def read_span(self, index: int, offset: int = 0) -> bytes:
        """
        One span's bytes that are safe to show, without markers, from `offset` on.
        """

    @property
    def spans(self) -> list[tuple[str, str]]:
        """The kind and the safe text of each span that has any."""

    def _take_text(self) -> tuple[int, list[tuple[str, str]], str | None]: ...

    @property
    def text_length(self) -> int: ...

    @property
    def safe_tokens(self) -> int: ...

    def text_offset(self, index: int) -> int: ...

    def token_is_hidden(self, index: int) -> bool: ...

    @property
    def span_count(self) -> int: ...

    @property
    def span_tokens(self) -> dict[str, int]: ...

    @property
    def open_span(self) -> str:
        """Where the next token will lie: answer, reasoning or tool_call."""

    def span_at(self, index: int) -> str: ...

    def sample(self, logits: object, *, mask: object | None = None, dtype: libsampler.native.Dtype | None = None, ids: Iterable[int] | None = None, scale: float = 0.0, zero_point: int = 0) -> int:
        """
        Draws from one row. Raw bits need `dtype`, integers `scale`, and a sparse row `ids`.
        """

    def sample_details(self, logits: object, *, mask: object | None = None, dtype: libsampler.native.Dtype | None = None, ids: Iterable[int] | None = None, scale: float = 0.0, zero_point: int = 0, top: int = 0, score: Iterable[int] = (), probabilities: object | None = None) -> libsampler.reports.Details:
        """
        As sample. It also scores the tokens in `score`, and fills `probabilities`, a float32
        array, with the distribution.
        """

    def _next(self, logits: object, *, mask: object | None = None, dtype: libsampler.native.Dtype | None = None, ids: Iterable[int] | None = None, scale: float = 0.0, zero_point: int = 0) -> tuple[int, list[tuple[str, str]], str | None]: ...

    def _sample_raw(self, logits: object, *, mask: object | None = None, dtype: libsampler.native.Dtype | None = None, ids: Iterable[int] | None = None, scale: float = 0.0, zero_point: int = 0, top: int) -> tuple[int, float, list[tuple[int, float]]]: ...

    def score(self, logits: object, tokens: Iterable[int], *, mask: object | None = None, dtype: libsampler.native.Dtype | None = None, ids: Iterable[int] | None = None, scale: float = 0.0, zero_point: int = 0) -> list[libsampler.reports.Score]:
        """
        These tokens' log-probabilities and ranks in the model's row, with no draw.
        """

    def filter_row(self, logits: object, ids: Iterable[int] | None = None) -> None:
        """
        For an engine that draws: writes -inf over each float32 logit that the chain removes.

        Give it the row before any edits, since the chain makes those too.
        """

    def propose(self, capacity: int = 16, draft_cost: float | None = None) -> list[int]:
        """
        Guesses the next tokens, for speculate. The cost defaults to the setting's.
        """

    def speculate(self, draft: Iterable[int], logits: object, *, probabilities: object | None = None, mask: object | None = None, dtype: libsampler.native.Dtype | None = None, scale: float = 0.0, zero_point: int = 0) -> list[int]:
        """
        Takes a row more than the draft has tokens, and returns the tokens that it accepted.
        """

    def sync(self, start: int, tokens: Iterable[int]) -> None:
        """
        Makes the output from `start` on equal to `tokens`, or as far as a finish.
        """

def sample_batch(samplers: Iterable[Sampler], logits: object, *, mask: object | None = None, dtype: libsampler.native.Dtype | None = None, scale: float = 0.0, zero_point: int = 0, skip_finished: bool = False, errors: MutableMapping[int, libsampler.native.SamplerError] | None = None) -> list[int]:
    """
    Draws a token from each row, without the GIL. The mask has one row, or one for each.

    A row that fails raises its error, unless `errors` is given: then its token is -1, and
    its error is put there under its index. With `skip_finished`, a finished sampler gets -1.
    """

def sample_batch_details(samplers: Iterable[Sampler], logits: object, *, mask: object | None = None, dtype: libsampler.native.Dtype | None = None, scale: float = 0.0, zero_point: int = 0, skip_finished: bool = False, errors: MutableMapping[int, libsampler.native.SamplerError] | None = None, top: int = 0, score: Iterable[int] = ()) -> list[libsampler.reports.Details | None]:
    """As sample_batch, with each row's details, and None for -1."""

class Edits:
    def __init__(self) -> None: ...

    def __bool__(self) -> bool: ...

    def clear(self) -> None: ...

    def add(self, row: int, sampler: Sampler) -> bool:
        """
        Appends the sampler's edits for that row. It returns False if the output has finished.
        """

    def collect(self, samplers: Iterable[Sampler], outputs: Iterable[Iterable[int]], rows: Iterable[int] | None = None, starts: Iterable[int] | None = None, recheck: int | None = None) -> list[int]:
        """
        Syncs each sampler in turn and appends its edits. Returns the indexes of the finished.

        An output is the whole list of ids, of which `recheck` spares comparing all but that
        many of those that the sampler already has. With `starts`, it is the ids from that
        index on. `rows` defaults to 0, 1, 2 and so on.
        """

    def _check_fit(self, arg0: int, arg1: int, /) -> None: ...

    def _apply_to_float32(self, arg: object, /) -> bool: ...

    def _buffers(self) -> tuple[bytearray, ...]: ...
