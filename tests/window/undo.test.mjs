// An agent's changes from end to end: each is previewed, then reviewed and undone, on the real filesystem server.

import assert from "node:assert/strict";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { accept, attach } from "./attached.mjs";
import { chatTest, messages, say } from "./chatting.mjs";
import { flowTest, REPOSITORY, until } from "./harness/index.mjs";
import { call as toolCall } from "./provider.mjs";
import { button, dialog, FILESYSTEM } from "./steps.mjs";

const CART = `export function subtotal(items) {
  let total = 0;
  for (const item of items) {
    total += item.price;
  }
  return total;
}
${Array.from({ length: 12 }, (_, index) => `// Note ${index + 1}\n`).join("")}const rate = 0.2;
`;
const FILES = { "src/cart.js": CART, "README.md": "# Shop\n\nIt sells things.\n", "old.txt": "Moved soon\n" };

flowTest(
  "an edit shows as a difference that follows the file, and a file, a call and a session are undone",
  async (app) => {
    const { page } = app;
    const at = (name) => join(app.desktop.folder("shop"), name);
    const read = (name) => readFileSync(at(name), "utf8");
    await button(page, "Activity").click();
    const changed = page.byRole("region", "Changed files");
    const client = attach(app, "agent", "--project", at(""));
    await client.tools();
    await accept(app, "agent");
    await until("its tools", async () => (await client.tools()).includes("files__edit_file"));
    const call = (tool, values) => client.request("tools/call", { name: `files__${tool}`, arguments: values });
    async function allow(approval, calling) {
      await button(approval, "Allow").click();
      assert.notEqual((await calling).result.isError, true);
    }

    const edits = [
      { oldText: "item.price;", newText: "item.price * item.qty;" },
      { oldText: "0.2", newText: "0.21" },
    ];
    const editing = call("edit_file", { path: at("src/cart.js"), edits });
    const edit = dialog(app, /^Edit src\/cart\.js ?\?$/);
    await edit.byCss("ins mark").having("0.21").waitFor();
    await edit.byCss(".hljs-keyword").having("for").waitFor();
    await edit.having(/Can be undone.*in shop/s).waitFor();
    await app.audit("an approval of an edit");
    await app.screenshot("an approval of an edit");
    await app.resize(960, 600);
    const body = edit.byCss(".dialog-body");
    await until("the choices to be in view", () => body.evaluate((body) => body.scrollHeight <= body.clientHeight + 1));
    await app.screenshot("an approval in the smallest window");
    await app.resize(1440, 900);
    const mine = CART.replace("let total", "var total");
    writeFileSync(at("src/cart.js"), mine);
    await edit.having(/changed while you were being asked.*var total/s).waitFor();
    await button(edit, /unchanged lines/).click();
    await edit.having(/Note 5/).waitFor();
    await allow(edit, editing);
    await changed.byCss("ins mark").having("0.21").waitFor();

    const replacing = call("write_file", { path: at("README.md"), content: "# Shop\u{202e}\n", mode: "0644" });
    const replace = dialog(app, /^Replace README\.md ?\?$/).having(/Its 3 lines would become 1.*\\u\{202e\}/s);
    await replace.byRole("row").having("mode 0644 text").waitFor();
    await app.screenshot("an approval of a write");
    await allow(replace, replacing);

    const moving = call("move_file", { source: at("old.txt"), destination: at("src/new.txt") });
    const move = dialog(app, /^Move old\.txt to src\/new\.txt ?\?$/).having(/File, 11 B/);
    await move.waitFor();
    await app.screenshot("an approval of a move");
    await allow(move, moving);

    const outside = call("write_file", { path: at("../plan.md"), content: "Elsewhere\n" });
    const stray = dialog(app, /^Create \S+plan\.md ?\?$/).having(/Cannot be undone.*Outside the project/s);
    await stray.waitFor();
    await app.screenshot("an approval that cannot be undone");
    await button(stray, "Deny").click();
    await outside;

    const abandoned = call("write_file", { path: at("late.txt"), content: "Too late\n" });
    await dialog(app, /^Create late\.txt ?\?$/).waitFor();
    client.giveUp();
    await abandoned;
    const missed = dialog(app, "Missed call: write_file on files").having(/create late\.txt.*as they were when/s);
    await missed.byCss("ins").having("Too late").waitFor();
    await app.screenshot("a missed write");
    await button(missed, "Dismiss").click();

    // One file is undone, and then that undo.
    await changed.having(/README\.md.*old\.txt.*Removed.*cart\.js.*new\.txt.*New.*own edit and shell tools/s).waitFor();
    const edited = read("src/cart.js");
    await button(changed, "Undo src/cart.js").click();
    await changed.having(/Undid the change to src\/cart\.js/).waitFor();
    assert.equal(read("src/cart.js"), mine);
    await button(changed, "Redo").click();
    await button(changed, "Undo src/cart.js").waitFor();
    assert.equal(read("src/cart.js"), edited);

    // A later edit stops an undo, even if the list does not know of it yet.
    const later = `${read("README.md")}Written by hand\n`;
    writeFileSync(at("README.md"), later);
    await button(changed, /^(Undo|Compare) README\.md$/).click();
    const conflict = page.byRole("alertdialog", /^README\.md has changed since/);
    await conflict.byCss("ins").having("Written by hand").waitFor();
    await app.screenshot("a conflict");
    await button(conflict, "Keep it").click();
    await button(changed, "Compare README.md").waitFor();
    assert.equal(read("README.md"), later);
    await app.audit("a session's changed files");
    await app.screenshot("a session's changed files");

    // One call is undone from its own record.
    await button(page.byRole("region", "Calls"), /move_file ?old\.txt → src\/new\.txt/).click();
    await button(changed, "Undo all…").click();
    await button(page.byRole("alertdialog"), "Undo 2 changes").click();
    await changed.having(/Undid 2 changes/).waitFor();
    await app.screenshot("a call that was undone");
    assert.equal(existsSync(at("src/new.txt")), false);

    await button(page, "Back to the session").click();
    await button(page, "Undo all…").click();
    const all = page.byRole("alertdialog", "Undo the changes of this session?");
    await button(all, "Undo 1 change").waitFor();
    await all.byRole("checkbox", /^README\.md/).click();
    await app.screenshot("undoing a session");
    await button(all, "Undo 2 changes").click();
    await changed.having(/Undid 2 changes/).waitFor();
    for (const [name, text] of Object.entries({ ...FILES, "src/cart.js": mine })) assert.equal(read(name), text);

    // Redo is still on offer after a look at something else, for one file and for all.
    await button(page.byRole("region", "Calls"), /move_file ?old\.txt → src\/new\.txt/).click();
    await changed.having(/You undid 2 changes/).waitFor();
    await button(page, "Back to the session").click();
    await button(page, "Settings").click();
    await button(page, "Activity").click();
    await button(changed, "Redo src/cart.js").waitFor();
    await app.screenshot("an undone session");
    await button(changed, "Redo").click();
    await button(changed, "Undo src/new.txt").waitFor();
    assert.deepEqual([read("src/cart.js"), read("README.md"), existsSync(at("old.txt"))], [edited, later, false]);
    await button(changed, "Undo src/cart.js").click();
    await button(changed, "Redo src/cart.js").click();
    await changed.having(/Redid the change to src\/cart\.js/).waitFor();
    assert.equal(read("src/cart.js"), edited);
  },
  {
    async prepare(app) {
      const shop = app.desktop.folder("shop");
      for (const [name, text] of Object.entries(FILES)) {
        mkdirSync(dirname(join(shop, name)), { recursive: true });
        writeFileSync(join(shop, name), text);
      }
      await app.cli("add", "files", "--", process.execPath, FILESYSTEM, shop);
      await app.cli("project", "add", shop);
    },
  },
);

chatTest(
  "a chat's card undoes what is certain, leaves the rest to the person, and names what has no copy",
  async (app, provider) => {
    const { page } = app;
    const at = (name) => join(app.desktop.folder("work"), name);
    const code = ["named.txt", "stray.txt", "node_modules/a.js"].map((name) => `fs.writeFileSync("${name}", "x\\n");`);
    provider.script = [[toolCall("scripts__run", { code: code.join("\n"), path: at("named.txt") })], ["Done."]];
    await say(app, "Write them");
    await button(dialog(app, "Run code on scripts?").having(/3 lines/), "Allow").click();
    await messages(app)
      .having(/Done\./)
      .waitFor();
    await button(messages(app), /run 3 files/).click();
    const changed = messages(app).byRole("region", "Changed files");
    await changed.having(/named\.txt.*node_modules.*No copy.*stray\.txt.*Uncertain/s).waitFor();
    await button(changed, "Undo all…").click();
    await page
      .byRole("region", "Cannot be undone")
      .having(/node_modules/)
      .waitFor();
    await app.audit("undoing a call");
    await app.screenshot("undoing a call");
    await button(page.byRole("alertdialog"), "Undo 1 change").click();
    await changed.having(/Undid the change to named\.txt/).waitFor();
    assert.deepEqual([existsSync(at("named.txt")), existsSync(at("stray.txt"))], [false, true]);

    writeFileSync(at("stray.txt"), "Mine\n");
    await button(changed, /^(Undo|Compare) stray\.txt$/).click();
    await button(page.byRole("alertdialog"), "Undo anyway").click();
    await changed.having(/Undid the change to stray\.txt/).waitFor();
    assert.equal(existsSync(at("stray.txt")), false);

    // The undo's own record brings the later edit back.
    await button(page, "Activity").click();
    await page.byRole("radio", "All calls").click();
    await page
      .byRole("option", /^undo /)
      .nth(0)
      .click();
    await app.screenshot("an undo on record");
    await button(page.byRole("region", "Call"), "Undo stray.txt").click();
    await until("the edit to be back", () => existsSync(at("stray.txt")));
    assert.equal(readFileSync(at("stray.txt"), "utf8"), "Mine\n");
    await button(changed, "Redo stray.txt").waitForGone();
    await changed.having(/You undid the change to named\.txt/).waitFor();

    await button(page, "Settings").click();
    await button(page, /Keep copies for/).click();
    await page.byRole("option", "30 days").click();
    await button(page, /Within/).click();
    await page.byRole("option", "512 MiB").click();
    await button(page.byRole("alertdialog"), "Remove older copies").click();
    await button(page, /512 MiB/).waitFor();
    await app.screenshot("the settings for undo");
    assert.equal(Number(await app.cli("setting", "undo-days")), 30);
    assert.equal(Number(await app.cli("setting", "undo-size")), 512 * 2 ** 20);
  },
  async (app) => {
    const work = app.desktop.folder("work");
    mkdirSync(join(work, "node_modules"));
    await app.cli("add", "scripts", "--", process.execPath, join(REPOSITORY, "tests/servers/scripted.mjs"), work);
  },
);
