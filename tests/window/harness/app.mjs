// The real app on a private desktop and a temporary home.

import { linkSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { COLOUR_RULES, seriousFaults } from "./audit.mjs";
import { Desktop } from "./desktop.mjs";
import { keyActions } from "./keys.mjs";
import { Locator } from "./locator.mjs";
import { answerPicker } from "./picker.mjs";
import { until } from "./wait.mjs";
import { Session } from "./webdriver.mjs";

export const REPOSITORY = fileURLToPath(new URL("../../..", import.meta.url));
export const TARGET = resolve(REPOSITORY, process.env.CARGO_TARGET_DIR ?? "target");
export const SCREENSHOTS = resolve(process.env.WICKET_SCREENSHOTS ?? join(TARGET, "screenshots"));

/**
 * @typedef {object} Options
 * @property {import("./desktop.mjs").Theme} [theme]
 * @property {[number, number]} [screen] The display's size.
 * @property {boolean} [keyring] Runs an unlocked gnome-keyring on the session bus.
 * @property {Record<string, string | undefined>} [env] Changes to the app's environment.
 * @property {(app: App) => unknown} [prepare] Runs before the window opens.
 */

export class App {
  desktop = new Desktop();
  home = this.desktop.folder("home");
  page = new Locator(this, []);
  session = new Session(this.desktop);
  /** @type {Record<string, string | undefined>} */
  env = { WICKET_HOME: this.home };
  binary = "";
  origin = "tauri://localhost";
  screenshots = SCREENSHOTS;
  /** A program to run in place of the debug build. */
  installed = process.env.WICKET_DESKTOP;
  /** The debug binaries that a test runs. The first one serves the page. */
  programs = ["wicket-desktop", "wicket"];
  /** @type {string | undefined} */
  #pinned;
  #earlierOutput = "";

  /** @param {Options} options */
  async open({ theme = "light", screen = [1920, 1080], keyring = false, env, prepare }) {
    Object.assign(this.env, env);
    this.binary = this.installed ? resolve(this.installed) : this.#pinBuild();
    await this.desktop.start({ theme, screen, keyring });
    await prepare?.(this);
    await this.start();
  }

  /** Opens the window, again if need be, on the same home. */
  async start() {
    this.#earlierOutput = this.output;
    this.session = this.newSession();
    await this.session.start(this.binary, this.env);
    await this.#loaded();
    await this.focusWindow();
  }

  newSession() {
    return new Session(this.desktop);
  }

  /** Returns the exit status. @param {NodeJS.Signals} [signal] */
  quit(signal = "SIGTERM") {
    return this.session.end(signal);
  }

  async restart() {
    await this.quit();
    await this.start();
  }

  async reload() {
    await this.session.send("POST", "/refresh", {});
    await this.#loaded();
  }

  async close() {
    try {
      await this.quit();
    } finally {
      await this.desktop.close();
      if (this.#pinned) rmSync(this.#pinned, { recursive: true });
    }
  }

  /** What the app has printed, over all its runs. */
  get output() {
    return this.#earlierOutput + this.session.output;
  }

  /** Runs the command line on the same home, and returns its output. @param {...string} args */
  cli(...args) {
    return this.desktop.run(join(dirname(this.binary), "wicket"), args, this.env);
  }

  /**
   * Runs a function, which may be async, in the page. It sees its arguments and nothing else from the test.
   * @param {(...args: any[]) => unknown} inPage @param {...unknown} args
   */
  evaluate(inPage, ...args) {
    return this.session.send("POST", "/execute/sync", { script: `return (${inPage})(...arguments)`, args });
  }

  /** Presses chords such as "Enter" or "Control+k", one after another. @param {...string} chords */
  async press(...chords) {
    const actions = [{ type: "key", id: "keyboard", actions: chords.flatMap(keyActions) }];
    await this.session.send("POST", "/actions", { actions });
  }

  /** Types key by key wherever the focus is. @param {string} text */
  type(text) {
    return this.press(...[...text].map((character) => (character === "\n" ? "Enter" : character)));
  }

  /** Puts the text on the desktop's clipboard and presses Ctrl+V. @param {string} text */
  async paste(text) {
    this.desktop.spawn("xclip", ["-quiet", "-selection", "clipboard"]).stdin?.end(text);
    await until("the clipboard to hold the text", async () => (await this.clipboard()) === text);
    await this.press("Control+v");
  }

  /** The text on the desktop's clipboard. */
  clipboard() {
    return this.desktop.run("xclip", ["-out", "-selection", "clipboard"]).catch(() => "");
  }

  /** Sizes the window, whose menu bar takes some of the height. @param {number} width @param {number} height */
  async resize(width, height) {
    await this.desktop.run("xdotool", ["windowsize", await this.windowId(), `${width}`, `${height}`]);
    await until(`a window of ${width} by ${height}`, () => this.fills(width, height));
  }

  /** Whether the page is all of a window of this size but its menu bar. @param {number} width @param {number} height */
  async fills(width, height) {
    const geometry = await this.desktop.run("xdotool", ["getwindowgeometry", await this.windowId()]);
    const [pageWidth, pageHeight] = await this.evaluate(() => [innerWidth, innerHeight]);
    const bar = height - pageHeight;
    return geometry.includes(`Geometry: ${width}x${height}\n`) && pageWidth === width && bar > 0 && bar < 40;
  }

  /** Changes the desktop's theme, which the open page follows. @param {import("./desktop.mjs").Theme} theme */
  async setTheme(theme) {
    this.desktop.setTheme(theme);
    await until(`the ${theme} theme`, () =>
      this.evaluate((theme) => matchMedia(`(prefers-color-scheme: ${theme})`).matches, theme),
    );
  }

  /** Puts the window in front, as a window manager would. */
  async focusWindow() {
    await this.desktop.run("xdotool", ["windowfocus", await this.windowId()]);
    await until("the window to gain focus", () => this.evaluate(() => document.hasFocus()));
  }

  /** Gives the focus to no window. */
  async blurWindow() {
    await this.desktop.run("xdotool", ["windowfocus", "0"]);
    await until("the window to lose focus", () => this.evaluate(() => !document.hasFocus()));
  }

  /** The window's X id. */
  windowId() {
    const search = ["search", "--all", "--onlyvisible", "--pid", `${this.session.pid}`, "--name", "^Wicket$"];
    return until("the window to show", async () => (await this.desktop.run("xdotool", search).catch(() => "")).trim());
  }

  /** Answers the system's dialog for opening or saving a file, or choosing a folder. @param {string} path */
  async pickFile(path) {
    await answerPicker(this.desktop, this.session.pid, path);
    await this.focusWindow();
  }

  /** Saves NAME.png, and returns its path. @param {string} name */
  async screenshot(name) {
    // Without this pause the picture can show an earlier frame.
    await this.evaluate(async () => {
      await document.fonts.ready;
      const ending = document.getAnimations().filter((each) => each.effect?.getComputedTiming().endTime !== Infinity);
      await Promise.allSettled(ending.map((each) => each.finished));
      await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(() => setTimeout(done, 100))));
    });
    const path = join(this.screenshots, `${name.replace(/[^\w.-]+/g, "-")}.png`);
    mkdirSync(this.screenshots, { recursive: true });
    writeFileSync(path, await this.desktop.picture(await this.windowId()));
    return path;
  }

  /** Fails if axe-core finds anything serious or critical in what shows now, in either theme. @param {string} name */
  async audit(name) {
    const isDark = await this.evaluate(() => matchMedia("(prefers-color-scheme: dark)").matches);
    await this.#assertAccessible(name);
    await this.setTheme(isDark ? "light" : "dark");
    await this.#assertAccessible(`${name}, in the ${isDark ? "light" : "dark"} theme`, COLOUR_RULES);
    await this.setTheme(isDark ? "dark" : "light");
  }

  /** The same for a lesser screen, which CI has no time for. @param {string} name */
  async auditInLongRun(name) {
    if (process.env.WICKET_LONG) await this.audit(name);
  }

  /** A page that changes under axe can give a false finding, so only one that lasts counts. @param {string} name @param {string[]} [rules] */
  async #assertAccessible(name, rules) {
    let faults = [""];
    await until(
      () => `axe-core to pass ${name}:\n${faults.join("\n")}\n`,
      async () => {
        faults = await seriousFaults(this, rules);
        return faults.length === 0;
      },
    );
  }

  #loaded() {
    return until("the page to load", () =>
      this.evaluate((origin) => location.origin === origin && document.readyState === "complete", this.origin),
    );
  }

  /** Links the debug binaries aside, so that a build during the test cannot replace them. */
  #pinBuild() {
    this.#pinned = mkdtempSync(join(TARGET, "window-test-"));
    for (const name of this.programs) linkSync(join(TARGET, "debug", name), join(this.#pinned, name));
    return join(this.#pinned, this.programs[0]);
  }
}
