// The loop score along the output, with what was held and where each guard stopped.
import { element } from "./dom.js";

/** @typedef {import("./replay.js").Run} Run */

const ENOUGH = 100;
const TOP = 125;
const COLUMNS = 500;

/**
 * @param {number} length the whole output's
 * @param {Run & { points: import("./replay.js").Point[] }} ours
 * @param {Run} theirs
 */
export function drawChart(length, ours, theirs) {
  /** @param {number} at */
  const percent = (at) => (100 * at) / Math.max(length, 1);

  // A long output has more points than the chart has pixels, so each column shows its highest.
  const highest = new Map([[0, 0]]);
  for (const { at, score } of ours.points) {
    const x = (100 * Math.ceil((COLUMNS * at) / length)) / COLUMNS;
    highest.set(x, Math.min(TOP, Math.max(score, highest.get(x) ?? 0)));
  }
  const line = `M${[...highest].map(([x, score]) => `${x},${TOP - score}`).join("L")}`;

  /** @type {(kind: string, range: number[]) => HTMLElement} */
  const band = (kind, [from, to]) => {
    const style = `left:${percent(from)}%;width:${percent(to - from)}%`;
    return element("div", { class: `band ${kind}`, style });
  };
  /** @type {(kind: string, run: Run, label: string) => HTMLElement[]} */
  const mark = (kind, { loop, generated }, label) => {
    const side = percent(generated) > 60 ? "flipped" : "";
    const style = `left:${percent(generated)}%`;
    return loop ? [element("div", { class: `mark ${kind} ${side}`, style }, label)] : [];
  };
  return [
    ...ours.held.map((range) => band("held", range)),
    band("hidden", [ours.shown, ours.generated]),
    element("div", { class: "threshold", style: `bottom:${(100 * ENOUGH) / TOP}%` }, "a loop"),
    element(
      "svg",
      { viewBox: `0 0 100 ${TOP}`, preserveAspectRatio: "none" },
      element("path", { class: "area", d: `${line}V${TOP}Z` }),
      element("path", { class: "line", d: line }),
    ),
    ...mark("ours", ours, "libsampler stops"),
    ...mark("theirs", theirs, "vLLM’s rule stops"),
  ];
}
