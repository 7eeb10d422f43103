// The WebAssembly module, and the C interface's conventions for memory, errors and ownership.
import wasm from "../generated/wasm.js";
import { SamplerError } from "./error.js";

/** @typedef {Record<string, number | bigint>} Fields */

/** What `sampler_settings_from_tree` calls; settings.js fills it in. */
export const callbacks = {
  /** @type {(handle: number, index: number, item: number) => boolean} */
  readItem: () => false,
};

function instantiate() {
  const binary = atob(wasm);
  const bytes = new Uint8Array(binary.length).map((_, at) => binary.charCodeAt(at));
  /** @type {(context: number, handle: number, index: number, item: number) => boolean} */
  const readItem = (_, handle, index, item) => callbacks.readItem(handle, index, item);
  // libc's snprintf links in calls on files, which the library never makes.
  const unsupported = () => 52;
  return new WebAssembly.Instance(new WebAssembly.Module(bytes), {
    env: { glue_read_item: readItem },
    wasi_snapshot_preview1: { fd_close: unsupported, fd_seek: unsupported, fd_write: unsupported },
  }).exports;
}

const exported = instantiate();
export const memory = /** @type {WebAssembly.Memory} */ (exported.memory);
export const c = /** @type {Record<string, (...args: (number | bigint)[]) => number>} */ (exported);
c._initialize();

// ---- Reading and writing memory. Any call may grow it, so no view of it is kept.

const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

/** @param {string | Uint8Array} text */
export function utf8(text) {
  if (typeof text === "string") return encoder.encode(text);
  if (ArrayBuffer.isView(text) && text.BYTES_PER_ELEMENT === 1) return text;
  throw new SamplerError("argument", `expected a string or a Uint8Array, not ${typeof text}`);
}

/**
 * @param {number} address
 * @param {number} [length] in bytes; by default, up to the NUL
 */
export function readString(address, length) {
  const rest = new Uint8Array(memory.buffer, address);
  return decoder.decode(rest.subarray(0, length ?? rest.indexOf(0)));
}

/** @type {(address: number, count: number) => number[]} */
export const readInts = (address, count) => [...new Int32Array(memory.buffer, address, count)];

/** @typedef {{ offset: number, get: Function, set: Function }} Field */

/** @type {Record<string, { size: number, fields: Record<string, Field> }>} */
const structs = {};
for (let index = 0; c.glue_field_at(index) !== 0; index++) {
  const [owner, size, name, offset, type] = readInts(c.glue_field_at(index), 5);
  const key = readString(owner).replace("sampler_", "");
  const get = Reflect.get(DataView.prototype, `get${readString(type)}`);
  const set = Reflect.get(DataView.prototype, `set${readString(type)}`);
  structs[key] = structs[key] ?? { size, fields: {} };
  structs[key].fields[readString(name)] = { offset, get, set };
}

/**
 * Reads the fields that glue.c lists, of a struct or of one in an array.
 * @type {(name: string, address: number, index?: number) => Record<string, number>}
 */
export const readStruct = (name, address, index = 0) => {
  const { size, fields } = structs[name];
  const view = new DataView(memory.buffer, address + index * size);
  /** @type {Record<string, number>} */
  const values = {};
  for (const key in fields) values[key] = fields[key].get.call(view, fields[key].offset, true);
  return values;
};

/**
 * Writes a struct with its `struct_size`, and with zero in the fields that are not given.
 * @type {(name: string, address: number, values: Fields) => void}
 */
export const writeStruct = (name, address, values) => {
  const { size, fields } = structs[name];
  new Uint8Array(memory.buffer, address, size).fill(0);
  const view = new DataView(memory.buffer, address);
  fields.struct_size?.set.call(view, 0, size, true);
  for (const key in values) fields[key].set.call(view, fields[key].offset, values[key], true);
};

/** A call's arguments in the module's memory. Each method returns an address. */
export class Scratch {
  /**
   * Runs `body`, and then frees what it allocated.
   * @template T
   * @param {(scratch: Scratch) => T} body
   */
  static use(body) {
    const scratch = new Scratch();
    try {
      return body(scratch);
    } finally {
      for (const [release, address] of scratch.held) release(address);
    }
  }

  constructor() {
    /** @type {[(address: number) => void, number][]} */
    this.held = [];
  }

  /**
   * @param {(address: number) => void} release
   * @param {number} address
   */
  hold(release, address) {
    this.held.push([release, address]);
    return address;
  }

  /** @param {number} size */
  allocate(size) {
    const address = size < 2 ** 31 ? c.malloc(size) : 0;
    if (address === 0) throw new SamplerError("memory", `cannot allocate ${size} bytes`);
    return this.hold(c.free, address);
  }

