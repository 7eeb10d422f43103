import { SamplerError } from "./error.js";
import { choiceOf } from "./native.js";

const DTYPES = ["f32", "f16", "bf16"];

/**
 * An array's type by name, which holds across realms, and needs no Float16Array to exist.
 * @param {unknown} value
 */
const typeName = (value) => Object.prototype.toString.call(value).slice("[object ".length, -1);

/**
 * Copies a row into the scratch, and returns the fields of its `sampler_row`.
 * @param {import("./native.js").Scratch} scratch
 * @param {import("./types.js").Row} row
 */
export function rowFields(scratch, row) {
  const given = /** @type {any} */ (row);
  const { logits = given, dtype, mask } = given ?? {};
  const [values, natural] = storage(logits);
  if (natural === null ? (dtype ?? "f32") === "f32" : (dtype ?? natural) !== natural) {
    const wanted = natural ? `"${natural}"` : '"f16" or "bf16"';
    throw new SamplerError("argument", `logits in a ${typeName(logits)} need the dtype ${wanted}`);
  }
  if (mask != null && !["Uint32Array", "Int32Array"].includes(typeName(mask))) {
    throw new SamplerError("argument", `a mask is a Uint32Array, not a ${typeName(mask)}`);
  }
  return {
    logits: scratch.copy(values),
    length: logits.length,
    dtype: choiceOf("dtype", dtype ?? natural, DTYPES),
    mask: mask == null ? 0 : scratch.copy(mask),
    mask_words: mask?.length ?? 0,
  };
}

/**
 * The bytes to pass, and their dtype if the array's type tells it.
 * @type {(logits: any) => [ArrayBufferView, string | null]}
 */
const storage = (logits) => {
  switch (typeName(logits)) {
    case "Float32Array":
      return [logits, "f32"];
    case "Array":
    case "Float64Array":
      return [Float32Array.from(logits), "f32"];
    case "Float16Array":
      return [logits, "f16"];
    case "Uint16Array":
      return [logits, null];
    default:
      throw new SamplerError("argument", `logits are an array of floats, not ${typeName(logits)}`);
  }
};
