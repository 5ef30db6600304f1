// What a server's author waits for: a hundred saved checks, and a tool after its file is saved.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { REPOSITORY } from "../../window/harness/index.mjs";
import { serverName, using } from "../contender.mjs";
import { alone, compared, inTurns, median, timed } from "../figures.mjs";
import { Inspector } from "../inspector.mjs";
import { Wicket } from "../wicket.mjs";

const CHECKS = 100;
const CHECK_ROUNDS = 3;
const SAVES = 11;
// Like a server with a pool of connections, it does not exit when its input closes.
const SHOP = `${readFileSync(join(REPOSITORY, "tests/servers/shop.mjs"), "utf8")}setInterval(() => {}, 60_000);\n`;

const messages = Array.from({ length: CHECKS }, (_, index) => `message ${index}`);

/** @param {Wicket} wicket */
function runChecks(wicket) {
  const file = join(wicket.desktop.folder("checks"), "wicket-checks.json");
  const check = (/** @type {string} */ message) => ({
    name: message,
    tool: "echo",
    arguments: { message },
    expect: { text: `Echo: ${message}` },
  });
  writeFileSync(file, JSON.stringify({ server: serverName(0), checks: messages.map(check) }));
  return timed(async () => assert.match(await wicket.cli("check", file), /100 checks passed/));
}

/** @param {Inspector} inspector */
const callEach = (inspector) =>
  timed(async () => {
    for (const message of messages) assert.ok((await inspector.echo(message)).includes(`Echo: ${message}`));
  });

/** The time until a server that is started directly answers its first request. @param {string} script */
function startAlone(script) {
  return timed(async () => {
    const server = spawn(process.execPath, [script], { stdio: ["pipe", "pipe", "inherit"] });
    const params = { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "bench", version: "1" } };
    server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "initialize", params })}\n`);
    await once(server.stdout, "data");
    server.kill();
  });
}

/** @param {Wicket} wicket */
async function saveAndWait(wicket) {
  const folder = wicket.desktop.folder("shop");
  const script = join(folder, "server.mjs");
  symlinkSync(join(REPOSITORY, "tests/servers/node_modules"), join(folder, "node_modules"));
  writeFileSync(script, SHOP);
  await wicket.configure({ shop: { command: process.execPath, args: [script], watch: true } });
  await wicket.start();
  await wicket.page.byRole("option", "total").waitFor();
  let saves = 0;
  async function save() {
    const name = `total_${++saves}`;
    const saved = Date.now();
    writeFileSync(script, SHOP.replace('"total",', `"${name}",`));
    const shown = await wicket.evaluate(async (name) => {
      while (!document.querySelector("[role=listbox]")?.textContent.includes(name))
        await new Promise(requestAnimationFrame);
      return Date.now();
    }, name);
    return shown - saved;
  }
  return (await inTurns(SAVES, [save, () => startAlone(script)])).map(median);
}

export async function* measure() {
  const [ours, theirs] = await using(Wicket, {}, (wicket) =>
    using(Inspector, {}, (inspector) => inTurns(CHECK_ROUNDS, [() => runChecks(wicket), () => callEach(inspector)])),
  );
  yield compared("`wicket check` with 100 checks", "ms", ours, ["100 runs of `mcp-inspector --cli`", theirs], 0.1);
  const [saved, started] = await using(Wicket, {}, saveAndWait);
  yield alone(
    "From a saved file to its new tool in the list, beyond the server's own start",
    "ms",
    saved - started,
    300,
  );
}
