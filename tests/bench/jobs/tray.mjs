// What Wicket costs in the tray with an app attached, and how soon a question is on the screen from there.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { until } from "../../window/harness/index.mjs";
import { SCREEN, serverName, settle, using } from "../contender.mjs";
import { EchoClient } from "../echo-client.mjs";
import { alone, median } from "../figures.mjs";
import { anonymousMib, descendants, memoryMib } from "../processes.mjs";
import { sight } from "../screen.mjs";
import { Wicket } from "../wicket.mjs";

const SERVERS = 20;
const ROUNDS = 5;
/** How long the first dialog gets to be drawn in full, before its pixels are noted. */
const REHEARSAL_MS = 8000;
/** The dialog's heading and arguments. Its Allow button is left out, since that stays disabled for half a second on purpose. */
const DIALOG = { x: SCREEN[0] / 2 - 250, y: 190, width: 500, height: 160 };

/** @param {Wicket} wicket */
async function inTray(wicket) {
  const { desktop } = wicket;
  await wicket.cli("tools");
  await wicket.cli("rule", "ask", `${serverName(0)}/echo`);
  wicket.acceptApp("bench");
  const { pid } = wicket.spawn(wicket.binary, ["--tray"]);
  await until("the gateway to listen", () => existsSync(join(wicket.home, "gateway/socket")));
  const client = new EchoClient({ ...desktop.env, ...wicket.env }, wicket.gateway("bench"), `${serverName(0)}__echo`);
  const family = () => descendants([pid ?? 0]).filter((process) => wicket.processes().includes(process.pid));
  const mib = () => settle().then(() => memoryMib(family().map(({ pid }) => pid)));
  const windowId = () =>
    desktop.run("xdotool", ["search", "--onlyvisible", "--name", "^Wicket$"]).then(
      (id) => id.trim(),
      () => "",
    );

  /** Denies the call, and closes the window. @param {Promise<unknown>} call */
  async function dismiss(call) {
    await desktop.run("xdotool", ["windowfocus", "--sync", await windowId()]);
    // A dialog takes no keys in its first half second.
    await settle();
    await desktop.run("xdotool", ["key", "Escape"]);
    await call;
    await desktop.run("xdotool", ["key", "ctrl+w"]);
    await until("WebKit's processes to end", () => !family().some(({ command }) => command.includes("WebKit")));
  }

  try {
    await client.open();
    assert.equal((await client.tools()).length, SERVERS * 2);
    const fresh = await mib();

    const first = client.call();
    await until("the window", windowId);
    await sleep(REHEARSAL_MS);
    await wicket.screenshot("bench-tray");
    const dialog = sight(wicket, DIALOG);
    await dismiss(first);

    const times = [];
    while (times.length < ROUNDS) {
      await settle();
      let call = first;
      const ask = () => {
        call = client.call();
      };
      times.push(await dialog.time(ask));
      await dismiss(call);
    }
    const closed = await mib();
    return { fresh, closed, anonymous: anonymousMib(family().map(({ pid }) => pid)), ms: median(times) };
  } finally {
    client.close();
  }
}

export async function* measure() {
  const { fresh, closed, anonymous, ms } = await using(Wicket, { servers: SERVERS }, inTray);
  yield alone("Memory in the tray, started by an app", "MiB", fresh, 70);
  yield alone("The same after the window was closed six times", "MiB", closed, 70);
  yield alone("The part of that which is not cached code", "MiB", anonymous);
  yield alone("From an app's call to its dialog on screen, from the tray", "ms", ms, 1000);
}
