import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Chain, Sampler, SamplerError, Vocab } from "libsampler";

const pieces = ["I", " will", " check. ", "<think>", "</think>", "</s>"];
const vocab = new Vocab({ pieces, endTokens: [5] });

const fixture = (name) => readFileSync(new URL(`../../../tests/packages/${name}`, import.meta.url));
const certain = (token) => pieces.map((_, id) => (id === token ? 40 : 0));
const textOf = (deltas) => deltas.map(({ text }) => text).join("");
const draw = (sampler, length) =>
  Array.from({ length }, () => sampler.next([0, 0, 0, 0, 0, -Infinity]).token);

function samplerWith(settings) {
  const sampler = new Sampler(new Chain(vocab, settings), 7);
  sampler.acceptPrompt([2]);
  return sampler;
}

function assertError(call, code, message) {
  assert.throws(call, SamplerError);
  assert.throws(call, { code, message });
}

// tests/packages/golden.c describes the file and the rows.
test("it draws the golden tokens, with SIMD", () => {
  const noise = Array.from({ length: 1000 }, (_, id) => (id * id * 31 + id * 7919) % 4093);
  const rows = {
    f32: Float32Array.from(noise, (n) => n / 256),
    f16: Uint16Array.from(noise, (n) => 0x3c00 + n),
    bf16: Uint16Array.from(noise, (n) => 0x3f80 + (n >> 3)),
  };
  const ids = new Vocab({ size: 1000 });
  for (const line of String(fixture("golden.txt")).trim().split("\n")) {
    const [dtype, settings, tokens] = line.split(" | ");
    for (const isa of ["scalar", "wasm"]) {
      const chain = new Chain(ids, `${settings} isa=${isa}`);
      assert.deepEqual(chain.warnings, []);
      const sampler = new Sampler(chain, 42n);
      sampler.acceptPrompt(BigInt64Array.of(1n, 2n, 3n));
      const drawn = tokens.split(" ").map(() => sampler.next({ logits: rows[dtype], dtype }).token);
      assert.equal(drawn.join(" "), tokens, line);
    }
  }
});

test("bad settings are errors with the library's message", () => {
  assertError(() => new Chain(vocab, { topP: 2 }), "setting", /topP.*2/);
  assertError(() => new Chain(vocab, { temprature: 1 }), "setting", /temperature/);
  assertError(() => new Chain(vocab, { top_k: () => 1 }), "setting", /a function/);
  assertError(() => new Chain(vocab, { temperature: NaN }), "setting", /temperature/);
  assertError(() => new Chain(vocab, "top_k=1\0top_p=7"), "setting", /top_k/);
  assertError(() => new Chain(vocab, [1]), "setting", /object/);
  assertError(() => new Vocab({ pieces, format: "bpe" }), "argument", /byte_level/);
});

test("bad rows and ids are errors that change nothing", () => {
  const sampler = samplerWith();
  assertError(() => sampler.next([0, 0, 0, 0, 0]), "argument", /5/);
  assertError(() => sampler.next(certain(0).fill(NaN)), "nan", /NaN/);
  assertError(() => sampler.next(new Uint16Array(6)), "argument", /"f16" or "bf16"/);
  assertError(() => sampler.next({ logits: certain(0), dtype: "f16" }), "argument", /"f32"/);
  assertError(() => sampler.next({ logits: certain(0), mask: [1] }), "argument", /Uint32Array/);
  assertError(() => sampler.next(undefined), "argument", /array of floats/);
  for (const token of [6, -1, 0.5, 2 ** 32, 2n ** 32n, "1", undefined]) {
    assertError(() => sampler.accept(token), "token", /./);
  }
  assertError(() => sampler.rewind(2 ** 32), "argument", /count/);
  assertError(() => sampler.speculate([0], []), "argument", /2 rows/);
  assertError(() => Sampler.restore(vocab, new Uint8Array(9)), "snapshot", /snapshot/);
  assert.deepEqual(sampler.history, [2]);
});

test("objects may be disposed of in any order, and then refuse to work", () => {
  const own = new Vocab({ size: 2 });
  const chain = new Chain(own);
  own.dispose();
  const sampler = new Sampler(chain);
  chain.dispose();
  assert.deepEqual([...sampler.inspect([0, -Infinity]).probabilities], [1, 0]);
  sampler[Symbol.dispose]();
  sampler.dispose();
  assertError(() => sampler.next([0, 0]), "argument", /disposed/);
  assertError(() => new Sampler(vocab), "argument", /expected a Chain/);
});

