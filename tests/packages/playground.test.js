// Needs the page that examples/playground/run writes. With SCREENSHOT=docs/playground.png it also
// renews that picture.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { after, test } from "node:test";
import { openPage } from "./chromium.js";

const url = new URL("../../build/playground.html", import.meta.url).href;
const page = await openPage(url);
after(() => page.close());

const texts = (selector) =>
  page.evaluate((it) => [...document.querySelectorAll(it)].map((n) => n.textContent), selector);
const text = async (selector) => (await texts(selector)).join("");
const click = (selector) => page.evaluate((it) => document.querySelector(it).click(), selector);
const enter = (selector, value) =>
  page.evaluate((it, typed) => {
    const input = Object.assign(document.querySelector(it), { value: typed });
    input.dispatchEvent(new Event("input", { bubbles: true }));
  }, selector, value);

if (process.env.SCREENSHOT) {
  await page.resize(1200, 864);
  await click("#samples button");
  writeFileSync(process.env.SCREENSHOT, (await page.send("Page.captureScreenshot")).data, "base64");
}

test("each sample gets the verdict that its note promises", async () => {
  const rival = [];
  for (const [index, name] of (await texts("#samples button")).entries()) {
    await click(`#samples button:nth-child(${index + 1})`);
    const isSound = (await text("#provenance")).includes("get through");
    assert.match(await text("#ours .verdict"), isSound ? /^Lets all/ : /^Stops/, name);
    assert.equal((await text("#ours .hidden")) === "", isSound, name);
    const output = await page.evaluate(() => document.querySelector("#output").value);
    assert.equal(await text("#ours .reply span"), output, name);
    if ((await text("#theirs .verdict")).startsWith("Stops")) rival.push(name);
  }
  assert.equal(rival.join(), "A stuck phrase,A CSS grid,Repeats on request,A sparse matrix");
});

test("pasted text stays text", async () => {
  const pasted = '<img src=x onerror="document.title=1"></span><b>é 🙂 &amp;</b>\n'.repeat(60);
  await enter("#prompt", "<h1>Hello</h1>");
  await enter("#output", pasted);
  for (const card of ["#ours", "#theirs"]) assert.equal(await text(`${card} .reply span`), pasted);
  assert.deepEqual(await texts("main img, main h1, .reply span *"), []);
  assert.match(await text("#ours .verdict"), /^Stops/);
});

test("bad input gets a message in place of the results, until it is mended", async () => {
  await enter("#min_count", "1");
  assert.match(await text("#loop-error"), /min_count/);
  await enter("#min_count", "4");
  await enter("#output", "x".repeat(200001));
  assert.match(await text("#loop-error"), /200,000/);
  await enter("#output", "");
  assert.equal(await text("#loop-error"), "");
  assert.match(await text("#ours .verdict"), /all 0 /);
});

test("sliders change what each stage keeps, and the settings can be copied", async () => {
  await enter("#min_p", "0");
  await enter("#top_k", "3");
  await enter("#top_p", "1");
  assert.deepEqual(await texts("#funnel code"), ["the model", "top_k", "temperature"]);
  assert.deepEqual(await texts("#funnel .amount"), ["49,152", "3", "3"]);
  assert.equal((await texts("#tokens .amount")).filter((it) => /cut by top_k/.test(it)).length, 9);

  await enter("#dialect", "vllm");
  assert.deepEqual(await texts("#funnel code"), ["the model", "temperature", "top_k"]);
  await page.send("Emulation.setFocusEmulationEnabled", { enabled: true });
  const permissions = ["clipboardReadWrite", "clipboardSanitizedWrite"];
  await page.send("Browser.grantPermissions", { permissions });
  await click("#copy");
  const copied = await page.evaluate(() => navigator.clipboard.readText());
  assert.equal(copied, "dialect=vllm temperature=0.8 top_k=3");
});

test("the guard's stream works in a browser too", async () => {
  const [code, shown] = await page.evaluate(async () => {
    const { LoopGuard } = await import("libsampler");
    const reply = new ReadableStream({ pull: (model) => model.enqueue("Let me check.\n") });
    const chunks = [];
    const reader = new WritableStream({ write: (chunk) => chunks.push(chunk) });
    const error = await reply.pipeThrough(new LoopGuard()).pipeTo(reader).catch((it) => it);
    return [error.code, chunks.join("")];
  });
  assert.equal(code, "loop");
  assert.match(shown, /^(Let me check\.\n?){1,3}$/);
});

test("it fits a phone", async () => {
  await click("#samples button");
  await page.resize(360, 740);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
});

test("it has fetched nothing, and logged no error", () => {
  const named = (method) => page.events.filter((event) => event.method === method);
  const urls = named("Network.requestWillBeSent").map(({ params }) => params.request.url);
  assert.deepEqual(urls.filter((each) => !each.startsWith("data:")), [url]);
  assert.deepEqual([...named("Runtime.exceptionThrown"), ...named("Log.entryAdded")], []);
});
