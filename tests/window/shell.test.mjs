// The shell around the page: its two commands, its fence, its place on the desktop and its ways out.

import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { dirname, join } from "node:path";
import { until, windowTest } from "./harness/index.mjs";

const invoke = (app, command, args) =>
  app.evaluate(
    (command, args) =>
      window.__TAURI_INTERNALS__.invoke(command, args).then(
        (reply) => ({ reply }),
        (refusal) => ({ refusal }),
      ),
    command,
    args,
  );
const rpc = (app, command, args = {}) => invoke(app, "rpc", { command, args: JSON.stringify(args) });

windowTest("a reply arrives parsed, and an error keeps its shape", async (app) => {
  await rpc(app, "remember", { key: "k", value: '{"a":"é"}' });
  assert.deepEqual(await rpc(app, "recall", { key: "k" }), { reply: '{"a":"é"}' });
  assert.deepEqual(await rpc(app, "activity", { before: null, limit: 1 }), { reply: [] });
  const { refusal } = await rpc(app, "nothing");
  assert.deepEqual(refusal, { code: "invalid", message: "There is no command nothing.", hint: null });
});

windowTest("the page may call no command of Tauri or a plugin", async (app) => {
  for (const command of ["dialog|save", "notification|notify", "window|close", "window-state|filename"]) {
    assert.match((await invoke(app, `plugin:${command}`, {})).refusal, /not allowed/);
  }
});

windowTest("the page cannot leave the app, open a window, fetch or run inline script", async (app) => {
  const requests = [];
  const server = createServer((request, response) => response.end(String(requests.push(request.url))));
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  const url = `http://127.0.0.1:${server.address().port}/`;
  const seen = await app.evaluate(async (url) => {
    document.head.append(Object.assign(document.createElement("script"), { text: "window.ran = true" }));
    const fetched = await fetch(url, { mode: "no-cors" }).then(Boolean, () => false);
    return { ran: "ran" in window, fetched, opened: window.open(url) !== null };
  }, url);
  assert.deepEqual(seen, { ran: false, fetched: false, opened: false });

  await app.evaluate((url) => location.assign(url), url);
  await rpc(app, "recall", { key: "k" });
  assert.equal(await app.evaluate(() => location.protocol), "tauri:");
  assert.deepEqual(requests, []);
});

windowTest("a link opens in the system browser", async (app) => {
  await rpc(app, "open_link", { url: "http://127.0.0.1/a?b=$(c)" });
  await until("the link", () => app.desktop.openedLinks().length);
  assert.deepEqual(app.desktop.openedLinks(), ["http://127.0.0.1/a?b=$(c)"]);
});

windowTest("the window's size is kept in the home, and survives a restart", async (app) => {
  await until("the usual size", () => app.fills(1440, 900));
  await app.resize(1100, 700);
  await app.restart();
  await until("the earlier size", () => app.fills(1100, 700));
  assert.ok(existsSync(join(app.home, "window/.window-state.json")));
  const outside = readdirSync(app.desktop.env.HOME, { recursive: true }).filter((path) => /wicket/i.test(path));
  assert.deepEqual(outside, []);
});

windowTest("the window fits a small screen", (app) => until("the screen's size", () => app.fills(1280, 720)), {
  screen: [1280, 720],
});

windowTest("a second start on the same home leaves, and one on another home stays", async (app) => {
  await app.desktop.run(app.binary, [], app.env);
  const other = app.desktop.spawn(app.binary, [], { WICKET_HOME: app.desktop.folder("other") });
  await app.desktop.run("xdotool", ["search", "--sync", "--all", "--pid", `${other.pid}`, "--name", "^Wicket$"]);
  assert.equal(other.exitCode, null);
});

windowTest(
  "the app works without a session bus",
  async (app) => assert.deepEqual(await rpc(app, "recall", { key: "k" }), { reply: null }),
  { env: { DBUS_SESSION_BUS_ADDRESS: "disabled:" } },
);

windowTest(
  "a home that cannot be used is reported in the window",
  async (app) => {
    const { refusal } = await rpc(app, "recall", { key: "k" });
    assert.match(refusal.message, /a-file/);
    await app.page.byText(/a-file/).waitFor();
    await app.page.byRole("button", "Copy diagnostics").click();
    await until("the diagnostics", async () => /^Could not open: .*a-file/m.test(await app.clipboard()));
  },
  {
    prepare(app) {
      app.env.WICKET_HOME = join(app.home, "a-file");
      writeFileSync(app.env.WICKET_HOME, "");
    },
  },
);

windowTest(
  "a question is announced only while the window is not in front",
  async (app) => {
    await rpc(app, "start_server", { name: "first" });
    await app.page.byCss("[role$=dialog]").waitFor();
    await app.blurWindow();
    await rpc(app, "start_server", { name: "second" });
    await until("a notification", () => app.desktop.notifications().length);
    assert.deepEqual(app.desktop.notifications(), [
      { title: "Waiting for you: second", body: "This server needs your consent to start." },
    ]);
  },
  {
    prepare(app) {
      const mcpServers = { first: { command: "true" }, second: { command: "true" } };
      writeFileSync(join(app.home, "mcp.json"), JSON.stringify({ mcpServers }));
    },
  },
);

for (const signal of ["SIGTERM", "SIGINT"]) {
  windowTest(
    `${signal} cancels calls and stops servers before the app ends`,
    async (app) => {
      const request = { server: "todo", tool: "delete_todo", arguments: '{"id":1}', sendAnyway: false };
      await rpc(app, "run_tool", { request });
      await app.page.byCss("[role$=dialog]").waitFor();
      const servers = () => app.desktop.processes().filter(({ command }) => command.includes("todo-server"));
      assert.notDeepEqual(servers(), []);

      assert.equal(await app.quit(signal), 0);
      assert.deepEqual(servers(), []);
      const [call] = JSON.parse(await app.cli("activity", "--json"));
      assert.equal(call.error.code, "cancelled");
    },
    { prepare: (app) => app.cli("add", "todo", "--", join(dirname(app.binary), "wicket"), "todo-server") },
  );
}
