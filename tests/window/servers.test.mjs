// Adding, consenting to, editing and removing servers, and what the window says when one fails.

import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { flowTest, until, windowTest } from "./harness/index.mjs";
import { button, configOf, dialog, MIRROR, openTool, pasteServer, script, serverItem, withServer } from "./steps.mjs";

windowTest("a failing server's card names the step, exit code and stderr, and leads to the fix", async (app) => {
  const { page } = app;
  const picky = script(
    app,
    `if (process.env.DATABASE_URL) await import(${JSON.stringify(MIRROR)});
     else { console.error("Error: DATABASE_URL is not set"); process.exitCode = 3; }`,
  );
  await pasteServer(app, JSON.stringify({ mcpServers: { postgres: { command: "node", args: [picky] } } }));
  await button(page, "Start").click();

  const card = page.byRole("region", "postgres exited with code 3");
  await card.having(/Error: DATABASE_URL is not set.*Next step: \S/).waitFor();
  await card.byRole("listitem").having("Handshake").byRole("img", "failed").waitFor();
  await serverItem(app, "postgres", "Failed").waitFor();
  await app.auditInLongRun("a failed server");
  await button(card, "Full log").click();
  await page
    .byRole("region", "Log")
    .having(/stderr Error: DATABASE_URL is not set/)
    .waitFor();

  await page.byRole("tab", /Tools/).click();
  await button(card, "Edit setup").click();
  await button(page, "Add variable").click();
  await page.byRole("textbox", "variable 1 name").fill("DATABASE_URL");
  await page.byRole("textbox", "variable 1 value").fill("here");
  await page
    .byRole("region", "What you agree to")
    .having(/DATABASE_URL=here/)
    .waitFor();
  await button(page, "Save").click();
  await page.byRole("option", "mirror").waitFor();
});

windowTest("a slow start shows its stderr and can be cancelled", async (app) => {
  const slow = script(app, 'console.error("Downloading 1 of 9"); setInterval(() => {}, 1000);');
  await pasteServer(app, JSON.stringify({ mcpServers: { slow: { command: "node", args: [slow] } } }));
  await button(app.page, "Start").click();
  await button(app.page.byRole("region", "Starting slow…").having(/Downloading 1 of 9/), "Cancel").click();
  await serverItem(app, "slow", "Off").waitFor();
  await until("the process to end", () => !app.desktop.processes().some(({ command }) => command.includes(slow)));
});

windowTest("a server added outside Wicket starts only after consent", async (app) => {
  const marker = join(app.desktop.folder("marks"), "ran");
  const marking = script(
    app,
    `(await import("node:fs")).writeFileSync(process.env.MARKER, ""); await import(${JSON.stringify(MIRROR)});`,
  );
  const outside = { command: "node", args: [marking], env: { MARKER: marker } };
  writeFileSync(configOf(app), JSON.stringify({ mcpServers: { outside } }));

  const consent = dialog(app, "Start outside?");
  await button(app.page, "Review and start").click();
  await button(consent.having(/MARKER=.*ran/), "Not now").click();
  await button(app.page, "Review and start").click();
  await consent.waitFor();
  assert.equal(existsSync(marker), false);
  await button(consent, "Start").click();
  await serverItem(app, "outside", "Ready").waitFor();
  assert.equal(existsSync(marker), true);
});

windowTest(
  "an mcp.json that does not parse is reported with its line, until it is mended",
  async (app) => {
    const good = readFileSync(configOf(app), "utf8");
    const banner = app.page.byRole("alert").having(/mcp.json cannot be read.*line 3/i);
    writeFileSync(configOf(app), '{\n"mcpServers": {\n???');
    await banner.waitFor();
    await serverItem(app, "mirror", "Ready").waitFor();
    writeFileSync(configOf(app), good);
    await banner.waitForGone();
  },
  withServer("mirror", MIRROR),
);

flowTest("a server is added by the form, stopped, started, renamed and removed", async (app) => {
  const { page } = app;
  await page.byRole("radio", "Fill in a form").click();
  await button(page, "Start").click();
  await page.byText("Enter the program to run.").waitFor();
  await app.auditInLongRun("the form for a server");
  await page.byRole("textbox", "Name").fill("first");
  await page.byRole("textbox", "Command").fill("node");
  await button(page, "Add argument").click();
  await page.byRole("textbox", "argument 1").fill(MIRROR);
  await button(page, "Start").click();

  await openTool(app, "mirror");
  await button(page, "Stop").click();
  await serverItem(app, "first", "Off").waitFor();
  await page.byRole("textbox", "id").waitFor();
  await button(page, "Start").click();
  await serverItem(app, "first", "Ready").waitFor();

  await page.byRole("tab", "Setup").click();
  await page.byRole("textbox", "Name").fill("second");
  await page.byRole("textbox", "Call timeout").fill("45");
  await button(page, "Save").click();
  await serverItem(app, "second", "Ready").waitFor();
  assert.match(readFileSync(configOf(app), "utf8"), /"second".*"timeout": 45/s);

  await page.byRole("tab", "Setup").click();
  await button(page, "Remove server").click();
  await button(page.byRole("alertdialog", "Remove second?"), "Remove").click();
  await page.byRole("heading", "Welcome to Wicket").waitFor();
  assert.doesNotMatch(readFileSync(configOf(app), "utf8"), /first|second/);
});

windowTest("of several pasted servers, only the ticked ones are saved", async (app) => {
  const entry = (name) => ({ command: "node", args: [MIRROR, name] });
  const mcpServers = { one: entry("one"), two: entry("two") };
  await app.page.byRole("textbox", "Paste a server").paste(JSON.stringify({ mcpServers }));
  await button(app.page, "Start 2 servers").waitFor();
  await app.page.byRole("checkbox", "Import two").click();
  await button(app.page, "Start 1 server").click();
  await serverItem(app, "one", "Ready").waitFor();
  assert.doesNotMatch(readFileSync(configOf(app), "utf8"), /"two"/);
});

windowTest("in the smallest window, a paste brings its Start into view", async (app) => {
  await app.resize(960, 600);
  await app.page.byRole("textbox", "Paste a server").paste("KEY=value node server.js");
  const inView = (element) => element.getBoundingClientRect().bottom <= innerHeight;
  await until("Start to be in view", () => button(app.page, "Start").evaluate(inView));
});
