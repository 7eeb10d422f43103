// The page's first half: one output under both guards.
import { SamplerError } from "libsampler";
import { drawChart } from "./chart.js";
import { $, chips, element, number } from "./dom.js";
import { explainAuto, explainPattern } from "./reasons.js";
import { piecesOf, replayAuto, replayPattern } from "./replay.js";
import { SAMPLES } from "./samples.js";

/** Past this, the page would no longer keep up with typing. */
const MAX_CHARACTERS = 200000;

export function startLoops() {
  chips($("#samples"), SAMPLES.map(({ name }) => name), 0, (index) => {
    const { prompt, output, provenance, span = "answer", cut = false } = SAMPLES[index];
    $("#prompt").value = prompt;
    $("#output").value = output;
    $("#span").value = span;
    $("#cut").checked = cut;
    $("#provenance").textContent = provenance;
    update();
  });
  $("#loop-form").addEventListener("input", (/** @type {Event} */ { target }) => {
    // Edited text is no longer the sample, and nothing says that a length limit cut it.
    const sample = $('#samples [aria-pressed="true"]');
    if (sample && target instanceof HTMLTextAreaElement) {
      sample.setAttribute("aria-pressed", "false");
      $("#provenance").textContent = "";
      $("#cut").checked = false;
    }
    update();
  });
  const resizes = new ResizeObserver((all) => all.forEach(({ target }) => scrollToEnd(target)));
  for (const reply of document.querySelectorAll(".reply")) resizes.observe(reply);
}

function update() {
  let problem = "";
  try {
    compare($("#prompt").value, $("#output").value);
  } catch (error) {
    if (!(error instanceof SamplerError)) throw error;
    problem = error.message;
  }
  $("#loop-error").textContent = problem;
  $("#loop-error").hidden = !problem;
  $("#loop-results").hidden = Boolean(problem);
}

/** @type {(prompt: string, output: string) => void} */
const compare = (prompt, output) => {
  if (prompt.length + output.length > MAX_CHARACTERS) {
    throw new SamplerError("limit", `This page reads up to ${number(MAX_CHARACTERS)} characters.`);
  }
  const pieces = piecesOf(output);
  const options = { messages: [{ role: "user", content: prompt }], patience: $("#patience").value };
  const rule = { max_pattern_size: $("#max_pattern_size").value, min_count: $("#min_count").value };
  const theirs = replayPattern(pieces, rule);
  const ours = replayAuto(pieces, options, { span: $("#span").value, cut: $("#cut").checked });

  showRun("#ours", output, ours, explainAuto(ours));
  showRun("#theirs", output, theirs, explainPattern(theirs, rule));
  $("#chart").replaceChildren(...drawChart(output.length, ours, theirs));
  $("#pointed").textContent = "";
  $("#chart").onpointermove = (/** @type {PointerEvent} */ { clientX }) => {
    const { left, width } = $("#chart").getBoundingClientRect();
    const point = ours.points.find(({ at }) => at >= ((clientX - left) / width) * output.length);
    const before = point && output.slice(Math.max(0, point.at - 48), point.at);
    $("#pointed").textContent = point ? `score ${point.score} after “…${before}”` : "";
  };
};

/** @type {(card: string, output: string, run: import("./replay.js").Run, why: string) => void} */
const showRun = (card, output, { loop, generated, shown, held }, why) => {
  $(`${card} .verdict`).textContent = loop
    ? `Stops at ${number(generated)} of ${number(output.length)} characters`
    : `Lets all ${number(output.length)} characters through`;
  $(`${card} .why`).textContent = why;

  const reply = $(`${card} .reply`);
  let at = 0;
  /** @type {(kind: string, to: number) => void} */
  const extend = (kind, to) => {
    if (to > at) reply.append(element("span", { class: kind }, output.slice(at, to)));
    at = to;
  };
  reply.replaceChildren();
  for (const [from, to] of held) {
    extend("shown", from);
    extend("held", to);
  }
  extend("shown", shown);
  extend("hidden", generated);
  if (loop) reply.append(element("b", { class: "stop" }, "loop"));
  extend("unsaid", output.length);
  scrollToEnd(reply);
};

/**
 * Brings the end of what the reader saw into view.
 * @param {Element} reply
 */
function scrollToEnd(reply) {
  const end = reply.querySelector(".hidden, .stop");
  reply.scrollTop = end instanceof HTMLElement ? end.offsetTop - reply.clientHeight / 2 : 0;
}
