"""An OpenAI-compatible chat server on loopback. It hides loops, rewinds them, and closes a thought
that loops, which it sends as `reasoning_content`."""

import argparse
import json
import time
import uuid
from collections.abc import Iterator, Sequence
from typing import Any

import fastapi
import pydantic
import uvicorn
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse, StreamingResponse
from language_model import SMALL_CHAT_MODEL, THOUGHTS, LanguageModel
from libsampler import Chain, SamplerError, Stream, TokenLogprob

Json = dict[str, Any]

# A request lies over these, within the library's ceilings for a server.
GUARDS = {"loop_detection": "auto", "hide_loops": True, "loop_action": "escape"}
MAX_BODY_BYTES = 1 << 20


class Part(pydantic.BaseModel):
    text: str


class Message(pydantic.BaseModel):
    role: str
    content: str | list[Part]


class StreamOptions(pydantic.BaseModel):
    include_usage: bool = False


class Chat(pydantic.BaseModel):
    """What the server reads of a request. The library reads the rest."""

    messages: list[Message] = pydantic.Field(min_length=1)
    stream: bool | None = None
    stream_options: StreamOptions | None = None
    logprobs: bool | None = None
    top_logprobs: int | None = pydantic.Field(None, ge=0, le=20)
    reasoning_effort: str | None = None


class Completion:
    """One request. Making it raises ValueError or SamplerError if the request is bad."""

    def __init__(self, model: LanguageModel, body: bytes) -> None:
        self.model, self.chat = model, Chat.model_validate_json(body)
        has_markers = Chain(model.vocab, {"spans": "auto"}).has_markers
        markers = {"spans": "auto"} if has_markers else THOUGHTS
        chain = Chain.from_request(
            model.vocab,
            body,
            generation_config=model.network.generation_config,
            operator={"dialect": "openai", **GUARDS, **markers},
            family=model.network.config.model_type,
        )
        # A model that does not think by itself is made to, by a marker at the end of its prompt.
        opens_thought = not has_markers and self.chat.reasoning_effort not in (None, "none")
        self.prompt = self.encode("<think>\n" if opens_thought else "")
        self.samplers = chain.samplers(self.prompt)
        self.header: Json = {"id": f"chatcmpl-{uuid.uuid4().hex}", "created": int(time.time())}
        self.header |= {"model": model.network.name_or_path}
        self.warnings = chain.warnings

    def encode(self, opening: str) -> list[int]:
        turns = [
            {"role": each.role, "content": text_of(each.content)} for each in self.chat.messages
        ]
        tokenizer, limit = self.model.tokenizer, self.model.context_length
        text = tokenizer.apply_chat_template(turns, add_generation_prompt=True, tokenize=False)
        ids: list[int] = tokenizer.encode(text + opening, add_special_tokens=False)
        if len(ids) > limit:
            raise ValueError(f"the messages have {len(ids)} tokens, and the model takes {limit}")
        return ids

    def choices(self) -> Iterator[Json]:
        """What is new after each step, of one choice after another."""
        top = (self.chat.top_logprobs or 0) if self.chat.logprobs else None
        for index, sampler in enumerate(self.samplers):
            yield {"index": index, "delta": {"role": "assistant"}, "finish_reason": None}
            for step in self.model.steps(Stream(sampler, logprobs=top, rewind=True)):
                delta: dict[str, str] = {}
                for span, text in step.spans:
                    field = "reasoning_content" if span == "reasoning" else "content"
                    delta[field] = delta.get(field, "") + text
                if delta or step.logprobs or step.finish:
                    yield {
                        "index": index,
                        "delta": delta,
                        "logprobs": None if top is None else self.logprobs(step.logprobs),
                        "finish_reason": sampler.finish_name("openai_strict"),
                    }

    def logprobs(self, entries: Sequence[TokenLogprob]) -> Json:
        def describe(token: int, logprob: float) -> Json:
            piece = self.model.vocab.piece(token)
            return {"token": piece.decode(errors="replace"), "bytes": [*piece], "logprob": logprob}

        content = [
            describe(entry.token, entry.logprob)
            | {"top_logprobs": [describe(*other) for other in entry.top]}
            for entry in entries
            if entry.token not in self.model.vocab.special_tokens
        ]
        return {"content": content}

    def usage(self) -> Json:
        given, made = len(self.prompt), sum(sampler.output_length for sampler in self.samplers)
        return {"prompt_tokens": given, "completion_tokens": made, "total_tokens": given + made}

    def events(self) -> Iterator[str]:
        header = self.header | {"object": "chat.completion.chunk"}
        try:
            warnings = {"warnings": self.warnings}
            for choice in self.choices():
                yield event(header | {"choices": [choice]} | warnings)
                warnings = {}
            if self.chat.stream_options and self.chat.stream_options.include_usage:
                yield event(header | {"choices": [], "usage": self.usage()})
        except SamplerError as error:
            yield event(refusal(error))
        yield "data: [DONE]\n\n"

    def whole(self) -> Json:
        choices: list[Json] = []
        for part in self.choices():
            if "role" in part["delta"]:
                logprobs: Json | None = {"content": []} if self.chat.logprobs else None
                choices.append(
                    {"index": part["index"], "message": {"content": ""}, "logprobs": logprobs}
                )
            choice = choices[-1]
            for field, text in part["delta"].items():
                choice["message"][field] = choice["message"].get(field, "") + text
            if part.get("logprobs"):
                choice["logprobs"]["content"] += part["logprobs"]["content"]
            choice["finish_reason"] = part["finish_reason"]
        results = {"choices": choices, "usage": self.usage(), "warnings": self.warnings}
        return self.header | {"object": "chat.completion"} | results


def text_of(content: str | list[Part]) -> str:
    return content if isinstance(content, str) else "".join(part.text for part in content)


def event(data: Json) -> str:
    return f"data: {json.dumps(data)}\n\n"


def refusal(error: Exception) -> Json:
    return {"error": {"message": str(error), "type": "invalid_request_error"}}


def create_app(model: LanguageModel) -> Any:
    async def complete(request: fastapi.Request) -> Any:
        body = b""
        async for chunk in request.stream():
            body += chunk
            if len(body) > MAX_BODY_BYTES:
                too_long = ValueError(f"the body is over {MAX_BODY_BYTES} bytes")
                return JSONResponse(refusal(too_long), 413)
        try:
            completion = await run_in_threadpool(Completion, model, body)
            if completion.chat.stream:
                return StreamingResponse(completion.events(), media_type="text/event-stream")
            return await run_in_threadpool(completion.whole)
        except (SamplerError, ValueError) as error:
            return JSONResponse(refusal(error), 400)

    listed = {
        "id": model.network.name_or_path,
        "object": "model",
        "created": 0,
        "owned_by": "local",
    }
    app = fastapi.FastAPI()
    app.add_api_route("/v1/chat/completions", complete, methods=["POST"])
    app.add_api_route("/v1/models", lambda: {"object": "list", "data": [listed]})
    return app


def main() -> None:
    parser = argparse.ArgumentParser(prog="examples/python/serve", description=__doc__)
    parser.add_argument("--model", default=SMALL_CHAT_MODEL)
    parser.add_argument("--port", type=int, default=8000)
    options = parser.parse_args()
    model = LanguageModel(options.model)
    if not model.is_chat:
        parser.error(f"{options.model} has no chat template")
    uvicorn.run(create_app(model), host="127.0.0.1", port=options.port)


if __name__ == "__main__":
    main()
