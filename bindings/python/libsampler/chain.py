"""The stages and stopping rules that samplers share."""

import ctypes

from .native import Handle, call
from .settings import Settings, create_settings
from .vocab import Vocab as Vocab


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
