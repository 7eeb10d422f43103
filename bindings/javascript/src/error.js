/** A call failed, and changed nothing. The message names the cause. */
export class SamplerError extends Error {
  /**
   * @param {import("./types.js").ErrorCode} code
   * @param {string} message
   */
  constructor(code, message) {
    super(message);
    this.name = "SamplerError";
    this.code = code;
  }
}

/** How a `LoopGuard` ends a reply that has run away, so that nobody takes it for a whole one. */
export class LoopError extends Error {
  /** @param {import("./types.js").Loop} loop */
  constructor(loop) {
    super(`the reply was stopped after ${loop.foundAt} bytes: ${loop.kind.replace("_", " ")}`);
    this.name = "LoopError";
    /** @type {"loop"} */
    this.code = "loop";
    this.loop = loop;
  }
}
