// Shows JavaScript's values to the library's reader of requests.
import { SamplerError } from "./error.js";
import { c, callbacks, check, output, utf8, writeStruct } from "./native.js";

/** @typedef {import("./native.js").Scratch} Scratch */
/** @typedef {import("./native.js").Fields} Fields */

// sampler_value_type
const [NULL, FLAG, INTEGER, NUMBER, STRING, LIST, OBJECT, OTHER] = Array(8).keys();

/**
 * A layer that lasts as long as the scratch. Keys that are not settings are left to the library,
 * which warns of them or passes over them.
 * @param {Scratch} scratch
 * @param {unknown} source an object, or `name=value` pairs
 */
export function readLayer(scratch, source) {
  if (typeof source !== "string" && typeOf(source ?? {}) !== OBJECT) {
    throw new SamplerError("setting", "settings come as an object, or as name=value pairs");
  }
  const settings =
    typeof source === "string"
      ? output(c.sampler_settings_from_string, scratch.string(source), 0)
      : readTree(scratch, source ?? {});
  return scratch.hold(c.sampler_settings_destroy, settings);
}

/**
 * As `readLayer`, for a program's own settings, in which an unknown key is an error.
 * @param {Scratch} scratch
 * @param {unknown} source
 */
export function readOwnLayer(scratch, source) {
  if (typeOf(source) === OBJECT) {
    const empty = readLayer(scratch, "");
    for (const [name] of entriesOf(source)) {
      check(c.sampler_settings_unset, empty, scratch.string(String(name)));
    }
  }
  return readLayer(scratch, source);
}

/** @param {unknown} value */
function typeOf(value) {
  switch (typeof value) {
    case "undefined":
      return NULL;
    case "boolean":
      return FLAG;
    case "number":
      return Number.isSafeInteger(value) ? INTEGER : NUMBER;
    case "bigint": // as text, since it may be too wide for an integer
    case "string":
      return STRING;
    case "object":
      if (value === null) return NULL;
      return Symbol.iterator in value && !(value instanceof Map) ? LIST : OBJECT;
    default:
      return OTHER;
  }
}

/** @type {(parent: any) => [unknown, unknown][]} */
const entriesOf = (parent) => {
  if (typeOf(parent) === LIST) return Array.from(parent, (value) => ["", value]);
  return parent instanceof Map ? [...parent] : Object.entries(parent);
};

/**
 * @param {Scratch} scratch
 * @param {unknown} root
 */
function readTree(scratch, root) {
  // A handle is an index into these. A list or object is opened only when the library asks about
  // it, so a request's `messages` cost nothing.
  const parents = [root];
  /** @type {Fields[][]} */
  const opened = [];

  /** @type {(entry: [unknown, unknown]) => Fields} */
  const describe = ([key, value]) => {
    const item = { type: typeOf(value), key: scratch.string(String(key)) };
    if (item.type === LIST || item.type === OBJECT) {
      return { ...item, handle: parents.push(value) - 1 };
    }
    if (item.type === STRING || item.type === OTHER) {
      const text = utf8(item.type === STRING ? String(value) : `a ${typeof value}`);
      return { ...item, text: scratch.copy(text), length: text.length };
    }
    const number = Number(value ?? 0);
    return item.type === NUMBER ? { ...item, number } : { ...item, integer: BigInt(number) };
  };

  // An exception must not unwind through C, so one from a getter waits until C has returned.
  /** @type {unknown[]} */
  const thrown = [];
  const outer = callbacks.readItem;
  callbacks.readItem = (handle, index, item) => {
    try {
      opened[handle] = opened[handle] ?? entriesOf(parents[handle]).map(describe);
    } catch (exception) {
      thrown.push(exception);
      opened[handle] = [];
    }
    if (index >= opened[handle].length) return false;
    writeStruct("value", item, opened[handle][index]);
    return true;
  };
  try {
    const settings = output(c.sampler_settings_from_tree, c.glue_tree_reader(), 0, 0, 0);
    if (thrown.length === 0) return settings;
    c.sampler_settings_destroy(settings);
    throw thrown[0];
  } finally {
    callbacks.readItem = outer;
  }
}
