import { Resource, Scratch, c, check, choiceOf, countOf, output, own, utf8 } from "./native.js";

/** @typedef {import("./types.js").VocabOptions} VocabOptions */

const FORMATS = ["bytes", "byte_level", "sentencepiece"];

/**
 * JavaScript has one thread, so all of a vocabulary's samplers share its workspace. That leaves a
 * sampler small enough to wait for the garbage collector.
 * @type {WeakMap<Vocab, { address: number }>}
 */
const workspaces = new WeakMap();

/** A model's tokens. Make one for each model, and share it. */
export class Vocab extends Resource {
  /** @param {VocabOptions} options */
  constructor({ pieces = [], size = pieces.length, format = "bytes", ...tokens }) {
    super();
    const vocab = Scratch.use((scratch) => {
      const bytes = Array.from(pieces, (piece) => utf8(piece));
      const def = scratch.struct("vocab_def", {
        ...definition(scratch, { size, ...tokens }),
        pieces: bytes.length && scratch.copy(Int32Array.from(bytes, (it) => scratch.copy(it))),
        piece_lengths: bytes.length && scratch.copy(Int32Array.from(bytes, (it) => it.length)),
        piece_count: bytes.length,
        piece_format: choiceOf("format", format, FORMATS),
      });
      return output(c.sampler_vocab_create, def);
    });
    /**
     * How many tokens there are.
     * @readonly
     */
    this.size = size;
    adopt(this, vocab);
  }

  /**
   * Reads the text of a tokenizer.json. Give `size` if the model's rows may be shorter than it.
   * @param {string | Uint8Array} json
   * @param {Pick<VocabOptions, "endTokens" | "size">} [options]
   * @returns {Vocab}
   */
  static fromTokenizerJSON(json, options = {}) {
    const vocab = Scratch.use((scratch) => {
      const text = utf8(json);
      const def = scratch.struct("vocab_def", definition(scratch, options));
      return output(c.sampler_vocab_from_tokenizer_json, scratch.copy(text), text.length, def);
    });
    const size = c.sampler_vocab_size(vocab);
    return adopt(Object.assign(Object.create(Vocab.prototype), { size }), vocab);
  }
}

/** @type {(scratch: Scratch, options: VocabOptions) => import("./native.js").Fields} */
const definition = (scratch, { size = 0, endTokens = [], specialTokens = [] }) => ({
  size: countOf("size", size),
  end_tokens: scratch.tokens(endTokens),
  end_token_count: endTokens.length,
  special_tokens: scratch.tokens(specialTokens),
  special_token_count: specialTokens.length,
});

/** @type {(vocab: Vocab, address: number) => Vocab} */
const adopt = (vocab, address) => {
  const workspace = { address: 0 };
  const destroy = () => {
    c.sampler_workspace_destroy(workspace.address);
    c.sampler_vocab_destroy(address);
    workspace.address = 0;
  };
  workspaces.set(own(vocab, destroy, address), workspace);
  workspace.address = output(c.sampler_workspace_create, address);
  return vocab;
};

/**
 * Once the vocabulary has been disposed of, this leaves a sampler its private workspace.
 * @type {(vocab: Vocab, sampler: number) => void}
 */
export const lendWorkspace = (vocab, sampler) =>
  check(c.sampler_use_workspace, sampler, workspaces.get(vocab)?.address ?? 0);
