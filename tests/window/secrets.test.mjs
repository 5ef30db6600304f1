// Keys on their way from the window to a server, with a keychain and without one.

import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { until, windowTest } from "./harness/index.mjs";
import { button, configOf, dialog, isStored, MIRROR, pasteServer, script, serverItem, wake } from "./steps.mjs";

const KEY = "planted-key-5f1d07";

/** A server that logs its key, as careless ones do, and notes what it was given. */
function keyedServer(app) {
  const note = join(app.desktop.folder("marks"), "key");
  const path = script(
    app,
    `console.error("using", process.env.API_KEY);
     (await import("node:fs")).writeFileSync(${JSON.stringify(note)}, process.env.API_KEY);
     await import(${JSON.stringify(MIRROR)});`,
  );
  const receives = (key) =>
    until(`the server to get ${key}`, () => existsSync(note) && readFileSync(note, "utf8") === key);
  return { path, receives };
}

async function pasteKeyedServer(app) {
  const server = keyedServer(app);
  const keyed = { command: "node", args: [server.path], env: { API_KEY: KEY } };
  await pasteServer(app, JSON.stringify({ mcpServers: { keyed } }));
  await app.page.byRole("checkbox", "API_KEY").waitFor();
  await button(app.page, "Start").click();
  await serverItem(app, "keyed", "Ready").waitFor();
  await server.receives(KEY);
  return server;
}

function isInPage(app, text) {
  return app.evaluate((text) => {
    const values = Array.from(document.querySelectorAll("input, textarea"), (field) => field.value);
    return [document.documentElement.outerHTML, ...values].some((part) => part.includes(text));
  }, text);
}

const secretRow = (app, name) => app.page.byRole("list", "Secrets").byRole("listitem").having(name);

windowTest(
  "a pasted key reaches its server, never returns to the page, and can be replaced and deleted",
  async (app) => {
    const { page } = app;
    const server = await pasteKeyedServer(app);
    await page.byRole("tab", "Log").click();
    await page
      .byRole("region", "Log")
      .having(/using \S/)
      .waitFor();
    assert.equal(await isInPage(app, KEY), false);
    await page.byRole("tab", "Setup").click();
    assert.match(await page.byRole("textbox", "variable 1 value").value(), /^\$\{secret:keyed\.API_KEY\}$/);
    assert.equal(await isInPage(app, KEY), false);
    await button(page, "Add a server").click();
    assert.equal(await page.byRole("textbox", "Paste a server").value(), "");

    await app.restart();
    await wake(app, "keyed");
    await serverItem(app, "keyed", "Ready").waitFor();
    await button(page, "Settings").click();
    const row = secretRow(app, /^keyed\.API_KEY For keyed/);
    await button(row, "Replace").click();
    await dialog(app, /^Replace keyed/)
      .byLabel("Value")
      .type("second-key-90c2\n");
    await server.receives("second-key-90c2");
    await dialog(app).waitForGone();
    for (const key of [KEY, "second-key-90c2"]) {
      assert.deepEqual([await isInPage(app, key), isStored(app, key), app.output.includes(key)], [false, false, false]);
    }

    await button(row, "Delete").click();
    await button(page.byRole("alertdialog"), "Delete").click();
    await serverItem(app, "keyed", "Failed").waitFor();
  },
  { keyring: true },
);

windowTest(
  "with no keychain a key is held in memory, and after a restart is entered on the failure's card",
  async (app) => {
    const { page } = app;
    const server = await pasteKeyedServer(app);
    await button(page.byRole("status").having(/^No keychain/), "Details").click();
    await secretRow(app, /Only in memory/).waitFor();
    await button(page.byRole("region", "Secrets"), "Try again").click();
    await page
      .byRole("alert")
      .having(/keychain/)
      .waitFor();

    await app.restart();
    assert.equal(isStored(app, KEY), false);
    await secretRow(app, /Lost when Wicket quit/).waitFor();
    await app.audit("Settings");
    await wake(app, "keyed");
    await button(page, "Enter keyed.API_KEY").click();
    await dialog(app).byLabel("Value").type("again-key-31aa\n");
    await server.receives("again-key-31aa");
    await serverItem(app, "keyed", "Ready").waitFor();
  },
);

windowTest(
  "Setup moves a marked value to the keychain, leaves an unticked one, and a secret is shared only when asked",
  async (app) => {
    const { page } = app;
    await serverItem(app, "first", "Ready").click();
    await page.byRole("tab", "Setup").click();
    await button(page, "Add variable").click();
    await page.byRole("textbox", "variable 2 name").fill("CACHE_KEY");
    await page.byRole("textbox", "variable 2 value").fill("by-date");
    await page.byRole("checkbox", "CACHE_KEY").click();
    await button(page, "Mark another value").click();
    await page.byRole("checkbox", "DOOR").click();
    await button(page, "Save").click();
    await page.byRole("option", "mirror").waitFor();
    assert.match(readFileSync(configOf(app), "utf8"), /"DOOR": "\$\{secret:first\.DOOR\}".*"CACHE_KEY": "by-date"/s);
    assert.equal(isStored(app, "open-sesame"), false);

    const { path, receives } = keyedServer(app);
    await app.cli("add", "second", "-e", `API_KEY=\${secret:first.DOOR}`, "--", process.execPath, path);
    await serverItem(app, "second", "Asleep").click();
    await button(page, "Share first.DOOR").click();
    await dialog(app).byRole("checkbox", "second").click();
    await app.auditInLongRun("a secret's servers");
    await button(dialog(app), "Save").click();
    await receives("open-sesame");
  },
  {
    keyring: true,
    prepare: (app) => app.cli("add", "first", "-e", "DOOR=open-sesame", "--", process.execPath, MIRROR),
  },
);
