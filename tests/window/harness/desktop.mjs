// A private desktop for one test: an X display, a session bus, a theme, a stand-in browser and, if asked, a keyring.

import { execFile, spawn } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { pngOf } from "./picture.mjs";
import { until } from "./wait.mjs";

/** @typedef {"light" | "dark"} Theme */
/** @typedef {import("node:child_process").ChildProcess & { output: string }} Daemon */

// With no service folders, the bus starts nothing of the machine's own, such as a portal or a keyring.
/** @param {string} socket */
const busConfig = (socket) => `<busconfig>
  <type>session</type>
  <listen>unix:path=${socket}</listen>
  <policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy>
</busconfig>`;

/** @param {Daemon} daemon */
export const hasEnded = (daemon) => daemon.exitCode !== null || daemon.signalCode !== null;

export class Desktop {
  root = mkdtempSync(join(tmpdir(), "wicket-window-"));
  /** @type {Record<string, string>} */
  env = {
    PATH: `${this.folder("bin")}:${process.env.PATH}`,
    HOME: this.folder("user"),
    XDG_RUNTIME_DIR: this.folder("run"),
    SHELL: "/bin/sh",
    LANG: "C.UTF-8",
    NO_AT_BRIDGE: "1",
    GSETTINGS_BACKEND: "memory",
    // As on a machine with no GPU, which Xvfb is.
    WEBKIT_DISABLE_DMABUF_RENDERER: "1",
  };
  /** @type {Daemon[]} */
  #daemons = [];
  /** @type {Daemon | undefined} */
  #settings;
  /** @type {Daemon | undefined} */
  #notifications;

  /** @param {{ theme: Theme, keyring: boolean, screen: [number, number] }} options */
  async start({ theme, keyring, screen }) {
    const browser = `#!/bin/sh\nprintf '%s\\n' "$1" >> "$(dirname "$0")/../links"\n`;
    writeFileSync(join(this.root, "bin/xdg-open"), browser, { mode: 0o755 });
    writeFileSync(join(this.root, "links"), "");
    writeFileSync(join(this.root, "bus.conf"), busConfig(join(this.root, "run/bus")));

    const display = ["-displayfd", "1", "-screen", "0", `${screen.join("x")}x24`, "-noreset"];
    const x = this.spawn("Xvfb", [...display, "-fbdir", this.root]);
    const bus = this.spawn("dbus-daemon", ["--config-file=bus.conf", "--nofork", "--print-address"]);
    this.env.DISPLAY = `:${await this.#said(x, /^(\d+)\n/m)}`;
    this.env.DBUS_SESSION_BUS_ADDRESS = await this.#said(bus, /^(unix:.*)\n/m);

    this.setTheme(theme);
    this.#settings = this.spawn("xsettingsd", ["--config", "xsettings"]);
    this.#notifications = this.spawn("dbus-monitor", ["interface=org.freedesktop.Notifications,member=Notify"]);
    await this.#said(this.#settings, /(Took ownership)/);
    await this.#said(this.#notifications, /(NameLost)/);
    if (keyring) await this.#startKeyring();
  }

  /** Makes a folder that is removed with the desktop. @param {string} name */
  folder(name) {
    const path = join(this.root, name);
    mkdirSync(path, { recursive: true, mode: 0o700 });
    return path;
  }

  /**
   * Starts a program that ends with the desktop, or with this process if that is killed.
   * @param {string} program @param {string[]} args @param {Record<string, string | undefined>} [env]
   * @returns {Daemon}
   */
  spawn(program, args, env) {
    const options = { cwd: this.root, env: { ...this.env, ...env } };
    const daemon = Object.assign(spawn("setpriv", ["--pdeathsig", "TERM", program, ...args], options), { output: "" });
    for (const stream of [daemon.stdout, daemon.stderr]) {
      stream.setEncoding("utf8").on("data", (text) => {
        daemon.output += text;
      });
    }
    this.#daemons.push(daemon);
    return daemon;
  }

