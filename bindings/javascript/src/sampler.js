import { Chain } from "./chain.js";
import { SamplerError } from "./error.js";
import {
  Resource, Scratch, addressOf, c, check, countOf, memory, output, own, readInts, readString,
  readStruct, tokenOf, utf8,
} from "./native.js";
import { readDeltas, readLoop } from "./reports.js";
import { rowFields } from "./row.js";
import { Vocab, lendWorkspace } from "./vocab.js";

/** @typedef {import("./types.js").Row} Row */
/** @typedef {import("./types.js").Tokens} Tokens */

/** One sequence: its history, its text and its finish. */
export class Sampler extends Resource {
  /**
   * @param {Chain} chain
   * @param {number | bigint} [seed] random by default. The setting `seed` wins over it.
   */
  constructor(chain, seed) {
    super();
    const sampler = output(c.sampler_create, addressOf(chain, Chain), seedOf(seed));
    /** @readonly */
    this.vocab = chain.vocab;
    adopt(this, sampler);
  }

  /**
   * Makes a sampler that goes on exactly as the saved one would have.
   * @param {Vocab} vocab
   * @param {Uint8Array} snapshot
   */
  static restore(vocab, snapshot) {
    const sampler = Scratch.use((scratch) => {
      const bytes = utf8(snapshot);
      const chain = scratch.allocate(4);
      const saved = [addressOf(vocab, Vocab), scratch.copy(bytes), bytes.length];
      const restored = output(c.sampler_restore, ...saved, chain);
      c.sampler_chain_destroy(readInts(chain, 1)[0]);
      return restored;
    });
    return adopt(unconstructed(vocab), sampler);
  }

  /**
   * Adds to the prompt. After some output, that starts the next turn.
   * @param {Tokens} tokens
   */
  acceptPrompt(tokens) {
    Scratch.use((scratch) =>
      check(c.sampler_accept_prompt, at(this), scratch.tokens(tokens), tokens.length),
    );
  }

  /**
   * Draws a token, accepts it, and hands over the text that has become safe to show.
   * @param {Row} row
   * @returns {import("./types.js").Step}
   */
  next(row) {
    const step = readStruct("step", withRow(row, (it) => output(c.sampler_next, at(this), it)));
    return { token: step.token, deltas: readDeltas(step), finish: this.finish };
  }

  /**
   * Draws a token without accepting it.
   * @param {Row} row
   */
  sample(row) {
    return withRow(row, (it) => output(c.sampler_sample, at(this), it));
  }

  /**
   * As `sample`, with the distribution that the token came from.
   * @param {Row} row
   * @returns {import("./types.js").Inspection}
   */
  inspect(row) {
    const chain = c.sampler_get_chain(at(this));
    const [size, count] = [this.vocab.size, c.sampler_chain_stage_count(chain)];
    return withRow(row, (it, scratch) => {
      const [probabilities, kept] = [scratch.allocate(4 * size), scratch.allocate(4 * count)];
      const wanted = { probabilities, probability_count: size, kept, kept_count: count };
      return {
        token: output(c.sampler_sample_details, at(this), it, scratch.struct("details", wanted)),
        probabilities: new Float32Array(memory.buffer, probabilities, size).slice(),
        stages: readInts(kept, count).map((left, index) => ({
          name: readString(c.sampler_chain_stage_name(chain, index)),
          kept: left,
        })),
      };
    });
  }

  /**
   * Adds a token to the output, whether or not it is the one drawn.
   * @param {number | bigint} token
   */
  accept(token) {
    check(c.sampler_accept, at(this), tokenOf(token));
  }

  /** The new safe text after `accept`, `speculate` or `cut`. */
  takeText() {
    return readDeltas(readStruct("step", output(c.sampler_take_text, at(this))));
  }

  /** Finishes the output when the host cannot go on, as when its context is full. */
  cut() {
    check(c.sampler_cut_output, at(this));
  }

  /** Why the output has ended, if it has. */
  get finish() {
    const name = c.sampler_finish_name(c.sampler_finish_reason(at(this)), 0);
    return name === 0 ? null : /** @type {import("./types.js").Finish} */ (readString(name));
  }

