import { Resource, Scratch, addressOf, c, output, own, readString } from "./native.js";
import { readLayer, readOwnLayer } from "./settings.js";
import { Vocab } from "./vocab.js";

/** The stages and the rules for stopping that some settings resolve to. Samplers can share it. */
export class Chain extends Resource {
  /**
   * Compiles a program's own settings. An unknown name is an error.
   * @param {Vocab} vocab
   * @param {import("./types.js").Settings | string} [settings] an object, or `name=value` pairs
   */
  constructor(vocab, settings) {
    super();
    const chain = Scratch.use((scratch) =>
      output(c.sampler_chain_compile, readOwnLayer(scratch, settings), addressOf(vocab, Vocab)),
    );
    own(this, c.sampler_chain_destroy, chain);
    /** @readonly */
    this.vocab = vocab;
  }

  /**
   * Compiles settings in layers, of which the higher wins.
   * @param {Vocab} vocab
   * @param {import("./types.js").Layers} layers
   * @returns {Chain}
   */
  static fromLayers(vocab, { defaultDialect, family, model, operator, request }) {
    const chain = Scratch.use((scratch) => {
      const layers = scratch.struct("layers", {
        default_dialect: scratch.string(defaultDialect ?? "native"),
        family: scratch.string(family ?? ""),
        model_settings: readLayer(scratch, model),
        operator_settings: readOwnLayer(scratch, operator),
        request_settings: readLayer(scratch, request),
      });
      return output(c.sampler_chain_compile_layers, layers, addressOf(vocab, Vocab));
    });
    const owner = Object.assign(Object.create(Chain.prototype), { vocab });
    return own(owner, c.sampler_chain_destroy, chain);
  }

  /** What was given but has no effect, or was changed. Show these to whoever gave the settings. */
  get warnings() {
    const chain = addressOf(this, Chain);
    return Array.from({ length: c.sampler_chain_warning_count(chain) }, (_, index) =>
      readString(c.sampler_chain_warning(chain, index)),
    );
  }

  /** Each value in effect, with the layer that it came from. */
  explain() {
    const chain = addressOf(this, Chain);
    return Scratch.use((scratch) => {
      const capacity = c.sampler_chain_explain(chain, 0, 0) + 1;
      const text = scratch.allocate(capacity);
      return readString(text, c.sampler_chain_explain(chain, text, capacity));
    });
  }
}
