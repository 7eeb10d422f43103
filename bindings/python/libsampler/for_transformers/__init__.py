"""libsampler in transformers' generate(), as one argument.

model.generate(**inputs, custom_generate=Guard(tokenizer))
model.generate(**inputs, custom_generate=Sampling(tokenizer, {"min_p": 0.1, "stop": ["\\n"]}))
"""

from .guarding import Guard
from .sampling import Sampling

__all__ = ["Guard", "Sampling"]
