"""mlx-lm: its own processors and sampler, stopped just before the draw."""

from unittest import mock

import mlx.core as mx
import mlx_lm
import numpy as np
from cases import Step, blank_case, some_of
from mlx_lm import sample_utils

VERSION = mlx_lm.__version__
mx.disable_compile()  # on a CPU it would run a C++ compiler for each new shape


def make_case(rng):
    case = blank_case(rng)
    ids = case.likely_ids()
    windows = [1, 5, 20, 64]
    processors = [{"logit_bias": {token: rng.uniform(-3, 3) for token in rng.sample(ids, 2)}}] + [
        {f"{kind}_penalty": amount, f"{kind}_context_size": rng.choice(windows)}
        for kind, amount in [
            ("repetition", rng.choice([0.0, rng.uniform(0.7, 2), rng.uniform(1, 1.3)])),
            ("presence", rng.uniform(-1, 2)),
            ("frequency", rng.uniform(-0.2, 0.5)),
        ]
    ]
    xtc = {"xtc_threshold": rng.uniform(0.01, 0.3), "xtc_special_tokens": rng.sample(ids[:4], 1)}
    filters = [
        {"top_p": rng.choice([0.0] + [rng.uniform(0.1, 0.99)] * 8)},
        {"min_p": rng.uniform(0, 0.3)},
        {"xtc_probability": 1.0} | xtc,
        {"top_k": rng.randint(1, min(60, len(case.rows[0]) - 1))},
    ]
    # The dialect's default temperature is MLX Swift's, so every case gives one.
    temperature = 0.0 if rng.random() < 0.1 else rng.uniform(0.2, 2)
    case.settings = some_of(rng, processors + filters) | {"temp": temperature}
    if case.settings.get("top_p") and case.is_real:
        # mlx-lm's top-p keeps ties and MLX Swift's does not, so float16's ties are broken.
        noise = np.random.default_rng(rng.getrandbits(64)).uniform(-4e-3, 4e-3, len(case.rows[0]))
        case.rows = [(case.rows[0] + noise).astype(np.float32)]
    return case


def our_settings(case):
    return case.settings | {"dialect": "mlx"}


def run(case):
    for_processors = {
        name: value
        for name, value in case.settings.items()
        if name.endswith(("_bias", "_penalty", "_context_size"))
    }
    for_sampler = {name: case.settings[name] for name in case.settings.keys() - for_processors}
    logits = mx.array(case.rows[0])[None]
    for processor in sample_utils.make_logits_processors(**for_processors):
        logits = processor(mx.array(case.prompt + case.output), logits)
    logprobs = logits - mx.logsumexp(logits, keepdims=True)
    step = Step(np.full(logits.shape[1], -np.inf))
    if for_sampler["temp"] == 0:
        step.logits[sample_utils.make_sampler(**for_sampler)(logprobs).item()] = 0
        return [step]
    with mock.patch.object(sample_utils, "categorical_sampling", lambda x, temp: x * (1 / temp)):
        step.logits = np.array(sample_utils.make_sampler(**for_sampler)(logprobs))[0]
    if top_p := for_sampler.get("top_p"):
        step.cuts["top_p"] = (
            top_p,
            mx.isfinite(sample_utils.apply_top_p(logprobs, top_p)).sum().item(),
        )
    return [step]
