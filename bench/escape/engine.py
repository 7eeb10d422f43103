"""A transformers model that advances many sequences at once, each from a length of its own.

All new tokens go through the model as one flat sequence, and only attention tells them apart. So
sequences join and leave at any step, and rewinding one is a matter of feeding it from earlier on.
A slot's cache can begin as a copy of another's, so that a runaway's start is computed only once.
"""

from dataclasses import dataclass
from typing import Any

import torch
import transformers
from torch.nn.functional import scaled_dot_product_attention


@dataclass(frozen=True)
class Feed:
    slot: int
    start: int  # how many of the slot's cached tokens still hold
    tokens: list[int]
    rows: int  # how many of the last tokens need logits


class PackedLinear(torch.nn.Module):
    """The same product, with the weights laid out once instead of at every step."""

    def __init__(self, weight: Any, bias: Any, rows: int) -> None:
        super().__init__()
        self.packed = torch.ops.mkldnn._reorder_linear_weight(weight.contiguous(), rows)
        self.offset = bias

    def forward(self, rows: Any) -> Any:
        return torch.ops.mkldnn._linear_pointwise(rows, self.packed, self.offset, "none", [], "")


def pack_weights(model: Any, rows: int) -> None:
    for parent in list(model.modules()):
        for name, layer in parent.named_children():
            if isinstance(layer, torch.nn.Linear):
                setattr(parent, name, PackedLinear(layer.weight.data, layer.bias, rows))
            elif isinstance(layer, transformers.Conv1D):
                setattr(parent, name, PackedLinear(layer.weight.data.T, layer.bias, rows))


class Engine:
    def __init__(self, model: Any, slots: int, context: int) -> None:
        attention = f"by_slot_{id(self)}"  # the names are shared by all models
        transformers.AttentionInterface.register(attention, self._attend)
        self.model = model
        model.set_attn_implementation(attention)
        if torch.backends.mkldnn.is_available():
            pack_weights(self.model, slots)
        self.slots, self.context = slots, context
        self.caches: dict[int, Any] = {}
        self.feeds: list[Feed] = []

    def copy(self, source: int, slot: int, length: int) -> None:
        with torch.inference_mode():
            for cache in self.caches.values():
                cache[:, slot, :, :length] = cache[:, source, :, :length]

    def step(self, feeds: list[Feed]) -> Any:
        """The rows of logits for each feed."""
        self.feeds = feeds
        self.token_slots = torch.tensor([feed.slot for feed in feeds for _ in feed.tokens])
        self.positions = torch.tensor([f.start + i for f in feeds for i in range(len(f.tokens))])
        ends = torch.tensor([len(feed.tokens) for feed in feeds]).cumsum(0)
        wanted = [torch.arange(end - feed.rows, end) for feed, end in zip(feeds, ends, strict=True)]
        with torch.inference_mode():
            result = self.model(
                input_ids=torch.tensor([[token for feed in feeds for token in feed.tokens]]),
                position_ids=self.positions[None],
                use_cache=False,
                logits_to_keep=torch.cat(wanted),
            )
        return [part.numpy() for part in result.logits[0].split([feed.rows for feed in feeds])]

    def _attend(self, layer: Any, query: Any, key: Any, value: Any, *_: Any, **__: Any) -> Any:
        _batch, heads, _count, width = key.shape
        if layer.layer_idx not in self.caches:
            self.caches[layer.layer_idx] = torch.empty(2, self.slots, heads, self.context, width)
        keys, values = self.caches[layer.layer_idx]
        keys[self.token_slots, :, self.positions] = key[0].transpose(0, 1)
        values[self.token_slots, :, self.positions] = value[0].transpose(0, 1)

        results = []
        parts = query.split([len(feed.tokens) for feed in self.feeds], dim=2)
        for feed, part in zip(self.feeds, parts, strict=True):
            end = feed.start + len(feed.tokens)
            seen = keys[feed.slot, None, :, :end], values[feed.slot, None, :, :end]
            if len(feed.tokens) == 1:
                # Query heads that share a key head go as rows, so that its keys are read once.
                result = scaled_dot_product_attention(part.reshape(1, heads, -1, width), *seen)
            else:
                mask = torch.ones(len(feed.tokens), end, dtype=torch.bool).tril(feed.start)
                result = scaled_dot_product_attention(part, *seen, mask, enable_gqa=True)
            results.append(result.reshape(part.shape))
        return torch.cat(results, dim=2).transpose(1, 2), None
