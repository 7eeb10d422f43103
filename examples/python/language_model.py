"""A Hugging Face causal language model, as a source of rows of logits."""

import sys
from collections.abc import Iterator
from typing import Any

import torch
import transformers
from libsampler import Sampler, Step, Stream, Vocab

SMALL_CHAT_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
SHORT_NAMES = {"gpt2": "openai-community/gpt2", "smollm2-135m-instruct": SMALL_CHAT_MODEL}

# Small models have no tokens for a thought; "spans": "auto" finds a model's own.
THOUGHTS = {
    "reasoning_start": "<think>",
    "reasoning_end": "</think>\n",  # without the newline, SmolLM2 ends its turn at once
    "reasoning_budget_message": "\nThat is enough thinking. I will now answer in one sentence.\n",
}


class LanguageModel:
    def __init__(self, name: str) -> None:
        """`name` is a model on the hub or a folder. Exits with a message if it cannot be used."""
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        source = SHORT_NAMES.get(name.lower().replace("gpt-2", "gpt2"), name)
        try:
            self.network = transformers.AutoModelForCausalLM.from_pretrained(
                source, dtype=torch.float32, trust_remote_code=False
            )
            self.tokenizer = transformers.AutoTokenizer.from_pretrained(
                source, trust_remote_code=False
            )
            config = self.network.config.get_text_config()
            ends = self.network.generation_config.eos_token_id
            self.vocab = Vocab.from_tokenizer(
                self.tokenizer,
                size=config.vocab_size,
                end_tokens=[ends] if isinstance(ends, int) else ends or [],
            )
        except (OSError, ValueError) as error:
            cause = str(error).strip().partition("\n")[0]
            sys.exit(f"error: cannot load the model {name!r}: {cause}\nTry {SMALL_CHAT_MODEL}.")

        self.context_length: int = getattr(config, "max_position_embeddings", sys.maxsize)

    @property
    def is_chat(self) -> bool:
        return bool(self.tokenizer.chat_template)

    def encode(self, prompt: str, *, as_chat: bool = False, opening: str = "") -> list[int]:
        if as_chat:
            turns = [{"role": "user", "content": prompt}]
            prompt = self.tokenizer.apply_chat_template(
                turns, add_generation_prompt=True, tokenize=False
            )
        ids: list[int] = self.tokenizer.encode(prompt + opening, add_special_tokens=not as_chat)
        if not 0 < len(ids) <= self.context_length:
            sys.exit(f"error: the prompt has {len(ids)} tokens, not 1 to {self.context_length}")
        return ids

    def rows(self, sampler: Sampler) -> Iterator[Any]:
        """The logits after the sampler's history, until it finishes. Accept a token after each."""
        cache, fed = None, 0
        while not sampler.finish:
            history = sampler.history
            if len(history) > self.context_length:
                sampler.cut_output()
                return
            if len(history) <= fed:  # rewound; not every kind of cache can be cropped
                cache, fed = None, 0
            with torch.inference_mode():
                step = self.network(torch.tensor([history[fed:]]), cache=cache, use_cache=True)
            cache, fed = step.cache, len(history)
            yield step.logits[0, -1].numpy()

    def steps(self, stream: Stream) -> Iterator[Step]:
        """A whole turn. The last step has the finish, also when the context runs out."""
        finish = None
        for row in self.rows(stream.sampler):
            step = stream.step(row)
            finish = step.finish
            yield step
        if not finish:
            yield stream.cut()
