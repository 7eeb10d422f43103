// What a sampler or a detector hands back.
import { c, readString, readStruct } from "./native.js";

/** @typedef {import("./types.js").Evidence} Evidence */
/** @typedef {import("./types.js").Loop} Loop */

/** @type {import("./types.js").Span[]} by sampler_span */
export const SPANS = ["answer", "reasoning", "tool_call"];

/** @type {Record<Evidence, number>} sampler_evidence */
const EVIDENCE = {
  verbatim: 0x1,
  numbered: 0x2,
  phrases: 0x4,
  blanks: 0x8,
  score: 0x100,
  length: 0x200,
  rare_words: 0x400,
  mixed_scripts: 0x800,
  few_copies: 0x10000,
  uses_prompt: 0x20000,
  asked_for: 0x40000,
  patience: 0x80000,
  changing: 0x100000,
};

/** @param {number} bits */
export const readEvidence = (bits) =>
  /** @type {Evidence[]} */ (Object.keys(EVIDENCE)).filter((name) => bits & EVIDENCE[name]);

/** @type {(address: number) => Loop} */
export const readLoop = (address) => {
  const { kind, span, found_at, exact, evidence, ...place } = readStruct("loop", address);
  return /** @type {Loop} */ ({
    kind: readString(c.sampler_loop_kind_name(kind)),
    span: SPANS[span],
    ...place,
    foundAt: found_at,
    exact: exact !== 0,
    evidence: readEvidence(evidence),
  });
};

/** @type {(step: Record<string, number>) => import("./types.js").Delta[]} */
export const readDeltas = (step) =>
  Array.from({ length: step.delta_count }, (_, index) => {
    const { span, span_index, text, length } = readStruct("delta", step.deltas, index);
    return { span: SPANS[span], spanIndex: span_index, text: readString(text, length) };
  });
