"""Shows the recorded rows and the recorded loop going through libsampler.

usage: show.py PATH_TO_SAMPLER_INSPECT
"""

import json
import os
import subprocess
import sys
import textwrap
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent
RECORDING = json.loads((HERE / "recording.json").read_text())
PIECES = [RECORDING["pieces"].get(str(token), "") for token in range(RECORDING["vocab_size"])]
CHAIN = {"top_k": 40, "top_p": 0.95, "min_p": 0.05, "temperature": 0.8, "seed": 1}


def inspect(request: dict[str, Any]) -> Any:
    line = json.dumps(request | {"pieces": PIECES, "end_tokens": RECORDING["end_tokens"]})
    result = subprocess.run([sys.argv[1], "--json"], input=line, capture_output=True, text=True)
    if result.returncode:
        sys.exit(f"sampler-inspect failed: {result.stdout}{result.stderr}")
    return json.loads(result.stdout)


def inspect_row(row: int, settings: dict[str, Any]) -> Any:
    source = {"logits_file": str(HERE / "logits.npy"), "row": row}
    prompt = RECORDING["rows"][row]["prompt_ids"]
    return inspect(source | {"settings": settings, "prompt": prompt, "top": 4})


def quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def likeliest(reply: Any) -> str:
    return "  ".join(f"{quoted(PIECES[token])} {p:.0%}" for token, p in reply["candidates"])


def show_rows() -> None:
    print("1. From a row of logits to a token. Each stage shows the candidates that it left.")
    print(f"   settings: {json.dumps(CHAIN)}")
    for row, note in enumerate(RECORDING["rows"]):
        reply = inspect_row(row, CHAIN)
        stages = [f"{stage['name']} {stage['kept']}" for stage in reply["stages"]]
        print(f"\n   {quoted(note['prompt'])}")
        print(f"     model    {likeliest(inspect_row(row, {}))}")
        print(f"     stages   {RECORDING['vocab_size']:,} tokens -> {' -> '.join(stages)}")
        print(f"     final    {likeliest(reply)}")
        print(f"     drawn    {quoted(PIECES[reply['token']])}")


def show_text(label: str, tokens: list[int]) -> None:
    text = " ".join("".join(PIECES[token] for token in tokens).split())
    print(textwrap.fill(text, 100, initial_indent=f"     {label:<9}", subsequent_indent=" " * 14))


def show_loop() -> None:
    prompt, output = RECORDING["loop"]["prompt_ids"], RECORDING["loop"]["output_ids"]
    settings = {"loop_detection": "auto"}
    print(f"\n2. Knowing when to stop. Greedy decoding had not ended after {len(output)} tokens.")
    print(f"   settings: {json.dumps(settings)}\n")
    reply = inspect({"settings": settings, "prompt": prompt, "output": output})
    if reply["finish"] != "loop":
        sys.exit(f"the loop was not stopped: {reply}")

    start, period, count = (reply["loop"][key] for key in ("start", "period", "count"))
    show_text("prompt", prompt)
    show_text("output", output[:start])
    for copy in range(count):
        show_text(f"copy {copy + 1}", output[start + copy * period :][:period])
    print(f"\n   stopped: {reply['finish']}, after {reply['finished_at']} tokens")
    print(f"   report:  {count} copies of {period} tokens, from token {start}")


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    print(f"libsampler on the recorded output of {RECORDING['model']}\n")
    show_rows()
    show_loop()
    tool, rows = os.path.relpath(sys.argv[1]), os.path.relpath(HERE / "logits.npy")
    print("\nNext, try your own settings on a row, or generate live:")
    print(f"   {tool} --logits-file {rows} --row 4 --top 5 --min-p 0.1")
    print("   examples/run --model SmolLM2-135M-Instruct")


if __name__ == "__main__":
    main()
