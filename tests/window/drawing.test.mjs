// Two ways onto the screen: a large reply in one message, and drawing with OpenGL, which the other tests do without.

import assert from "node:assert/strict";
import { until, windowTest } from "./harness/index.mjs";
import { button, MIRROR, outcome, runTool, script, withServer } from "./steps.mjs";

const AWKWARD = `"]})); window.wasRun = true; //\\ </script> \${1} ' \u2028 é 😀\n`;
const COPIES = 10_000;

const SERVER = `
import { createInterface } from "node:readline";
const results = {
  initialize: { protocolVersion: "2025-11-25", capabilities: { tools: {} }, serverInfo: { name: "big", version: "1" } },
  "tools/list": { tools: [{ name: "big", inputSchema: { type: "object" }, annotations: { readOnlyHint: true } }] },
  "tools/call": { content: [{ type: "text", text: ${JSON.stringify(AWKWARD)}.repeat(${COPIES}) }] },
};
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method } = JSON.parse(line);
  const answer = method in results ? { result: results[method] } : { error: { code: -32601, message: "No such method" } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
}`;

windowTest(
  "a reply large enough to travel in a script arrives whole, and nothing in it runs",
  async (app) => {
    await app.evaluate(() => addEventListener("wicket-reply", () => Object.assign(window, { cameApart: true })));
    await runTool(app, "big");
    await button(outcome(app), "Copy").click();
    await until("the whole text on the clipboard", async () => (await app.clipboard()) === AWKWARD.repeat(COPIES));
    assert.deepEqual(await app.evaluate(() => ["cameApart" in window, "wasRun" in window]), [true, false]);
  },
  { prepare: (app) => withServer("big", script(app, SERVER)).prepare(app) },
);

windowTest(
  "a tool runs in a window that is drawn with OpenGL",
  async (app) => {
    await runTool(app, "stall");
    await outcome(app).byText("3 of 10").waitFor();
  },
  { ...withServer("local", MIRROR), env: { WEBKIT_DISABLE_DMABUF_RENDERER: "0" } },
);
