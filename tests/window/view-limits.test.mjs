// What is out of a view's reach, and what becomes of one that is broken.

import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { box, chat, chatTest, messages, say, todos } from "./chatting.mjs";
import { flowTest, REPOSITORY, until, windowTest } from "./harness/index.mjs";
import { call } from "./provider.mjs";
import { button, dialog, runTool, serverItem, tab, withServer } from "./steps.mjs";
import { inView, startHangingView, turnTo, view, viewCalls } from "./viewing.mjs";

const PROBE = join(REPOSITORY, "tests/window/probe/server.mjs");

async function listener() {
  const server = createServer((_, response) => response.writeHead(204, { connection: "close" }).end());
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  const seen = { origin: `http://127.0.0.1:${server.address().port}`, connections: 0 };
  server.on("connection", (socket) => {
    seen.connections++;
    socket.unref();
  });
  return seen;
}

/** Runs a function in a probe's view, once that has its result. */
function probing(app, inPage, args = [], server = "probe") {
  return inView(app, server, async () => {
    await until("the probe's result", () => app.evaluate(() => window.probe?.heard["ui/notifications/tool-result"]));
    return app.evaluate(inPage, ...args);
  });
}

const ask = (app, method, params) => probing(app, (method, params) => probe.ask(method, params), [method, params]);
/** For a request that waits for the person. */
const askLater = (app, method, params) =>
  probing(app, (method, params) => void probe.ask(method, params), [method, params]);
const reached = (outcomes) => Object.keys(outcomes).filter((way) => outcomes[way] !== "blocked");

const [declared, undeclared] = [await listener(), await listener()];

flowTest(
  "a view reaches no IPC, parent page, undeclared site, other server's tool or model-only tool",
  async (app) => {
    const network = async (origin) => reached(await probing(app, (origin) => probe.network(origin), [origin]));
    await serverItem(app, "probe", "Asleep").click();
    await runTool(app, "probe");
    await view(app, "probe").byRole("list", "Sites").having(`${declared.origin} to exchange data`).waitFor();
    await app.screenshot("view-sites");
    await app.audit("a view's sites");
    await button(app.page, "Show it offline").click();
    assert.deepEqual([await network(declared.origin), declared.connections], [[], 0]);

    await button(app.page, "Offline").click();
    await button(app.page, "Ask me again").click();
    await button(app.page, "Allow these sites").click();
    await button(app.page, "Online").waitFor();
    assert.deepEqual(reached(await probing(app, () => probe.ipc())), []);
    assert.deepEqual(reached(await probing(app, () => probe.parent())), []);
    assert.deepEqual(await network(undeclared.origin), []);
    await probing(app, (origin) => probe.blindly(origin), [undeclared.origin]);
    assert.deepEqual((await network(declared.origin)).sort(), ["fetch", "worker"]);

    const callTool = (name) => ask(app, "tools/call", { name, arguments: { id: 1 } });
    assert.equal((await callTool("for_views")).content[0].text, "for_views ran");
    assert.match((await callTool("for_models")).message, /does not offer this tool to its views/);
    for (const name of ["delete_todo", "todo__delete_todo", "todo/delete_todo"]) {
      assert.match((await callTool(name)).message, /^probe has no tool named/);
    }
    assert.deepEqual(await viewCalls(app), ["for_views allowed", "for_models refused"]);
    assert.deepEqual(await ask(app, "ui/request-display-mode", { mode: "fullscreen" }), { mode: "inline" });

    await probing(app, () => localStorage.setItem("mine", "probe's"));
    await probing(app, (url) => probe.leave(url), [`${undeclared.origin}/away`]);
    await serverItem(app, "twin", "Asleep").click();
    await runTool(app, "probe");
    assert.equal(await probing(app, () => localStorage.getItem("mine"), [], "twin"), null);
    assert.equal(await app.evaluate(() => localStorage.getItem("mine")), null);

    await serverItem(app, "probe", "Ready").click();
    assert.equal(await probing(app, () => localStorage.getItem("mine")), "probe's");
    await button(app.page, "Online").click();
    await app.screenshot("view-network");
    await button(app.page, "Withdraw from this server's views").click();
    await button(app.page, "Allow these sites").waitFor();
    assert.equal(await app.evaluate(() => location.origin), app.origin);
    assert.equal(undeclared.connections, 0);
  },
  {
    async prepare(app) {
      await todos("Keep me")(app);
      await withServer("probe", PROBE, "-e", `DECLARED=${declared.origin}`).prepare(app);
      await withServer("twin", PROBE).prepare(app);
      for (const server of ["probe", "todo"]) await app.cli("rule", "allow", server);
    },
  },
);

