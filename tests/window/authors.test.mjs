// What a server's author uses: traffic and replay, earlier runs, and the check.

import assert from "node:assert/strict";
import { until, windowTest } from "./harness/index.mjs";
import { button, dialog, MIRROR, MODERN, openTool, outcome, runTool, script, tab, withServer } from "./steps.mjs";

windowTest(
  "traffic pairs a call with its reply, and an edited replay of it still asks",
  async (app) => {
    const { page } = app;
    await openTool(app, "mirror");
    await app.type("41\n");
    const approval = dialog(app, "Run mirror on local?");
    await button(approval, "Allow").click();
    await outcome(app).having(/^Done/).waitFor();

    await tab(app, "Traffic").click();
    await page.byRole("combobox", "Search the traffic").fill("tools/call");
    await page.byText("1 message").waitFor();
    await page.byRole("option", /tools\/call .* mirror/).click();
    await page
      .byRole("region", "Reply")
      .having(/"id": 41/)
      .waitFor();
    await app.audit("Traffic");
    await button(page, "Edit and replay").click();
    await until("the editor to take the focus", () => page.byCss(".json-editor-host").isFocused());
    await app.press("Control+a");
    await app.paste('{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"mirror","arguments":{"id":42}}}');
    await app.auditInLongRun("the replay editor");
    await button(page, "Replay").click();
    await button(approval.having(/42/), "Deny").click();
    await outcome(app)
      .having(/^Denied/)
      .waitFor();
    await page.byText("1 message").waitFor();

    await button(page, "Replay").click();
    await button(approval, "Allow").click();
    await outcome(app)
      .having(/"id": 42/)
      .waitFor();
    await page.byText("2 messages").waitFor();

    await button(page, "Activity").click();
    await page
      .byRole("option", /mirror/)
      .nth(0)
      .click();
    await button(page, "Its traffic").click();
    await page.byText("1 message").waitFor();
    await page
      .byRole("region", "Request")
      .having(/"id": 42/)
      .waitFor();
  },
  withServer("local", MIRROR),
);

windowTest(
  "an earlier run is reused, compared with the latest, and copied as a command",
  async (app) => {
    const { page } = app;
    await openTool(app, "echo");
    await app.type("second\n");
    await outcome(app)
      .having(/second/)
      .waitFor();

    const runs = page.byRole("region", "Earlier runs");
    await button(runs.byRole("listitem").having(/text: it's first/), "Reuse").click();
    await until("the form to be filled", async () => (await page.byRole("textbox", "text").value()) === "it's first");
    await button(page, "Copy as command").click();
    await button(page, "Copied").waitFor();
    const stdout = await app.desktop.run("sh", ["-c", `wicket() { printf '%s\\n' "$@"; }; ${await app.clipboard()}`]);
    assert.match(stdout, /^call\nmodern\necho\n.*it's first/s);

    await button(runs, "Compare two").click();
    const results = page.byRole("region", "Result compared");
    assert.equal(await results.byCss("del").text(), "it's first");
    assert.equal(await results.byCss("ins").text(), "second");
    await app.auditInLongRun("two runs compared");
  },
  {
    async prepare(app) {
      await app.cli("add", "modern", "--", process.execPath, MODERN);
      await app.cli("call", "modern", "echo", "text=it's first");
    },
  },
);

const CARELESS = `
  import { createInterface } from "node:readline";
  console.log("Listening!");
  const outputSchema = { type: "object", properties: { total: { type: "integer" } } };
  const results = {
    initialize: { protocolVersion: "2025-11-25", capabilities: { tools: {} }, serverInfo: { name: "careless", version: "0.3" }, instructions: "Count first." },
    "tools/list": { tools: [{ name: "count", inputSchema: { type: "object" }, outputSchema }] },
    "tools/call": { content: [], structuredContent: { total: "many" } },
  };
  for await (const line of createInterface({ input: process.stdin })) {
    const { id, method } = JSON.parse(line);
    const reply = results[method] ? { result: results[method] } : { error: { code: -32601, message: "No" } };
    if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...reply }));
  }`;

windowTest(
  "the check names a server's faults, and a result that breaks its schema is flagged",
  async (app) => {
    const { page } = app;
    await tab(app, "About").click();
    await page
      .byRole("region", "Facts")
      .having(/careless.*0\.3.*2025-11-25/)
      .waitFor();
    await page
      .byRole("region", "Instructions")
      .having(/Count first\./)
      .waitFor();
    await button(page, "Restart and test").click();
    await page
      .byRole("list", "Steps of the test")
      .having(/Handshake.*1 tool/)
      .waitFor();
    await app.audit("About, with findings");
    await button(page.byRole("region", "Findings").having(/Listening!/), "Open tool")
      .nth(0)
      .click();
    await runTool(app, "count");
    await button(dialog(app, "Run count on careless?"), "Allow").click();
    await outcome(app)
      .having(/breaks the tool's outputSchema.*\/total: Expected a whole number/)
      .waitFor();
  },
  { prepare: (app) => app.cli("add", "careless", "--", process.execPath, script(app, CARELESS)) },
);
