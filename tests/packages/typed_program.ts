// What a user of the packed package writes must type-check, and each mistake must not.
import { Chain, LoopGuard, Sampler, SamplerError, Vocab, checkStuck } from "libsampler";
import type { Finish, Message, Settings } from "libsampler";

const settings: Settings = { topP: 0.9, top_k: 40, stop: ["User:"], logitBias: { 13: false } };
const vocab = new Vocab({ pieces: ["a", "b"], endTokens: [1] });
const sampler = new Sampler(new Chain(vocab, settings), 42n).clone();
const finish: Finish | null = sampler.next(new Float32Array(2)).finish;
const warnings: string[] = Chain.fromLayers(vocab, { request: { messages: [] } }).warnings;

const messages: Message[] = [{ role: "user", content: "Hello" }];
const stuck: boolean = checkStuck(messages).stuck;
const text: ReadableStream<string> = new ReadableStream<string>().pipeThrough(
  new LoopGuard({ messages }),
);
const isNaN = (error: unknown) => error instanceof SamplerError && error.code === "nan";
sampler[Symbol.dispose]();

// @ts-expect-error
new Chain(vocab, { temprature: 1 });
// @ts-expect-error
new Chain(vocab, { topP: "high" });
// @ts-expect-error
sampler.finish === "stop";
// @ts-expect-error
new LoopGuard({ patience: "endless" });
