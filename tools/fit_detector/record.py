"""Records small models' greedy answers that run away, as English samples for the fitter.

usage: python record.py > recorded.jsonl     (about 15 minutes of one core)

Those that end are left out: many of them loop first, so they are not sound either.
Greedy decoding differs from one processor to the next, so the recording is kept, gzipped, beside
this script.
"""

import json
import random
import zlib
from collections.abc import Iterator

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

MAX_TOKENS = 720
BATCH = 32
MODELS = [("HuggingFaceTB/SmolLM2-135M-Instruct", 96), ("openai-community/gpt2", 64)]

TOPICS = [
    *("beekeeping", "the Roman army", "learning the cello", "saving for a house", "volcanoes"),
    *("a night train", "chess openings", "sourdough bread", "remote work", "coral reefs"),
    *("a wedding speech", "jazz", "running a marathon", "a haunted library", "solar panels"),
    *("dog training", "a trip to Lisbon", "databases", "the moon landing", "a small bookshop"),
]
TASKS = [
    "Write a long, detailed blog post about {}.",
    "List as many tips as you can on {}.",
    "Write a song with several verses about {}.",
    "Write a dialogue between two friends about {}.",
    "Give me a long list of keywords for {}.",
    "Make a table of facts about {}.",
    "Write a quiz with answers about {}.",
    "Plan a course on {}, week by week.",
    "Tell a long story about {}.",
    "Which books and films should I know about {}?",
    "Give a timeline of {}.",
    "Write a poem about {}.",
]


def compresses_away(text: str) -> bool:
    """Whether the last 600 bytes add next to nothing to what came before them."""
    data = text.encode()
    return len(zlib.compress(data, 9)) - len(zlib.compress(data[:-600], 9)) < 60


def answers(name: str, prompts: list[str]) -> Iterator[dict[str, str]]:
    tokenizer = AutoTokenizer.from_pretrained(name, padding_side="left")
    tokenizer.pad_token = tokenizer.eos_token
    model = AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)
    for first in range(0, len(prompts), BATCH):
        batch = prompts[first : first + BATCH]
        texts = [
            tokenizer.apply_chat_template(
                [{"role": "user", "content": prompt}], tokenize=False, add_generation_prompt=True
            )
            if tokenizer.chat_template
            else f"{prompt}\n\n"
            for prompt in batch
        ]
        inputs = tokenizer(texts, return_tensors="pt", padding=True)
        rows = model.generate(
            **inputs, max_new_tokens=MAX_TOKENS, do_sample=False, cache_implementation="static"
        )
        for prompt, row in zip(batch, rows[:, inputs["input_ids"].shape[1] :], strict=True):
            text = str(tokenizer.decode(row, skip_special_tokens=True))
            if tokenizer.eos_token_id not in row and compresses_away(text):
                yield {"label": "runaway", "source": name, "prompt": prompt, "text": text}


def main() -> None:
    prompts = [task.format(topic) for task in TASKS for topic in TOPICS]
    random.Random(1).shuffle(prompts)
    for name, count in MODELS:
        for answer in answers(name, prompts[:count]):
            print(json.dumps(answer), flush=True)
        del prompts[:count]


if __name__ == "__main__":
    main()
