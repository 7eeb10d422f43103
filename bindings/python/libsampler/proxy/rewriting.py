"""The requests that the proxy writes in place of the client's."""

from .chunks import Json

STUCK_NOTE = (
    "\n\n[Note: your last several steps repeated earlier ones and brought nothing new. "
    "Try a different approach, or stop and say what is in the way.]"
)
THOUGHT_END = "\n\nI am repeating myself, so I will answer now."
_LIMITS = ("max_tokens", "max_completion_tokens", "n_predict")


def can_stream(request: Json) -> bool:
    """False for what some servers serve only as a whole reply."""
    return not (
        request.get("use_beam_search")
        or request.get("audio")
        or request.get("best_of") not in (None, 1)
        or request.get("prompt_logprobs") is not None
        or (request.get("logprobs") and request.get("tools"))
    )


def streamed(request: Json) -> Json:
    return request | {"stream": True, "stream_options": {"include_usage": True}}


def with_stuck_note(request: Json) -> Json:
    """On the last result or question, since some templates refuse one more message after it."""
    messages = list(request["messages"])
    others = [at for at, message in enumerate(messages) if message.get("role") != "assistant"]
    at = max(others, default=-1)
    content = messages[at].get("content") or ""
    part = {"type": "text", "text": STUCK_NOTE}
    noted = content + STUCK_NOTE if isinstance(content, str) else [*content, part]
    messages[at] = messages[at] | {"content": noted}
    return request | {"messages": messages}


def flatter(request: Json) -> Json:
    """A loop is the likeliest path, so the same sampler would often walk into it again."""
    given = request.get("temperature")
    temperature = min(max(given + 0.3, 1.0), 2.0) if isinstance(given, int | float) else 1.0
    kept = {key: value for key, value in request.items() if key not in ("top_k", "top_p", "min_p")}
    return kept | {"temperature": temperature}


def continued(request: Json, server: str, key: str, thought: str, spent: int) -> Json | None:
    """Asks for the answer that follows a thought, which the server streamed under `key`.

    None if the client's own last message was to be continued, or its limit leaves no room.
    """
    messages = request["messages"]
    limits = {name: request[name] for name in _LIMITS if isinstance(request.get(name), int)}
    left = {name: limit - spent for name, limit in limits.items() if limit > 0}
    if (messages and messages[-1].get("role") == "assistant") or min([1, *left.values()]) < 1:
        return None
    # Without some content, Ollama's parser takes the answer for more of the thought.
    content = " " if server == "ollama" else ""
    last = {"role": "assistant", key: thought.rstrip() + THOUGHT_END, "content": content}
    return request | {
        **left,
        "messages": [*messages, last],
        # To llama-server, true would mean the thought, since the content is empty.
        "continue_final_message": "content" if server == "llama.cpp" else True,
        "add_generation_prompt": False,
    }
