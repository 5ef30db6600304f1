// Runs the tool "big" in a fresh window, and measures what it takes to show its result.

import assert from "node:assert/strict";
import { settle, using } from "./contender.mjs";
import { timeToPaint } from "./paint.mjs";
import { memoryMib } from "./processes.mjs";

const TOOLS = 2000;

/** Runs in the page. */
function showsFirstLine() {
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  for (let text = texts.nextNode(); text; text = texts.nextNode()) {
    const at = text.substringData(0, 200).indexOf("Line 0000000");
    if (at < 0) continue;
    const range = new Range();
    range.setStart(text, at);
    range.setEnd(text, at + 1);
    const { top, bottom } = range.getBoundingClientRect();
    if (top > 0 && bottom < innerHeight) return true;
  }
  return false;
}

/**
 * @param {typeof import("./wicket.mjs").Wicket | typeof import("./inspector.mjs").Inspector} Kind
 * @param {"text" | "json"} kind @param {number} megabytes
 */
export function showResult(Kind, kind, megabytes) {
  return using(Kind, { tools: TOOLS, big: [kind, megabytes] }, async (contender) => {
    await contender.start();
    const run = await contender.openBig(TOOLS);
    await run.waitFor();
    await settle();
    const ms = await timeToPaint(contender, "mouseup", () => run.click(), showsFirstLine);
    await settle();
    const mib = memoryMib(contender.processes());
    assert.ok(await contender.evaluate(showsFirstLine), "The result did not stay on the screen.");
    await contender.screenshot(`bench-${kind}-${Kind.name}`);
    return { ms, mib };
  });
}
