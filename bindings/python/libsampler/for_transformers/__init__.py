"""libsampler in transformers' generate(), as one argument.

model.generate(**inputs, custom_generate=Guard(tokenizer))
model.generate(**inputs, custom_generate=Sampling(tokenizer, {"min_p": 0.1, "stop": ["\\n"]}))
"""

from .batch_sampling import BatchSampling, SamplerLogitsProcessor, SamplerStoppingCriteria
from .methods import Guard, Sampling

__all__ = [
    "BatchSampling",
    "Guard",
    "SamplerLogitsProcessor",
    "SamplerStoppingCriteria",
    "Sampling",
]
