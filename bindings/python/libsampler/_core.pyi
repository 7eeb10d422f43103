"""The compiled half of the package. Each name is the C function's, which the header describes."""

from collections.abc import Callable, Iterable, Mapping, MutableMapping, Sequence
from typing import Any, TypeAlias, overload

from . import chain as _chain
from . import vocab as _vocab
from .buffers import Buffer, Dtype
from .detector import Escape, Evidence, Loop, LoopDetails
from .native import SamplerError
from .reports import Details, Score

_SettingRow: TypeAlias = tuple[str, str, str, str, str, str, int]
_Top: TypeAlias = list[tuple[int, float]]

def version() -> str: ...
def self_test() -> None: ...
def setting_at(index: int, /) -> _SettingRow | None: ...
def setting_find(name: str, /) -> _SettingRow | None: ...
def sample_batch(
    samplers: Iterable[Sampler],
    logits: Buffer,
    *,
    mask: Buffer | None = None,
    dtype: Dtype | None = None,
    scale: float = 0.0,
    zero_point: int = 0,
    skip_finished: bool = False,
    errors: MutableMapping[int, SamplerError] | None = None,
) -> list[int]:
    """Draws a token from each row, without the GIL. The mask has one row, or one for each.

    A row that fails raises its error, unless `errors` is given: then its token is -1, and its
    error is put there under its index. With `skip_finished`, a finished sampler gets -1 too.
    """

def sample_batch_details(
    samplers: Iterable[Sampler],
    logits: Buffer,
    *,
    mask: Buffer | None = None,
    dtype: Dtype | None = None,
    scale: float = 0.0,
    zero_point: int = 0,
    skip_finished: bool = False,
    errors: MutableMapping[int, SamplerError] | None = None,
    top: int = 0,
    score: Iterable[int] = (),
) -> list[Details | None]:
    """As sample_batch, with each row's details, and None for -1."""

def locate_row(
    logits: Buffer, mask: Buffer | None = None, dtype: Dtype | None = None
) -> tuple[int, int]: ...

class Layer:
    def __init__(self, source: Mapping[str, Any] | str | None = None) -> None: ...
    def set(self, name: str, value: float | str | Iterable[int] | None) -> None:
        """None makes the setting absent."""
    def add(self, name: str, entry: str | bytes | Iterable[int]) -> None: ...
    def add_bias(self, tokens: int | Sequence[int], bias: float) -> None: ...
    def add_warning(self, message: str, /) -> None: ...
    def merge(self, above: Layer, /) -> None: ...
    def format(self, name: str, /) -> str: ...

class Vocab:
    def __init__(
        self,
        size: int,
        pieces: tuple[bytes, ...],
        has_pieces: bool,
        end_tokens: Iterable[int],
        special_tokens: Iterable[int],
        piece_format: int,
        /,
    ) -> None: ...
    @property
    def size(self) -> int: ...
    def piece(self, token: int) -> bytes:
        """A token's bytes, or a special token's spelling."""

class Chain:
    @overload
    def __init__(self, vocab: Vocab, settings: Layer | None, is_empty: bool) -> None: ...
    @overload
    def __init__(
        self, vocab: Vocab, family: str | None, model: Layer, operator: Layer, request: Layer
    ) -> None: ...
    @property
    def vocab(self) -> _vocab.Vocab: ...
    @property
    def stages(self) -> list[str]: ...
    @property
    def isa(self) -> str: ...
    @property
    def has_markers(self) -> bool: ...
    def explain(self) -> str: ...
    def memory(self, history_length: int) -> tuple[int, int]:
        """The bytes of a sampler with room for this history, and those of a thread's workspace."""
    def add_custom_stage(
        self,
        stage: Callable[[memoryview, memoryview[float], memoryview, int], object],
        position: int | None = None,
        name: str = "custom",
    ) -> None:
        """`stage(ids, logits, history, output_length)` changes the candidates' logits in place."""
    @property
    def _warnings(self) -> list[str]: ...
    def _add_stage(self, name: str, settings: Layer, /) -> None: ...
    def _merge_settings_into(self, layer: Layer, /) -> None: ...

class Detector:
    @overload
    def __init__(self, chain: Chain) -> None: ...
    @overload
    def __init__(self, original: Detector) -> None: ...
    def set_prompt(self, tokens: Iterable[int]) -> None:
        """Starts afresh, with the prompt that the next outputs answer."""
    def accept(self, token: int) -> None: ...
    def rewind(self, count: int) -> None: ...
    def reset(self) -> None: ...
    def scan(self, tokens: Iterable[int]) -> Loop | None:
        """Starts afresh, with the same prompt, and accepts a whole output."""
    @property
    def loop(self) -> Loop | None: ...
    @property
    def details(self) -> LoopDetails | None: ...
    @property
    def score(self) -> int:
        """Of the output as it now ends. From 100 it is evidence of a loop."""
    @property
    def evidence(self) -> Evidence: ...

