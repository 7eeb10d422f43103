"""A model's passes over ids that may shrink as well as grow."""

from typing import Any

import torch

from .cache import drop_last
from .call import Call


class Network:
    """Keeps the cache, the attention mask and the positions in step with the ids it is given."""

    def __init__(self, call: Call) -> None:
        model, config = call.model, call.config
        self._model = model
        self._kwargs = dict(call.model_kwargs)
        is_compiled = model._valid_auto_compile_criteria(self._kwargs, config)
        self._forward = model.get_compiled_call(config.compile_config) if is_compiled else model
        self._device = call.input_ids.device

        self.result = model._prefill(call.input_ids, config, self._kwargs)  # of the latest pass
        self._prompt_length: int = call.input_ids.shape[1]
        self._first_logits = self._logits(1)
        self._fed = self._covered = self._prompt_length  # columns in the cache, and in the masks
        self._growing_axes: dict[str, int] = {}  # of the arguments that are as long as the ids

    @property
    def cache(self) -> Any:
        return self.result.get("cache")

    def logits(self, ids: Any, count: int) -> Any:
        """The rows that follow each of the last `count` columns, as [batch, count, vocabulary]."""
        length = ids.shape[1]
        kept = max(min(self._fed, length - count), self._prompt_length)
        self._keep(kept)
        self._fed = length
        if length == self._prompt_length:  # it may have come as embeddings, so it is not fed again
            return self._first_logits.clone()

        self._cover(length)
        kwargs = self._kwargs
        if count > 1 and "logits_to_keep" in kwargs:
            kwargs = kwargs | {"logits_to_keep": count}
        fresh = length - kept if kwargs["use_cache"] else None
        inputs = self._model.prepare_inputs_for_generation(
            ids, next_sequence_length=fresh, **kwargs
        )
        self.result = self._forward(**inputs, return_dict=True)
        return self._logits(count)

    def settle(self, ids: Any) -> None:
        """Leaves in the cache all the columns but the last, as transformers' own loop does."""
        length = max(ids.shape[1] - 1, self._prompt_length)
        self._keep(length)
        if self._fed < length:
            self.logits(ids[:, :length], 1)

    def _keep(self, length: int) -> None:
        if length < self._fed:
            drop_last(self.cache, self._fed - length)
            self._fed = length

    def _logits(self, count: int) -> Any:
        return self.result.logits[:, -count:].to(
            copy=True, dtype=torch.float32, device=self._device
        )

    def _cover(self, length: int) -> None:
        """Models lengthen their own arguments, some only by one. That shows which to cut."""
        surplus = self._covered - length
        for name, axis in self._growing_axes.items() if surplus > 0 else ():
            value = self._kwargs[name]
            self._kwargs[name] = value.narrow(axis, 0, value.shape[axis] - surplus)
        for _ in range(-surplus):
            before = self._kwargs
            self._kwargs = self._model._update_model_kwargs_for_generation(
                self.result, dict(before), is_encoder_decoder=self._model.config.is_encoder_decoder
            )
            if self._covered == self._prompt_length:
                self._growing_axes |= _growing_axes(before, self._kwargs)
        self._covered = length


def _growing_axes(before: dict[str, Any], after: dict[str, Any]) -> dict[str, int]:
    return {
        name: axis
        for name, value in after.items()
        if isinstance(value, torch.Tensor) and isinstance(before.get(name), torch.Tensor)
        for axis, (old, new) in enumerate(zip(before[name].shape, value.shape, strict=False))
        if new > old
    }
