"""Takes tokens back out of transformers' caches."""

from typing import Any

from transformers.cache_utils import DynamicLayer, DynamicSlidingWindowLayer


def can_rewind(cache: Any) -> bool:
    """Recurrent, quantized and compressed states forget too much, and a static one is compiled."""
    kinds = DynamicLayer, DynamicSlidingWindowLayer
    return cache is not None and all(type(layer) in kinds for layer in _layers(cache))


def keep_past(cache: Any, keeps: bool) -> None:
    """Whether sliding windows keep what has left them, which a rewind brings back into view."""
    for layer in _layers(cache):
        if isinstance(layer, DynamicSlidingWindowLayer):
            if layer.record_past and not keeps:
                layer.crop(0)
            layer.record_past = keeps


def drop_last(cache: Any, count: int) -> None:
    """A window's own `crop` would discard the past, and so allow no second rewind."""
    for layer in _layers(cache):
        DynamicLayer.crop(layer, -count)
        if isinstance(layer, DynamicSlidingWindowLayer) and layer.is_initialized:
            layer.cumulative_length -= count


def drop_or_empty(cache: Any, count: int) -> None:
    """Empties a cache that cannot drop `count` tokens, so that the next call fills it again."""
    if count == 0:
        return
    windows = [layer for layer in _layers(cache) if isinstance(layer, DynamicSlidingWindowLayer)]
    if can_rewind(cache) and all(
        not layer.is_initialized or layer.keys.shape[-2] == layer.cumulative_length
        for layer in windows
    ):
        drop_last(cache, count)
    else:
        cache.reset()


def _layers(cache: Any) -> Any:
    return getattr(cache, "self_attention_cache", cache).layers
