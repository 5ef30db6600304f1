// Wicket's main job from end to end: an app changes a file that holds a stored key, and the person approves it.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { accept, attach } from "./attached.mjs";
import { until, windowTest } from "./harness/index.mjs";
import { button, dialog, FILESYSTEM, filesHolding, pasteServer, serverItem } from "./steps.mjs";

const KEY = "planted-key-93c5e1a7";
const MASK = "[secret files.API_KEY]";
const settings = (key, port) => `API_KEY=${key}\nPORT=${port}\n`;
const showsKey = (app) => app.evaluate((key) => document.documentElement.outerHTML.includes(key), KEY);

windowTest(
  "an app reads and rewrites a file that holds a stored key, which stays intact and unseen",
  async (app) => {
    const { page } = app;
    const project = app.desktop.folder("project");
    const path = join(project, "settings.env");
    writeFileSync(path, settings(KEY, 3000));

    const files = { command: "node", args: [FILESYSTEM, project], env: { API_KEY: KEY } };
    await pasteServer(app, JSON.stringify({ mcpServers: { files } }));
    await page.byRole("checkbox", "API_KEY").waitFor();
    await button(page, "Start").click();
    await serverItem(app, "files", "Ready").waitFor();
    await button(page, "Activity").click();

    const client = attach(app, "editor");
    await client.tools();
    await accept(app, "editor");
    await until("its tools", async () => (await client.tools()).includes("files__write_file"));
    const call = (tool, values) => client.request("tools/call", { name: `files__${tool}`, arguments: values });

    const reading = call("read_text_file", { path });
    await button(dialog(app, "Run read_text_file on files?"), "Allow").click();
    const text = (await reading).result.content[0].text;
    assert.equal(text, settings(MASK, 3000));

    const writing = call("write_file", { path, content: text.replace("3000", "8080") });
    const approval = dialog(app, /^Replace \S+settings\.env ?\?$/);
    await approval.having(/keeps the secrets.*API_KEY=\[secret files\.API_KEY\]/s).waitFor();
    assert.equal(await showsKey(app), false);
    await app.screenshot("an approval of a write with a masked key");
    assert.equal(readFileSync(path, "utf8"), settings(KEY, 3000));
    await button(approval, "Allow").click();
    assert.match((await writing).result.content[0].text, /wrote/);
    assert.equal(readFileSync(path, "utf8"), settings(KEY, 8080));

    for (const tool of ["read_text_file", "write_file"]) {
      await page.byRole("option", new RegExp(`^${tool} `)).click();
      const record = page.byRole("region", "Call").having(new RegExp(`${tool}.*Called by the app “editor”`, "s"));
      await record.having(/\[secret files\.API_KEY\]/).waitFor();
      assert.equal(await showsKey(app), false);
    }
    const recorded = JSON.parse(await app.cli("activity", "--json"));
    assert.deepEqual(recorded.map(({ tool, app, verdict, outcome }) => [tool, app, verdict, outcome]).sort(), [
      ["read_text_file", "editor", "approved", "ok"],
      ["write_file", "editor", "approved", "ok"],
    ]);
    // Only the copies of the person's own file may hold the key, since an undo must bring it back.
    for (const file of filesHolding(app, KEY)) assert.ok(file.startsWith(join(app.home, "undo/")), file);
    assert.ok(!client.output().includes(KEY) && !app.output.includes(KEY));
  },
  { keyring: true },
);
