// Drives one page of headless Chromium, by its DevTools protocol over a pipe.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export async function openPage(url) {
  const profile = mkdtempSync(join(tmpdir(), "chromium-"));
  const flags = [
    "--headless", "--remote-debugging-pipe", `--user-data-dir=${profile}`, "--hide-scrollbars",
    "--no-sandbox", // which root cannot have
    "--disable-gpu", "--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND",
  ];
  const stdio = ["ignore", "ignore", "ignore", "pipe", "pipe"];
  const browser = spawn("chromium", flags, { stdio });

  const events = [];
  const waiting = new Map(); // by a command's id, or an event's name
  let unread = "";
  browser.stdio[4].setEncoding("utf8").on("data", (data) => {
    const messages = (unread + data).split("\0");
    unread = messages.pop();
    for (const message of messages.map((text) => JSON.parse(text))) {
      if (message.method) events.push(message);
      waiting.get(message.id ?? message.method)?.(message);
    }
  });
  const next = (key) => new Promise((resolve) => waiting.set(key, resolve));
  const session = {};
  async function send(method, params = {}) {
    const id = waiting.size + 1;
    browser.stdio[3].write(`${JSON.stringify({ id, method, params, ...session })}\0`);
    const { result, error } = await next(id);
    if (error) throw new Error(`${method}: ${error.message}`);
    return result;
  }

  const { targetId } = await send("Target.createTarget", { url: "about:blank" });
  Object.assign(session, await send("Target.attachToTarget", { targetId, flatten: true }));
  for (const domain of ["Page", "Runtime", "Network", "Log"]) await send(`${domain}.enable`);
  await Promise.all([next("Page.loadEventFired"), send("Page.navigate", { url })]);

  return {
    events,
    send,
    /** Calls the function in the page. Its arguments and result go as JSON. */
    async evaluate(body, ...args) {
      const expression = `(${body})(...${JSON.stringify(args)})`;
      const options = { returnByValue: true, awaitPromise: true, userGesture: true };
      const reply = await send("Runtime.evaluate", { expression, ...options });
      if (reply.exceptionDetails) throw new Error(reply.result.description);
      return reply.result.value;
    },
    resize: (width, height) =>
      send("Emulation.setDeviceMetricsOverride", {
        width, height, deviceScaleFactor: 1, mobile: false,
      }),
    async close() {
      browser.stdio[3].end();
      await once(browser, "exit");
      rmSync(profile, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
