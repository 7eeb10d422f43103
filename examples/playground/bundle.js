// usage: node bundle.js OUTPUT
// Writes the page as one file. A browser loads no modules from beside a local file, so each module
// goes into the page's import map as a data URL, under its path in the repository.
import { readFileSync, writeFileSync } from "node:fs";
import { posix } from "node:path";

const read = (path) => readFileSync(new URL(`../../${path}`, import.meta.url));
const imports = {};

function define(name, source) {
  imports[name] = `data:text/javascript;base64,${Buffer.from(source).toString("base64")}`;
}

function add(name, path = name) {
  if (name in imports) return;
  const source = String(read(path)).replace(/(?<=from ")\.[^"]+/g, (relative) => {
    const imported = posix.join(posix.dirname(path), relative);
    add(imported);
    return imported;
  });
  define(name, source);
}

const npy = read("examples/recorded/logits.npy");
const logits = npy.subarray(10 + npy.readUInt16LE(8)).toString("base64");
const recording = { ...JSON.parse(read("examples/recorded/recording.json")), logits };
define("recording", `export default ${JSON.stringify(recording)};`);
add("libsampler", "bindings/javascript/src/index.js");
add("playground", "examples/playground/src/main.js");

const head = `<style>${read("examples/playground/style.css")}</style>
<script type="importmap">${JSON.stringify({ imports })}</script>`;
const page = String(read("examples/playground/page.html"));
writeFileSync(process.argv[2], page.replace("<!-- bundle -->", () => head));
