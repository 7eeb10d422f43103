"""The stages and stopping rules that samplers share."""

import functools
import hashlib
import secrets
from collections.abc import Iterable
from typing import Any

from . import _core
from .sampler import Sampler
from .settings import STAGE_ROLES, Layer, LayerSource, Request
from .vocab import Vocab


class Chain(_core.Chain):
    """The stages and stopping rules that `settings` turn on. `Layer` tells their forms."""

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
        dialect: str = "openai",
    ) -> "Chain":
        """Takes what a client sent, as a mapping or as JSON. A bad value is a SamplerError.

        The request lies over the operator's settings, those over the model's `generation_config`
        (a mapping, JSON or transformers' object), and that over the defaults of the `family`, which
        is config.json's `model_type`. The operator's own ceilings lie over `ceilings`, which
        None lifts. `dialect` holds unless a layer names another.
        """
        if not isinstance(body, Layer):
            body = Request.of(body)
        if hasattr(generation_config, "to_diff_dict"):
            generation_config = generation_config.to_diff_dict()
        if generation_config is not None and not isinstance(generation_config, Layer):
            generation_config = Request.of(generation_config)
        by_operator = Layer({"ceilings": "none" if ceilings is None else ceilings})
        by_operator.merge(Layer(operator))
        chain = cls.__new__(cls)
        _core.Chain.__init__(
            chain, vocab, family, dialect, Layer(generation_config), by_operator, Layer(body)
        )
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

    @functools.cached_property
    def n(self) -> int:
        """How many choices the request asks for."""
        return int(self.settings.get("n", 1))

    @property
    def stage_roles(self) -> list[str]:
        """For each of `stages`: ban, penalty, filter, temperature, adaptive or custom."""
        return [STAGE_ROLES[role] for role in self._stage_roles]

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