chatTest(
  "a view in the chat gets its input, and saves a file or informs the model only through the person",
  async (app, provider) => {
    await app.cli("rule", "allow", "probe/probe");
    provider.script.push([call("probe__probe", { word: "hello" })], ["Shown."], ["Noted."]);
    await say(app, "Probe.");
    await messages(app)
      .having(/Shown\./)
      .waitFor();
    const heard = await probing(app, () => probe.heard);
    assert.deepEqual(heard["ui/notifications/tool-input"], { arguments: { word: "hello" } });
    assert.equal(heard.greeting.hostContext.toolInfo.tool.name, "probe");

    const resource = { uri: "file:///../.notes.txt", mimeType: "text/plain", text: "Café" };
    await askLater(app, "ui/download-file", { contents: [{ type: "resource", resource }] });
    const saving = dialog(app, "The view of probe wants to save a file").having(/\snotes\.txt\s+5 B/);
    await saving.waitFor();
    await app.screenshot("view-save");
    await button(saving, "Save…").click();
    const path = join(app.desktop.folder("saved"), "notes.txt");
    await app.pickFile(path);
    await until("the file to be saved", () => existsSync(path) && readFileSync(path, "utf8") === "Café");

    const inform = (text) => ask(app, "ui/update-model-context", { content: [{ type: "text", text }] });
    const chip = button(chat(app), "Remove The view of probe");
    await inform("Row 0 is chosen");
    await chip.waitFor();
    await inform("");
    await chip.waitForGone();
    await inform("Row 1 is chosen");
    await inform("Row 2 is chosen");
    await box(app).click();
    await say(app, "Which row?");
    await messages(app)
      .having(/Noted\./)
      .waitFor();
    assert.deepEqual(JSON.stringify(provider.heard).match(/Row \d is chosen/g), ["Row 2 is chosen"]);

    // The SDK would give the call up after a minute without these.
    await askLater(app, "tools/call", { name: "for_views", _meta: { progressToken: "mine" } });
    await button(dialog(app, "Run for_views on probe?"), "Later").click();
    const progress = () => probing(app, () => probe.heard["notifications/progress"]);
    assert.equal((await until("a sign of life", progress)).progressToken, "mine");

    await turnTo(app, "probe", "Result");
    await tab(app, "Log").click();
    await app.page.byText(/view: torn down/).waitFor();
  },
  withServer("probe", PROBE).prepare,
);

chatTest(
  "a view that takes the keyboard from the message box has to give it back, and is closed if it goes on",
  async (app) => {
    await runTool(app, "probe");
    // A change of theme sets it off, since the driver cannot enter a frame without giving it the focus.
    await probing(app, () => {
      probe.onDark = () => setInterval(probe.grab, 50);
    });
    await view(app, "probe").byCss("iframe").click();
    await box(app).click();
    await app.setTheme("dark");
    await view(app, "probe")
      .having(/kept taking the keyboard/)
      .waitFor();
    await app.type("Mine");
    assert.equal(await box(app).value(), "Mine");
  },
  withServer("probe", PROBE).prepare,
);

chatTest(
  "a view that hung the window is not loaded at the next start",
  async (app, provider) => {
    await startHangingView(app, provider);
    await app.restart();
    await view(app, "probe")
      .having(/Wicket stopped this view.*hanging ran/s)
      .waitFor();
  },
  withServer("probe", PROBE).prepare,
);

windowTest(
  "a view that cannot be read, breaks the protocol or says nothing gives way to the plain result and the reason",
  async (app) => {
    for (const [tool, reason] of [
      ["missing", "There is no such thing"],
      ["mistyped", "has no content of the type text/html;profile=mcp-app"],
      ["garbled", "It broke the protocol"],
      ["silent", "said nothing to Wicket"],
    ]) {
      await runTool(app, tool);
      await view(app, "probe")
        .having(new RegExp(`could not be shown.*${reason}.*${tool} ran`, "s"))
        .waitFor();
    }
    await app.screenshot("view-failed");
  },
  withServer("probe", PROBE),
);