test("a request overrides the operator, who overrides the model and its family", () => {
  const request = {
    messages: [{ role: "user", content: "hi" }],
    temprature: 0.5,
    seed: 2n ** 64n - 2n,
    logit_bias: new Map([[3, false]]),
    options: { top_k: 2 },
  };
  request.self = request;
  const model = { top_k: 9, top_p: 0.5, min_p: 0.1, transformers_version: "5" };
  const layers = { family: "gemma4", model, operator: "top_k=5 top_p=0.75", request };
  const chain = Chain.fromLayers(vocab, layers);
  assert.match(chain.warnings.join(), /temprature/);
  const values = ["top_k = 2 (request", "top_p = 0.75 (operator", "min_p = 0.1 (model", "(family"];
  for (const value of [...values, "18446744073709551614", "logit_bias"]) {
    assert.ok(chain.explain().includes(value), value);
  }
});

test("an exception from a getter comes out as it is", () => {
  const options = {
    get top_k() {
      throw new RangeError();
    },
  };
  assert.throws(() => Chain.fromLayers(vocab, { request: { options } }), RangeError);
});

test("a mask and the stages show in an inspection", () => {
  const row = { logits: [3, 3, 9, 1, 0, 0], mask: Uint32Array.of(0b111011) };
  const { stages, probabilities } = samplerWith({ topK: 2 }).inspect(row);
  assert.deepEqual(stages[0], { name: "top_k", kept: 2 });
  assert.deepEqual([...probabilities], [0.5, 0.5, 0, 0, 0, 0]);
});

test("a tokenizer's character comes whole", () => {
  const read = Vocab.fromTokenizerJSON(fixture("tokenizer.json"), { endTokens: [3] });
  const sampler = new Sampler(new Chain(read));
  const texts = [0, 1, 2, 3].map((token) => textOf(sampler.next(certain(token)).deltas));
  assert.deepEqual([texts, sampler.finish], [["Hi", " caf", "é", ""], "end_token"]);
});

test("deltas name their span, and a cut releases what was held", () => {
  const sampler = samplerWith({ reasoningStart: "<think>", reasoningEnd: "</think>", stop: "ll!" });
  const deltas = [3, 0, 4, 1].flatMap((token) => sampler.next(certain(token)).deltas);
  sampler.cut();
  const seen = [...deltas, ...sampler.takeText()].map(({ span, text }) => `${span}:${text}`);
  assert.deepEqual([seen, sampler.finish], [["reasoning:I", "answer: wi", "answer:ll"], "length"]);
});

test("rewinds, clones, snapshots and resets draw the same", () => {
  const sampler = samplerWith({ repetitionPenalty: 1.3 });
  const [clone, reseeded, snapshot] = [sampler.clone(), sampler.clone(8), sampler.snapshot()];
  const expected = draw(sampler, 20);
  sampler.rewind(20);
  for (const each of [sampler, clone, Sampler.restore(vocab, snapshot)]) {
    assert.deepEqual(draw(each, 20), expected);
  }
  assert.notDeepEqual(draw(reseeded, 20), expected);
  reseeded.reset(7);
  reseeded.acceptPrompt([2]);
  assert.deepEqual(draw(reseeded, 20), expected);
});

test("an escape takes its repeats back", () => {
  const sampler = samplerWith({ loopDetection: "on", loopAction: "escape" });
  for (let index = 0; index < 12; index++) sampler.accept(index % 3);
  const [{ start, period, count, foundAt }] = sampler.loops;
  assert.deepEqual([start, period, count, foundAt], [0, 3, 4, 12]);
  const taken = sampler.rewindLoop();
  assert.ok(taken > 0 && sampler.history.length === 13 - taken);
});

test("drafts give the same tokens in fewer passes", () => {
  const sampler = samplerWith({ draftCost: 0.05, maxTokens: 60 });
  let passes = 0;
  for (; !sampler.finish; passes++) {
    const draft = sampler.propose(8);
    const rows = [sampler.history.at(-1), ...draft].map((token) => certain((token + 1) % 3));
    sampler.speculate(draft, rows);
  }
  assert.equal(textOf(sampler.takeText()), "I will check. ".repeat(20));
  assert.ok(passes < 30, `${passes} passes`);
});
