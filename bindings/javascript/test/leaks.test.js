// A file of its own, so that no other test has grown the module's memory.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { Chain, Sampler, TextDetector, Vocab, checkStuck } from "libsampler";
import { memory } from "../src/native.js";

const pieces = ["a", "b"];
const chain = new Chain(new Vocab({ pieces }));

function serve(index) {
  const sampler = new Sampler(chain, index);
  sampler.next([0, 1]);
  if (index % 20 === 0) {
    const [vocab, detector] = [new Vocab({ pieces }), new TextDetector()];
    const layered = Chain.fromLayers(vocab, { operator: { topK: 1 }, request: { stop: ["b"] } });
    detector.feed("Hello.");
    assert.throws(() => sampler.next([0]));
    assert.throws(() => Chain.fromLayers(vocab, { model: { top_k: 1 }, request: { top_p: 2 } }));
    assert.throws(() => checkStuck([{ role: "user", content: "Hi" }, { role: "robot" }]));
    const restored = Sampler.restore(vocab, sampler.snapshot());
    for (const each of [vocab, detector, layered, restored]) each.dispose();
  }
  sampler.dispose();
}

test("nothing leaks over 100,000 samplers", () => {
  for (let index = 0; index < 1000; index++) serve(index);
  const before = memory.buffer.byteLength;
  for (let index = 0; index < 100000; index++) serve(index);
  assert.equal(memory.buffer.byteLength, before);
});

test("the garbage collector frees samplers that were not disposed of", async () => {
  const sizes = [];
  for (let round = 0; round < 10; round++) {
    for (let index = 0; index < 1000; index++) new Sampler(chain).next([0, 1]);
    globalThis.gc();
    await setTimeout(10);
    sizes.push(memory.buffer.byteLength);
  }
  assert.ok(sizes[9] < 2 * sizes[1], sizes.join());
});
