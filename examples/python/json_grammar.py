"""Generates JSON that fits a schema: llguidance's bitmask goes into the chain as it is."""

import json
from typing import Any

import llguidance
import llguidance.hf
import llguidance.numpy
from language_model import SMALL_CHAT_MODEL, LanguageModel
from libsampler import Chain, Sampler

PROMPT = "Describe a lighthouse as JSON, with its name, its height in metres and its colour."
SCHEMA = {
    "type": "object",
    "properties": {
        "name": {"type": "string", "maxLength": 30},
        "height_m": {"type": "integer", "minimum": 5, "maximum": 130},
        "colour": {"enum": ["white", "red", "black"]},
    },
    "required": ["name", "height_m", "colour"],
    "additionalProperties": False,
}


def generate_json(model: LanguageModel, sampler: Sampler, schema: dict[str, Any]) -> Any:
    grammar = llguidance.LLMatcher.grammar_from_json_schema(
        schema, overrides={"whitespace_pattern": " ?"}
    )
    matcher = llguidance.LLMatcher(llguidance.hf.from_tokenizer(model.tokenizer), grammar)
    mask = llguidance.numpy.allocate_token_bitmask(1, model.vocab.size)
    for row in model.rows(sampler):
        llguidance.numpy.fill_next_token_bitmask(matcher, mask)
        token = sampler.sample(row, mask=mask)
        sampler.accept(token)
        if not matcher.consume_token(token):
            raise RuntimeError(matcher.get_error())
    return json.loads(sampler.text)


def main() -> None:
    model = LanguageModel(SMALL_CHAT_MODEL)
    sampler = Sampler(Chain(model.vocab, {"top_k": 40, "temperature": 0.8, "max_tokens": 200}))
    sampler.accept_prompt(model.encode(PROMPT, as_chat=True))
    print(json.dumps(generate_json(model, sampler, SCHEMA), indent=2))


if __name__ == "__main__":
    main()