class Sampler:
    @overload
    def __init__(self, chain: Chain, seed: int = 0) -> None: ...
    @overload
    def __init__(self, original: Sampler) -> None: ...
    @overload
    def __init__(self, chain: Chain, vocab: Vocab, snapshot: bytes) -> None: ...
    @property
    def chain(self) -> _chain.Chain: ...
    def sample(
        self,
        logits: Buffer,
        *,
        mask: Buffer | None = None,
        dtype: Dtype | None = None,
        ids: Iterable[int] | None = None,
        scale: float = 0.0,
        zero_point: int = 0,
    ) -> int:
        """Draws from one row. Raw bits need `dtype`, integers `scale`, and a sparse row `ids`."""
    def sample_details(
        self,
        logits: Buffer,
        *,
        mask: Buffer | None = None,
        dtype: Dtype | None = None,
        ids: Iterable[int] | None = None,
        scale: float = 0.0,
        zero_point: int = 0,
        top: int = 0,
        score: Iterable[int] = (),
        probabilities: Buffer | None = None,
    ) -> Details:
        """As sample. It also scores the tokens in `score`, and fills `probabilities`, a float32
        array, with the distribution."""
    def score(
        self,
        logits: Buffer,
        tokens: Iterable[int],
        *,
        mask: Buffer | None = None,
        dtype: Dtype | None = None,
        ids: Iterable[int] | None = None,
        scale: float = 0.0,
        zero_point: int = 0,
    ) -> list[Score]:
        """These tokens' log-probabilities and ranks in the model's row, with no draw."""
    def speculate(
        self,
        draft: Iterable[int],
        logits: Buffer,
        *,
        probabilities: Buffer | None = None,
        mask: Buffer | None = None,
        dtype: Dtype | None = None,
        scale: float = 0.0,
        zero_point: int = 0,
    ) -> list[int]:
        """Takes a row more than the draft has tokens, and returns the tokens that it accepted."""
    def accept_prompt(self, tokens: Iterable[int]) -> None: ...
    def accept(self, token: int) -> None: ...
    def sync(self, start: int, tokens: Iterable[int]) -> None:
        """Makes the output from `start` on equal to `tokens`, or as far as a finish."""
    def rewind(self, count: int) -> None: ...
    def rewind_loop(self) -> int:
        """Takes back the repeats of a loop that is being left, and returns how many tokens."""
    def reset(self, seed: int = 0) -> None: ...
    def reseed(self, seed: int) -> None: ...
    def reserve(self, history_length: int) -> None: ...
    def copy_from(self, original: Sampler) -> None: ...
    def set_chain(self, chain: Chain) -> None: ...
    def cut_output(self) -> None: ...
    def close_thought(self) -> None: ...
    def snapshot(self) -> bytes: ...
    @property
    def history(self) -> list[int]: ...
    @property
    def history_length(self) -> int: ...
    @property
    def output(self) -> list[int]: ...
    @property
    def output_length(self) -> int: ...
    @property
    def finish(self) -> str | None:
        """None until the output finishes, then end_token, stop_string, length or loop."""
    def finish_name(self, wire: str) -> str | None:
        """The finish as a client is told it: `wire` is native, vllm, openai or openai_strict."""
    @property
    def loop(self) -> Loop | None: ...
    @property
    def loops(self) -> list[LoopDetails]: ...
    @property
    def escapes(self) -> list[Escape]: ...
    def read_text(self, offset: int = 0) -> bytes:
        """The output's bytes that are safe to show, from `offset` on."""
    @property
    def text_length(self) -> int: ...
    @property
    def safe_tokens(self) -> int: ...
    def text_offset(self, index: int) -> int: ...
    def token_is_hidden(self, index: int) -> bool: ...
    @property
    def open_span(self) -> str:
        """Where the next token will lie: answer, reasoning or tool_call."""
    @property
    def span_tokens(self) -> dict[str, int]: ...
    @property
    def span_count(self) -> int: ...
    def span_at(self, index: int) -> str: ...
    def read_span(self, index: int, offset: int = 0) -> bytes:
        """One span's bytes that are safe to show, without markers, from `offset` on."""
    def _read_spans(self, index: int, offset: int, /) -> tuple[list[tuple[str, str]], int, int]: ...
    def _sample_raw(self, logits: Buffer, *, top: int, **row: Any) -> tuple[int, float, _Top]: ...
    @staticmethod
    def _snapshot_of_chain(chain: Chain, /) -> bytes: ...

class Edits:
    def __bool__(self) -> bool: ...
    def clear(self) -> None: ...
    def add(self, row: int, sampler: Sampler) -> bool:
        """Appends the sampler's edits for that row. It returns False if the output has finished."""
    def collect(
        self,
        samplers: Iterable[Sampler],
        outputs: Iterable[Sequence[int]],
        rows: Iterable[int] | None = None,
        starts: Iterable[int] | None = None,
        recheck: int | None = None,
    ) -> list[int]:
        """Syncs each sampler in turn and appends its edits. Returns the indexes of the finished.

        An output is the whole list of ids, of which `recheck` spares comparing all but that many of
        those that the sampler already has. With `starts`, it is the ids from that index on. `rows`
        defaults to 0, 1, 2 and so on.
        """
    def _check_fit(self, rows: int, columns: int, /) -> None: ...
    def _apply_to_float32(self, logits: Buffer, /) -> bool: ...
    def _buffers(self) -> tuple[bytearray, ...]: ...
