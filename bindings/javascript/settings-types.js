// Prints the TypeScript type of settings, from the library's own table of them.
import { c, readString, readStruct } from "./src/native.js";

// By sampler_setting_type.
const TYPES = [
  "number",
  "number | bigint",
  "boolean",
  "string | number | boolean",
  "string",
  "number | readonly number[]",
  "string | readonly (string | number | readonly number[])[]",
  "Readonly<Record<number, number | false>> | ReadonlyMap<number, number | false> | " +
    "readonly (readonly [number | readonly number[], number | false])[]",
  "Settings | string",
];

console.log("/** Each setting, by every name, also in camelCase. Null is absent. */");
console.log("export interface Settings {");
for (let index = 0; c.sampler_setting_at(index) !== 0; index++) {
  const { name, aliases, help, type } = readStruct("setting_info", c.sampler_setting_at(index));
  const names = `${readString(name)} ${readString(aliases)}`.split(" ");
  const plain = names.filter((each) => /^\w+$/.test(each));
  const camel = plain.map((each) => each.replace(/_(.)/g, (_, letter) => letter.toUpperCase()));
  for (const each of new Set([...plain, ...camel])) {
    console.log(`  /** ${readString(help)} */\n  ${each}?: ${TYPES[type]} | null;`);
  }
}
console.log("}");
