// Wicket as a contender.

import { writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { button, serverItem } from "../window/steps.mjs";
import { Contender, serverName } from "./contender.mjs";

const DESKTOP = resolve(process.env.WICKET_DESKTOP ?? "");
export const BINARIES = dirname(DESKTOP);

export class Wicket extends Contender {
  binary = DESKTOP;
  command = join(BINARIES, "wicket");

  /** @param {object} mcpServers */
  async configure(mcpServers) {
    writeFileSync(join(this.home, "mcp.json"), JSON.stringify({ mcpServers }));
    for (const name of Object.keys(mcpServers)) await this.cli("trust", name, "--yes");
  }

  /** Opens it as a person would, with no driver. @param {...string} flags */
  launch(...flags) {
    this.spawn(this.binary, flags);
  }

  /** Opens the tool "big" beside the list of all, and returns the button that runs it. @param {number} tools */
  async openBig(tools) {
    await serverItem(this, serverName(0), `Ready, ${tools.toLocaleString("en")} tools`).waitFor();
    await this.page.byRole("option", "big").click();
    return button(this.page, "Run");
  }

  /** Calls echo from the command line, and returns what was printed. @param {string} message */
  echo(message) {
    return this.cli("call", serverName(0), "echo", `message=${message}`);
  }

  /** No command accepts an app, since an app could run it. @param {string} name */
  acceptApp(name) {
    this.sql(`INSERT INTO apps (name, sees_all, search) VALUES ('${name}', 1, 0)`);
  }

  /** The command line of an app's gateway. @param {string} app */
  gateway(app) {
    return [this.command, "gateway", "--app", app];
  }

  /** Runs one statement on its store, and returns the first row. @param {string} statement */
  sql(statement) {
    const store = new DatabaseSync(join(this.home, "wicket.sqlite"));
    try {
      store.exec("PRAGMA busy_timeout = 30000");
      return store.prepare(statement).get();
    } finally {
      store.close();
    }
  }

  /** Repeats a table's rows until it has `total`, which must be a multiple. @param {string} table @param {number} total */
  multiply(table, total) {
    const { columns } = this.sql(
      `SELECT group_concat(name) AS columns FROM pragma_table_info('${table}') WHERE NOT pk`,
    );
    const { rows } = this.sql(`SELECT count(*) AS rows FROM ${table}`);
    this.sql(`WITH RECURSIVE copies (copy) AS (SELECT 2 UNION ALL SELECT copy + 1 FROM copies WHERE copy < ${total / rows})
      INSERT INTO ${table} (${columns}) SELECT ${columns} FROM copies, ${table} ORDER BY copy, id`);
  }
}
