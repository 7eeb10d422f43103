"""The last events of a reply that the proxy has changed: its finish, the cause, and its usage."""

from . import conversation, sse
from .chunks import Json
from .monitor import describe
from .reply import Reply


def ending(asked: Json, first: Reply, second: Reply | None = None, action: str = "") -> bytes:
    """`second` is the attempt that followed a loop in `first`, and `action` says how."""
    finishes = []
    for index, choice in sorted(first.choices.items()):
        if choice.loop is None:
            continue
        sequel = second.choices.get(index) if second else None
        # Only an answer that has come, and has not looped in its turn, makes up for the cut.
        if sequel and sequel.shows_answer and sequel.finish and not sequel.loop:
            finish, cause = sequel.finish, {"action": action, **describe(choice.loop)}
        else:
            loop = (sequel and sequel.loop) or choice.loop
            finish, cause = "length", {"action": "stopped", **describe(loop)}
        no_text: Json = {"delta": {}} if "messages" in asked else {"text": ""}
        finishes.append({"index": index, **no_text, "finish_reason": finish, "libsampler": cause})

    chunks = [first.identity | {"choices": [finish]} for finish in finishes]
    options = asked.get("stream_options")
    # A client that has not asked for usage may not expect a chunk without choices.
    if isinstance(options, dict) and options.get("include_usage"):
        chunks.append(first.identity | {"choices": []})
    chunks[-1]["usage"] = _usage(asked, first, second, action)
    return b"".join(map(sse.encode, [*chunks, sse.DONE]))


def _usage(asked: Json, first: Reply, second: Reply | None, action: str) -> Json:
    """It counts the prompt once, and all that was generated, the hidden repeats included."""
    if first.usage and second is None:
        return first.usage
    prompt = _count(first, "prompt_tokens")
    if prompt is None and second and (prompt := _count(second, "prompt_tokens")):
        thought = first.choices[0]
        if action == "closed_thought":
            prompt = max(prompt - thought.estimate_tokens(thought.detector.safe_length), 1)
    prompt = prompt or conversation.estimate_prompt_tokens(asked)
    attempts = [first, second] if second else [first]
    completion = sum(
        _count(reply, "completion_tokens")
        or sum(choice.estimate_tokens() for choice in reply.choices.values())
        for reply in attempts
    )
    usage = {"prompt_tokens": prompt, "completion_tokens": completion}
    usage["total_tokens"] = prompt + completion
    return usage if all(reply.usage for reply in attempts) else usage | {"estimated": True}


def _count(reply: Reply, name: str) -> int | None:
    count = (reply.usage or {}).get(name)
    return count if isinstance(count, int) else None
