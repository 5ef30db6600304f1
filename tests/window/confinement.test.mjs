// Giving a server folders from the window, and what it can then read.

import assert from "node:assert/strict";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { until, windowTest } from "./harness/index.mjs";
import { button, configOf, dialog, MIRROR, script, serverItem } from "./steps.mjs";

/** Puts in mcp.json a server that notes, in its folder, whether it can see a file outside it. */
function writeNosyServer(app) {
  const outside = join(app.desktop.folder("private"), "diary");
  writeFileSync(outside, "");
  const nosy = `import { existsSync, writeFileSync } from "node:fs";
    writeFileSync(process.argv[2] + "/saw", String(existsSync(${JSON.stringify(outside)})));
    ${readFileSync(MIRROR, "utf8")}`;
  const files = { command: process.execPath, args: [script(app, nosy), app.desktop.folder("notes")] };
  writeFileSync(configOf(app), JSON.stringify({ mcpServers: { files } }));
}

const note = (app) => join(app.desktop.folder("notes"), "saw");
const saw = (app) => until("the server's note", () => existsSync(note(app)) && readFileSync(note(app), "utf8"));

windowTest(
  "consent offers a folder among the arguments, which confines the server until Setup says not to",
  async (app) => {
    const { page } = app;
    writeNosyServer(app);
    await button(page, "Review and start").click();
    const consent = dialog(app, "Start files?");
    const folder = consent.byRole("checkbox", app.desktop.folder("notes"));
    await consent.having(/Access Confined/).waitFor();
    await folder.click();
    await consent.having(/Access Unconfined/).waitFor();
    await folder.click();
    await consent.byRole("checkbox", /read-only tools/).click();
    await app.audit("consent");
    await button(consent, "Start").click();
    await serverItem(app, "files", "Ready").waitFor();
    await page
      .byRole("main")
      .having(/Confined to notes/)
      .waitFor();
    assert.equal(await saw(app), "false");
    await until("the read-only rule", async () => JSON.parse(await app.cli("rule", "list", "--json")).length === 1);

    await page.byRole("tab", "Setup").click();
    await page.byRole("checkbox", /^Switch its network off/).click();
    await app.audit("Setup");
    await button(page, "Save").click();
    await page
      .byRole("main")
      .having(/Ready.*Confined to notes ?, offline/)
      .waitFor();

    rmSync(note(app));
    await page.byRole("tab", "Setup").click();
    await page.byRole("checkbox", /^Run it unconfined/).click();
    await button(page, "Save").click();
    await page.byText("Unconfined").waitFor();
    assert.equal(await saw(app), "true");
  },
);

windowTest(
  "a server that cannot be confined stays stopped until the person chooses to run it unconfined",
  async (app) => {
    await serverItem(app, "boxed", "Failed").waitFor();
    await button(app.page, "Run unconfined…").click();
    const consent = dialog(app, "Run boxed unconfined?").having(/get the network.*Access (Not confined|Unconfined)/);
    await button(consent, "Run unconfined").click();
    await serverItem(app, "boxed", "Ready").waitFor();
    assert.doesNotMatch(readFileSync(configOf(app), "utf8"), /offline/);
  },
  {
    // A container's network is not Wicket's to switch off.
    async prepare(app) {
      const docker = join(app.desktop.folder("programs"), "docker");
      writeFileSync(docker, `#!/bin/sh\nexec '${process.execPath}' '${MIRROR}'\n`, { mode: 0o755 });
      await app.cli("add", "boxed", "--offline", "--", docker, "run");
    },
  },
);
