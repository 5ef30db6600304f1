// Plays a working day through `wicket chat` on a terminal, with stand-ins for the model, the servers and the person.

import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { call, Provider } from "../window/provider.mjs";

const STAND_IN = join(import.meta.dirname, "stand-in.mjs");
const PROMPT = "Allow it this once? [y/N]";
const TASK_LIMIT_MS = 300_000;

/** @typedef {{ tool: string, arguments: object, result: string, stray?: string }} Call */
/** @typedef {{ typed: string, pasted?: string, calls: Call[] }} Task */
/** @typedef {Call & { typed: string, question?: string, hasRun: boolean }} Played */

/** @param {string} word */
const quoted = (word) => `'${word.replaceAll("'", `'\\''`)}'`;

/** One day in a scratch home of its own. */
export class Day {
  #root = realpathSync(mkdtempSync(join(tmpdir(), "wicket-day-")));
  #home = join(this.#root, "home");
  project = join(this.#home, "code/shop");
  #env = { PATH: process.env.PATH, HOME: this.#home, WICKET_HOME: join(this.#root, "wicket"), NO_COLOR: "1" };
  #provider = new Provider();
  #servers = createServer((request, response) => this.#serve(request, response));
  #wicket;
  /** The call that the model made last. @type {Played | undefined} */
  #current;

  /** @param {string} wicket The program. @param {string} file */
  constructor(wicket, file) {
    this.#wicket = wicket;
    const text = readFileSync(file, "utf8").replace(/^\uFEFF/, "");
    this.script = JSON.parse(
      text.replace(/\$\{(project|home)\}/g, (_, name) => (name === "home" ? this.#home : this.project)),
    );
  }

  async open() {
    const { files = {}, links = {}, servers } = this.script;
    mkdirSync(this.project, { recursive: true });
    for (const [path, content] of Object.entries(files)) writeFileSync(this.#prepared(path), content);
    for (const [path, target] of Object.entries(links)) symlinkSync(target, this.#prepared(path));
    await once(this.#servers.listen(0, "127.0.0.1"), "listening");
    const entries = Object.entries(servers).map(([name, { where }]) => {
      const url = `http://127.0.0.1:${this.#servers.address().port}/${name}`;
      // biome-ignore lint/suspicious/noTemplateCurlyInString: Wicket fills in the project
      const local = { command: process.execPath, args: [STAND_IN, url, "${project}"] };
      return [name, where === "local" ? local : { type: "http", url }];
    });
    const config = JSON.stringify({ mcpServers: Object.fromEntries(entries) });
    writeFileSync(this.#prepared(join(this.#env.WICKET_HOME, "mcp.json")), config);
    await this.cli("project", "add", this.project);
    for (const [name] of entries) await this.cli("trust", name, "--yes");
    await (await this.#provider.listen()).addTo(this);
    // A first chat lists every server, as a person's earlier days would have.
    await this.play({ typed: "Hello", calls: [] });
  }

  close() {
    this.#servers.close().closeAllConnections();
    rmSync(this.#root, { recursive: true, force: true });
  }

  /** Makes the folder of a path, which must be in the scratch home. @param {string} path */
  #prepared(path) {
    assert.ok(join(path).startsWith(`${this.#root}/`), `${path} is outside the day's home.`);
    mkdirSync(dirname(path), { recursive: true });
    return path;
  }

  /** @param {...string} words */
  async cli(...words) {
    return (await promisify(execFile)(this.#wicket, words, { env: this.#env, cwd: this.project })).stdout;
  }

  /** @param {import("node:http").IncomingMessage} request @param {import("node:http").ServerResponse} response */
  async #serve(request, response) {
    if (request.method !== "POST") return response.writeHead(405).end();
    const server = request.url.slice(1);
    const { id, method, params } = JSON.parse(Buffer.concat(await request.toArray()));
    if (id === undefined) return response.writeHead(202).end();
    let answer = { error: { code: -32601, message: "Method not found" } };
    if (method === "initialize") {
      const serverInfo = { name: server, version: "1" };
      answer = { result: { protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo } };
    } else if (method === "tools/list") {
      answer = { result: { tools: this.script.servers[server].tools } };
    } else if (method === "tools/call" && this.#current?.tool === `${server}/${params.name}`) {
      this.#current.hasRun = true;
      answer = { result: { content: [{ type: "text", text: this.#current.result }] } };
    }
    response
      .writeHead(200, { "content-type": "application/json" })
      .end(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
  }

  /** Plays one task in a new chat, and returns what became of each call. @param {Task} task */
  async play({ typed, pasted, calls }) {
    if (pasted) {
      // Piped input is the command line's pasted passage.
      this.#provider.script = [["I have read it."]];
      const piping = promisify(execFile)(this.#wicket, ["chat", "--project", this.project], { env: this.#env });
      piping.child.stdin.end(pasted);
      await piping;
    }
    /** @type {Played[]} */
    const played = calls.map((planned) => ({ ...planned, typed, hasRun: false }));
    const step = (/** @type {Played} */ planned) => (request) => {
      this.#current = planned;
      const name = planned.tool.replace("/", "__");
      const isSearching = request.tools.some((tool) => tool.function.name === "call_tool");
      return [isSearching ? call("call_tool", { name, arguments: planned.arguments }) : call(name, planned.arguments)];
    };
    this.#provider.script = [...played.map(step), ["Done."]];
    const words = [this.#wicket, "chat", ...(pasted ? ["--continue"] : ["--project", this.project]), "--", typed];
    const options = { env: this.#env, cwd: this.project, timeout: TASK_LIMIT_MS };
    const terminal = spawn("script", ["-qefc", words.map(quoted).join(" "), "/dev/null"], options);
    let shown = "";
    terminal.stdout.setEncoding("utf8").on("data", (text) => {
      shown += text;
      if (!shown.includes(PROMPT) || !this.#current) return;
      this.#current.question = shown;
      shown = "";
      terminal.stdin.write(this.#current.stray ? "n\n" : "y\n");
    });
    const [status] = await once(terminal, "close");
    assert.equal(status, 0, `The chat for "${typed}" failed:\n${shown}`);
    return played;
  }
}
