// From an empty home to real servers' tools, approvals and questions.

import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { flowTest } from "./harness/index.mjs";
import {
  button,
  dialog,
  EVERYTHING,
  FILESYSTEM,
  MODERN,
  openTool,
  outcome,
  pasteServer,
  runTool,
  serverItem,
} from "./steps.mjs";

flowTest("a person pastes servers, reads, denies and allows a write, and answers both eras' forms", async (app) => {
  const { page } = app;
  const notes = app.desktop.folder("notes");
  writeFileSync(join(notes, "plan.txt"), "Renew the hosting contract");

  const snippet = { mcpServers: { files: { command: "node", args: [FILESYSTEM, notes] } } };
  await page.byRole("heading", "Welcome to Wicket").waitFor();
  await app.audit("the first screen");
  await page.byRole("textbox", "Paste a server").paste(JSON.stringify(snippet, null, 2));
  const preview = page.byRole("region", "Preview of files");
  await preview.having(/node .*server-filesystem.*notes/).waitFor();
  assert.equal(await app.cli("list", "--json").then((json) => JSON.parse(json).length), 0);
  await app.audit("a pasted server");
  await button(preview, "Start").click();
  await serverItem(app, "files", "Ready").waitFor();

  await openTool(app, "read_text_file");
  await app.type(`${join(notes, "plan.txt")}\n`);
  await outcome(app)
    .having(/Renew the hosting contract/)
    .waitFor();

  const draft = join(notes, "draft.txt");
  await openTool(app, "write_file");
  await app.type(draft);
  await page.byRole("textbox", "content").fill("Budget 2027");
  await app.press("Control+Enter");
  const approval = dialog(app, /^Create \S+draft\.txt ?\?$/);
  await approval.byCss("ins").having("Budget 2027").waitFor();
  assert.ok(await button(approval, "Deny").isFocused());
  await app.audit("an approval");
  await button(approval, "Arguments").click();
  await approval.byRole("row").having(`path ${draft} text`).waitFor();
  await button(approval, "Deny").click();
  await outcome(app)
    .having(/^Denied/)
    .waitFor();
  assert.equal(existsSync(draft), false);

  await button(page, "Run").click();
  await button(approval, "Allow").click();
  await outcome(app)
    .having(/Successfully wrote/)
    .waitFor();
  assert.equal(readFileSync(draft, "utf8"), "Budget 2027");

  for (const [name, script, era, tool, field] of [
    ["everything", EVERYTHING, "2025-11-25", "trigger-elicitation-request", "String"],
    ["modern", MODERN, "2026-07-28", "book_table", "Name"],
  ]) {
    await pasteServer(app, `node '${script}'`);
    await page.byRole("textbox", "Name").fill(name);
    await button(page, "Start").click();
    await serverItem(app, name, "Ready").waitFor();
    await page.byText(era).waitFor();
    await runTool(app, tool);
    const form = dialog(app, `${name} asks you`);
    await form.byRole("textbox", field).fill(`Ada of ${name}`);
    await button(form, "Send").click();
    await outcome(app)
      .having(new RegExp(`Ada of ${name}`))
      .waitFor();
  }
});

flowTest("the sample runs from the first screen, and a tool takes one click, typing and Enter", async (app) => {
  const { page } = app;
  await button(page, "Try the sample").click();
  await button(dialog(app, "Start todo?").having(/todo-server/), "Start").click();

  await page.byRole("option", "add_todo").click();
  await page.byRole("region", "Tool add_todo").byCss(":focus").waitFor();
  await app.type("Milk\n");
  await outcome(app)
    .having(/"Milk"/)
    .waitFor();
  await app.type(" and tea\n");
  await outcome(app)
    .having(/"Milk and tea"/)
    .waitFor();
  await app.audit("a tool and its result");

  await app.press("Control+k");
  await page.byRole("combobox", "Search everything").type("count open\n");
  await page.byRole("region", "Tool count_open").byCss(":focus").waitFor();
  await app.press("Enter");
  await outcome(app)
    .having(/"open": ?2/)
    .waitFor();
});
