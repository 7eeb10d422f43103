"""One row for each of many samplers, in one call."""

import ctypes
from collections.abc import Sequence

from . import abi
from .buffers import Buffer, Dtype, lend_row
from .native import call
from .reports import Details, ask_details, read_details
from .sampler import Sampler


def sample_batch(
    samplers: Sequence[Sampler],
    logits: Buffer,
    *,
    masks: Buffer | None = None,
    dtype: Dtype | None = None,
    scale: float | None = None,
    zero_point: int = 0,
    top: int = 0,
    skip_finished: bool = False,
) -> list[Details | None]:
    """Sampler.sample_details for each row of a matrix, and of `masks`. The first failure is raised.

    With `skip_finished`, a sampler that has finished gives None instead of failing.
    """
    count = len(samplers)
    if count == 0:
        return []
    wanted = [ask_details(sampler.chain, top, ()) for sampler in samplers]
    tokens = (ctypes.c_int32 * count)()
    with lend_row(logits, masks, dtype, scale, zero_point, count) as row:
        batch = abi.Batch(
            samplers=(ctypes.c_void_p * count)(*(each.handle._as_parameter_ for each in samplers)),
            count=count,
            first_row=ctypes.pointer(row),
            row_stride=memoryview(logits).nbytes // count,
            mask_stride=4 * row.mask_words,
            skip_finished=skip_finished,
            details=(ctypes.POINTER(abi.Details) * count)(*map(ctypes.pointer, wanted)),
        )
        call("sampler_sample_batch", batch, tokens, None)
    return [
        read_details(token, details) if token >= 0 else None
        for token, details in zip(tokens, wanted, strict=True)
    ]
