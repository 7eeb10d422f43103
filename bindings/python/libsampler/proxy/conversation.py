"""What the guard reads of a request: the text that its reply may fairly repeat."""

import json
from typing import Any

from ..messages import message_parts
from .chunks import Json, utf8

BYTES_PER_TOKEN = 4  # in English, with the usual tokenizers


def messages_of(request: Json) -> list[Any]:
    """Of chat completions, or of completions, whose prompts count as a user's messages."""
    if "messages" not in request:
        given = request.get("prompt")
        prompts = [*(given if isinstance(given, list) else [given]), request.get("suffix")]
        return [{"role": "user", "content": text} for text in prompts if isinstance(text, str)]
    if not isinstance(messages := request["messages"], list):
        raise ValueError("messages is not a list")
    if tools := request.get("tools"):
        return [{"role": "system", "content": json.dumps(tools, ensure_ascii=False)}, *messages]
    return messages


def choice_count(request: Json) -> int:
    n, prompt = request.get("n"), request.get("prompt")
    is_batch = isinstance(prompt, list) and prompt and not isinstance(prompt[0], int)
    return (n if isinstance(n, int) and n > 1 else 1) * (len(request["prompt"]) if is_batch else 1)


def estimate_prompt_tokens(request: Json) -> int:
    if isinstance(ids := request.get("prompt"), list) and ids and not isinstance(ids[0], str):
        return sum(len(each) if isinstance(each, list) else 1 for each in ids)
    size = sum(
        len(utf8(text))
        for message in messages_of(request)
        for _, parts in message_parts(message)
        for _, text in parts
    )
    return size // BYTES_PER_TOKEN + 1
