// The real page on the real core in Chromium, which is the engine of the window on Windows.

import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { App, REPOSITORY, SCREENSHOTS } from "./app.mjs";
import { hasEnded } from "./desktop.mjs";
import { until } from "./wait.mjs";
import { askDriver, freePort } from "./webdriver.mjs";

const ORIGIN = "http://tauri.localhost";
const FLAGS = [
  // This window holds the page and nothing else.
  `--app=${ORIGIN}`,
  "--window-size=1440,900",
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--no-proxy-server",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  // Chromium will not start as root with its sandbox.
  ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
];

/** One run of `wicket-web`, and a WebDriver session with the browser that shows its page. */
class BrowserSession {
  #url = "";
  #desktop;
  /** @type {import("./desktop.mjs").Daemon | undefined} */
  #server;
  /** @type {import("./desktop.mjs").Daemon | undefined} */
  #driver;
  /** The browser's process id. @type {number | undefined} */
  pid;

  /** @param {import("./desktop.mjs").Desktop} desktop */
  constructor(desktop) {
    this.#desktop = desktop;
  }

  /** @param {string} binary @param {Record<string, string | undefined>} env */
  async start(binary, env) {
    const server = this.#desktop.spawn(binary, [join(REPOSITORY, "ui/dist")], env);
    this.#server = server;
    const driverPort = await freePort();
    const driver = `http://127.0.0.1:${driverPort}`;
    this.#driver = this.#desktop.spawn("chromedriver", [`--port=${driverPort}`]);
    await until("ChromeDriver to listen", () => askDriver("GET", `${driver}/status`).catch(() => false));
    const port = await until("wicket-web to listen", () => {
      if (hasEnded(server)) throw new Error(`wicket-web ended: ${server.output}`);
      return /^(\d+)\n/m.exec(server.output)?.[1];
    });

    const args = [
      ...FLAGS,
      `--user-data-dir=${mkdtempSync(join(this.#desktop.root, "chromium-"))}`,
      `--host-resolver-rules=MAP *.localhost 127.0.0.1:${port}, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1`,
    ];
    // That switch adds a bar above the page.
    const browser = { args, excludeSwitches: ["enable-automation"] };
    const alwaysMatch = { "goog:chromeOptions": browser, timeouts: { script: 120_000 } };
    const opened = await askDriver("POST", `${driver}/session`, { capabilities: { alwaysMatch } });
    this.#url = `${driver}/session/${opened.sessionId}`;
    this.pid = opened.capabilities["goog:processID"];
    await this.send("POST", "/url", { url: ORIGIN });
  }

  /** What `wicket-web` has printed. */
  get output() {
    return this.#server?.output ?? "";
  }

  /** @param {string} method @param {string} path @param {object} [body] @returns {Promise<any>} */
  send(method, path, body) {
    return askDriver(method, this.#url + path, body);
  }

  /** Closes the browser, lets the core shut down, and returns its exit status. */
  async end() {
    if (this.#url) await this.send("DELETE", "");
    this.#url = "";
    this.#driver?.kill();
    const server = this.#server;
    server?.stdin?.end();
    await until("wicket-web to end", () => !server || hasEnded(server));
    return server?.exitCode;
  }
}

/** It has the app's desktop, locators and keys, but no native menu, tray or file dialogs. */
export class Browser extends App {
  origin = ORIGIN;
  screenshots = join(SCREENSHOTS, "chromium");
  installed = undefined;
  programs = ["wicket-web", "wicket"];

  async start() {
    // Chromium also hears the display's own pointer, which would hover over the middle of the page.
    await this.desktop.run("xdotool", ["mousemove", "1900", "1000"]);
    await super.start();
  }

  newSession() {
    return new BrowserSession(this.desktop);
  }

  /** @param {number} width @param {number} height */
  async fills(width, height) {
    return (await this.evaluate(() => `${innerWidth}x${innerHeight}`)) === `${width}x${height}`;
  }

  /** Chromium does not follow the theme of this desktop. @param {import("./desktop.mjs").Theme} theme */
  async setTheme(theme) {
    const params = { features: [{ name: "prefers-color-scheme", value: theme }] };
    await this.session.send("POST", "/goog/cdp/execute", { cmd: "Emulation.setEmulatedMedia", params });
    await super.setTheme(theme);
  }
}
