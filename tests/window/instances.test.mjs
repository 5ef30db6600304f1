// A server's instances on its page, and following the project from Setup.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { accept, attach } from "./attached.mjs";
import { windowTest } from "./harness/index.mjs";
import { button, configOf, FILESYSTEM, serverItem, tab } from "./steps.mjs";

const instance = (app, words) => app.page.byRole("listitem").having(words);

windowTest(
  "a server that follows the project runs once for each app, with its own log and traffic",
  async (app) => {
    const { page } = app;
    await serverItem(app, "files", "Asleep").waitFor();
    await page.byRole("option", "read_text_file").waitFor();
    await tab(app, "Setup").click();
    await page.byRole("checkbox", /^Follow the project/).click();
    await page
      .byRole("region", "What you agree to")
      .having(/confined to the session's project/)
      .waitFor();
    await page.byRole("textbox", "Idle timeout").fill("600");
    await app.screenshot("instances-setup");
    await button(page, "Save").click();
    await page.byRole("heading", "files has not run yet").waitFor();
    await app.screenshot("instances-unlisted");
    for (const project of ["blog", "shop"]) {
      await button(page, /Project$/).click();
      await page.byRole("option", project).click();
      await button(page, `${project} Project`).waitFor();
      await page.byRole("option", "list_allowed_directories").click();
      await button(page, /^Run/).click();
      await page
        .byRole("region", "Outcome")
        .having(new RegExp(`Allowed directories:.*/${project}`))
        .waitFor();
    }
    await app.screenshot("instances-project");

    const [own] = JSON.parse(await app.cli("session", "list", "--json"));
    assert.deepEqual([own.kind, own.projectName], ["person", "shop"]);
    await app.cli("session", "pause", String(own.id));
    await button(page, /^Run/).click();
    await page.byText("Its session is paused").waitFor();
    await app.screenshot("held-call");
    await button(page, "Resume").click();
    await page
      .byRole("region", "Outcome")
      .having(/Allowed directories/)
      .waitFor();
    await tab(app, "Instances").click();
    for (const project of ["blog", "shop"]) {
      await button(instance(app, new RegExp(`^You in ${project} Ready`)), "Stop").click();
      await instance(app, new RegExp(`^You in ${project} Asleep`)).waitFor();
    }
    const { args, roots, idleTimeout } = JSON.parse(readFileSync(configOf(app), "utf8")).mcpServers.files;
    assert.deepEqual([args[1], roots, idleTimeout], [`\${project}`, [`\${project}`], 600]);

    await app.cli("rule", "allow", "files/list_allowed_directories");
    for (const [name, project] of [
      ["claude-code", "shop"],
      ["codex", "blog"],
    ]) {
      const client = attach(app, name, "--project", app.desktop.folder(project));
      await accept(app, name);
      const { result } = await client.request("tools/call", { name: "files__list_allowed_directories", arguments: {} });
      assert.equal(result.content[0].text, `Allowed directories:\n${app.desktop.folder(project)}`);
    }
    await serverItem(app, "files", "Ready, 2 running").waitFor();
    await tab(app, "Instances").click();
    await instance(app, /^codex in blog Ready/).waitFor();
    await app.screenshot("instances");
    await app.audit("Instances");

    await button(instance(app, /^claude-code in shop/), "Traffic").click();
    await button(page, /^claude-code in shop Instance/).waitFor();
    await page.byRole("option", /tools\/call/).waitFor();
    assert.equal(await page.byRole("option", /tools\/call/).count(), 1);
    await app.screenshot("instances-traffic");
    await tab(app, "Instances").click();
    await button(instance(app, /^claude-code in shop/), "Stop").click();
    await instance(app, /^claude-code in shop Asleep/).waitFor();
    await serverItem(app, "files", "Ready, \\d+ tools").waitFor();
    await button(instance(app, /^codex in blog/), "Log").click();
    await page.byText(/Secure MCP Filesystem Server/).waitFor();
    await app.screenshot("instances-log");
  },
  {
    async prepare(app) {
      await app.cli("add", "files", "--", process.execPath, FILESYSTEM, app.desktop.folder("shop"));
      await app.cli("tools", "files");
      for (const project of ["shop", "blog"]) await app.cli("project", "add", app.desktop.folder(project));
    },
  },
);
