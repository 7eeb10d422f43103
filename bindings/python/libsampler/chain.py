"""The stages and stopping rules that samplers share."""

import hashlib
import secrets
from collections.abc import Iterable
from typing import Any

from . import _core
from .native import SamplerError, Status
from .sampler import Sampler
from .settings import Layer, LayerSource, Request
from .vocab import Vocab as Vocab

_MOST_CHOICES = 128  # as in OpenAI's API


class Chain(_core.Chain):
    """The stages and stopping rules that `settings` turn on. `Layer` tells their forms."""

    n = 1  # how many choices the request asks for
    _saved_warnings: tuple[str, ...] = ()  # a snapshot leaves them out

    def __init__(self, vocab: Vocab, settings: LayerSource = None) -> None:
        super().__init__(vocab, Layer(settings), False)

    @classmethod
    def from_request(
        cls,
        vocab: Vocab,
        body: Any,
        *,
        generation_config: Any = None,
        operator: LayerSource = None,
        family: str | None = None,
        ceilings: Any = "server",
    ) -> "Chain":
        """Takes what a client sent, as a mapping or as JSON. A bad value is a SamplerError.

        The request lies over the operator's settings, those over the model's `generation_config`
        (a mapping, JSON or transformers' object), and that over the defaults of the `family`, which
        is config.json's `model_type`. The operator's own ceilings lie over `ceilings`.
        """
        if not isinstance(body, Layer):
            body = Request.of(body)
        if hasattr(generation_config, "to_diff_dict"):
            generation_config = generation_config.to_diff_dict()
        if generation_config is not None and not isinstance(generation_config, Layer):
            generation_config = Request.of(generation_config)
        by_operator = Layer({"ceilings": ceilings})
        by_operator.merge(Layer(operator))
        chain = cls.__new__(cls)
        _core.Chain.__init__(
            chain, vocab, family, Layer(generation_config), by_operator, Layer(body)
        )
        chain.n = _choice_count(body.get("n"))
        return chain

    @classmethod
    def empty(cls, vocab: Vocab, settings: LayerSource = None) -> "Chain":
        """A chain with the stopping rules of `settings` and no stages, to add them one by one."""
        chain = cls.__new__(cls)
        _core.Chain.__init__(chain, vocab, Layer(settings), True)
        return chain

    def add_stage(self, name: str, settings: LayerSource = None) -> None:
        self._add_stage(name, Layer(settings))

    def samplers(
        self, prompt: Iterable[int] = (), *, n: int | None = None, seed: int | None = None
    ) -> list[Sampler]:
        """A sampler for each choice, which has accepted the prompt and has a seed of its own.

        The first has the chain's `seed` setting, or else `seed`, or else a random one.
        """
        first_seed = self.settings.get("seed", -1)
        if first_seed == -1:
            first_seed = secrets.randbits(64) if seed is None else seed
        samplers = [Sampler(self, int(first_seed))]
        samplers[0].accept_prompt(prompt)
        for choice in range(1, self.n if n is None else n):
            # With seed + choice, neighbouring seeds would share most of their choices.
            digest = hashlib.blake2b(b"%d %d" % (int(first_seed), choice), digest_size=8).digest()
            samplers.append(samplers[0].clone())
            samplers[-1].reseed(int.from_bytes(digest, "little"))
        return samplers

    @property
    def warnings(self) -> list[str]:
        return list(dict.fromkeys([*self._saved_warnings, *self._warnings]))

    @property
    def settings(self) -> Layer:
        """A copy of the values that the layers resolved to."""
        layer = Layer()
        self._merge_settings_into(layer)
        return layer

    def _pickled_state(self) -> dict[str, Any]:
        return vars(self) | {"_saved_warnings": tuple(self.warnings)}

    def __reduce__(self) -> tuple[Any, ...]:
        saved = self.vocab, Sampler._snapshot_of_chain(self)
        return _unpickle_chain, saved, self._pickled_state()


def _unpickle_chain(vocab: Vocab, snapshot: bytes) -> Chain:
    return Sampler.restore(vocab, snapshot).chain


def _choice_count(n: Any) -> int:
    if n is None:
        return 1
    if isinstance(n, bool) or not isinstance(n, int | float) or n < 1 or n % 1 != 0:
        raise SamplerError(Status.SETTING, "n takes a whole number from 1")
    if n > _MOST_CHOICES:
        raise SamplerError(Status.LIMIT, f"n is past its ceiling of {_MOST_CHOICES}")
    return int(n)
