"""Writes VERSION.pickle, with the installed release: one of each thing that a user may have kept.

Each sampler and stream comes with what that release went on to give.
"""

import pickle
from array import array
from pathlib import Path

import libsampler
from libsampler import Chain, Layer, Request, Sampler, SamplerError, Status, Stream, Vocab

ROW = array("f", [-9, -9, 1, 1.5, 0.5, 0])
pieces = [b"<end>", b"<pad>", b" one", b" two", b" \xc3\xa9", b".\n"]
vocab = Vocab(6, pieces=pieces, end_tokens=[0], special_tokens=[0, 1])
body = {
    "n": 2,
    "temperature": 0.9,
    "frequency_penalty": 0.1,
    "stop": [" one one one"],
    "tfs_z": 0.5,
}
chain = Chain.from_request(vocab, body)

sampler = chain.samplers([2, 3], seed=5)[1]
sampler.note = "the user's own"
stream = Stream(sampler, logprobs=1)
steps = [stream.step(ROW) for _ in range(6)]

looping = Sampler(Chain(vocab, {"max_consecutive_tokens": 3, "loop_action": "escape"}))
looping.sync(0, [3, 2, 2, 2])

kept = {
    "vocab": vocab,
    "layer": Layer({"top_k": 3, "logit_bias": {2: -1}}),
    "request": Request(body),
    "chain": chain,
    "stream": stream,
    "steps": steps,
    "details": sampler.sample_details(ROW, top=2, score=[4]),
    "looping": looping,
    "loops": [looping.loop, *looping.loops, *looping.escapes],
    "setting": libsampler.find_setting("top_p"),
    "error": SamplerError(Status.NAN, "why"),
}
saved = pickle.dumps(kept, 4)
later = [(step.token, step.text) for step in (stream.step(ROW) for _ in range(8))]
path = Path(__file__).with_name(f"{libsampler.__version__}.pickle")
path.write_bytes(pickle.dumps({"saved": saved, "row": ROW, "later": later}, 4))
