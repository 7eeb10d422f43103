import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { LoopError, LoopGuard, TextDetector, checkStuck } from "libsampler";
import { readEvidence } from "../src/reports.js";

const LINE = "Je vérifie encore une fois 🙂.\n";
const asking = (content) => ({ messages: [{ role: "user", content }] });

/** Reads the guarded chunks slowly, as a client's connection would. */
async function guarded(chunks, options) {
  const result = { text: "", error: null, cancelled: false };
  const rest = chunks[Symbol.iterator]();
  const source = new ReadableStream({
    pull(controller) {
      const { done, value } = rest.next();
      return done ? controller.close() : controller.enqueue(value);
    },
    cancel: () => (result.cancelled = true),
  });
  try {
    for await (const text of source.pipeThrough(new LoopGuard(options))) {
      result.text += text;
      await new Promise(setImmediate);
    }
  } catch (error) {
    result.error = error;
  }
  await new Promise(setImmediate);
  return result;
}

test("a loop ends the stream with an error after the safe text, in any chunks", async () => {
  const reply = LINE.repeat(200);
  const bytes = [...Buffer.from(reply)].map((byte) => Uint8Array.of(byte));
  const texts = new Set();
  for (const chunks of [reply.split(""), bytes, Array(9).fill(reply)]) {
    const { text, error, cancelled } = await guarded(chunks, asking("Is the shop open?"));
    assert.ok(error instanceof LoopError && cancelled);
    assert.equal(error.loop.period, Buffer.byteLength(LINE));
    assert.ok(text.startsWith(LINE.trim()) && text.length <= 3 * LINE.length, text);
    texts.add(text);
  }
  assert.equal(texts.size, 1);
});

test("a sound reply comes through whole", async () => {
  const reply = `\uFEFF\0${LINE.repeat(40)}`;
  const result = await guarded(reply.split(""), asking(`Write this 40 times: ${LINE}`));
  assert.deepEqual(result, { text: reply, error: null, cancelled: false });
  assert.equal((await guarded(["half: ", "🙂"[0]])).text, "half: \uFFFD");
});

test("the source's error and the reader's cancel pass through the guard", async () => {
  const failing = new ReadableStream({ pull: (controller) => controller.error(new RangeError()) });
  await assert.rejects(failing.pipeThrough(new LoopGuard()).getReader().read(), RangeError);

  const reason = await new Promise((cancel) => {
    new ReadableStream({ cancel }).pipeThrough(new LoopGuard()).cancel("enough");
  });
  assert.equal(reason, "enough");
});

test("a report lists the loop and stops nothing", () => {
  const detector = new TextDetector({ onLoop: "report" });
  const deltas = [...detector.feed(LINE.repeat(200), "reasoning"), ...detector.finish()];
  assert.equal(deltas.map(({ text }) => text).join(""), LINE.repeat(200));
  assert.ok(deltas.every(({ span }) => span === "reasoning"));
  assert.equal(detector.stopped, null);
  const [{ kind, span, evidence }] = detector.loops;
  assert.deepEqual([kind, span, evidence[0]], ["repeat", "reasoning", "verbatim"]);
});

test("every bit of evidence has the header's name", () => {
  const header = readFileSync(new URL("../../../include/libsampler/loop.h", import.meta.url));
  const bits = [...String(header).matchAll(/SAMPLER_EVIDENCE_(\w+) = (\w+)/g)];
  assert.ok(bits.length > 0);
  for (const [, name, bit] of bits) assert.deepEqual(readEvidence(+bit), [name.toLowerCase()]);
});

const STEPS = {
  OpenAI: (id, input, result) => [
    {
      role: "assistant",
      content: null,
      tool_calls: [{ id, function: { name: "shell", arguments: JSON.stringify(input) } }],
    },
    { role: "tool", tool_call_id: id, content: result },
  ],
  Anthropic: (id, input, content) => [
    { role: "assistant", content: [{ type: "tool_use", id, name: "shell", input }] },
    { role: "user", content: [{ type: "tool_result", tool_use_id: id, content }] },
  ],
  "the AI SDK": (toolCallId, input, value) => [
    { role: "assistant", content: [{ type: "tool-call", toolCallId, toolName: "shell", input }] },
    { role: "tool", content: [{ type: "tool-result", toolCallId, output: { value } }] },
  ],
};

for (const [client, step] of Object.entries(STEPS)) {
  test(`an agent is stuck until it learns something, in the messages of ${client}`, () => {
    const run = (steps) => [{ role: "user", content: "Fix the build." }, ...steps.flat()];
    const same = Array.from({ length: 20 }, (_, index) =>
      step(`call_${index}`, { command: "make all" }, "make: no rule to make target all"),
    );
    const { stuck, stuckAt } = checkStuck(run(same));
    assert.ok(stuck && stuckAt > 2);
    assert.deepEqual(checkStuck(run(same.slice(0, 2))), { stuck: false, stuckAt: null });

    const found = "This project builds with meson. Run meson setup, and then ninja in that folder.";
    const fresh = step("last", { command: "cat README" }, found);
    assert.deepEqual(checkStuck(run([...same, fresh])), { stuck: false, stuckAt });
  });
}

test("bad messages and options are errors that name the cause", () => {
  assert.throws(() => checkStuck([{ role: "robot" }]), { message: /messages\[0\].role/ });
  assert.throws(() => new LoopGuard({ patience: "some" }), { message: /normal, short, long/ });
  assert.throws(() => new TextDetector().feed({ text: "" }), { message: /string or a Uint8Array/ });
});
