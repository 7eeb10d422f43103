"""What is tried: the methods, and each prompt as a model is given it."""

from dataclasses import dataclass

import prompts
from answers import Answer, Job
from language_model import LanguageModel
from libsampler import Settings

MAX_TOKENS = 512
TEMPERATURES = (0.0, 0.3)

# These change tokens from the start. The penalty sees the whole history, as that of transformers.
PREVENTIONS: dict[str, Settings] = {
    "penalty 1.1": {"repetition_penalty": 1.1, "penalty_window": -1},
    "penalty 1.3": {"repetition_penalty": 1.3, "penalty_window": -1},
    "DRY 0.8": {"dry_multiplier": 0.8},
    "no-repeat 3-gram": {"no_repeat_ngram_size": 3},
}

# These wait for a loop. An engine that rewinds can take back less under `hide_loops`, which shows
# text for good as it comes.
REACTIONS: dict[str, Settings] = {
    "stop": {"loop_detection": "auto"},
    "escape": {"loop_action": "escape"},
    "escape, rewinding": {"loop_action": "escape", "host_rewinds": True},
    "escape, rewinding, hiding": {
        "loop_action": "escape",
        "host_rewinds": True,
        "hide_loops": True,
    },
}


@dataclass(frozen=True)
class Trial:
    prompt: list[int]
    source: prompts.Prompt
    max_tokens: int
    temperature: float
    seed: int

    def job(self, method: Settings, baseline: Answer | None = None) -> Job:
        own = {"max_tokens": self.max_tokens, "temperature": self.temperature, "seed": self.seed}
        return Job(self.prompt, {**own, **method}, baseline)


def encode(model: LanguageModel, prompt: prompts.Prompt) -> list[int]:
    if prompt.kind in ("open", "checkable"):
        return model.encode(
            prompt.request if model.is_chat else prompt.opening, as_chat=model.is_chat
        )
    if model.is_chat:  # left to itself, a small one answers Polish by echoing the request
        return model.encode(prompt.request, as_chat=True) + model.encode(prompt.opening)
    return model.encode(f"{prompt.request}\n\n{prompt.opening}")


def make_trials(model: LanguageModel, name: str, kinds: list[str], *, full: bool) -> list[Trial]:
    """Each prompt at both temperatures if `full`, and else at one, taking them in turn."""
    trials = []
    for index, prompt in enumerate(prompts.load(name)):
        if prompt.kind not in kinds:
            continue
        limit = MAX_TOKENS if prompt.expected is None else len(model.encode(prompt.expected)) + 4
        for temperature in TEMPERATURES if full else [TEMPERATURES[index % 2]]:
            trials.append(Trial(encode(model, prompt), prompt, limit, temperature, index))
    return trials
