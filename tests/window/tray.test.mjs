// Wicket in the tray: started there by a gateway, or left there by closing the window.

import assert from "node:assert/strict";
import { existsSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { test } from "node:test";
import { attach } from "./attached.mjs";
import { App } from "./harness/app.mjs";
import { Desktop, hasEnded } from "./harness/desktop.mjs";
import { REPOSITORY, until } from "./harness/index.mjs";
import { MIRROR } from "./steps.mjs";

const WICKET = resolve(REPOSITORY, process.env.CARGO_TARGET_DIR ?? "target", "debug/wicket");
// The shell stays, as the client that has the desktop's variables.
const STRIPPED = 'env -i HOME="$HOME" PATH="$PATH" "$0" gateway --app agent; exit $?';
// No command accepts an app, since an app could run it.
const ACCEPT_APP = `import sqlite3, sys
with sqlite3.connect(sys.argv[1]) as store:
    store.execute("INSERT INTO apps (name, sees_all, search) VALUES ('agent', 1, 0)")`;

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

// A driver cannot follow the app into a new window, so this test has only the keyboard and the clipboard.
test("the tray holds no page, a question opens one, and a draft and the question outlast a close", async () => {
  const app = new App();
  const { desktop } = app;
  const pages = () => desktop.processes().filter(({ command }) => command.includes("WebKitWebProcess")).length;
  const search = ["search", "--onlyvisible", "--name", "^Wicket$"];
  const shown = () => until("the window", async () => (await desktop.run("xdotool", search).catch(() => "")).trim());
  const keys = async (...chords) => desktop.run("xdotool", ["windowfocus", "--sync", await shown(), "key", ...chords]);
  /** Presses the keys until the field that has the focus holds the text. */
  const untilField = (text, ...chords) =>
    until(`a field with ${text}`, async () => {
      await keys(...chords, "ctrl+a", "ctrl+c");
      return (await app.clipboard()) === text;
    });
  async function close() {
    await keys("ctrl+w");
    await until("WebKit's processes to end", () => !desktop.processes().some(({ command }) => /WebKit/.test(command)));
  }
  try {
    app.binary = `${WICKET}-desktop`;
    await desktop.start({ theme: "light", keyring: false, screen: [1440, 900] });
    await app.cli("add", "local", "--", process.execPath, MIRROR);
    await app.cli("project", "add", desktop.folder("shop"));
    await desktop.run("python3", ["-c", ACCEPT_APP, join(app.home, "wicket.sqlite")]);
    const wicket = desktop.spawn(app.binary, ["--tray"], app.env);
    await until("the gateway to listen", () => existsSync(join(app.home, "gateway/socket")));
    const client = attach(app, "agent", "--project", desktop.folder("shop"));
    await until("the tools", async () => (await client.tools()).includes("local__mirror"));
    assert.equal(pages(), 0);

    await desktop.run(app.binary, [], app.env);
    await untilField("q", "ctrl+shift+n", "ctrl+a", "q");
    await close();

    let reply;
    const call = client.request("tools/call", { name: "local__mirror", arguments: { id: 1 } });
    call.then((answer) => (reply = answer));
    assert.equal((await until("a notification", () => desktop.notifications()[0])).title, "Waiting for you: local");
    await until("a page", () => pages() === 1);
    await close();
    assert.equal(reply, undefined);

    await desktop.run(app.binary, [], app.env);
    await until("the dialog to take Escape", () => keys("Escape").then(() => reply));
    assert.equal(reply.result.isError, true);
    desktop.spawn("xclip", ["-quiet", "-selection", "clipboard"]).stdin?.end("other");
    await until("another text", async () => (await app.clipboard()) === "other");
    await untilField("q", "ctrl+1", "ctrl+shift+n");

    await keys("ctrl+q");
    await until("Wicket to quit", () => hasEnded(wicket));
    assert.equal(wicket.exitCode, 0, wicket.output);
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
