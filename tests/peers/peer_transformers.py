"""transformers: generate() builds the processors, which then run on the row in float64."""

import warnings

import torch
import transformers
from cases import Step, blank_case, some_of

VERSION = transformers.__version__
transformers.logging.set_verbosity_error()
warnings.filterwarnings("ignore", "Unfeasible length")

# Never run: it is there to own generate().
MODEL = transformers.GPT2LMHeadModel(
    transformers.GPT2Config(n_layer=1, n_embd=4, n_head=1, bos_token_id=None, eos_token_id=None)
)


def make_case(rng):
    case = blank_case(rng)
    ids = case.likely_ids()
    end = rng.choice(ids[:4])
    case.output = [token for token in case.output if token != end]
    if rng.random() < 0.2:
        case.prompt, case.output = case.prompt[:1], case.output[: rng.randint(0, 2)]
    history = case.prompt + case.output
    words = [[end], [rng.choice(ids)], [*history[-rng.randint(1, 3) :], rng.choice(ids)]]
    sequences = [[rng.choice(ids)], *([*history[-n:], rng.choice(ids)] for n in (1, 2, 4)), ids[:2]]
    # These differ, since transformers would suppress even a forced token.
    suppressed, forced = ids[4:6], rng.sample(ids[:4], 2)
    room = rng.choice([1, 1, 2, 500])
    limit = rng.choice(
        [{"max_new_tokens": len(case.output) + room}, {"max_length": len(history) + room}]
    )
    case.settings = (
        {"eos_token_id": end}
        | limit
        | some_of(
            rng,
            [
                {
                    "sequence_bias": [
                        [run, rng.uniform(-3, 3)] for run in rng.choices(sequences, k=5)
                    ]
                },
                {"begin_suppress_tokens": ids[6:8]},
                {"forced_bos_token_id": forced[0]},
                {"forced_eos_token_id": rng.choice([end, forced])},
                {"repetition_penalty": rng.uniform(0.7, 2)},
                {"no_repeat_ngram_size": rng.randint(1, 4)},
                {"bad_words_ids": rng.sample(words, 2)},
                {"min_length": rng.randint(0, 2 * len(history))},
                {"min_new_tokens": rng.randint(0, 2 * len(case.output) + 1)},
                {"suppress_tokens": suppressed},
                {"temperature": rng.uniform(0.2, 2)},
                {"top_h": rng.uniform(0.05, 0.99)},
                {"top_k": rng.choice([0, 0, 0, 1, 5, 100, 3000])},
                {"top_p": rng.choice([0.0, 1.0] + [rng.uniform(0.1, 0.99)] * 8)},
                {"min_p": rng.uniform(0, 0.3)},
                {"typical_p": rng.uniform(0.1, 0.99)},
                {"epsilon_cutoff": rng.choice([1.0] + [10 ** rng.uniform(-5, -0.3)] * 8)},
                {"eta_cutoff": rng.choice([1.0] + [10 ** rng.uniform(-5, -0.3)] * 8)},
            ],
            chance=0.3,
        )
    )
    if case.settings.get("forced_eos_token_id") == forced:
        # Forced tokens tie, and the comparison knows a tie by the row.
        case.rows[0] = case.rows[0].copy()
        case.rows[0][forced[1]] = case.rows[0][forced[0]]
    if rng.random() < 0.9:
        case.settings["do_sample"] = True
    return case


def our_settings(case):
    return case.settings | {"dialect": "transformers"}


def run(case):
    prompt = torch.tensor([case.prompt])
    processors = MODEL.generate(
        prompt,
        attention_mask=torch.ones_like(prompt),
        custom_generate=lambda model, input_ids, logits_processor, **_: logits_processor,
        **case.settings,
    )
    scores = torch.tensor(case.rows[0], dtype=torch.float64)[None]
    history = torch.tensor([case.prompt + case.output])
    for processor in processors:
        # A forced token may still come of a row that is all banned, but a filter would fail on it.
        if scores.max() > -torch.inf or "Warper" not in type(processor).__name__:
            scores = processor(history, scores)
    if not case.settings.get("do_sample"):
        scores[0, torch.arange(scores.shape[1]) != scores.argmax()] = -torch.inf
    return [Step(scores[0].numpy())]
