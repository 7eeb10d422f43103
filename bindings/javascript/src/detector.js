import { LoopError } from "./error.js";
import { readMessages } from "./messages.js";
import {
  Resource, Scratch, addressOf, c, check, choiceOf, output, own, readInts, readString, utf8,
} from "./native.js";
import { SPANS, readEvidence, readLoop } from "./reports.js";

/** @typedef {import("./types.js").Delta} Delta */
/** @typedef {import("./types.js").DetectorOptions} DetectorOptions */
/** @typedef {import("./types.js").Span} Span */

// sampler_text_action, sampler_patience and sampler_text_option
const ACTIONS = ["hide", "stop", "report"];
const IGNORE = 3;
const PATIENCES = ["normal", "short", "long"];
const FIND_STUCK = 1;

/**
 * The first half of a surrogate pair that ended a chunk, with its span. It is no character until
 * the second half comes.
 * @type {WeakMap<TextDetector, [string, number]>}
 */
const halves = new WeakMap();

/** Finds a runaway reply in plain text, with no tokenizer. `LoopGuard` is its form as a stream. */
export class TextDetector extends Resource {
  /** @param {DetectorOptions} [options] */
  constructor(options) {
    super();
    const { messages, patience = "normal", onLoop = "hide" } = options ?? {};
    const def = {
      action: choiceOf("onLoop", onLoop, ACTIONS),
      patience: choiceOf("patience", patience, PATIENCES),
    };
    own(this, c.sampler_text_detector_destroy, create(def, messages ?? []));
  }

  /**
   * Reads the reply's next chunk, which may end inside a character, and returns the text that has
   * become safe to show.
   * @param {string | Uint8Array} chunk
   * @param {Span} [span]
   */
  feed(chunk, span = "answer") {
    const part = choiceOf("span", span, SPANS);
    const [half] = halves.get(this) ?? [""];
    const text = typeof chunk === "string" ? half + chunk : chunk;
    const isSplit = typeof text === "string" && /[\uD800-\uDBFF]$/.test(text);
    passText(c.sampler_text_detector_feed, at(this), part, isSplit ? text.slice(0, -1) : text);
    halves.set(this, [isSplit ? text.slice(-1) : "", part]);
    return takeText(at(this));
  }

  /**
   * Ends the reply, and returns the text that was held back.
   * @param {{ cut?: boolean }} [options] whether a length limit cut the reply. If it did so in what
   *   looks like a loop, the repeats stay hidden and the detector stops.
   */
  finish(options) {
    const [half, part] = halves.get(this) ?? ["", 0];
    if (half) passText(c.sampler_text_detector_feed, at(this), part, half);
    halves.delete(this);
    check(c.sampler_text_detector_finish, at(this), options?.cut ? 1 : 0);
    return takeText(at(this));
  }

  /** The loop that has stopped the reply. The host should then end the generation. */
  get stopped() {
    const loop = c.sampler_text_detector_stopped(at(this));
    return loop === 0 ? null : readLoop(loop);
  }

  /** The reply's loops, oldest first. */
  get loops() {
    return Array.from({ length: c.sampler_text_detector_loop_count(at(this)) }, (_, index) =>
      readLoop(c.sampler_text_detector_loop_at(at(this), index)),
    );
  }

  /** How near the reply is to being a loop: 0 for no sign of one, and 100 or more for a loop. */
  get score() {
    return c.sampler_text_detector_score(at(this));
  }

  /** The reasons for the score. */
  get evidence() {
    return readEvidence(c.sampler_text_detector_evidence(at(this)));
  }
}

/**
 * Passes a reply's text on, but for a loop's repeats. At a loop it cancels the source, and its
 * readable side throws a `LoopError` once the safe text has been read.
 * @extends {TransformStream<string | Uint8Array, string>}
 */
export class LoopGuard extends TransformStream {
  /** @param {Omit<DetectorOptions, "onLoop"> & { onLoop?: "hide" | "stop" }} [options] */
  constructor(options = {}) {
    choiceOf("onLoop", options.onLoop ?? "hide", ["hide", "stop"]);
    const detector = new TextDetector(options);
    super({
      transform(chunk, controller) {
        for (const { text } of detector.feed(chunk)) controller.enqueue(text);
        if (detector.stopped) controller.terminate();
      },
      flush(controller) {
        for (const { text } of detector.finish()) controller.enqueue(text);
      },
    });

    // An error discards what a stream has queued, so a second one, without a queue, raises it.
    const reader = this.readable.getReader();
    /** @type {UnderlyingSource<string>} */
    const source = {
      async pull(controller) {
        const { done, value } = await reader.read();
        if (!done) return controller.enqueue(value);
        const loop = detector.stopped;
        detector.dispose();
        return loop ? controller.error(new LoopError(loop)) : controller.close();
      },
      cancel: (reason) => reader.cancel(reason).finally(() => detector.dispose()),
    };
    const readable = new ReadableStream(source, { highWaterMark: 0 });
    Object.defineProperty(this, "readable", { value: readable });
  }
}

/**
 * Whether an agent's last steps have brought nothing new. A step is an assistant's message with its
 * calls' results.
 * @param {readonly import("./types.js").Message[]} messages
 * @returns {{ stuck: boolean, stuckAt: number | null }} `stuckAt` is the first step, from 1, after
 *   which it was stuck, though it may have recovered
 */
export function checkStuck(messages) {
  const detector = create({ action: IGNORE, options: FIND_STUCK }, messages);
  const stuck = c.sampler_text_detector_is_stuck(detector) !== 0;
  const stuckAt = c.sampler_text_detector_stuck_at(detector) || null;
  c.sampler_text_detector_destroy(detector);
  return { stuck, stuckAt };
}

/** @param {TextDetector} detector */
const at = (detector) => addressOf(detector, TextDetector);

/**
 * @param {import("./native.js").Fields} def
 * @param {readonly import("./types.js").Message[]} messages
 */
function create(def, messages) {
  const detector = Scratch.use((scratch) =>
    output(c.sampler_text_detector_create, scratch.struct("text_detector_def", def)),
  );
  try {
    for (const [role, parts] of readMessages(messages)) {
      check(c.sampler_text_detector_begin_message, detector, role);
      for (const [span, text] of parts) {
        passText(c.sampler_text_detector_add_text, detector, SPANS.indexOf(span), text);
      }
    }
    return detector;
  } catch (error) {
    c.sampler_text_detector_destroy(detector);
    throw error;
  }
}

/**
 * @param {(typeof c)[string]} call
 * @param {number} detector
 * @param {number} span
 * @param {string | Uint8Array} text
 */
function passText(call, detector, span, text) {
  const bytes = utf8(text);
  Scratch.use((scratch) => check(call, detector, span, scratch.copy(bytes), bytes.length));
}

/** @type {(detector: number) => Delta[]} */
const takeText = (detector) =>
  Scratch.use((scratch) => {
    const results = scratch.allocate(8);
    const deltas = [];
    for (let text; (text = c.sampler_text_detector_take(detector, results, results + 4)) !== 0; ) {
      const [span, length] = readInts(results, 2);
      deltas.push({ span: SPANS[span], text: readString(text, length) });
    }
    return deltas;
  });
