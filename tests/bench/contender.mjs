// What Wicket and the Inspector have in common here: a desktop of their own, the same servers, and a window to drive.

import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { App, SCREENSHOTS } from "../window/harness/app.mjs";
import { until } from "../window/harness/index.mjs";
import { pngOf } from "../window/harness/picture.mjs";
import { descendants, isAlive } from "./processes.mjs";

export const SERVER = join(import.meta.dirname, "server.py");
// Not a version manager's wrapper, which would take longer than the server.
export const PYTHON = execFileSync("python3", ["-c", "import sys; print(sys.executable)"], { encoding: "utf8" }).trim();
/** @type {[number, number]} */
export const SCREEN = [1440, 900];

/** @param {number} index */
export const serverName = (index) => `server-${String(index + 1).padStart(2, "0")}`;

/**
 * @typedef {object} Setup
 * @property {number} [servers]
 * @property {number} [tools] On each server.
 * @property {["text" | "json" | "edit", number]} [big] What the tool "big" returns, and how many megabytes. With "edit",
 *   there is also a destructive tool of that name.
 * @property {boolean} [keyring]
 */

export class Contender extends App {
  /** Where Xvfb keeps its screen. */
  framebuffer = join(this.desktop.root, "Xvfb_screen0");
  /** @type {number[]} */
  #desktopsOwn = [];
  /** @type {import("node:child_process").ChildProcess[]} */
  #programs = [];

  /** Starts the desktop and writes the servers' file. No window opens yet. @param {Setup} setup */
  async setUp({ servers = 1, tools = 2, big, keyring = false }) {
    // Wicket chooses for itself how it draws.
    this.env.WEBKIT_DISABLE_DMABUF_RENDERER = undefined;
    await this.desktop.start({ theme: "light", screen: SCREEN, keyring });
    this.#desktopsOwn = this.desktop.processes().map(({ pid }) => pid);
    const entry = { type: "stdio", command: PYTHON, args: ["-I", "-S", SERVER, tools, ...(big ?? [])].map(String) };
    await this.configure(Object.fromEntries(Array.from({ length: servers }, (_, index) => [serverName(index), entry])));
  }

  /** Saves the whole display as NAME.png, and returns its path. It needs no driver. @param {string} name */
  async screenshot(name) {
    mkdirSync(SCREENSHOTS, { recursive: true });
    const path = join(SCREENSHOTS, `${name}.png`);
    writeFileSync(path, pngOf(readFileSync(this.framebuffer), { x: 0, y: 0, width: SCREEN[0], height: SCREEN[1] }));
    return path;
  }

  /** Starts a program that ends at `quit`. @param {string} program @param {string[]} args @param {object} [env] */
  spawn(program, args, env) {
    const started = this.desktop.spawn(program, args, { ...this.env, ...env });
    this.#programs.push(started);
    return started;
  }

  #started() {
    // Chromium overwrites the environment by which the desktop knows its processes.
    const marked = this.desktop.processes().filter(({ pid }) => !this.#desktopsOwn.includes(pid));
    return descendants([...marked, ...this.#programs].map(({ pid }) => pid));
  }

  /** The ids of its processes, without the servers and what drives it. */
  processes() {
    const isDriving = (/** @type {string} */ command) =>
      /^\S*(driver|sh) /i.test(command) && !command.includes("wicket-warden");
    return this.#started()
      .filter(({ command }) => !command.includes(SERVER) && !isDriving(command))
      .map(({ pid }) => pid);
  }

  runningServers() {
    return this.#started().filter(({ pid, command }) => command.includes(SERVER) && isAlive(pid)).length;
  }

  /** Returns once every process that it started has gone. */
  async quit() {
    const started = this.#started();
    for (const program of this.#programs.splice(0)) program.kill();
    await super.quit();
    await until(
      () => `these to end: ${JSON.stringify(started.filter(({ pid }) => isAlive(pid)))}`,
      () => !started.some(({ pid }) => isAlive(pid)),
    );
  }
}

/** The pause between the end of one piece of work and a reading of memory, or the next piece. */
export const settle = () => sleep(1000);

/**
 * Sets a contender up, runs `use` and cleans up.
 * @template {Contender} Kind
 * @template Result
 * @param {new () => Kind} Kind @param {Setup} setup @param {(contender: Kind) => Promise<Result>} use
 */
export async function using(Kind, setup, use) {
  const contender = new Kind();
  try {
    await contender.setUp(setup);
    return await use(contender);
  } catch (error) {
    await contender.screenshot(`failed-bench-${Kind.name}`).then(console.error, () => {});
    throw error;
  } finally {
    await contender.close();
  }
}
