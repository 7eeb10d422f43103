"""The read-only objects that samplers share."""

import ctypes
from collections.abc import Iterable, Sequence

from . import abi
from .native import Handle, call, token_array, unsigned
from .settings import Settings, create_settings


class Vocab:
    """A model's tokens. Text, stop strings and string breakers need `pieces`: see token_bytes."""

    def __init__(
        self, size: int, *, pieces: Sequence[bytes] | None = None, end_tokens: Iterable[int] = ()
    ) -> None:
        ends = token_array(end_tokens)
        definition = abi.VocabDef(
            size=unsigned(size, "size"), end_tokens=ends, end_token_count=len(ends)
        )
        if pieces is not None:
            definition.pieces = (ctypes.c_char_p * len(pieces))(*pieces)
            definition.piece_lengths = (ctypes.c_size_t * len(pieces))(*map(len, pieces))
            definition.piece_count = len(pieces)
        self.size = size
        self.handle = Handle(
            "sampler_vocab_create", definition, destroy="sampler_vocab_destroy", parent=None
        )


class Chain:
    """The stages and stopping rules that `settings` turn on. A value of None is absent."""

    def __init__(self, vocab: Vocab, settings: Settings | None = None) -> None:
        self.vocab = vocab
        self.handle = Handle(
            "sampler_chain_compile",
            create_settings(settings or {}),
            vocab.handle,
            destroy="sampler_chain_destroy",
            parent=vocab,
        )

    @property
    def stages(self) -> list[str]:
        return self._strings("sampler_chain_stage_count", "sampler_chain_stage_name")

    @property
    def warnings(self) -> list[str]:
        return self._strings("sampler_chain_warning_count", "sampler_chain_warning")

    @property
    def isa(self) -> str:
        return str(call("sampler_chain_isa", self.handle), "utf-8")

    def explain(self) -> str:
        text = ctypes.create_string_buffer(call("sampler_chain_explain", self.handle, None, 0) + 1)
        call("sampler_chain_explain", self.handle, text, len(text))
        return text.value.decode()

    def _strings(self, count: str, item: str) -> list[str]:
        return [call(item, self.handle, i).decode() for i in range(call(count, self.handle))]
