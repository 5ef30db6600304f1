// What goes through the system's own file dialogs: exports, a saved result, an imported file and a shared folder.

import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { chat, chatTest, messages, say, todos } from "./chatting.mjs";
import { until, windowTest } from "./harness/index.mjs";
import { button, MIRROR, openTool, outcome, tab } from "./steps.mjs";

/** Clicks, answers the save dialog, and returns what was written. */
async function saved(app, control, name) {
  const path = join(app.desktop.folder("saved"), name);
  await control.click();
  await app.pickFile(path);
  return until(`${name} to be written`, () => existsSync(path) && readFileSync(path, "utf8"));
}

const jsonLines = (text) =>
  text
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));

chatTest(
  "a result, the traffic, the activity and a chat are saved where the person says",
  async (app, provider) => {
    const { page } = app;
    await openTool(app, "add_todo");
    await app.type("Milk\n");
    assert.equal(JSON.parse(await saved(app, button(outcome(app), "Save"), "result.json")).title, "Milk");

    await tab(app, "Traffic").click();
    const traffic = jsonLines(await saved(app, button(page, "Export"), "traffic.jsonl"));
    assert.match(JSON.stringify(traffic), /tools\/list.*tools\/call.*Milk/);

    await button(page, "Activity").click();
    const activity = jsonLines(await saved(app, button(page, "Export all"), "activity.jsonl"));
    assert.equal(activity.length, 2);
    assert.match(JSON.stringify(activity), /Tea.*Milk|Milk.*Tea/);

    provider.script.push(["Hello."]);
    await say(app, "Good morning");
    await messages(app).byText("Hello.").waitFor();
    await button(chat(app), "More for this chat").click();
    assert.match(await saved(app, page.byRole("menuitem", /^Export/), "chat.md"), /Good morning.*Hello\./s);
  },
  todos("Tea"),
);

windowTest("a settings file and a folder to share are chosen in the system's dialogs", async (app) => {
  const { page } = app;
  const notes = app.desktop.folder("notes");
  await page.byRole("radio", "Fill in a form").click();
  await button(page, /^Choose…/).click();
  await app.pickFile(notes);
  assert.equal(await page.byRole("textbox", "folder 1").value(), notes);

  const file = join(notes, "servers.json");
  writeFileSync(file, JSON.stringify({ mcpServers: { picked: { command: "node", args: [MIRROR] } } }));
  await button(page, "Choose a file…").click();
  await app.pickFile(file);
  await page.byRole("region", "Preview of picked").waitFor();
});
