// Limiting a server's hosts from the window: the tick at consent, the question, the Network tab and Setup.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { until, windowTest } from "./harness/index.mjs";
import { button, configOf, dialog, outcome, runTool, script, serverItem, tab } from "./steps.mjs";

/** A server whose tool `forecast` fetches from each port in turn, and says what came of it. */
const weather = (ports) => `import { createInterface } from "node:readline";
  const get = (port) => fetch("http://localhost:" + port).then((reply) => reply.text(), () => "nothing");
  const results = {
    initialize: () => ({ protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo: { name: "weather", version: "1" } }),
    "tools/list": () => ({ tools: [{ name: "forecast", inputSchema: { type: "object" }, annotations: { readOnlyHint: true } }] }),
    "tools/call": async () => {
      const texts = [];
      for (const port of ${JSON.stringify(ports)}) texts.push(await get(port));
      return { content: [{ type: "text", text: texts.join(", ") }] };
    },
  };
  for await (const line of createInterface(process.stdin)) {
    const { id, method } = JSON.parse(line);
    const reply = results[method] ? { result: await results[method]() } : { error: { code: -32601, message: "No" } };
    if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...reply }));
  }`;

async function site(text) {
  const listener = createServer((_, response) => response.setHeader("Connection", "close").end(text)).unref();
  await once(listener.listen(0, "127.0.0.1"), "listening");
  return listener.address().port;
}

windowTest("a confined server asks for each host, and its page allows and takes them away", async (app) => {
  const { page } = app;
  const ports = [await site("sun"), await site("rain"), await site("snow")];
  const [first, second, third] = ports.map((port) => `localhost:${port}`);
  const entry = { command: process.execPath, args: [script(app, weather(ports)), app.desktop.folder("notes")] };
  writeFileSync(configOf(app), JSON.stringify({ mcpServers: { weather: entry } }));
  const saved = () => JSON.parse(readFileSync(configOf(app), "utf8")).mcpServers.weather.network;

  await button(page, "Review and start").click();
  const consent = dialog(app, "Start weather?");
  await consent.having(/Ask before it reaches a host.*Wicket asks before it reaches a host/).waitFor();
  await app.audit("consent with the network");
  await button(consent, "Start").click();
  await serverItem(app, "weather", "Ready").waitFor();
  assert.deepEqual(saved(), []);

  await runTool(app, "forecast");
  const question = (index) => dialog(app, "Let weather reach localhost?").having(new RegExp(`Port ${ports[index]}`));
  await question(0)
    .having(/while running.*forecast.*notes.*can be undone/)
    .waitFor();
  await app.audit("the question about a host");
  await button(question(0), "Always").click();
  await button(question(1), "Until it stops").click();
  await button(question(2), "Block").click();
  await outcome(app)
    .having(/sun, rain, nothing/)
    .waitFor();
  assert.deepEqual(saved(), [first]);

  await tab(app, "Network").click();
  const row = (host, state) =>
    page
      .byRole("list", "Hosts")
      .byRole("listitem")
      .having(new RegExp(`${host} ?${state}`));
  await row(first, "Always.*1 connection").waitFor();
  await row(third, "Not allowed.*refused 1 time").waitFor();
  await app.audit("the Network tab");
  await button(row(third, "Not allowed"), "Allow").click();
  await row(third, "Always").waitFor();
  await button(row(second, "Until it stops"), "Take away").click();
  await row(second, "Not allowed").waitFor();
  await button(row(first, "Always"), "Take away").click();
  await row(first, "Not allowed").waitFor();
  assert.deepEqual(saved(), [third]);

  await tab(app, "Setup").click();
  await page.byRole("textbox", "host 1").fill("https://sky.example");
  await page.byText(/cannot be an allowed host/).waitFor();
  await page.byRole("textbox", "host 1").fill("*.sky.example");
  await app.audit("Setup with hosts");
  await button(page, "Save").click();
  await until("the new list", () => saved()[0] === "*.sky.example");
});
