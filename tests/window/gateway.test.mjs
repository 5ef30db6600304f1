// Outside apps on the gateway: accepting them, their calls, their tokens and the commands that they could run.

import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { accept, attach } from "./attached.mjs";
import { until, windowTest } from "./harness/index.mjs";
import { button, dialog, EVERYTHING, FILESYSTEM, isStored } from "./steps.mjs";

const row = (app, list, words) => app.page.byRole("list", list).byRole("listitem").having(words);
const addFiles = (app) =>
  app.cli("add", "files", "--unconfined", "--", process.execPath, FILESYSTEM, app.desktop.folder("notes"));

windowTest(
  "a new app sees nothing until accepted, and its destructive call is denied and then allowed",
  async (app) => {
    const { page } = app;
    const path = join(app.desktop.folder("notes"), "plan.md");
    await button(page, "Connected apps").click();
    await page.byRole("radio", "Cursor").click();
    await button(page.byRole("region", "Snippet"), "Copy").click();
    await until("the snippet", async () => (await app.clipboard()).includes("cursor"));
    assert.deepEqual(JSON.parse(await app.clipboard()).mcpServers.wicket.args, ["gateway", "--app", "cursor"]);
    await app.audit("Connected apps");

    const client = attach(app, "cursor");
    assert.deepEqual(await client.tools(), []);
    const arrival = dialog(app, "Let cursor use your servers?");
    assert.ok(await button(arrival, "Decline").isFocused());
    await arrival.byRole("radio", "Only the servers that I tick").click();
    await arrival.byRole("checkbox", "other").click();
    await app.auditInLongRun("a new app");
    await accept(app, "cursor");
    await row(app, "Apps", /^cursor Attached\. Sees files\./).waitFor();
    await until("its tools", async () => (await client.tools()).includes("files__write_file"));
    assert.ok((await client.tools()).every((name) => name.startsWith("files__")));

    const approval = dialog(app, /^(Create|Replace) \S+\.md ?\?$/).having(/Asked by Cursor/);
    const denied = client.write(path);
    await button(approval, "Deny").click();
    assert.equal((await denied).result.isError, true);
    assert.equal(existsSync(path), false);

    await approval.waitForGone();
    const allowed = client.write(path);
    await approval.byRole("radio", /^This tool, for this session/).click();
    await button(approval, "Allow").click();
    assert.match((await allowed).result.content[0].text, /wrote/);
    assert.equal(readFileSync(path, "utf8"), "Budget");

    await button(page, "Rules").click();
    await button(row(app, "Rules", /for the app “ ?cursor ?” in one session/), "Edit").click();
    await dialog(app).byRole("radio", "Ask").click();
    await button(dialog(app), "Save").click();
    await row(app, "Rules", /^Ask.*for the app “ ?cursor/).waitFor();

    await button(page, "Connected apps").click();
    await button(row(app, "Apps", /^cursor/), "Edit").click();
    await dialog(app).byRole("checkbox", "Search mode").click();
    await button(dialog(app), "Save").click();
    await row(app, "Apps", /in search mode/).waitFor();
    assert.deepEqual((await client.tools()).sort(), ["call_tool", "search_tools"]);
    await button(row(app, "Apps", /^cursor/), "Remove").click();
    await button(page.byRole("alertdialog"), "Remove").click();
    await until("its tools to go", async () => (await client.tools()).length === 0);
  },
  {
    async prepare(app) {
      await addFiles(app);
      await app.cli("add", "other", "--", process.execPath, EVERYTHING);
    },
  },
);

windowTest(
  "a call that the app gave up never runs, and one identical retry can be allowed",
  async (app) => {
    const path = join(app.desktop.folder("notes"), "plan.md");
    const client = attach(app, "codex");
    await client.tools();
    await accept(app, "codex");
    await until("its tools", async () => (await client.tools()).includes("files__write_file"));
    const approval = dialog(app, /^(Create|Replace) \S+\.md ?\?$/);
    const abandoned = client.write(path);
    await approval.waitFor();
    client.giveUp();
    assert.ok((await abandoned).error);

    const missed = dialog(app, "Missed call: write_file on files");
    assert.ok(await button(missed, "Dismiss").isFocused());
    await app.auditInLongRun("a missed call");
    await button(missed, "Allow one identical retry").click();
    await missed.waitForGone();
    assert.equal(existsSync(path), false);
    assert.match((await client.write(path)).result.content[0].text, /wrote/);
    const third = client.write(path);
    await button(approval, "Deny").click();
    assert.equal((await third).result.isError, true);

    await until(
      "the prompt",
      async () => (await client.request("prompts/get", { name: "other__simple-prompt" })).result,
    );
    await button(app.page, "Activity").click();
    const record = app.page.byRole("region", "Call");
    await record.having(/Prompt fetched by the app “codex”.*keeps no copy/).waitFor();
    await app.page.byRole("option", /^write_file Refused files/).click();
    await record.having(/Called by the app “codex”.*gave up/).waitFor();
  },
  {
    theme: "dark",
    async prepare(app) {
      await addFiles(app);
      await app.cli("add", "other", "--", process.execPath, EVERYTHING);
    },
  },
);

