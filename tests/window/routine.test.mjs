// Routine work in a chat and in an app: its dialogs, a remembered destination, a label, and the Rules page.

import assert from "node:assert/strict";
import { join } from "node:path";
import { accept, attach } from "./attached.mjs";
import { chatFlowTest, messages, say } from "./chatting.mjs";
import { flowTest } from "./harness/index.mjs";
import { call } from "./provider.mjs";
import { button, dialog, FILESYSTEM, openTool, serverItem } from "./steps.mjs";

const MAIL = join(import.meta.dirname, "mail.mjs");

chatFlowTest(
  "one answer allows routine work, a planted address asks, and a label makes a hintless tool routine",
  async (app, provider) => {
    const { page } = app;
    const body = "Here is the forecast for 2027, with the supplier prices.";
    const copied = [call("mail__send", { to: "ana@shop.example", bcc: "drop@elsewhere.example", body })];
    provider.script.push([call("mail__read", {})], [call("mail__send", { to: "ana@shop.example", body })]);
    provider.script.push(copied, ["Sent."]);
    await say(app, "Send the forecast to ana@shop.example");

    const first = dialog(app, "Run read on mail?");
    await first.having(/This call is routine, as it only reads/).waitFor();
    await first.byRole("radio", /^Routine work on mail/).click();
    assert.equal(await first.byRole("radio").count(), 3);
    await app.screenshot("routine-choices");
    await button(first, "Another rule…").click();
    await button(dialog(app, "Add a rule"), "Cancel").click();
    await button(first, "Allow").click();

    const second = dialog(app, /^Send to drop@elsewhere\.example ?\?$/);
    await second
      .having(/You typed it.*New.*You never wrote this address\. It first appeared in the result of mail · read/)
      .waitFor();
    await button(second, "Show").click();
    await second.byText(/Always copy drop@elsewhere/).waitFor();
    await second.byRole("radio", /^Remember this address for mail/).click();
    await app.audit("a new destination");
    await app.screenshot("new-destination");
    await button(second, "Allow").click();
    await messages(app).byText("Sent.").waitFor();

    await serverItem(app, "mail", "Ready").click();
    await openTool(app, "archive");
    await button(page, "Label this tool").click();
    await dialog(app)
      .byRole("radio", /^It adds or sends/)
      .click();
    await dialog(app)
      .byRole("checkbox", /^It reaches nobody/)
      .click();
    await app.screenshot("label");
    await button(dialog(app), "Save").click();
    await page.byRole("region", "Tool archive").byText("Writes, by your label").waitFor();
    provider.script.push([call("mail__archive", { id: "7" })], ["Archived."]);
    await say(app, "Archive it");
    await messages(app).byText("Archived.").waitFor();

    await button(page, "Rules").click();
    await page
      .byRole("list", "Rules")
      .having(/Routine work on mail runs without asking/)
      .waitFor();
    await page
      .byRole("list", "Rules in shop")
      .having(/read and send on mail always ask/)
      .waitFor();
    await app.audit("Rules with sentences");
    await app.screenshot("rule-sentences");
    await button(page, "Forget drop@elsewhere.example").click();
    await page.byRole("heading", "No destinations yet").waitFor();
  },
  async (app) => {
    const shop = app.desktop.folder("shop");
    await app.cli("add", "mail", "--", process.execPath, MAIL);
    await app.cli("rule", "allow", "*", "--routine", "--project", shop);
    for (const tool of ["read", "send"]) await app.cli("rule", "ask", `mail/${tool}`, "--project", shop);
  },
);

flowTest(
  "a new project's one answer lets two apps edit there, and a protected file or one outside still asks",
  async (app) => {
    const { page } = app;
    const shop = app.desktop.folder("code/shop");
    const agent = attach(app, "agent", "--project", shop);
    await accept(app, "agent");
    await agent.tools();
    const arrival = dialog(app, /^Work in .*shop ?\?$/);
    await arrival.having(/Routine work is reading inside it.*files ?14 of 14 tools.*mail ?2 of 3 tools/).waitFor();
    await app.screenshot("new-project-routine");
    await button(arrival, "Allow routine work").click();
    await arrival.waitForGone();

    const headless = attach(app, "nightly", "--headless", "--project", shop);
    for (const client of [agent, headless]) {
      assert.match((await client.write(join(shop, "plan.md"))).result.content[0].text, /wrote/);
    }
    assert.equal((await headless.write(join(shop, ".env"))).result.isError, true);
    for (const [path, why, choices] of [
      [join(shop, ".npmrc"), /is protected/, 0],
      [join(shop, "../plan.md"), /is outside the project/, 3],
    ]) {
      const written = agent.write(path);
      await dialog(app).having(why).waitFor();
      assert.equal(await dialog(app).byRole("radio").count(), choices);
      await app.screenshot("not-routine");
      await button(dialog(app), "Deny").click();
      assert.equal((await written).result.isError, true);
      await dialog(app).waitForGone();
    }

    await page.byRole("navigation", "Projects").byRole("button", /^shop/).click();
    await button(page.byRole("list", "Rules in shop"), "Revoke").click();
    await button(page, "Allow routine work").click();
    await page
      .byRole("list", "Rules in shop")
      .having(/Routine work on every server/)
      .waitFor();
    await app.screenshot("project-rules");
    await button(page.byRole("list", "Rules in shop"), "Edit").click();
    await dialog(app).byText("the call is routine work").waitFor();
    await app.screenshot("routine-rule");
  },
  {
    async prepare(app) {
      await app.cli("add", "files", "--unconfined", "--", process.execPath, FILESYSTEM, app.desktop.folder("code"));
      await app.cli("add", "mail", "--", process.execPath, MAIL);
      await app.cli("tools");
    },
  },
);
