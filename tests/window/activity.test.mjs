// Finding things in the record, going on from them, and deleting them.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { flowTest, until, windowTest } from "./harness/index.mjs";
import { button, isStored, MIRROR, MODERN, outcome, withServer } from "./steps.mjs";

async function prepare(app) {
  await withServer("local", MIRROR).prepare(app);
  await withServer("modern", MODERN).prepare(app);
  await app.cli("call", "local", "mirror", "id=1", "note=apricot", "--yes");
  await app.cli("call", "modern", "book_table", "--yes", "--answer", '{"name":"Ada"}');
  await app.cli("rule", "allow", "local/mirror");
  await app.cli("call", "local", "mirror", "id=2", "note=blueberry");
}

const listed = (app, count) =>
  until(`${count} entries`, async () => (await app.page.byRole("listbox", "Calls").byRole("option").count()) === count);

flowTest(
  "Activity is searched and filtered, names what decided each call, and fills in the form to run one again",
  async (app) => {
    const { page } = app;
    const verdict = page.byRole("region", "Verdict");
    await button(page, "Activity").click();
    await listed(app, 4);
    await verdict.having(/^Ran without asking\. Rule 1 allows it\. Allow mirror on local/).waitFor();

    await app.audit("Activity");
    await button(page, /Filter by kind/).click();
    await page.byRole("option", "Questions").click();
    await listed(app, 1);
    await page
      .byRole("region", "Call")
      .having(/^Question from modern.*What it was told.*Ada/)
      .waitFor();
    await page.byRole("combobox", "Search activity").fill("apricot");
    await button(page, "Clear the filters").click();
    await listed(app, 4);
    await page.byRole("combobox", "Search activity").fill("apricot");
    await verdict.having(/^Approved\. You allowed it/).waitFor();

    await button(page, "Run again…").click();
    assert.equal(await page.byRole("textbox", "note").value(), "apricot");
    await button(page, "Run").click();
    await outcome(app)
      .having(/"note": ?"apricot"/)
      .waitFor();
    await button(page, "Activity").click();
    await listed(app, 2);
  },
  { prepare },
);

windowTest(
  "deleting what matches wipes it from the disk and keeps the rest, and retention is a setting",
  async (app) => {
    const { page } = app;
    await button(page, "Activity").click();
    await page.byRole("combobox", "Search activity").fill("blueberry");
    await listed(app, 1);
    assert.ok(isStored(app, "blueberry"));
    await button(page, "Delete these…").click();
    await app.page.byRole("alertdialog").waitFor();
    await app.auditInLongRun("a confirmation");
    await button(page.byRole("alertdialog"), "Delete").click();
    await listed(app, 3);
    assert.deepEqual([isStored(app, "blueberry"), isStored(app, "apricot")], [false, true]);

    await button(page, "Settings").click();
    await button(page, /Keep the record/).click();
    await app.page.byRole("listbox").waitFor();
    await app.auditInLongRun("an open list of choices");
    await page.byRole("option", "For 30 days").click();
    await button(page.byRole("alertdialog"), "Delete older activity").click();
    await page.byRole("alertdialog").waitForGone();
    await app.restart();
    await button(page, /^For 30 days/).waitFor();
  },
  { prepare },
);

windowTest(
  "a deletion shows its progress in Activity and in Settings, and leaves the window in use",
  async (app) => {
    const { page } = app;
    const progress = page.byRole("progressbar", "Progress");
    // While another process has this lock, the deletion cannot end.
    const holder = spawn("flock", [join(app.home, "locks/cleanup"), "sh", "-c", "echo held; cat"]);
    try {
      await once(holder.stdout, "data");
      await button(page, "Activity").click();
      await button(page, "Delete all…").click();
      await button(page.byRole("alertdialog"), "Delete").click();
      await page.byRole("alertdialog").waitForGone();
      await progress.having(/Waiting for another Wicket process/).waitFor();
      await button(page, "Settings").click();
      await button(page, /Keep the record/).waitFor();
      await progress.waitFor();
    } finally {
      holder.stdin.end();
    }
    await page.byText("Deleted 4 entries.").waitFor();
    await progress.waitForGone();
  },
  { prepare },
);
