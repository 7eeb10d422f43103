"""What the history does to a batch of logits, for an engine that draws by itself."""

import math
import sys
from typing import Any, NamedTuple

from . import _core


class EditArrays(NamedTuple):
    """With l the logit at (rows[i], ids[i]):

        l += before[i];  l = l / repetition[i] if l > 0 else l * repetition[i];  l += after[i]

    In `allow_rows` and `force_rows` the other tokens are banned. In `force_rows` l becomes 0.
    """

    rows: Any
    ids: Any
    before: Any
    repetition: Any
    after: Any
    allow_rows: Any
    force_rows: Any


class Edits(_core.Edits):
    """Biases, bans, penalties, DRY, escapes and forced tokens, for many rows. False when empty."""

    def arrays(self) -> EditArrays:
        """Copies, as numpy arrays of int64 and float32."""
        import numpy

        dtypes = "qqfffqq"
        return EditArrays(*map(numpy.frombuffer, self._buffers(), dtypes))

    def apply(self, logits: Any) -> None:
        """Edits a numpy array, or a torch tensor on any device, in place."""
        if not self:
            return
        torch = sys.modules.get("torch")
        is_tensor = torch is not None and isinstance(logits, torch.Tensor)
        if (is_tensor and not logits.is_cpu) or not self._apply_to_float32(logits):
            self._apply_by_indexing(logits, torch if is_tensor else None)

    def _apply_by_indexing(self, logits: Any, torch: Any) -> None:
        """The same few operations in either library, none of which waits for the device."""
        import numpy

        logits = logits[None] if logits.ndim == 1 else logits
        self._check_fit(*logits.shape)
        edits = self.arrays()
        is_forced = numpy.isin(edits.rows, edits.force_rows)
        places: Any = numpy.stack([edits.rows, edits.ids])
        terms: Any = numpy.stack([edits.before, edits.repetition, edits.after, is_forced])
        restricted: Any = numpy.concatenate([edits.allow_rows, edits.force_rows])
        if torch:
            places, terms, restricted = (
                torch.from_numpy(each).to(logits.device, non_blocking=True)
                for each in (places, terms, restricted)
            )
        where = (torch or numpy).where
        before, repetition, after, forced = terms
        edited = logits[places[0], places[1]] + before
        edited = where(edited > 0, edited / repetition, edited * repetition) + after
        edited = where(forced > 0, 0.0, edited)
        if len(restricted):
            logits[restricted] = -math.inf
        logits[places[0], places[1]] = edited.to(logits.dtype) if torch else edited
