// Connecting an app that was found on this computer, and disconnecting it.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { attach } from "./attached.mjs";
import { windowTest } from "./harness/index.mjs";
import { button, configOf, dialog, FILESYSTEM, isStored } from "./steps.mjs";

const KEY = "hush-4711-hush";
const fileOf = (app) => join(app.desktop.folder("user/.codex"), "config.toml");

function writeSettings(app) {
  const args = JSON.stringify([FILESYSTEM, app.desktop.folder("user/shop")]);
  const files = `command = "${process.execPath}"\nargs = ${args}\nenv = { FILES_TOKEN = "${KEY}" }`;
  const servers = `[mcp_servers.files]\n${files}\ndisabled_tools = ["move_file"]\n\n[mcp_servers.dies]\ncommand = "false"\n`;
  writeFileSync(fileOf(app), `model = "o9" # my choice\n\n${servers}`);
  app.desktop.folder("user/.cursor");
}

windowTest(
  "a found app is connected with a server that follows the project, and gets its file back",
  async (app) => {
    const original = readFileSync(fileOf(app), "utf8");
    await button(app.page, "Connected apps").click();
    const row = app.page.byRole("listitem", "Codex");
    await row.having(/runs 2 servers itself: dies, files/).waitFor();
    await app.audit("found apps");
    await app.screenshot("connect-found");
    await button(row, "Connect…").click();

    const review = dialog(app, "Connect Codex?");
    await review.byRole("checkbox", "Follow the project").click();
    await review.having(/Confined/).waitFor();
    assert.match(await review.text(), /move_file.*default_tools_approval_mode/s);
    assert.ok(!(await review.text()).includes(KEY));
    await app.audit("the review of a connection");
    await app.screenshot("connect-review");
    await button(review, "Start 2 servers and connect").click();

    const outcome = dialog(app, "Codex is connected");
    assert.match(await outcome.text(), /moved here: files.*dies stays in Codex\. It did not start/s);
    await app.screenshot("connect-done");
    await button(outcome, "Done").click();
    await row.having(/Connected.*runs 1 server itself: dies/).waitFor();
    assert.match(readFileSync(configOf(app), "utf8"), /\$\{project\}/);
    assert.equal(isStored(app, KEY), false);
    await app.screenshot("connect-connected");

    await button(row, "Disconnect…").click();
    await dialog(app)
      .having(/mcp_servers\.files/)
      .waitFor();
    await app.screenshot("connect-disconnect");
    await button(dialog(app), "Disconnect").click();
    await button(row, "Connect…").waitFor();
    assert.equal(readFileSync(fileOf(app), "utf8"), original);

    // Connecting accepted the app, so its tools come with no further dialog.
    const tools = await attach(app, "codex").tools();
    assert.ok(tools.includes("files__write_file") && !tools.includes("files__move_file"), `${tools}`);
  },
  { keyring: true, prepare: writeSettings },
);
