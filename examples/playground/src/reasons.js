// Each guard's report, in words.
import { count, number } from "./dom.js";

/** @typedef {import("./replay.js").Run} Run */

const KINDS = {
  repeat: "It repeats itself.",
  paraphrase: "It says the same thing again and again in other words.",
  word_salad: "Its words have stopped making sentences.",
  garbage: "It has turned into garbage from many scripts.",
};

/** @type {Record<string, string>} */
const REPEATS = {
  verbatim: "word for word",
  numbered: "with changing numbers",
  phrases: "in recurring phrases",
  blanks: "as a flood of blanks",
};

/** @type {Record<string, string>} */
const EXCUSES = {
  asked_for: "the prompt asks for that many",
  uses_prompt: "it is still drawing on the prompt",
  changing: "its data keeps changing",
  patience: "a thought, or long patience, gives it more time",
  few_copies: "only briefly",
};

/** @type {(table: Record<string, string>, evidence: string[]) => string | undefined} */
const firstOf = (table, evidence) =>
  Object.entries(table).find(([name]) => evidence.includes(name))?.[1];

/** @param {Run & { points: import("./replay.js").Point[] }} run */
export function explainAuto({ loop, points, generated, shown }) {
  if (loop) {
    const how = firstOf(REPEATS, loop.evidence);
    const copies = `${number(loop.count)} whole copies of ${count(loop.period, "byte")}`;
    const block = loop.exact ? `: ${copies}` : "";
    const what = loop.kind === "repeat" && how ? `It repeats ${how}${block}.` : KINDS[loop.kind];
    const hidden = number(generated - shown);
    return `${what} The reader sees ${count(shown, "character")}, and is spared ${hidden}.`;
  }
  const repeating = points.filter(({ evidence }) => firstOf(REPEATS, evidence));
  const peak = points.reduce((most, { score }) => Math.max(most, score), 0);
  /** @param {string} name */
  const uses = (name) => repeating.filter(({ evidence }) => evidence.some((it) => it === name));
  const [excuse] = Object.keys(EXCUSES).sort((a, b) => uses(b).length - uses(a).length);
  if (uses(excuse).length > 0) {
    return `It repeats, but ${EXCUSES[excuse]}. The score peaks at ${peak} of 100.`;
  }
  return peak > 0 ? `The score peaks at ${peak} of 100.` : "Nothing in it looks like a loop.";
}

/** @type {(run: Run, rule: { max_pattern_size: number, min_count: number }) => string} */
export const explainPattern = ({ loop }, { max_pattern_size, min_count }) =>
  loop
    ? `A block of ${count(loop.period, "token")} comes ${loop.count} times in a row. \
The rule does not read the prompt, and hides nothing.`
    : `No block of up to ${count(Number(max_pattern_size), "token")} comes ${min_count} \
times in a row.`;
