// The native menu and its keys, About, the list of shortcuts, the log and the diagnostics.

import assert from "node:assert/strict";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { until, windowTest } from "./harness/index.mjs";
import { button, configOf, dialog, MIRROR, openTool, script, serverItem, withServer } from "./steps.mjs";

/** Through the X server, so that the menu sees them as it would a person's. */
const keys = (app, ...chords) => app.desktop.run("xdotool", ["key", ...chords]);
const heading = (app, name) => app.page.byRole("heading", name);

/** Opens a menu by its letter, and chooses an item by its letter. */
async function choose(app, menu, item) {
  const shown = () => app.desktop.run("xdotool", ["search", "--onlyvisible", "--pid", `${app.session.pid}`]);
  const before = await shown();
  await keys(app, `alt+${menu}`);
  await until("the menu to open", async () => (await shown()) !== before);
  await keys(app, item);
}

async function searchFor(app, text) {
  await app.press("Control+k");
  await app.page.byRole("combobox", "Search everything").type(`${text}\n`);
}

windowTest(
  "the menu's keys lead everywhere, leave a field its own keys, and wait behind a question",
  async (app) => {
    const { page } = app;
    await serverItem(app, "local", "Ready").waitFor();
    for (const [chord, title] of [
      ["ctrl+1", "Waiting for you"],
      ["ctrl+2", "Activity"],
      ["ctrl+3", "Rules"],
      ["ctrl+4", "Connected apps"],
      ["ctrl+comma", "Settings"],
      ["ctrl+shift+n", "Add a server"],
    ]) {
      await keys(app, chord);
      await heading(app, title).waitFor();
    }
    await keys(app, "ctrl+k");
    await dialog(app, "Search everything").waitFor();
    await keys(app, "ctrl+slash");
    await dialog(app, "Keyboard shortcuts")
      .having(/Add a server Ctrl Shift N/)
      .waitFor();
    await app.audit("the list of shortcuts");
    await keys(app, "Escape");
    await dialog(app).waitForGone();

    await serverItem(app, "local", "Ready").click();
    await openTool(app, "mirror");
    const note = page.byRole("textbox", "note");
    const holds = (text) => until(`the field to hold "${text}"`, async () => (await note.value()) === text);
    await note.fill("ab");
    await keys(app, "ctrl+a", "ctrl+x");
    await holds("");
    await keys(app, "ctrl+z");
    await holds("ab");
    await choose(app, "e", "r");
    await holds("");
    await choose(app, "e", "p");
    await holds("ab");

    await page.byRole("textbox", "id").fill("7");
    await button(page, "Edit as JSON").click();
    const editor = page.byCss(".json-editor-host");
    await editor.focus();
    const hasNote = () => editor.evaluate((host) => host.shadowRoot.textContent.includes('"ab"'));
    await until("the editor", hasNote);
    await keys(app, "ctrl+a", "BackSpace");
    await until("an empty editor", async () => !(await hasNote()));
    await keys(app, "ctrl+z");
    await until("the editor to undo", hasNote);

    await keys(app, "ctrl+Return");
    const approval = dialog(app, "Run mirror on local?");
    await approval.waitFor();
    await app.evaluate(() => addEventListener("wicket-menu", () => document.body.classList.add("heard")));
    await choose(app, "h", "a");
    await page.byCss(".heard").waitFor();
    assert.equal(await dialog(app, "About Wicket").count(), 0);
    await button(approval, "Deny").click();
    await approval.waitForGone();

    await keys(app, "ctrl+q");
    await until("the app to end", () => app.session.status !== undefined);
    assert.equal(app.session.status, 0);
  },
  withServer("local", MIRROR),
);

const STORED = "planted-stored-4be1";
const FROM_VARIABLE = "planted-variable-90c7";
const UNNAMED = "ghp_plantedplantedplanted0";
const BLABBER = `import { createInterface } from "node:readline";
for await (const line of createInterface({ input: process.stdin })) {
  const message = \`bad \${process.env.API_KEY} and \${process.env.DB_PASSWORD} and ${UNNAMED}\`;
  console.log(JSON.stringify({ jsonrpc: "2.0", id: JSON.parse(line).id, error: { code: -32000, message } }));
}`;

windowTest(
  "About names the folders, and no secret is in the log or the diagnostics, from the menu, Ctrl+K or Settings",
  async (app) => {
    const { page } = app;
    await serverItem(app, "blabber", "Failed").waitFor();
    const version = (await app.cli("--version")).trim().split(" ")[1];
    const logs = join(app.home, "logs");

    await choose(app, "h", "a");
    const about = dialog(app, "About Wicket");
    await about.having(new RegExp(`Version ${version} · MIT licence.*${logs}`)).waitFor();
    await app.audit("About");
    await button(about, "Open the log folder").click();
    await until("the folder", () => app.desktop.openedLinks().length);
    assert.deepEqual(app.desktop.openedLinks(), [`${pathToFileURL(logs)}/`]);
    await button(about, "Close").click();
    await about.waitForGone();

    const log = readFileSync(join(logs, "wicket.log"), "utf8");
    const failure = /bad \[secret blabber\.API_KEY\] and \[secret blabber\.DB_PASSWORD\] and \[masked\]/;
    assert.match(log, failure);
    assert.doesNotMatch(log + app.output, /planted/);
    assert.deepEqual([statSync(logs).mode & 0o777, statSync(join(logs, "wicket.log")).mode & 0o777], [0o700, 0o600]);

    await button(page, "Settings").click();
    for (const copy of [
      () => choose(app, "h", "d"),
      () => searchFor(app, "copy diag"),
      () => button(page, "Copy diagnostics").click(),
    ]) {
      app.desktop.spawn("xclip", ["-quiet", "-selection", "clipboard"]).stdin?.end("other");
      await until("another text", async () => (await app.clipboard()) === "other");
      await copy();
      const text = await until("the diagnostics", async () => (await app.clipboard()).match(/^Wicket .*/s)?.[0]);
      assert.match(text, new RegExp(`^Wicket ${version}\nSystem: .+\nWebview: \\d`));
      assert.match(text, new RegExp(`^- blabber \\(program node\\): failed at Handshake.*${failure.source}`, "m"));
      assert.match(text, /^- far \(remote https:\/\/localhost\): /m);
      assert.match(text, /\nLog:\n.* app\[\d+\] INFO Wicket .* has started/);
      assert.doesNotMatch(text, /planted/);
    }
  },
  {
    keyring: true,
    async prepare(app) {
      const server = script(app, BLABBER);
      const variables = ["-e", `API_KEY=${STORED}`, "-e", `DB_PASSWORD=\${SOME_VALUE}`];
      await app.cli("add", "blabber", ...variables, "--", process.execPath, server);
      app.env.SOME_VALUE = FROM_VARIABLE;
      // Nobody has agreed to it, so it is never contacted.
      const config = JSON.parse(readFileSync(configOf(app), "utf8"));
      config.mcpServers.far = { url: "https://localhost/planted-path", headers: { Team: "planted-header" } };
      writeFileSync(configOf(app), JSON.stringify(config));
    },
  },
);
