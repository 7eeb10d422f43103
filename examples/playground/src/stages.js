// The page's second half: a chain of stages over one recorded row.
import { Chain, Sampler, Vocab } from "libsampler";
import recording from "recording";
import { $, chips, element, number } from "./dom.js";

const SHOWN_TOKENS = 12;

/** @type {[name: string, value: number, off: number, range: number[], help: string][]} */
const SLIDERS = [
  ["temperature", 0.8, 1, [0, 2.5, 0.05], "Lower is safer, and higher is wilder."],
  ["top_k", 40, 0, [0, 200, 1], "Keeps this many of the best tokens."],
  ["top_p", 0.95, 1, [0.05, 1, 0.01], "Keeps this much of the probability."],
  ["min_p", 0.2, 0, [0, 0.5, 0.005], "Keeps what has this share of the best token’s odds."],
  ["typical_p", 1, 1, [0.05, 1, 0.01], "Keeps the tokens of the most usual surprise."],
  ["top_n_sigma", 0, 0, [0, 5, 0.1], "Keeps logits this many deviations from the best."],
  ["repetition_penalty", 1, 1, [1, 2, 0.01], "Lowers the tokens that the prompt has used."],
];

const vocab = new Vocab({ size: recording.vocab_size });
const binary = atob(recording.logits);
const bytes = new Uint8Array(binary.length).map((_, at) => binary.charCodeAt(at));

export function startStages() {
  let row = 0;
  for (const [name, value, , [min, max, step], help] of SLIDERS) {
    const range = { type: "range", id: name, min: `${min}`, max: `${max}`, step: `${step}` };
    const input = Object.assign(element("input", range), { value });
    const parts = [element("code", {}, name), element("output"), input];
    const note = element("span", { class: "note" }, help);
    $("#sliders").append(element("label", { for: name }, ...parts, note));
  }
  $("#model").textContent = recording.model.split("/")[1];
  $("#stage-form").addEventListener("input", () => update(row));
  $("#copy").addEventListener("click", copySettings);
  const labels = recording.rows.map(({ prompt }) => `…${prompt.split(" ").slice(-3).join(" ")}`);
  chips($("#rows"), labels, 5, (index) => update((row = index)));
}

/** @type {(row: number, settings: string) => ReturnType<Sampler["inspect"]>} */
const inspect = (row, settings) => {
  const chain = new Chain(vocab, settings);
  const sampler = new Sampler(chain);
  sampler.acceptPrompt(recording.rows[row].prompt_ids);
  const logits = new Uint16Array(bytes.buffer, 2 * row * vocab.size, vocab.size);
  const inspection = sampler.inspect({ logits, dtype: "f16" });
  sampler.dispose();
  chain.dispose();
  return inspection;
};

/** @param {number} row */
function update(row) {
  const pairs = $("#dialect").value === "native" ? [] : [`dialect=${$("#dialect").value}`];
  for (const [name, , off] of SLIDERS) {
    const { value, previousSibling: output } = $(`#${name}`);
    output.textContent = Number(value) === off ? "off" : value;
    if (Number(value) !== off) pairs.push(`${name}=${value}`);
  }
  const settings = pairs.join(" ") || "temperature=1";
  $("#settings").textContent = settings;
  $("#copy").textContent = "Copy";
  $("#context").textContent = recording.rows[row].prompt;

  const { stages, probabilities } = inspect(row, settings);
  const steps = [{ name: "the model", kept: vocab.size }, ...stages];
  $("#funnel").replaceChildren(
    ...steps.map(({ name, kept }) =>
      bar(name, [Math.log1p(kept) / Math.log1p(vocab.size)], number(kept)),
    ),
  );

  // To see which stage removes a token, run the chain as far as each one that removes any.
  const filters = stages.flatMap(({ name, kept }, index) => {
    const order = stages.slice(0, index + 1).map((stage) => stage.name);
    if (kept === steps[index].kept) return [];
    return [{ name, ...inspect(row, `${settings} order=${order}`) }];
  });
  showTokens(inspect(row, "").probabilities, probabilities, filters);
}

/**
 * @param {Float32Array} before
 * @param {Float32Array} after
 * @param {{ name: string, probabilities: Float32Array }[]} filters
 */
function showTokens(before, after, filters) {
  const named = Object.keys(recording.pieces).map(Number);
  const best = named.sort((a, b) => before[b] - before[a]).slice(0, SHOWN_TOKENS);
  /** @param {Float32Array} odds */
  const rest = (odds) => odds.reduce((sum, p, id) => sum + (best.includes(id) ? 0 : p), 0);
  const lines = [
    ...best.map((id) => ({
      label: JSON.stringify(recording.pieces[id]),
      odds: [before[id], after[id]],
      remover: filters.find(({ probabilities }) => probabilities[id] === 0)?.name,
    })),
    { label: "all others", odds: [rest(before), rest(after)], remover: undefined },
  ];
  const most = Math.max(...lines.flatMap(({ odds }) => odds));
  $("#tokens").replaceChildren(
    ...lines.map(({ label, odds, remover }) => {
      const [from, to] = odds.map((p) => `${(100 * p).toFixed(1)}%`);
      const amount = remover ? `${from}, cut by ${remover}` : `${from} → ${to}`;
      return bar(label, odds.map((p) => p / most), amount, remover ? "removed" : "");
    }),
  );
}

/**
 * A line of a bar chart. Of two shares, the first is drawn as the faint one.
 * @type {(label: string, shares: number[], amount: string, kind?: string) => HTMLElement}
 */
const bar = (label, shares, amount, kind = "") => {
  const bars = shares.map((share) => element("i", { style: `width:${100 * share}%` }));
  const track = element("span", { class: "track" }, ...bars);
  const figure = element("span", { class: "amount" }, amount);
  return element("div", { class: kind }, element("code", {}, label), track, figure);
};

async function copySettings() {
  try {
    await navigator.clipboard.writeText($("#settings").textContent);
    $("#copy").textContent = "Copied";
  } catch {
    // The browser has refused, so leave the copying to its own command.
    getSelection()?.selectAllChildren($("#settings"));
    $("#copy").textContent = "Selected";
  }
}