  /**
   * Runs a program to its end and returns its output. A failure has `code`, `stdout` and `stderr`.
   * @param {string} program @param {string[]} args @param {Record<string, string | undefined>} [env]
   */
  async run(program, args, env) {
    const running = promisify(execFile)(program, args, { cwd: this.root, env: { ...this.env, ...env } });
    running.child.stdin?.end();
    return (await running).stdout;
  }

  /** @param {Theme} theme */
  setTheme(theme) {
    writeFileSync(join(this.root, "xsettings"), `Net/ThemeName "${theme === "dark" ? "Adwaita-dark" : "Adwaita"}"\n`);
    this.#settings?.kill("SIGHUP");
  }

  /**
   * What the screen shows in that window's place, as a PNG.
   * @param {string} id
   * @param {{ left: number, bottom: number, width: number, height: number }} [part] A part of the window, placed by its
   *   distance from the left and bottom edges, which the window shares with its page.
   */
  async picture(id, part) {
    const geometry = await this.run("xdotool", ["getwindowgeometry", id]);
    const [x, y, width, height] = (/(-?\d+),(-?\d+).*?(\d+)x(\d+)/s.exec(geometry) ?? []).slice(1).map(Number);
    const area = part
      ? { ...part, x: x + part.left, y: y + height - part.bottom - part.height }
      : { x, y, width, height };
    return pngOf(readFileSync(join(this.root, "Xvfb_screen0")), area);
  }

  /** The URLs handed to the system browser so far. */
  openedLinks() {
    return readFileSync(join(this.root, "links"), "utf8").split("\n").slice(0, -1);
  }

  /** The notifications sent so far. */
  notifications() {
    const notify = /member=Notify\n.*\n.*\n.*\n +string "(.*)"\n +string "(.*)"\n/g;
    return [...(this.#notifications?.output ?? "").matchAll(notify)].map(([, title, body]) => ({ title, body }));
  }

  /** Everything started on this desktop, however indirectly: they alone have its HOME. */
  processes() {
    return readdirSync("/proc").flatMap((pid) => {
      try {
        if (!readFileSync(`/proc/${pid}/environ`, "utf8").split("\0").includes(`HOME=${this.env.HOME}`)) return [];
        return [{ pid: Number(pid), command: readFileSync(`/proc/${pid}/cmdline`, "utf8").replaceAll("\0", " ") }];
      } catch {
        return []; // Not a process, not ours, or gone.
      }
    });
  }

  async close() {
    // Asked politely, Xvfb takes its socket away.
    for (const daemon of this.#daemons) daemon.kill();
    try {
      await until("the desktop's programs to end", () => this.#daemons.every(hasEnded));
    } finally {
      await until("the last processes to end", () => this.#killRest() === 0);
      rmSync(this.root, { recursive: true, force: true });
    }
  }

  #killRest() {
    const rest = this.processes();
    for (const { pid } of rest) {
      try {
        process.kill(pid, "SIGKILL");
      } catch (error) {
        if (existsSync(`/proc/${pid}`)) throw error;
      }
    }
    return rest.length;
  }

  async #startKeyring() {
    this.spawn("gnome-keyring-daemon", ["--foreground", "--unlock", "--components=secrets"]).stdin?.end("test");
    const ask = ["--print-reply", "--dest=org.freedesktop.secrets", "/org/freedesktop/secrets"];
    const readAlias = [...ask, "org.freedesktop.Secret.Service.ReadAlias", "string:default"];
    await until("the default keyring", async () =>
      (await this.run("dbus-send", readAlias).catch(() => "")).includes("/collection/"),
    );
  }

  /** Waits for a program to print `pattern`, and returns its group. @param {Daemon} daemon @param {RegExp} pattern */
  #said(daemon, pattern) {
    const name = daemon.spawnargs[3];
    return until(`${name} to start`, () => {
      if (hasEnded(daemon)) throw new Error(`${name} ended: ${daemon.output}`);
      return pattern.exec(daemon.output)?.[1];
    });
  }
}
