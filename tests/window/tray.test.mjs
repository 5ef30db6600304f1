// The gateway starts the app by itself, for a client that strips the environment.

import assert from "node:assert/strict";
import { existsSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { test } from "node:test";
import { Desktop, hasEnded } from "./harness/desktop.mjs";
import { REPOSITORY, until } from "./harness/index.mjs";

const WICKET = resolve(REPOSITORY, process.env.CARGO_TARGET_DIR ?? "target", "debug/wicket");
// The shell stays, as the client that has the desktop's variables.
const STRIPPED = 'env -i HOME="$HOME" PATH="$PATH" "$0" gateway --app agent; exit $?';

test("a gateway with only HOME starts the app, which asks about it and outlives it", async () => {
  const desktop = new Desktop();
  try {
    await desktop.start({ theme: "light", keyring: false, screen: [1440, 900] });
    const data = desktop.folder("elsewhere");
    const client = desktop.spawn("sh", ["-c", STRIPPED, WICKET], { XDG_DATA_HOME: data });
    client.stdin?.write(`${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/list" })}\n`);
    await until("the first line", () => client.output.includes("\n"));
    assert.deepEqual(JSON.parse(client.output), { jsonrpc: "2.0", id: 1, result: { tools: [] } });
    assert.ok(existsSync(join(data, "wicket/wicket.sqlite")));

    const notification = await until("a notification", () => desktop.notifications()[0]);
    assert.equal(notification.title, "Waiting for you: agent");
    const search = ["search", "--onlyvisible", "--name", "^Wicket$"];
    await until("the window", () => desktop.run("xdotool", search).catch(() => ""));

    client.stdin?.end();
    await until("the gateway to end", () => hasEnded(client));
    assert.equal(client.exitCode, 0);
    assert.ok(desktop.processes().some(({ command }) => command.includes("wicket-desktop --tray")));
  } finally {
    await desktop.close();
  }
});

test("a gateway whose app cannot open its store says why, and does not wait for the app", async () => {
  const desktop = new Desktop();
  try {
    await desktop.start({ theme: "light", keyring: false, screen: [1440, 900] });
    const home = desktop.folder("home");
    writeFileSync(join(home, "wicket.sqlite"), "not a database ".repeat(500));
    await assert.rejects(desktop.run(WICKET, ["gateway"], { WICKET_HOME: home }), {
      code: 1,
      stderr: /wicket-desktop failed.*wicket\.sqlite is damaged.*move that file/s,
    });
  } finally {
    await desktop.close();
  }
});
