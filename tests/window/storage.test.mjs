// A home that cannot be used: the window still opens, and says why and what to do.

import assert from "node:assert/strict";
import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { until, windowTest } from "./harness/index.mjs";
import { button, MIRROR, openTool, outcome, serverItem, withServer } from "./steps.mjs";

const DISK_BYTES = 16 << 20;
const ADD_MIGRATION = `import sqlite3, sys
store = sqlite3.connect(sys.argv[1], isolation_level=None)
store.execute("INSERT INTO _sqlx_migrations VALUES (9999, 'later', '2100-01-01', true, x'00', 0)")
store.close()`;

/** Opens the window again, with this mounted on its home and after this shell command. */
async function reopen(app, desktopBinary, mount, before) {
  await app.quit();
  app.binary = join(app.desktop.root, "launcher");
  const inside = `${before}; echo $$ > "$HOME/pid"; exec "$0"`;
  const launch = `bwrap --die-with-parent --dev-bind / / ${mount} "$WICKET_HOME" sh -c '${inside}' "${desktopBinary}"`;
  writeFileSync(app.binary, `#!/bin/sh\nexec ${launch}\n`, { mode: 0o755 });
  await app.start();
}

const explanation = (app, pattern) => app.page.byRole("main").having(pattern).waitFor();

windowTest(
  "a full disk, a read-only home, and a store that is newer or damaged are explained in the window",
  async (app) => {
    const [binary, store] = [app.binary, join(app.home, "wicket.sqlite")];
    // Under bubblewrap the app is not the process that was started.
    const search = ["search", "--onlyvisible", "--name", "^Wicket$"];
    app.windowId = () =>
      until("the window", async () => (await app.desktop.run("xdotool", search).catch(() => "")).trim());
    await app.quit();
    cpSync(app.home, join(app.desktop.env.HOME, "copy"), { recursive: true });
    const [smallDisk, copy] = [`--size ${DISK_BYTES} --tmpfs`, 'cp -R "$HOME/copy/." "$WICKET_HOME"'];

    await reopen(app, binary, smallDisk, copy);
    await serverItem(app, "mirror", "").click();
    await openTool(app, "stall");
    const pid = readFileSync(join(app.desktop.env.HOME, "pid"), "utf8").trim();
    const filler = join("/proc", pid, "root", app.home, "filler");
    assert.throws(() => writeFileSync(filler, Buffer.alloc(DISK_BYTES, 1)), { code: "ENOSPC" });
    await button(app.page, "Run").click();
    const tool = app.page.byRole("region", "Tool stall");
    await tool.having(/The disk that holds .*wicket\.sqlite is full\.\s*Free some space/).waitFor();
    await app.screenshot("storage-fills");
    rmSync(filler);
    await button(app.page, "Run").click();
    await outcome(app).byText("Thinking").waitFor();

    await reopen(app, binary, smallDisk, `${copy}; cat /dev/zero > "$WICKET_HOME/filler"`);
    await explanation(app, /^Wicket could not open .* is full\.\s*Free some space/);

    await reopen(app, binary, '--ro-bind "$WICKET_HOME"', "true");
    await explanation(app, /^Wicket could not open .*is read-only.* not read-only/);

    await app.desktop.run("python3", ["-c", ADD_MIGRATION, store]);
    const newer = readFileSync(store);
    await reopen(app, binary, '--bind "$WICKET_HOME"', "true");
    await explanation(app, /^Wicket could not open .*a newer Wicket\.\s*Update Wicket/);
    assert.ok(readFileSync(store).equals(newer));

    const damaged = newer.subarray(0, newer.length / 2);
    writeFileSync(store, damaged);
    await reopen(app, binary, '--bind "$WICKET_HOME"', "true");
    await explanation(app, /^Wicket could not open .*wicket\.sqlite is damaged.*move that file/);
    await app.screenshot("storage-damaged");
    await app.audit("a store that cannot be opened");
    assert.ok(readFileSync(store).equals(damaged));
  },
  withServer("mirror", MIRROR),
);
