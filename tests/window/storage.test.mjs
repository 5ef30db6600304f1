// A home that cannot be used: the window still opens, and says why and what to do.

import assert from "node:assert/strict";
import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { until, windowTest } from "./harness/index.mjs";
import { button, openTool, outcome, script, serverItem } from "./steps.mjs";

const DISK_BYTES = 16 << 20;
const SMALL_DISK = `--size ${DISK_BYTES} --tmpfs "$WICKET_HOME"`;
const COPY = 'cp -R "$HOME/copy/." "$WICKET_HOME"';
const ADD_MIGRATION = `import sqlite3, sys
store = sqlite3.connect(sys.argv[1], isolation_level=None)
store.execute("INSERT INTO _sqlx_migrations VALUES (9999, 'later', '2100-01-01', true, x'00', 0)")
store.close()`;

/** A server whose first call fills the disk. */
const HOG = `import { writeFile } from "node:fs/promises";
import { createInterface } from "node:readline";
const tools = [{ name: "fill", inputSchema: { type: "object" }, annotations: { readOnlyHint: true } }];
let calls = 0;
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method } = JSON.parse(line);
  if (method === "tools/call" && ++calls === 1) await writeFile(process.argv[2], Buffer.alloc(${DISK_BYTES})).catch(String);
  const result = {
    initialize: { protocolVersion: "2025-11-25", capabilities: { tools: {} }, serverInfo: { name: "hog", version: "1" } },
    "tools/list": { tools },
    "tools/call": { content: [{ type: "text", text: "Call number " + calls }] },
  }[method];
  const reply = result ? { result } : { error: { code: -32601, message: "Method not found" } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...reply }));
}`;

/** Has the app start with these mounts, and after this shell command. */
function mountAtStart(app, mount, before) {
  const inside = `${before}; echo $$ > "$HOME/pid"; exec "$BINARY"`;
  const launch = `bwrap --die-with-parent --dev-bind / / ${mount} sh -c '${inside}'`;
  writeFileSync(app.binary, `#!/bin/sh\nexec ${launch}\n`, { mode: 0o755 });
}

/** Under bubblewrap the app is not the process that was started. */
const pidOf = (app) => readFileSync(join(app.desktop.env.HOME, "pid"), "utf8").trim();

async function prepare(app) {
  await app.cli("add", "hog", "--", process.execPath, script(app, HOG), join(app.home, "filler"));
  cpSync(app.home, join(app.desktop.env.HOME, "copy"), { recursive: true });
  [app.env.BINARY, app.binary] = [app.binary, join(app.desktop.root, "launcher")];
  const search = ["search", "--onlyvisible", "--name", "^Wicket$"];
  app.windowId = () =>
    until("the window", async () => (await app.desktop.run("xdotool", search).catch(() => "")).trim());
  // The webview's own files stay off that disk, as they come and go.
  mountAtStart(app, `${SMALL_DISK} --tmpfs "$WICKET_HOME/window"`, COPY);
}

async function reopen(app, mount = "", before = "true") {
  process.kill(Number(pidOf(app)));
  await until("the app to end", () => app.session.status !== undefined);
  mountAtStart(app, mount, before);
  await app.restart();
}

const explanation = (app, pattern) => app.page.byRole("main").having(pattern).waitFor();

windowTest(
  "a full disk, a read-only home, and a store that is newer or damaged are explained in the window",
  async (app) => {
    const store = join(app.home, "wicket.sqlite");
    await serverItem(app, "hog", "").click();
    await openTool(app, "fill");
    await button(app.page, "Run").click();
    await outcome(app)
      .having(/could not be recorded\. The disk .* is full.*Call number 1/)
      .waitFor();
    await button(app.page, "Run").click();
    await app.page
      .byRole("region", "Tool fill")
      .byRole("alert")
      .having(/^The disk .* is full\.\s*Free some space/)
      .waitFor();
    await app.screenshot("storage-fills");
    rmSync(join("/proc", pidOf(app), "root", app.home, "filler"));
    await button(app.page, "Run").click();
    await outcome(app)
      .having(/Call number 2/)
      .waitFor();

    await reopen(app, SMALL_DISK, `${COPY}; cat /dev/zero > "$WICKET_HOME/filler"`);
    await explanation(app, /^Wicket could not open .* is full\.\s*Free some space/);

    await reopen(app, '--ro-bind "$WICKET_HOME" "$WICKET_HOME"');
    await explanation(app, /^Wicket could not open .*is read-only.* not read-only/);

    await app.desktop.run("python3", ["-c", ADD_MIGRATION, store]);
    const newer = readFileSync(store);
    await reopen(app);
    await explanation(app, /^Wicket could not open .*a newer Wicket\.\s*Update Wicket/);
    assert.ok(readFileSync(store).equals(newer));

    const damaged = newer.subarray(0, newer.length / 2);
    writeFileSync(store, damaged);
    await reopen(app);
    await explanation(app, /^Wicket could not open .*wicket\.sqlite is damaged.*move that file/);
    await app.screenshot("storage-damaged");
    await app.audit("a store that cannot be opened");
    assert.ok(readFileSync(store).equals(damaged));
  },
  { prepare },
);
