// Plays an output through each guard, a piece at a time, as a model would have produced it.
// Positions are indices into the output's string.
import { Chain, Sampler, TextDetector, Vocab } from "libsampler";

/**
 * @typedef {object} Run
 * @property {import("libsampler").Loop | null} loop
 * @property {number} generated how far the model got
 * @property {number} shown how much of that the reader saw
 * @property {[number, number][]} held what was held back for a while, and then shown
 * @typedef {{ at: number, score: number, evidence: import("libsampler").Evidence[] }} Point
 */

// Stand-ins for tokens: a word or a run of marks with its leading space, a digit, a character of a
// script without spaces, or blanks.
const UNSPACED = "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}";
const WORD = `(?:(?![${UNSPACED}])[\\p{L}\\p{M}]){1,12}`;
const PIECE = new RegExp(` ?${WORD}| ?[^\\s\\p{L}\\p{N}]{1,4}| {2,16}|[^]`, "gu");

/** @param {string} output */
export const piecesOf = (output) => output.match(PIECE) ?? [];

/**
 * @param {string[]} pieces
 * @param {import("libsampler").DetectorOptions} options
 * @param {{ span: import("libsampler").Span, cut: boolean }} reply
 * @returns {Run & { points: Point[] }}
 */
export function replayAuto(pieces, options, { span, cut }) {
  const detector = new TextDetector(options);
  /** @type {Run & { points: Point[] }} */
  const run = { loop: null, generated: 0, shown: 0, held: [], points: [] };

  /** @type {(deltas: import("libsampler").Delta[], earlier: number) => void} */
  const show = (deltas, earlier) => {
    const from = run.shown;
    for (const { text } of deltas) run.shown += text.length;
    // Text is late if it was generated before this piece.
    const late = Math.min(run.shown, earlier);
    if (late > from) run.held.push([from, late]);
  };
  for (const piece of pieces) {
    show(detector.feed(piece, span), run.generated);
    run.generated += piece.length;
    run.points.push({ at: run.generated, score: detector.score, evidence: detector.evidence });
    if (detector.stopped) break;
  }
  show(detector.finish({ cut }), run.generated);
  run.loop = detector.stopped;
  detector.dispose();
  return run;
}

/**
 * vLLM's rule is the library's pattern detector.
 * @param {string[]} pieces
 * @param {import("libsampler").Settings} settings
 * @returns {Run}
 */
export function replayPattern(pieces, settings) {
  const ids = new Map([...new Set(pieces)].map((piece, id) => [piece, id]));
  const vocab = new Vocab({ size: ids.size + 1 });
  try {
    const chain = new Chain(vocab, settings);
    const sampler = new Sampler(chain);
    let generated = 0;
    for (const piece of pieces) {
      sampler.accept(ids.get(piece) ?? 0);
      generated += piece.length;
      if (sampler.finish) break;
    }
    const [loop = null] = sampler.loops;
    sampler.dispose();
    chain.dispose();
    return { loop, generated, shown: generated, held: [] };
  } finally {
    vocab.dispose();
  }
}
