"""llama.cpp: its samplers, put together as its server does, with its order and defaults."""

import ctypes

import llama_library as llama
import numpy as np
from cases import Step, blank_case, some_of
from llama_library import Stage

VERSION = llama.VERSION
CONTEXT = 4096
SEED = 1

FLAGS = {
    "dynatemp_exponent": "dynatemp-exp",
    "mirostat_tau": "mirostat-ent",
    "mirostat_eta": "mirostat-lr",
}
NUMBERS = [
    "temperature",
    "top_p",
    "min_p",
    "top_n_sigma",
    "xtc_probability",
    "xtc_threshold",
    "typical_p",
    "repeat_penalty",
    "presence_penalty",
    "frequency_penalty",
    "dry_multiplier",
    "dry_base",
    "adaptive_target",
    "adaptive_decay",
    "dynatemp_range",
    "dynatemp_exponent",
    "mirostat_tau",
    "mirostat_eta",
]
INTEGERS = ["top_k", "repeat_last_n", "dry_allowed_length", "dry_penalty_last_n", "mirostat"]
DEFAULTS = {
    name: kind(llama.default_of("--" + FLAGS.get(name, name.replace("_", "-"))))
    for kind, names in [(float, NUMBERS), (int, INTEGERS)]
    for name in names
} | {
    "samplers": llama.default_of("--samplers").split(";"),
    "min_keep": 0,
    "logit_bias": {},
    "dry_sequence_breakers": [],
}


def make_case(rng):
    learner = rng.choice([None] * 8 + ["mirostat", "adaptive_p"])
    case = blank_case(rng, steps=4 if learner else 1)
    ids = case.likely_ids()
    breakers = [rng.sample(ids, rng.randint(1, 2)) for _ in range(rng.randint(1, 2))]
    options = [
        {
            "logit_bias": {
                ids[1]: rng.uniform(-3, 3),
                ids[rng.choice([0, 3])]: rng.choice([-np.inf, 1.5]),
            }
        },
        {"repeat_penalty": rng.uniform(0.7, 2), "repeat_last_n": rng.choice([-1, 0, 1, 8, 256])},
        {"presence_penalty": rng.uniform(-1, 2)},
        {"frequency_penalty": rng.uniform(-0.2, 0.5)},
        {
            "dry_multiplier": rng.uniform(0.1, 3),
            "dry_base": rng.uniform(1, 2),
            "dry_allowed_length": rng.randint(1, 4),
            "dry_penalty_last_n": rng.choice([-1, 0, 6, 40]),
            "dry_sequence_breakers": breakers,
        },
        {"top_n_sigma": rng.choice([-1.0, rng.uniform(0.3, 4), rng.uniform(0.3, 4)])},
        {"top_k": rng.choice([0, 0, 0, -1, 1, 5, 300])},
        {"typical_p": rng.uniform(0.1, 0.99)},
        {"top_p": rng.choice([0.0, 1.0, 1.0] + [rng.uniform(0.1, 0.99)] * 5)},
        {"min_p": rng.choice([0.0, rng.uniform(0, 0.3)])},
        {"xtc_probability": 1.0, "xtc_threshold": rng.uniform(0.01, 0.6)},
        {"temperature": rng.choice([0.0, 1.0] + [rng.uniform(0.2, 2)] * 6)},
        {"dynatemp_range": rng.uniform(0.1, 1), "dynatemp_exponent": rng.uniform(0.5, 2)},
        {"samplers": rng.sample(DEFAULTS["samplers"], rng.randint(1, len(DEFAULTS["samplers"])))},
    ]
    case.settings = some_of(rng, options)
    if learner == "mirostat":
        case.settings |= some_of(
            rng,
            [
                {
                    "mirostat": rng.randint(1, 2),
                    "mirostat_tau": rng.uniform(1, 6),
                    "mirostat_eta": rng.uniform(0.01, 0.5),
                }
            ],
            1,
        )
    elif learner == "adaptive_p":
        case.settings |= some_of(
            rng, [{"adaptive_target": rng.uniform(0, 1), "adaptive_decay": rng.uniform(0, 0.99)}], 1
        )
        case.settings["samplers"] = [*(DEFAULTS | case.settings)["samplers"], "adaptive_p"]
    # Here min_keep binds every filter; there it does not bind these.
    elif (
        rng.random() < 0.3
        and "top_n_sigma" not in case.settings
        and case.settings.get("top_k") != 1
    ):
        case.settings["min_keep"] = rng.randint(0, 4)
    return case


def our_settings(case):
    return case.settings | {"dialect": "llama.cpp"}


def listed_stage(name, s):
    keep = ctypes.c_size_t(s["min_keep"])
    window = CONTEXT if s["repeat_last_n"] == -1 else s["repeat_last_n"]
    if name == "dry":
        return llama.dry_stage(
            CONTEXT,
            s["dry_multiplier"],
            s["dry_base"],
            s["dry_allowed_length"],
            s["dry_penalty_last_n"],
            s["dry_sequence_breakers"],
        )
    return Stage(
        *{
            "penalties": (
                "penalties",
                window,
                s["repeat_penalty"],
                s["frequency_penalty"],
                s["presence_penalty"],
            ),
            "top_n_sigma": ("top_n_sigma", s["top_n_sigma"]),
            "top_k": ("top_k", s["top_k"]),
            "typ_p": ("typical", s["typical_p"], keep),
            "top_p": ("top_p", s["top_p"], keep),
            "min_p": ("min_p", s["min_p"], keep),
            "xtc": ("xtc", s["xtc_probability"], s["xtc_threshold"], keep, SEED),
            "temperature": (
                "temp_ext",
                s["temperature"],
                s["dynatemp_range"],
                s["dynatemp_exponent"],
            ),
            "adaptive_p": ("adaptive_p", s["adaptive_target"], s["adaptive_decay"], SEED),
        }[name]
    )


def make_stages(s, vocab_size):
    stages = {"bias": llama.bias_stage(vocab_size, s["logit_bias"])}
    if s["mirostat"] == 0:
        return stages | {name: listed_stage(name, s) for name in s["samplers"]}
    goal = SEED, s["mirostat_tau"], s["mirostat_eta"]
    last = (
        Stage("mirostat", vocab_size, *goal, 100)
        if s["mirostat"] == 1
        else Stage("mirostat_v2", *goal)
    )
    return stages | {"temperature": Stage("temp", s["temperature"]), "mirostat": last}


def run_row(stages, settings, row):
    entries = np.zeros(len(row), llama.ENTRY)
    entries["id"], entries["logit"] = np.arange(len(row)), row
    step = Step(np.full(len(row), -np.inf))
    for name, stage in stages.items():
        if name == "adaptive_p" or (name == "temperature" and settings["dynatemp_range"] > 0):
            step.mass_error = max(step.mass_error, llama.mass_error(entries))
        entries, step.token = stage.apply(entries)
        if name == "typ_p":
            step.cuts["typical"] = settings["typical_p"], len(entries)
        elif name == "top_p":
            step.cuts["top_p"] = settings["top_p"], len(entries)
    step.logits[entries["id"]] = entries["logit"]
    return step


def run(case):
    settings = DEFAULTS | case.settings
    stages = make_stages(settings, len(case.rows[0]))
    steps, unseen = [], case.prompt + case.output
    for row in case.rows:
        for stage in stages.values():
            for token in unseen:
                stage.accept(token)
        steps.append(run_row(stages, settings, row))
        unseen = [steps[-1].token]
    for stage in stages.values():
        stage.free()
    return steps
