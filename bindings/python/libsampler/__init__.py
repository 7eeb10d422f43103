"""A thin ctypes binding over libsampler's shared library. It needs only the standard library.

    vocab = Vocab(len(pieces), pieces=pieces, end_tokens=[eos])
    sampler = Sampler(Chain(vocab, {"top_p": 0.95, "max_tokens": 200}), seed=1)
    sampler.accept_prompt(prompt)
    while not sampler.finish:
        sampler.accept(sampler.sample(run_model()))

The library is $SAMPLER_LIBRARY if that is set, else this checkout's build, else the installed one.
"""

from .batch import sample_batch
from .chain import Chain, Vocab
from .detector import Detector, Escape, Evidence, Loop, LoopDetails
from .native import SamplerError, Status
from .pieces import token_bytes
from .reports import Details, Score
from .sampler import Sampler
from .settings import Request, Settings

__all__ = [
    "Chain",
    "Details",
    "Detector",
    "Escape",
    "Evidence",
    "Loop",
    "LoopDetails",
    "Request",
    "Sampler",
    "SamplerError",
    "Score",
    "Settings",
    "Status",
    "Vocab",
    "sample_batch",
    "token_bytes",
]
