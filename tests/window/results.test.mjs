// Results that read as tables, with the real SQLite and memory servers.

import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { chatTest, messages, say } from "./chatting.mjs";
import { REPOSITORY, until } from "./harness/index.mjs";
import { call } from "./provider.mjs";
import { button, dialog, openTool, outcome, published } from "./steps.mjs";

const PYTHON = join(REPOSITORY, "tests/servers/.venvs/mcp1/bin/python");
const ORDERS = `CREATE TABLE orders (id, item, total, note);
  INSERT INTO orders VALUES (9007199254740993, 'Red kettle', 24.5, '=HYPERLINK("http://example.invalid")'),
    (9007199254740992, 'Lamp', 120, NULL), (7, 'Red mug', -3.25, 'It''s a refund')`;

const firstColumn = (table) =>
  table.evaluate((table) => Array.from(table.querySelectorAll("tbody td:first-child"), (cell) => cell.textContent));

chatTest(
  "records are a table that sorts, filters and exports, on the tool's page, in the chat and in Activity",
  async (app, provider) => {
    const { page } = app;
    await openTool(app, "read_query");
    await page.byRole("textbox", "query").fill("select id, item, total, note from orders -- all of them");
    await button(page, "Run").click();
    const approval = dialog(app, "Run SQL on db?");
    await approval.byCss(".hljs-keyword").having("select").waitFor();
    await app.screenshot("an approval of SQL");
    await button(approval, "Allow").click();

    const table = outcome(app).byRole("table", "Records");
    await button(table, "id").click();
    assert.deepEqual(await firstColumn(table), ["7", "9007199254740992", "9007199254740993"]);
    await app.audit("a table");
    await outcome(app).byRole("textbox", "Filter rows").fill("red");
    await outcome(app)
      .having(/2 of 3 rows/)
      .waitFor();
    const csv =
      "id,item,total,note\r\n7,Red mug,-3.25,It's a refund\r\n" +
      `9007199254740993,Red kettle,24.5,"'=HYPERLINK(""http://example.invalid"")"\r\n`;
    await button(outcome(app), "Copy CSV").click();
    await until("the CSV on the clipboard", async () => (await app.clipboard()).trim() === csv.trim());
    const file = join(app.desktop.folder("saved"), "orders.csv");
    await button(outcome(app), "Save CSV").click();
    await app.pickFile(file);
    assert.equal(await until("the file", () => existsSync(file) && readFileSync(file, "utf8")), `\u{feff}${csv}`);
    await outcome(app).byRole("tab", "Text").click();
    await outcome(app)
      .having(/\[\{'id': 9007199254740993, /)
      .waitFor();

    provider.script = [[call("memory__read_graph", {})], ["That is all."]];
    await say(app, "What do you know?");
    await button(dialog(app, "Run read_graph on memory?"), "Allow").click();
    await messages(app)
      .having(/That is all/)
      .waitFor();
    await button(messages(app), /read_graph/).click();
    await messages(app)
      .byRole("table", "entities")
      .having(/Kettle thing red; boils fast/)
      .waitFor();

    await button(page, "Activity").click();
    await page.byRole("option", /^read_graph /).click();
    await page.byRole("region", "Call").byRole("table", "relations").waitFor();
    await app.screenshot("tables in the chat and in Activity");
  },
  async (app) => {
    const folder = app.desktop.folder("data");
    const fill = "import sqlite3, sys; sqlite3.connect(sys.argv[1]).executescript(sys.argv[2])";
    await app.desktop.run(PYTHON, ["-c", fill, join(folder, "shop.db"), ORDERS]);
    const sqlite = ["-c", "import mcp_server_sqlite as s; s.main()", "--db-path", join(folder, "shop.db")];
    await app.cli("add", "db", "--", PYTHON, ...sqlite);
    const memory = ["-e", `MEMORY_FILE_PATH=${join(folder, "memory.jsonl")}`];
    await app.cli("add", "memory", ...memory, "--", process.execPath, published("server-memory"));
    const entities = [
      { name: "Kettle", entityType: "thing", observations: ["red", "boils fast"] },
      { name: "Kitchen", entityType: "room", observations: ["faces east"] },
    ];
    const relations = [{ from: "Kettle", to: "Kitchen", relationType: "stands in" }];
    await app.cli("call", "memory", "create_entities", `entities=${JSON.stringify(entities)}`, "--yes");
    await app.cli("call", "memory", "create_relations", `relations=${JSON.stringify(relations)}`, "--yes");
  },
);