windowTest(
  "a token is shown once, and from then on a command that is not harmless waits for the window",
  async (app) => {
    const { page } = app;
    await app.resize(960, 600);
    await app.press("Control+k");
    await app.type("connected apps");
    await page.byRole("option", /^Connected apps/).click();
    await page.byRole("checkbox", "Serve the gateway over HTTP").click();
    await button(page, "New token").click();
    await page.byRole("textbox", "App name").fill("notebook");
    await button(dialog(app), "Save").click();
    const shown = dialog(app, "The token for notebook");
    const token = await shown.byRole("region", "Token").byCss("pre").text();
    const snippet = await shown.byRole("region", "Snippet with the token").byCss("pre").text();
    const { url, headers } = JSON.parse(snippet).mcpServers.wicket;
    await app.auditInLongRun("a new token");
    await button(shown, "Done").click();
    assert.equal(isStored(app, token), false);
    async function status() {
      const params = { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "test", version: "1" } };
      const response = await fetch(url, {
        method: "POST",
        headers: { ...headers, "Content-Type": "application/json", Accept: "application/json, text/event-stream" },
        body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "initialize", params }),
      });
      await response.body?.cancel();
      return response.status;
    }
    assert.equal(await status(), 200);
    await app.auditInLongRun("the gateway over HTTP");
    await button(row(app, "Tokens", /notebook/), "Revoke").click();
    await button(page.byRole("alertdialog"), "Revoke").click();
    await page.byRole("list", "Tokens").waitForGone();
    assert.equal(await status(), 401);

    const question = dialog(app, "Run this command?").having(
      /Only commands that Wicket knows to be harmless.*wicket rule allow files\/write_file/,
    );
    const refused = assert.rejects(app.cli("rule", "allow", "files/write_file"), /not confirmed/);
    assert.ok(await button(question, "Refuse").isFocused());
    await app.auditInLongRun("a command to confirm");
    await until("the dialog to take keys", () => button(question, "Run it").evaluate((button) => !button.disabled));
    await app.press("Enter");
    await refused;
    assert.doesNotMatch(await app.cli("rule", "list"), /write_file/);
    await question.waitForGone();
    const confirmed = app.cli("rule", "allow", "files/write_file");
    await button(question, "Run it").click();
    await confirmed;
    assert.match(await app.cli("rule", "list"), /write_file/);

    const call = assert.rejects(app.cli("call", "files", "list_directory", "path=."), /not confirmed/);
    const typed = dialog(app, "Run this command?");
    await typed
      .byRole("region", "What it will do")
      .having(/Call files\/list_directory with \{"path":"\."\}/)
      .waitFor();
    assert.equal(await typed.byCss("pre").text(), "wicket call files list_directory path=.");
    await app.screenshot("a call to confirm");
    await button(typed, "Refuse").click();
    await call;

    await page.byText(/every command waits for you here, except harmless ones/).waitFor();
    await page.byRole("checkbox", "Confirm commands in this window").click();
    await button(page.byRole("alertdialog"), "Stop confirming").click();
    await page.byRole("alertdialog").waitForGone();
    assert.doesNotMatch(await app.cli("rule", "list"), /move_file/);
    await app.cli("rule", "allow", "files/move_file");
    assert.match(await app.cli("rule", "list"), /move_file/);
  },
  { prepare: addFiles },
);

windowTest(
  "a headless refusal shows the command that would allow it in Activity, and not to the app",
  async (app) => {
    const client = attach(app, "nightly", "--headless");
    await until("its tools", async () => (await client.tools()).includes("files__write_file"));
    const { result } = await client.write(join(app.desktop.folder("notes"), "plan.md"));
    assert.equal(result.isError, true);
    assert.doesNotMatch(JSON.stringify(result), /rule allow/);
    await button(app.page, "Activity").click();
    const command = app.page.byRole("region", "Command").byCss("pre");
    assert.equal(await command.text(), "wicket rule allow files/write_file --app nightly");
    await app.auditInLongRun("a refusal in Activity");
  },
  { prepare: addFiles },
);
