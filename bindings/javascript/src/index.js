export { Chain } from "./chain.js";
export { LoopGuard, TextDetector, checkStuck } from "./detector.js";
export { LoopError, SamplerError } from "./error.js";
export { Sampler } from "./sampler.js";
export { Vocab } from "./vocab.js";

/** @typedef {import("./types.js").Delta} Delta */
/** @typedef {import("./types.js").DetectorOptions} DetectorOptions */
/** @typedef {import("./types.js").Evidence} Evidence */
/** @typedef {import("./types.js").Finish} Finish */
/** @typedef {import("./types.js").Layers} Layers */
/** @typedef {import("./types.js").Loop} Loop */
/** @typedef {import("./types.js").Message} Message */
/** @typedef {import("./types.js").Row} Row */
/** @typedef {import("./types.js").Settings} Settings */
/** @typedef {import("./types.js").Span} Span */
/** @typedef {import("./types.js").Step} Step */
/** @typedef {import("./types.js").VocabOptions} VocabOptions */