  /** This turn's loops, oldest first. */
  get loops() {
    return Array.from({ length: c.sampler_loop_count(at(this)) }, (_, index) =>
      readLoop(c.sampler_loop_at(at(this), index)),
    );
  }

  /** The prompt and output of every turn. */
  get history() {
    return readInts(c.sampler_history(at(this)), c.sampler_history_length(at(this)));
  }

  /**
   * Takes back the last tokens as if they had never been accepted, also past a finish.
   * @param {number} count
   */
  rewind(count) {
    check(c.sampler_rewind, at(this), countOf("count", count));
  }

  /**
   * For an engine that can shorten its cache, to call after each step. Takes back the repeats of a
   * loop that has just begun an escape, and returns how many tokens went.
   */
  rewindLoop() {
    return output(c.sampler_rewind_loop, at(this));
  }

  /**
   * Makes the sampler as good as new for the next request.
   * @param {number | bigint} [seed]
   */
  reset(seed) {
    check(c.sampler_reset, at(this), seedOf(seed));
  }

  /**
   * A copy, which draws what the original does unless it is given a seed.
   * @param {number | bigint} [seed]
   */
  clone(seed) {
    const bits = seedOf(seed);
    const clone = adopt(unconstructed(this.vocab), output(c.sampler_clone, at(this)));
    if (seed != null) check(c.sampler_reseed, at(clone), bits);
    return clone;
  }

  /**
   * Guesses the next tokens from the history, as far as that pays. The setting `draft_cost` turns
   * it on.
   * @param {number} most
   * @param {number} [cost] what the host has measured, in place of the setting's value
   */
  propose(most, cost = -1) {
    return Scratch.use((scratch) => {
      const draft = scratch.allocate(4 * countOf("most", most));
      return readInts(draft, output(c.sampler_propose, at(this), cost, draft, most));
    });
  }

  /**
   * Accepts what plain decoding would have drawn: a prefix of the draft, and one token more.
   * Returns those tokens.
   * @param {Tokens} draft
   * @param {readonly Row[]} rows `rows[i]` is the model's row after the first `i` drafted tokens
   */
  speculate(draft, rows) {
    const count = draft.length;
    if (rows.length !== count + 1) {
      const message = `a draft of ${count} tokens needs ${count + 1} rows, not ${rows.length}`;
      throw new SamplerError("argument", message);
    }
    return Scratch.use((scratch) => {
      const accepted = scratch.allocate(4 * rows.length);
      const def = scratch.struct("draft", {
        tokens: scratch.tokens(draft),
        count,
        rows: scratch.struct("row", ...rows.map((row) => rowFields(scratch, row))),
      });
      return readInts(accepted, output(c.sampler_speculate, at(this), def, accepted));
    });
  }

  /** Saves the sampler with its chain, in a form that every platform and language restores. */
  snapshot() {
    return Scratch.use((scratch) => {
      const size = output(c.sampler_snapshot, at(this), 0, 0);
      const bytes = scratch.allocate(size);
      output(c.sampler_snapshot, at(this), bytes, size);
      return new Uint8Array(memory.buffer, bytes, size).slice();
    });
  }
}

/** @param {Sampler} sampler */
const at = (sampler) => addressOf(sampler, Sampler);

/** @type {(vocab: Vocab) => Sampler} */
const unconstructed = (vocab) => Object.assign(Object.create(Sampler.prototype), { vocab });

/** @type {(sampler: Sampler, address: number) => Sampler} */
const adopt = (sampler, address) => {
  lendWorkspace(own(sampler, c.sampler_destroy, address).vocab, address);
  return sampler;
};

/** @type {<T>(row: Row, body: (row: number, scratch: Scratch) => T) => T} */
const withRow = (row, body) =>
  Scratch.use((scratch) => body(scratch.struct("row", rowFields(scratch, row)), scratch));

/** @param {number | bigint} [given] */
function seedOf(given) {
  const seed = given ?? Math.floor(Math.random() * 2 ** 53);
  if (typeof seed === "bigint" || Number.isInteger(seed)) return BigInt(seed);
  throw new SamplerError("argument", `a seed is an integer, not ${seed}`);
}
