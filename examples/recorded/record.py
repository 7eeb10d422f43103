"""Records logits.npy and recording.json from a real model, without libsampler's sampling.

usage: python=$(examples/python/interpreter)
       PYTHONPATH=$(bindings/python/build $python) $python examples/recorded/record.py
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
import torch
from libsampler import Vocab
from transformers import AutoModelForCausalLM, AutoTokenizer

HERE = Path(__file__).parent
MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
NAMED_PER_ROW = 100  # the whole vocabulary's text would be half as large again as the rows
LOOP_TOKENS = 600

ROW_PROMPTS = [
    "The first four months are January, February, March and",
    "def mean(values):\n    return sum(values) /",
    "Water boils at a temperature of",
    "She opened the door and saw a",
    "The best thing about living by the sea is",
    "For dinner we are having",
    "My neighbour's name is",
    "Ten unrelated words: lantern, gravel, whisper,",
]
LOOP_PROMPT = "The lighthouse keeper climbed the stairs and"


def record_rows(model: Any, tokenizer: Any) -> tuple[Any, list[dict[str, Any]]]:
    """The logits after each prompt, from the most peaked row to the flattest."""
    recorded = []
    for prompt in ROW_PROMPTS:
        ids = tokenizer.encode(prompt)
        logits = model(torch.tensor([ids])).logits[0, -1].half()
        entropy = torch.special.entr(logits.double().softmax(0)).sum().item()
        recorded.append((entropy, logits.numpy(), prompt, ids))
    recorded.sort(key=lambda row: row[0])
    notes = [
        {"prompt": prompt, "prompt_ids": ids, "entropy": round(entropy, 2)}
        for entropy, _, prompt, ids in recorded
    ]
    return np.stack([row[1] for row in recorded]), notes


def record_loop(model: Any, tokenizer: Any) -> dict[str, Any]:
    inputs = tokenizer(LOOP_PROMPT, return_tensors="pt")
    prompt = inputs["input_ids"][0].tolist()
    ids = model.generate(**inputs, do_sample=False, max_new_tokens=LOOP_TOKENS)[0].tolist()
    return {"prompt": LOOP_PROMPT, "prompt_ids": prompt, "output_ids": ids[len(prompt) :]}


def main() -> None:
    torch.set_grad_enabled(False)
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    model = AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.float32)
    logits, rows = record_rows(model, tokenizer)
    loop = record_loop(model, tokenizer)

    named = set(np.argsort(-logits, kind="stable")[:, :NAMED_PER_ROW].ravel().tolist())
    for sequence in [*rows, loop]:
        named.update(sequence["prompt_ids"], sequence.get("output_ids", []))
    vocab = Vocab.from_tokenizer(tokenizer)
    pieces = [
        b"" if each in vocab.special_tokens else vocab.piece(each) for each in range(vocab.size)
    ]
    recording = {
        "model": MODEL,
        "vocab_size": logits.shape[1],
        "end_tokens": [tokenizer.eos_token_id],
        "rows": rows,
        "loop": loop,
        "pieces": {token: pieces[token].decode(errors="replace") for token in sorted(named)},
    }
    np.save(HERE / "logits.npy", logits)
    fields = [f"{json.dumps(key)}: {json.dumps(value)}" for key, value in recording.items()]
    (HERE / "recording.json").write_text("{\n" + ",\n".join(fields) + "\n}\n")


if __name__ == "__main__":
    main()