  /**
   * Copies an array, with a NUL after it.
   * @param {ArrayBufferView} array
   */
  copy({ buffer, byteOffset, byteLength }) {
    const address = this.allocate(byteLength + 1);
    const target = new Uint8Array(memory.buffer, address, byteLength + 1);
    target.set(new Uint8Array(buffer, byteOffset, byteLength));
    target[byteLength] = 0;
    return address;
  }

  /**
   * A name or a line of settings. A NUL would end it early, and so make it another one.
   * @param {string} text
   */
  string(text) {
    return this.copy(utf8(text.replaceAll("\0", "\uFFFD")));
  }

  /** @param {import("./types.js").Tokens} tokens */
  tokens(tokens) {
    if (typeof tokens?.length !== "number") {
      throw new SamplerError("argument", `expected an array of tokens, not ${typeof tokens}`);
    }
    return this.copy(Int32Array.from(Array.from(tokens, tokenOf)));
  }

  /**
   * A struct, or an array of them.
   * @param {string} name
   * @param {Fields[]} each
   */
  struct(name, ...each) {
    const { size } = structs[name];
    const address = this.allocate(size * each.length);
    each.forEach((values, index) => writeStruct(name, address + index * size, values));
    return address;
  }
}

// ---- Arguments, which WebAssembly would otherwise truncate in silence.

/** @param {number | bigint} token */
export function tokenOf(token) {
  const id = typeof token === "bigint" ? Number(token) : token;
  if (id !== (id | 0)) throw new SamplerError("token", `${token} is not a token's id`);
  return id;
}

/** @type {(name: string, count: number) => number} */
export const countOf = (name, count) => {
  if (count === (count | 0) && count >= 0) return count;
  throw new SamplerError("argument", `${name} must be a count, not ${count}`);
};

/**
 * The C enum's value for a word.
 * @type {(name: string, word: string, words: readonly string[]) => number}
 */
export const choiceOf = (name, word, words) => {
  if (words.includes(word)) return words.indexOf(word);
  throw new SamplerError("argument", `${name} must be one of ${words.join(", ")}, not "${word}"`);
};

// ---- Calls

/** @type {import("./types.js").ErrorCode[]} by sampler_status, from 1 */
const CODES = [
  "argument", "setting", "token", "nan", "no_candidates", "finished", "memory", "limit",
  "snapshot", "custom_stage", "build",
];
const error = c.malloc(structs.error.size);
const result = c.malloc(4);

/**
 * Makes a call that can fail, without its last argument.
 * @type {(call: (typeof c)[string], ...args: (number | bigint)[]) => void}
 */
export const check = (call, ...args) => {
  const status = call(...args, error);
  if (status !== 0) {
    const message = readString(error + structs.error.fields.message.offset);
    throw new SamplerError(CODES[status - 1], message);
  }
};

/**
 * As `check`, for a call that also writes one result, which it returns.
 * @type {(call: (typeof c)[string], ...args: (number | bigint)[]) => number}
 */
export const output = (call, ...args) => {
  check(call, ...args, result);
  return readInts(result, 1)[0];
};

// ---- Ownership

/** @typedef {{ address: number, destroy: (address: number) => void }} Handle */

/** @type {WeakMap<object, Handle>} */
const handles = new WeakMap();
const collector = new FinalizationRegistry((/** @type {Handle} */ handle) => {
  handle.destroy(handle.address);
});

/** An object in the module's memory. The garbage collector frees it in time, if you do not. */
export class Resource {
  /** Frees it now. Objects may be disposed of in any order, and more than once. */
  dispose() {
    const handle = handles.get(this);
    handles.delete(this);
    collector.unregister(this);
    handle?.destroy(handle.address);
  }

  [Symbol.dispose]() {
    this.dispose();
  }
}

/**
 * Makes `owner` stand for a C object.
 * @type {<T extends Resource>(owner: T, destroy: Handle["destroy"], address: number) => T}
 */
export const own = (owner, destroy, address) => {
  const handle = { address, destroy };
  handles.set(owner, handle);
  collector.register(owner, handle, owner);
  return owner;
};

/** @type {(owner: Resource, type: { name: string, prototype: Resource }) => number} */
export const addressOf = (owner, type) => {
  // C would take any address for the type that it expects.
  if (!Object.prototype.isPrototypeOf.call(type.prototype, owner)) {
    throw new SamplerError("argument", `expected a ${type.name}`);
  }
  const handle = handles.get(owner);
  if (!handle) throw new SamplerError("argument", `the ${type.name} has been disposed of`);
  return handle.address;
};
