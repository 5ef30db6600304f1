// Servers on their way in from another app, a file, a bundle and a registry, and out as a snippet.

import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { REPOSITORY, until, windowTest } from "./harness/index.mjs";
import { button, configOf, FILESYSTEM, isStored, MIRROR, openTool, outcome, serverItem, tab } from "./steps.mjs";

const KEY = "planted-key-77c0de";
const preview = (app, name) => app.page.byRole("region", `Preview of ${name}`);

function plantClaudeDesktop(app) {
  const notes = app.desktop.folder("notes");
  writeFileSync(join(notes, "plan.txt"), "Renew the hosting contract");
  const mcpServers = {
    files: { command: process.execPath, args: [FILESYSTEM, notes] },
    keyed: { command: "node", args: [MIRROR], env: { API_KEY: KEY, TEAM_TOKEN: "YOUR_TEAM_TOKEN" } },
    broken: { args: 3 },
  };
  const folder = join(app.desktop.env.HOME, ".config/Claude");
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "claude_desktop_config.json"), JSON.stringify({ mcpServers }));
}

windowTest(
  "servers found in Claude Desktop's file lead to a tool's result, and are not offered twice",
  async (app) => {
    const { page } = app;
    await page
      .byRole("region", "Import")
      .having(/Found 2 servers in Claude Desktop/)
      .waitFor();
    await button(page, "Review the servers found").click();
    await preview(app, "files")
      .having(/server-filesystem.*notes/)
      .waitFor();
    await page
      .byRole("status")
      .having(/^Skipped broken/)
      .waitFor();
    await page
      .byRole("status")
      .having(/^To start, fill in TEAM_TOKEN/)
      .waitFor();
    assert.doesNotMatch(await page.byRole("main").text(), new RegExp(KEY));
    assert.deepEqual(JSON.parse(await app.cli("list", "--json")), []);

    await app.auditInLongRun("an import");
    await preview(app, "keyed").byLabel("TEAM_TOKEN").fill("typed-token-31337");
    await button(page, "Start 2 servers").click();
    await serverItem(app, "keyed", "Ready").waitFor();
    await openTool(app, "read_text_file");
    await app.type(`${join(app.desktop.folder("notes"), "plan.txt")}\n`);
    await outcome(app)
      .having(/Renew the hosting contract/)
      .waitFor();
    assert.equal(isStored(app, KEY) || isStored(app, "typed-token-31337"), false);

    await serverItem(app, "keyed", "Ready").click();
    await tab(app, "Setup").click();
    await button(page, "Copy as snippet").click();
    await button(page, "Copied").waitFor();
    assert.match(JSON.parse(await app.clipboard()).mcpServers.keyed.env.API_KEY, /^\$\{\w+\}$/);

    await button(page, "Add a server").click();
    await page
      .byRole("region", "Import")
      .having(/You have every server of Claude Desktop already/)
      .waitFor();
  },
  { prepare: plantClaudeDesktop },
);

/** Does what the window does when files are let go over it. */
function drop(app, ...paths) {
  return app.evaluate((paths) => {
    dispatchEvent(new CustomEvent("wicket-drag", { detail: { phase: "drop", paths, x: 400 } }));
  }, paths);
}

windowTest("a bundle asks for its settings, and is installed", async (app) => {
  const folder = app.desktop.folder("bundle");
  writeFileSync(join(folder, "server.mjs"), readFileSync(MIRROR));
  const manifest = {
    manifest_version: "0.3",
    name: "packed",
    version: "1.0.0",
    description: "A mirror in a bundle.",
    author: { name: "Wicket" },
    server: {
      type: "node",
      entry_point: "server.mjs",
      mcp_config: {
        command: "node",
        args: [`\${__dirname}/server.mjs`],
        env: { EXTRA_TOOLS: `\${user_config.extra}` },
      },
    },
    user_config: { extra: { type: "number", title: "Extra tools", description: "How many.", required: true, max: 5 } },
  };
  writeFileSync(join(folder, "manifest.json"), JSON.stringify(manifest));
  const bundle = join(app.desktop.folder("downloads"), "packed.mcpb");
  await app.desktop.run(join(REPOSITORY, "tests/servers/node_modules/.bin/mcpb"), ["pack", folder, bundle]);

  await drop(app, bundle);
  const extra = app.page.byRole("textbox", "Extra tools");
  await extra.fill("9");
  await preview(app, "packed").byRole("alert").waitFor();
  await app.auditInLongRun("a bundle's settings");
  await extra.fill("2");
  await preview(app, "packed")
    .having(/EXTRA_TOOLS=2/)
    .waitFor();
  await button(app.page, "Start").click();
  await serverItem(app, "packed", "Ready, 6 tools").waitFor();
});

/** A registry of two pages, which notes what it is asked. */
function loopbackRegistry() {
  const environmentVariables = [{ name: "UNITS", isRequired: true, choices: ["metric", "imperial"] }];
  const entry = (name) => ({
    server: {
      name: `com.example/${name}`,
      description: `Tells the ${name}.`,
      version: "1.2.3",
      packages: [
        {
          registryType: "npm",
          identifier: `@example/${name}`,
          version: "1.2.3",
          transport: { type: "stdio" },
          environmentVariables,
        },
      ],
    },
  });
  const asked = [];
  const server = createServer((request, response) => {
    asked.push(request.url);
    const { pathname, searchParams } = new URL(request.url, "http://127.0.0.1");
    const isFirst = !searchParams.has("cursor") && !searchParams.has("search");
    const page = { servers: [entry(isFirst ? "time" : "weather")], metadata: isFirst ? { nextCursor: "2" } : {} };
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify(pathname.includes("/versions/") ? entry("weather") : page));
  });
  return { server: server.unref(), asked };
}

windowTest("the registry is contacted only when opened, pages, searches, installs and can be offline", async (app) => {
  const { page } = app;
  const { server, asked } = loopbackRegistry();
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  await button(page, "Settings").click();
  await page.byRole("textbox", "Registry URL").fill(`http://127.0.0.1:${server.address().port}`);
  await app.press("Enter");
  await page.byText("Registry URL saved.").waitFor();
  await button(page, "Add a server").click();
  await page
    .byRole("region", "Import")
    .having(/None found/)
    .waitFor();
  assert.deepEqual(asked, []);

  await button(page, "Browse the registry").click();
  await button(page, "Show more").click();
  await page.byRole("option", "com.example/weather").waitFor();
  assert.equal(await page.byRole("option").count(), 2);
  await page.byRole("combobox", "Search the registry").fill("weather");
  await page.byRole("option", "com.example/time").waitForGone();
  await page.byRole("option", "com.example/weather").click();
  await app.audit("the registry");
  await button(page, "Install…").click();
  await button(preview(app, "weather"), /UNITS/).click();
  await page.byRole("option", "metric").click();
  await preview(app, "weather")
    .having(/npx -y @example\/weather@1\.2\.3.*UNITS=metric/)
    .waitFor();
  await button(page, "Add without starting").click();
  await page.byRole("heading", "weather needs your consent").waitFor();
  assert.match(readFileSync(configOf(app), "utf8"), /weather@1\.2\.3/);

  await button(page, "Add a server").click();
  await button(page, "Browse the registry").click();
  await page.byRole("option", "com.example/weather").waitFor();
  const count = asked.length;
  await app.reload();
  await page.byRole("heading", "Add a server").waitFor();
  assert.equal(asked.length, count);

  server.close().closeAllConnections();
  await until("the registry to close", () => !server.listening);
  await button(page, "Browse the registry").click();
  await page.byText(/out of reach, or you are offline/).waitFor();
});
