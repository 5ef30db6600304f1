// A home that has been in use for some months, at the usual size or at a multiple of it.

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { Provider } from "../../window/provider.mjs";
import { PYTHON } from "../contender.mjs";
import { inTurns, median } from "../figures.mjs";
import { Wicket } from "../wicket.mjs";
import { Inputs, many } from "./inputs.mjs";

const SERVER = join(import.meta.dirname, "server.py");
const SEED = Number(process.env.WICKET_BENCH_SEED ?? 1);
const TOOLS_A_SERVER = 30;
const DAY_MS = 86_400_000;

/** The usual size of each thing. The tools, resources and prompts are those of the server "shop". */
const USUAL = {
  servers: 10,
  tools: 100,
  resources: 200,
  prompts: 20,
  secrets: 3,
  rules: 50,
  destinations: 50,
  projects: 5,
  sessions: 300,
  calls: 10_000,
  chats: 100,
  messages: 100,
  files: 2000,
  changedFiles: 200,
  records: 400,
  logLines: 200,
  checks: 20,
};

/** @typedef {{ ms: number, cpuMs: number }} Cost */

/** @param {number} rounds @param {() => Promise<Cost>} measure @returns {Promise<Cost>} */
export async function medianCost(rounds, measure) {
  const [costs] = await inTurns(rounds, [measure]);
  return { ms: median(costs.map(({ ms }) => ms)), cpuMs: median(costs.map(({ cpuMs }) => cpuMs)) };
}

/** @param {string} text */
const said = (text) => ({ content: [{ type: "text", text }] });

/** @param {string} name @param {boolean} readOnlyHint @param {Record<string, string>} types */
function tool(name, readOnlyHint, types = {}) {
  const properties = Object.fromEntries(Object.entries(types).map(([key, type]) => [key, { type }]));
  const annotations = { readOnlyHint, destructiveHint: false, openWorldHint: name === "send_mail" };
  return { name, description: name, inputSchema: { type: "object", properties }, annotations };
}

const OWN_TOOLS = [
  tool("ping", true),
  tool("report", true),
  tool("chatter", true),
  tool("validate", true, { records: "array" }),
  tool("send_mail", false, { to: "string", body: "string" }),
  tool("write_file", false, { path: "string", content: "string" }),
  tool("append_to_all", false, { path: "string", text: "string" }),
];

export class Home extends Wicket {
  inputs = new Inputs(SEED);
  size = USUAL;
  provider = new Provider();
  project = this.desktop.folder("shop");
  /** A destination that is remembered. */
  known = this.inputs.address(0);

  /** Writes a file below the desktop's folder, and returns its path. @param {string} name @param {unknown} content */
  write(name, content) {
    const path = join(this.desktop.root, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, typeof content === "string" ? content : JSON.stringify(content));
    return path;
  }

  /**
   * Runs a command in the project, and returns its cost and its output. Since it has no display,
   * `wicket connect` accepts no app, and later commands need no confirmation.
   * @param {string[]} args @param {string} [input] The file that it reads.
   */
  async time(args, input = "/dev/null") {
    const [output, times] = ["output", "times"].map((name) => join(this.desktop.root, name));
    const script = `cd "$FOLDER"; TIMEFORMAT="%R %U %S"; { time "$@" <"$INPUT" >"$OUTPUT" 2>&1; } 2>"$TIMES"`;
    const env = { ...this.env, DISPLAY: undefined, FOLDER: this.project, INPUT: input, OUTPUT: output, TIMES: times };
    await this.desktop.run("bash", ["-c", script, "bash", this.command, ...args], env).catch(() => {
      throw new Error(`wicket ${args.join(" ").slice(0, 200)} failed: ${readFileSync(output, "utf8").slice(-1000)}`);
    });
    const [wall, user, system] = readFileSync(times, "utf8").split(" ").map(Number);
    return { ms: 1000 * wall, cpuMs: 1000 * (user + system), output: readFileSync(output, "utf8") };
  }

  /** The entry of a new server with a made-up catalog. @param {string} name @param {object} [replies] */
  entry(name, replies) {
    const capabilities = replies ? { tools: {}, resources: {}, prompts: {} } : { tools: {} };
    const all = {
      initialize: { protocolVersion: "2025-11-25", capabilities, serverInfo: { name, version: "1" } },
      "tools-list": { tools: many(TOOLS_A_SERVER, this.inputs.tool) },
      "tools-call": said("Done."),
      ...replies,
    };
    for (const [file, reply] of Object.entries(all)) this.write(`replies/${name}/${file}`, reply);
    return { command: PYTHON, args: ["-I", "-S", SERVER, join(this.desktop.root, "replies", name)] };
  }

  /** @param {string} prefix */
  entries(prefix) {
    const names = many(this.size.servers, (number) => `${prefix}-${this.inputs.noun()}-${number}`);
    return Object.fromEntries(names.map((name) => [name, this.entry(name)]));
  }

  /** @param {number} scale */
  async fill(scale) {
    this.size = /** @type {typeof USUAL} */ (
      Object.fromEntries(Object.entries(USUAL).map(([thing, count]) => [thing, count * scale]))
    );
    const { inputs, size } = this;
    for (let file = 0; file < size.files; file++) {
      const part = file < size.changedFiles ? "src" : `lib/${Math.floor(file / 500)}`;
      this.write(
        `shop/${part}/${Math.floor(file / 12)}/${inputs.noun()}-${file}.js`,
        inputs.code(1 + inputs.below(30)),
      );
    }
    await this.#addServers();
    await this.#addSafeguards();
    await this.#addHistory();
  }

