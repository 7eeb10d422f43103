"""A user's program, for `mypy --strict`, which also fails if an ignored line is no error."""

from array import array

import libsampler
from libsampler import Chain, Loop, Sampler, Stream, Vocab

chain = Chain.from_request(Vocab(2, pieces=[b"a", b"b"]), {"max_tokens": 1}, operator="top_k=1")
sampler: Sampler = chain.samplers([0])[0].clone()
row = array("f", [0, 1])
tokens: list[int] = libsampler.sample_batch([sampler], row)
logprob: float = sampler.sample_details(row, top=2).raw_logprob
loop: Loop | None = sampler.loop
text: str = Stream(sampler).step(row).text
assert (tokens, text, sampler.chain.vocab.size) == ([1], "b", 2)


def mistakes() -> None:
    sampler.accept("a")  # type: ignore[arg-type]
    sampler.sample(row, dtype="float64")  # type: ignore[arg-type]
    sampler.finish.upper()  # type: ignore[union-attr]
    Sampler(chain, sead=1)  # type: ignore[call-overload]
