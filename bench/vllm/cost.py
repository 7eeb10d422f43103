"""Times the plug-in's three calls in a step, on vLLM's own objects, without a model in between.

The sequences are stretches of this project's manual in SmolLM2's tokens, and its rows are real.
The scheduler's share is what `check_stop` takes beyond what it takes without the plug-in.
"""

import time
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch
from libsampler.for_vllm import hooks
from libsampler.for_vllm.outputs import OutputFilter
from libsampler.for_vllm.plans import Plans
from libsampler.for_vllm.processor import LogitsProcessor
from vllm import SamplingParams
from vllm.engine.arg_utils import EngineArgs
from vllm.sampling_params import RepetitionDetectionParams
from vllm.tokenizers import cached_tokenizer_from_config
from vllm.v1.core.sched import scheduler, utils
from vllm.v1.engine import EngineCoreOutput
from vllm.v1.request import Request
from vllm.v1.worker.gpu.sample.logits_processor import LogitsContext

PROMPT, STEPS, ROUNDS = 512, 512, 5
FILTERED_STEPS = 32
THOUGHTS = "reasoning_start=<think> reasoning_end=</think>"
CASES = [
    None,
    "loop_detection=auto",
    "loop_detection=auto hide_loops=true",
    "loop_detection=auto loop_action=escape",
    f"loop_detection=auto {THOUGHTS}",
    "dry_multiplier=0.8",
    "dry_multiplier=0.8 loop_detection=auto loop_action=escape",
    "xtc_probability=0.5",
    "typical_p=0.9",
]
ROWS = torch.from_numpy(np.load("examples/recorded/logits.npy")).float()


def new_request(prompt: list[int], params: Any) -> Any:
    return Request("", prompt, sampling_params=params, pooling_params=None)


def time_scheduler(plans: Plans, params: Any, tokens: Any) -> float:
    """Nanoseconds a sequence and step, over those of vLLM's check for a plain request."""
    ours = [new_request(row[:PROMPT], params) for row in tokens.tolist()]
    plain = [new_request(row[:PROMPT], SamplingParams(max_tokens=9999)) for row in tokens.tolist()]
    for request in ours:
        if plans.apply_to(params):
            request._libsampler_guard = hooks.Guard(plans)
    spent = 0
    for step, column in enumerate(tokens.T.tolist()[PROMPT:]):
        for sign, check, requests in (1, scheduler.check_stop, ours), (-1, utils.check_stop, plain):
            for request, token in zip(requests, column, strict=True):
                request.append_output_token_ids(token)
            start = time.perf_counter_ns()
            stops = [check(request, 9999) for request in requests]
            spent += sign * (time.perf_counter_ns() - start) * (step > 0)
            assert params.repetition_detection or not any(stops), "a sequence was cut"
    return spent / (STEPS - 1) / len(tokens)


def time_front_end(plans: Plans, params: Any, tokens: Any) -> float:
    if (plan := plans.of(params)) is None:
        return 0
    filters = [OutputFilter(plan, new_request(row[:PROMPT], params)) for row in tokens.tolist()]
    spent = 0
    for column in tokens.T.tolist()[PROMPT:]:
        outputs = [EngineCoreOutput("", [token]) for token in column]
        start = time.perf_counter_ns()
        for output_filter, output in zip(filters, outputs, strict=True):
            output_filter.filter(output)
        spent += time.perf_counter_ns() - start
    return spent / STEPS / len(tokens)


def time_worker(config: Any, params: Any, tokens: Any, filters: bool) -> float:
    """Nanoseconds a sequence and step in the V2 model runner, once the prompt is read."""
    count = len(tokens)
    lengths = SimpleNamespace(np=np.full(count, PROMPT))
    states = SimpleNamespace(
        all_token_ids=SimpleNamespace(gpu=tokens), prompt_len=lengths, prefill_len=lengths
    )
    processor = LogitsProcessor(config, states)
    slots = torch.arange(count, dtype=torch.int32)
    if not all([processor.add_request(slot, params) for slot in range(count)]):  # noqa: C419
        return 0  # vLLM does not call it

    logits = ROWS[slots % len(ROWS)]
    steps, spent = FILTERED_STEPS if filters else STEPS, 0
    for step in range(steps):
        if filters:
            logits.copy_(ROWS[(slots + step) % len(ROWS)])
        position = PROMPT - 1 + step
        context = LogitsContext(
            expanded_idx_mapping=slots,
            idx_mapping=slots,
            idx_mapping_np=slots.numpy(),
            expanded_local_pos=torch.zeros_like(slots),
            input_ids=tokens[:, position].clone(),
            pos=torch.full([count], position),
            seq_lens_upper_bound_np=np.full(count, position + 1),
        )
        start = time.perf_counter_ns()
        processor.apply(logits, context)
        spent += (time.perf_counter_ns() - start) * (step > 0)
    return spent / (steps - 1) / count


def show(name: str, config: Any, params: Any, text: Any) -> None:
    plans = Plans(config)
    plan = plans.of(params)
    filters = plan is not None and plan.filters
    stretches = text.unfold(0, PROMPT + STEPS, (len(text) - PROMPT - STEPS) // 64)[:64]
    cells = []
    for batch in (1, 64):
        rounds = [
            (
                time_front_end(plans, params, tokens),
                time_scheduler(plans, params, tokens),
                time_worker(config, params, tokens, filters),
            )
            for tokens in (stretches.roll(13 * turn, 0)[:batch] for turn in range(ROUNDS))
        ]
        shares = np.median(rounds, axis=0) / 1000
        cells.append(" + ".join(f"{share:.1f}" for share in shares) + f" = {shares.sum():.1f}")
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    hooks.install()
    model_config = EngineArgs(model="HuggingFaceTB/SmolLM2-135M-Instruct").create_model_config()
    config = SimpleNamespace(model_config=model_config, parallel_config=None, additional_config={})
    manual = "".join(page.read_text() for page in sorted(Path("docs").glob("*.md")))
    text = torch.tensor(cached_tokenizer_from_config(model_config).encode(manual))

    print("Microseconds a sequence and step, as front end + scheduler + worker\n")
    print("| settings | batch 1 | batch 64 |\n|---|---|---|")
    for settings in CASES:
        extra = settings and {"libsampler": settings}
        show(settings or "none", config, SamplingParams(max_tokens=9999, extra_args=extra), text)
    theirs = RepetitionDetectionParams(max_pattern_size=20, min_count=4)
    params = SamplingParams(max_tokens=9999, repetition_detection=theirs)
    show("vLLM's own repetition_detection, 1 to 20, 4 times", config, params, text)


if __name__ == "__main__":
    main()
