"""From a language model's logits to the next token, and knowing when to stop.

chain = Chain(Vocab.from_tokenizer(tokenizer), {"top_p": 0.95, "loop_detection": "auto"})
sampler = Sampler(chain, seed=1)
sampler.accept_prompt(prompt)
while not sampler.finish:
    sampler.accept(sampler.sample(run_model()))
"""

from ._core import sample_batch, sample_batch_details, self_test
from ._core import version as _version
from .chain import Chain
from .detector import Detector, Evidence, Loop
from .edits import EditArrays, Edits
from .native import SamplerError, Status
from .reports import Details, Score, Step, TokenLogprob
from .sampler import Sampler
from .settings import Layer, Request, SettingInfo, Settings, find_setting, setting_table
from .stream import Stream
from .text_detector import TextDetector
from .vocab import Vocab

__version__ = _version()
__all__ = [
    "Chain",
    "Details",
    "Detector",
    "EditArrays",
    "Edits",
    "Evidence",
    "Layer",
    "Loop",
    "Request",
    "Sampler",
    "SamplerError",
    "Score",
    "SettingInfo",
    "Settings",
    "Status",
    "Step",
    "Stream",
    "TextDetector",
    "TokenLogprob",
    "Vocab",
    "find_setting",
    "sample_batch",
    "sample_batch_details",
    "self_test",
    "setting_table",
]
