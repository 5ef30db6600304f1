// The reader's terminal: it runs one command at a time on a pseudo-terminal, and remembers the working folder.

import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { until } from "../window/harness/index.mjs";

export class Terminal {
  #app;
  /** @type {import("../window/harness/desktop.mjs").Daemon | undefined} */
  #running;

  /** @param {import("../window/harness/app.mjs").App} app */
  constructor(app) {
    this.#app = app;
    this.folder = app.desktop.env.HOME;
  }

  /** What the latest command has left on the screen. A carriage return starts its line again. */
  get screen() {
    const text = stripVTControlCharacters(this.#running?.output ?? "");
    return text.replace(/\r+\n/g, "\n").replace(/^.*\r/gm, "");
  }

  /** Resolves when the command has ended. @param {string} command */
  async run(command) {
    const note = join(this.#app.desktop.root, "working-folder");
    const lines = `stty cols 120 rows 50; cd "$FOLDER"\n${command}\npwd > "$NOTE"`;
    const env = { ...this.#app.env, SHELL: "/bin/bash", TERM: "xterm", FOLDER: this.folder, NOTE: note };
    this.#running = this.#app.desktop.spawn("script", ["--quiet", "--command", lines, "/dev/null"], env);
    let hasEnded = false;
    once(this.#running, "close").then(() => {
      hasEnded = true;
    });
    await until(
      () => `\`${command}\` to end. It has printed:\n${this.screen}`,
      () => hasEnded,
    );
    this.folder = readFileSync(note, "utf8").trimEnd();
  }

  /** Waits for the prompt, and types a line. @param {string} prompt @param {string} line */
  async answer(prompt, line) {
    await until(
      () => `the prompt "${prompt}" after:\n${this.screen}`,
      () => this.screen.trimEnd().endsWith(prompt),
    );
    this.#running?.stdin?.write(`${line}\n`);
  }
}
