// An author's whole round: find a bug, guard it with a saved check, fix it in an editor, and see the check pass.

import assert from "node:assert/strict";
import { readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { REPOSITORY, until, windowTest } from "./harness/index.mjs";
import { button, dialog, openTool, outcome, tab } from "./steps.mjs";

const SHOP = readFileSync(join(REPOSITORY, "tests/servers/shop.mjs"), "utf8");
const FIXED = SHOP.replace("item.price, 0", "item.price * item.quantity, 0").replace("a cart.", "a cart's items.");

const inShop = (app, name) => join(app.desktop.folder("shop"), name);

windowTest(
  "a bug is guarded by a saved check, and the fix takes effect when its file is saved",
  async (app) => {
    const { page } = app;
    await tab(app, "Setup").click();
    await page.byRole("checkbox", /^Restart when its files change/).click();
    await button(page, "Save").click();
    const bar = page.byRole("region", "Restart on edit");
    await bar.having(/Restarts when you save/).waitFor();

    await tab(app, "Tools").click();
    await openTool(app, "total");
    await app.type("weekly\n");
    await outcome(app)
      .having(/"total": ?4\b/)
      .waitFor();
    await button(page, "Save as check").click();
    const saving = dialog(app, "Save as check");
    await saving.byRole("textbox", "Name").fill("counts quantities");
    await saving.byCss(".json-editor-host").click();
    await app.press("Control+a");
    await app.paste('{"total": 12}');
    await app.audit("Save as check");
    await button(saving, "Save").click();
    await page.byText(/^Saved\./).waitFor();

    await tab(app, "Checks").click();
    await button(page, "Run all").click();
    const difference = page.byRole("region", "Difference of counts quantities");
    assert.match(await difference.byCss("del").text(), /"total": 12/);
    assert.match(await difference.byCss("ins").text(), /"total": 4/);
    await app.audit("a failed check");
    const file = inShop(app, "wicket-checks.json");
    await assert.rejects(app.cli("check", file), /1 of 1 check failed/);

    await tab(app, "Tools").click();
    writeFileSync(inShop(app, "server.mjs"), `${FIXED}}`);
    await page.byText(/SyntaxError/).waitFor();
    writeFileSync(inShop(app, "server.mjs"), FIXED);
    await button(bar.having(/server\.mjs\. Tools: 1 changed/), "Show difference").click();
    await bar
      .byCss("ins")
      .having(/cart's items/)
      .waitFor();
    assert.equal(await page.byRole("textbox", "cart").value(), "weekly");
    await app.press("F5");
    await outcome(app)
      .having(/"total": ?12/)
      .waitFor();
    await page.byText(/Models cannot use it until you accept/).waitFor();
    await app.audit("a restart on edit");

    await tab(app, "Checks").click();
    await button(page, "Run all").click();
    await page.byText("1 passed").waitFor();
    await until("the command line to agree", async () => /1 check passed/.test(await app.cli("check", file)));
  },
  {
    async prepare(app) {
      symlinkSync(join(REPOSITORY, "tests/servers/node_modules"), inShop(app, "node_modules"));
      writeFileSync(inShop(app, "server.mjs"), SHOP);
      await app.cli("add", "shop", "--", process.execPath, inShop(app, "server.mjs"));
    },
  },
);
