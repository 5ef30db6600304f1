// A WebDriver session with one run of the app, through WebKitWebDriver.

import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { hasEnded } from "./desktop.mjs";
import { until } from "./wait.mjs";

/** The property that holds an element's id. */
export const ELEMENT = "element-6066-11e4-a52e-4f735466cecf";

// The driver tells neither the app's process id nor its exit status, so a shell in between notes both.
const LAUNCHER = '"$0" & echo $! > "$1/pid"; wait $!; echo $? > "$1/status"';

export class WebDriverError extends Error {
  /** @param {string} code @param {string} message */
  constructor(code, message) {
    super(`${code}: ${message}`);
    this.code = code;
  }
}

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  await once(server.close(), "close");
  return port;
}

/** @param {string} method @param {string} url @param {object} [body] @returns {Promise<any>} */
export async function askDriver(method, url, body) {
  const response = await fetch(url, { method, body: body && JSON.stringify(body) });
  const { value } = await response.json();
  if (!response.ok) throw new WebDriverError(value.error, value.message);
  return value;
}

export class Session {
  #url = "";
  #notes;
  #desktop;
  /** @type {import("./desktop.mjs").Daemon | undefined} */
  #driver;

  /** @param {import("./desktop.mjs").Desktop} desktop */
  constructor(desktop) {
    this.#desktop = desktop;
    this.#notes = mkdtempSync(join(desktop.root, "session-"));
  }

  /** @param {string} binary @param {Record<string, string | undefined>} env */
  async start(binary, env) {
    const port = await freePort();
    const args = ["--host=127.0.0.1", `--port=${port}`];
    const driver = this.#desktop.spawn("WebKitWebDriver", args, { ...env, TAURI_WEBVIEW_AUTOMATION: "true" });
    this.#driver = driver;
    this.#url = `http://127.0.0.1:${port}`;
    await until("WebKitWebDriver to listen", () => {
      if (hasEnded(driver)) throw new Error(`WebKitWebDriver ended: ${driver.output}`);
      return this.send("GET", "/status").catch(() => false);
    });

    const browser = { binary: "/bin/sh", args: ["-c", LAUNCHER, binary, this.#notes] };
    const capabilities = { alwaysMatch: { "webkitgtk:browserOptions": browser, timeouts: { script: 120_000 } } };
    const opening = this.send("POST", "/session", { capabilities });
    let settled = false;
    const settle = () => {
      settled = true;
    };
    opening.then(settle, settle);
    await until("the window to open", () => {
      if (this.status !== undefined) throw new Error(`The app ended with status ${this.status}: ${this.output}`);
      return settled;
    });
    this.#url += `/session/${(await opening).sessionId}`;
  }

  /** What the app and the driver have printed. */
  get output() {
    return this.#driver?.output ?? "";
  }

  get pid() {
    return this.#note("pid");
  }

  /** The app's exit status, once it has ended. */
  get status() {
    return this.#note("status");
  }

  /** @param {string} method @param {string} path @param {object} [body] @returns {Promise<any>} */
  send(method, path, body) {
    return askDriver(method, this.#url + path, body);
  }

  /** Signals the app if it still runs, and returns its exit status. @param {NodeJS.Signals} signal */
  async end(signal) {
    if (this.pid !== undefined) {
      if (this.status === undefined) process.kill(this.pid, signal);
      await until("the app to end", () => this.status !== undefined);
    }
    this.#driver?.kill();
    return this.status;
  }

  /** @param {string} name */
  #note(name) {
    const path = join(this.#notes, name);
    const text = existsSync(path) ? readFileSync(path, "utf8") : "";
    return text.endsWith("\n") ? Number(text) : undefined;
  }
}
