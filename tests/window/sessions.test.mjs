// Projects and sessions: accepting an app's folder, following and pausing its work, and picking a chat's project.

import assert from "node:assert/strict";
import { existsSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { accept, attach } from "./attached.mjs";
import { flowTest, until } from "./harness/index.mjs";
import { button, dialog, FILESYSTEM } from "./steps.mjs";

// biome-ignore lint/suspicious/noTemplateCurlyInString: Wicket expands this variable
const PROJECT = "${project}";

flowTest(
  "an app's folder becomes a project, and its session is followed, paused and ended",
  async (app) => {
    const { page } = app;
    const shop = app.desktop.folder("shop");
    const blog = app.desktop.folder("blog");
    const project = (name) => page.byRole("navigation", "Projects").byRole("button", name);
    const session = page.byRole("region", "Session");
    const row = (words) => page.byRole("listbox", "Sessions").byRole("option").having(words);
    const read = (client, folder) =>
      client.request("tools/call", { name: "files__read_text_file", arguments: { path: join(folder, "notes.md") } });
    for (const folder of [shop, blog]) writeFileSync(join(folder, "notes.md"), folder);

    const agent = attach(app, "agent", "--project", shop);
    await accept(app, "agent");
    await agent.tools();
    const arrival = dialog(app, /^Work in .*shop ?\?$/);
    await arrival.waitFor();
    await app.screenshot("new-project");
    await button(arrival, /^(Accept|Ask each time)$/).click();
    await project(/^shop ?, agent$/).waitFor();
    assert.equal((await read(agent, shop)).result.content[0].text, shop);

    const headless = attach(app, "nightly", "--headless", "--project", blog);
    assert.equal((await read(headless, blog)).result.content[0].text, blog);
    await button(page, "Activity").click();
    await row(/nightly ?blog.*1 call/).waitFor();
    await row(/agent ?shop/).click();
    await button(session, "Pause").click();
    await button(session, "Resume").waitFor();
    const written = agent.write(join(shop, "plan.md"));
    await row(/agent.*Paused.*Wants to/).waitFor();
    await app.screenshot("session-paused");
    assert.equal(existsSync(join(shop, "plan.md")), false);

    await button(session, "Resume").click();
    await button(dialog(app), "Later").click();
    await row(/agent.*Waiting/).waitFor();
    await button(session, "Review").click();
    await button(dialog(app), "Allow").click();
    assert.equal((await written).result.isError, undefined);
    await button(session, /write_file.*You allowed it/).waitFor();
    await app.audit("Sessions");
    await app.screenshot("sessions");
    await button(session, /read_text_file/).click();
    await page.byRole("region", "Call").waitFor();
    await button(page, "Back to the session").click();
    await page.byRole("radio", "All calls").click();
    await button(page, "Its session").click();
    await session.having(/agent in shop/).waitFor();

    await row(/nightly/).click();
    await button(session, "More for this session").click();
    await page.byRole("menuitem", "End the session…").click();
    await button(page.byRole("alertdialog"), "End it").click();
    await session.having(/Ended/).waitFor();
    assert.match((await read(headless, blog)).result.content[0].text, /ended this session/);

    await project(/^shop/).click();
    await button(page, "New chat here").click();
    await button(page, "Project: shop").click();
    await app.screenshot("project");
    await page.byRole("menuitemradio", "No project").click();
    await button(page, "Project: none").waitFor();
    await button(page, "Choose…").click();
    await dialog(app).byRole("radio", "Only the servers that I tick").click();
    await dialog(app).byRole("checkbox", "files").click();
    await button(dialog(app), "Save").click();
    await until("the app to lose its tools", async () => (await agent.tools()).length === 0);
    await app.audit("a project");

    renameSync(blog, `${blog}-moved`);
    await project(/^blog/).click();
    await page
      .byRole("alert")
      .having(/moved or deleted/)
      .waitFor();
    await button(page, "Remove…").click();
    await button(page.byRole("alertdialog"), "Remove").click();
    await project(/^blog/).waitForGone();
  },
  {
    async prepare(app) {
      await app.cli("add", "files", "--unconfined", "--", process.execPath, FILESYSTEM, PROJECT);
      await app.cli("rule", "allow", "files/read_text_file");
      await app.cli("project", "add", app.desktop.folder("blog"));
    },
  },
);