  async #addServers() {
    const { inputs, size } = this;
    const records = many(size.records, inputs.record);
    const text = inputs.prose(3 * size.records);
    const shop = this.entry("shop", {
      "tools-list": { tools: [...OWN_TOOLS, ...many(size.tools, inputs.tool)] },
      "resources-list": {
        resources: [{ uri: "docs://guide", name: "guide" }, ...many(size.resources, inputs.resource)],
      },
      "resources-templates-list": { resourceTemplates: [] },
      "resources-read": { contents: [{ uri: "docs://guide", text }] },
      "prompts-list": { prompts: [{ name: "brief" }, ...many(size.prompts, inputs.prompt)] },
      "prompts-get": { messages: [{ role: "user", content: { type: "text", text } }] },
      report: said(JSON.stringify(records)),
      log: `${many(size.logLines, inputs.sentence).join("\n")}\nThe last line\n`,
    });
    await this.configure(this.entries("team"));
    await this.cli("add", "shop", "--root", this.project, "--unconfined", "--", shop.command, ...shop.args);
    await this.cli("tools");
    for (let number = 0; number < size.secrets; number++) {
      const value = `${inputs.name(number)}-${inputs.below(1e9)}`;
      await this.time(["secret", "set", `TOKEN_${number}`], this.write("secret", value));
    }
  }

  async #addSafeguards() {
    const { inputs, size } = this;
    await this.cli("rule", "allow", "shop", "--routine", "--project", this.project);
    await this.cli("rule", "allow", "shop/ping");
    const folders = many(size.projects, (number) => this.desktop.folder(`code/${inputs.noun()}-${number}`));
    for (const folder of folders) await this.cli("project", "add", folder);
    const servers = Object.keys(JSON.parse(await this.cli("export")).mcpServers);
    this.#copy("rules", size.rules, (number) => ({
      // An allow rule is bound to its server's command, so those are all for the same server.
      ...(number % 2
        ? { effect: "allow" }
        : { effect: inputs.pick(["ask", "deny"]), server: number % 20 ? inputs.pick(servers) : "*" }),
      tool: inputs.name(number),
      conditions: JSON.stringify([
        { kind: "project", folder: inputs.pick(folders) },
        { kind: "equals", key: inputs.noun(), value: JSON.stringify(inputs.noun()) },
      ]),
    }));
    await this.cli("destination", "add", "shop", this.known);
    this.#copy("destinations", size.destinations, (number) => ({ value: inputs.address(number + 1) }));
  }

  async #addHistory() {
    const { inputs, size } = this;
    const when = (/** @type {number} */ share) => Math.round(Date.now() - DAY_MS * (1 + 25 * (1 - share)));
    await this.cli("call", "shop", "ping");
    this.#copy("sessions", size.sessions, (number) => {
      const started_at = when(number / size.sessions);
      return { kind: "app", key: `${number}`, name: "agent", process: null, started_at, ended_at: started_at + 60_000 };
    });
    this.#copy("calls", size.calls, (number) => ({
      tool: inputs.name(inputs.below(10)),
      session: 2 + Math.floor((number / size.calls) * size.sessions),
      started_at: when(number / size.calls),
      arguments: JSON.stringify(inputs.record(number)),
      result: JSON.stringify(said(inputs.prose(1 + inputs.below(12)))),
    }));

    await (await this.provider.listen()).addTo(this);
    this.provider.script.push(["ANSWER"]);
    await this.cli("chat", "QUESTION");
    this.#copy("chats", size.chats, (number) => {
      const title = inputs.sentence();
      return { title, folded: title.toLowerCase(), updated_at: when(number / size.chats) };
    });
    // The first chat is the long one, and each of the others has ten messages.
    const pair = [1, 2].map((id) => this.sql(`SELECT entry FROM messages WHERE id = ${id}`).entry);
    this.#copy("messages", size.messages + 10 * size.chats, (number) => {
      const text = number % 2 ? `${inputs.prose(5)}\n\n\`\`\`js\n${inputs.code(1)}\`\`\`` : inputs.prose(2);
      return {
        chat: number < size.messages ? 1 : 2 + Math.floor((number - size.messages) / 10),
        entry: pair[number % 2].replace(/"(QUESTION|ANSWER)"/g, () => JSON.stringify(text)),
        folded: text.toLowerCase(),
      };
    });
  }

  /**
   * Adds copies of a table's last row, each with its own values in some columns.
   * @param {string} table @param {number} count @param {(number: number) => Record<string, any>} vary
   */
  #copy(table, count, vary) {
    const store = new DatabaseSync(join(this.home, "wicket.sqlite"));
    const { id: _, ...last } = store.prepare(`SELECT * FROM ${table} ORDER BY 1 DESC`).get() ?? {};
    const columns = Object.keys(last);
    const insert = store.prepare(`INSERT INTO ${table} (${columns}) VALUES (${columns.map((name) => `:${name}`)})`);
    store.exec("BEGIN");
    for (let number = 0; number < count; number++) insert.run({ ...last, ...vary(number) });
    store.exec("COMMIT");
    store.close();
  }
}
