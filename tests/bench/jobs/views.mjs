// Opening and sorting a table of 100,000 rows, and opening the difference of a 10,000-line file.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { button } from "../../window/steps.mjs";
import { settle, using } from "../contender.mjs";
import { alone, inTurns, median } from "../figures.mjs";
import { timeToPaint, withLongestStall } from "../paint.mjs";
import { Wicket } from "../wicket.mjs";

const ROUNDS = 3;
const LINES = 10_000;
/** A page that draws nothing for longer than this has stalled. */
const STALL_MS = 250;

function openTable() {
  return using(Wicket, { big: ["json", 10] }, async (wicket) => {
    await wicket.start();
    await (await wicket.openBig(2)).click();
    const tab = wicket.page.byRole("tab", "Table");
    await tab.waitFor();
    await settle();
    // A tab is chosen as the button goes down.
    const [open, stall] = await withLongestStall(wicket, () =>
      timeToPaint(
        wicket,
        "mousedown",
        () => tab.click(),
        () => document.querySelector("td")?.closest("table")?.textContent?.includes("Line 0000000") === true,
      ),
    );
    const heading = button(wicket.page, "title");
    await heading.click();
    await settle();
    const sort = await timeToPaint(
      wicket,
      "mouseup",
      () => heading.click(),
      () => document.querySelector("tbody td")?.textContent === "Line 0099999",
    );
    await wicket.screenshot("bench-table");
    return { open, stall, sort };
  });
}

/** Every line of the file changes, which is the most that there can be to compare and to mark. */
function openDifference() {
  return using(Wicket, { tools: 3, big: ["edit", 0] }, async (wicket) => {
    const path = join(wicket.desktop.folder("project"), "prices.js");
    const line = (/** @type {unknown} */ _, /** @type {number} */ index) => `const price${index} = net * ${index};\n`;
    writeFileSync(path, Array.from({ length: LINES }, line).join(""));
    await wicket.start();
    await wicket.page.byRole("option", "edit").click();
    const values = { path, old_string: "net", new_string: "gross", expected_replacements: `${LINES}` };
    for (const [name, value] of Object.entries(values)) await wicket.page.byRole("textbox", name).fill(value);
    await settle();
    const [ms, stall] = await withLongestStall(wicket, () =>
      timeToPaint(
        wicket,
        "mouseup",
        () => button(wicket.page, "Run").click(),
        () => document.querySelector("[role=dialog] del mark") !== null,
      ),
    );
    await wicket.screenshot("bench-difference");
    return { ms, stall };
  });
}

export async function* measure() {
  const [tables = []] = await inTurns(ROUNDS, [openTable]);
  yield alone("Open a table of 100,000 rows", "ms", median(tables.map(({ open }) => open)));
  yield alone("The longest frame meanwhile", "ms", median(tables.map(({ stall }) => stall)), STALL_MS);
  yield alone("Sort it by a column of text", "ms", median(tables.map(({ sort }) => sort)), STALL_MS);
  const [dialogs = []] = await inTurns(ROUNDS, [openDifference]);
  yield alone("From Run to a dialog in which 10,000 lines differ", "ms", median(dialogs.map(({ ms }) => ms)));
  yield alone("The longest frame meanwhile", "ms", median(dialogs.map(({ stall }) => stall)), STALL_MS);
}
