// Large results can be used whole, though the page gets only the rows in view, and they do not fill its memory.

import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { until, windowTest } from "./harness/index.mjs";
import { button, outcome, runTool, script } from "./steps.mjs";

const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";
const records = Array.from({ length: 60_000 }, (_, index) => `{"title":"Record ${index}.","id":9007199254740993}`);
const RECORDS = `{"records":[${records}]}`;
const SKIPPED = RECORDS.length - 1000;
const lines = Array.from({ length: 100_000 }, (_, index) => `Line ${index} of many.`);
const MIXED = [
  { type: "image", mimeType: "image/png", data: PIXEL },
  { type: "resource_link", name: "Shop", uri: "https://bücher.example/a?b" },
  { type: "text", text: "<img src=x> fdp.\u202eexe" },
  { type: "text", text: lines.join("\n") },
];

const SERVER = `
import { createInterface } from "node:readline";
const RECORDS = ${JSON.stringify(RECORDS)};
const MIXED = ${JSON.stringify(MIXED)};
const tools = ["blocks", "rows", "records", "mixed"].map((name) => ({ name, inputSchema: {}, annotations: { readOnlyHint: true } }));
// A view would be given the result decoded, so this one must not open.
tools[1]._meta = { ui: { resourceUri: "ui://huge/rows" } };
const many = (item, count) => "[" + (item + ",").repeat(count) + item + "]";
const results = {
  initialize: () => '{"protocolVersion":"2025-11-25","capabilities":{"tools":{}}}',
  "tools/list": () => JSON.stringify({ tools }),
  blocks: () => '{"content":' + many('{"type":"text","text":""}', 1e6) + "}",
  records: () => '{"content":[],"structuredContent":' + RECORDS + "}",
  mixed: () => JSON.stringify({ content: MIXED }),
  rows: () => '{"content":[],"structuredContent":{"rows":' + many("[[{}]]", 3e6) + "}}",
};
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const result = results[params?.name ?? method]?.() ?? "{}";
  if (id !== undefined) console.log('{"jsonrpc":"2.0","id":' + id + ',"result":' + result + "}");
}`;

/** The most memory that the page's process has held, in MiB. */
function peakOfPage(app) {
  const { pid } = app.desktop.processes().find(({ command }) => command.includes("WebKitWebProcess"));
  return Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]) / 1024;
}

const prepare = (app) => app.cli("add", "huge", "--", process.execPath, script(app, SERVER));

/** Waits until the current match of a search is in view, in a row with this text. */
function matchIn(scope, text) {
  const inView = (mark) => {
    const { x, y, width, height } = mark.getBoundingClientRect();
    return (
      document.elementFromPoint(x + width / 2, y + height / 2) === mark && mark.closest(".virtual-row").textContent
    );
  };
  return until(`a match in ${text}`, async () => text.test(await scope.byCss("mark[aria-current]").evaluate(inView)));
}

async function saved(app, saveButton, name) {
  const file = join(app.desktop.folder("saved"), name);
  await saveButton.click();
  await app.pickFile(file);
  return () => (existsSync(file) ? readFileSync(file) : Buffer.alloc(0));
}

windowTest(
  "all of a large result can be reached, folded, searched, copied and saved, also from Activity",
  async (app) => {
    const result = outcome(app);
    const find = result.byRole("textbox", "Find in the result");
    await runTool(app, "records");
    const tree = result.byRole("tree", "Structured result");
    await result.byText("Part 1 of 3").waitFor();
    await tree.press("End");
    await tree.having(/"Record 59999\.", ?"id": 9007199254740993/).waitFor();
    await tree.press("Home");
    await tree.having(/"Record 0\."/).waitFor();
    await tree.press("ArrowDown", "Enter");
    await tree.having(/60,000 items/).waitFor();

    await button(result, "Find").click();
    await find.type("record 4321");
    await result.byText("1 of 11").waitFor();
    await matchIn(tree, /Record 4321\./);
    await button(result, "Previous match").click();
    await result.byText("11 of 11").waitFor();
    await matchIn(tree, /Record 43219\./);
    await app.screenshot("a match in a large tree");
    await button(result, "Copy").click();
    // The harness reads at most a megabyte of a program's output.
    const endOfClipboard = () =>
      app.desktop.run("sh", ["-c", `xclip -out -selection clipboard | tail -c +${SKIPPED + 1}`]);
    await until("the records on the clipboard", async () => (await endOfClipboard()) === RECORDS.slice(SKIPPED));
    const json = await saved(app, button(result, "Save"), "records.json");
    await until("the saved records", () => json().toString() === RECORDS);

    await runTool(app, "mixed");
    await result.having(/<img src=x> fdp\.\\u\{202e\}exe/).waitFor();
    assert.equal(await result.byCss("img").attribute("src"), `data:image/png;base64,${PIXEL}`);
    await app.screenshot("the blocks of a large result");
    await button(result, "Open in browser").click();
    await until("the link", () => app.desktop.openedLinks()[0] === "https://xn--bcher-kva.example/a?b");
    const image = await saved(app, button(result, "Save image"), "pixel.png");
    await until("the saved image", () => image().toString("base64") === PIXEL);

    await button(app.page, "Activity").click();
    await app.page.byRole("option", /^mixed /).click();
    await button(result, "Find").click();
    await find.type("line 99999 ");
    await matchIn(result, /Line 99999 of many/);
    await result.byRole("tab", "Raw").click();
    await result.byRole("tree", "Raw result").waitFor();
    await matchIn(result, /Line 99999 of many/);
  },
  { prepare },
);

windowTest(
  "a structure of millions of values is shown as text, and millions of blocks fail their call",
  async (app) => {
    const before = peakOfPage(app);
    await runTool(app, "rows");
    await outcome(app)
      .having(/"rows"/)
      .waitFor();
    assert.doesNotMatch(await outcome(app).evaluate((element) => element.textContent), /view/i);
    await app.screenshot("huge-structure");
    const grown = peakOfPage(app) - before;
    assert.ok(grown < 512, `The page grew by ${grown} MiB.`);

    await runTool(app, "blocks");
    await outcome(app)
      .having(/250,000 values/)
      .waitFor();
  },
  { prepare },
);
