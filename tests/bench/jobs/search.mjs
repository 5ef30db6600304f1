// From a key in Ctrl+K to the paint of its hits, among 10,000 tools on 50 servers.

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { until } from "../../window/harness/index.mjs";
import { dialog, serverItem } from "../../window/steps.mjs";
import { settle, using } from "../contender.mjs";
import { alone, median, quantile } from "../figures.mjs";
import { timeToPaint } from "../paint.mjs";
import { Wicket } from "../wicket.mjs";

const SERVERS = 50;
const QUERIES = ["list issue label", "create invoice owner", "archive table label", "delete calendar status"];
/** A quick typist's. */
const KEY_GAP_MS = 100;

/** Runs in the page. The list is busy until it has the hits of the very text that was typed. */
const hasHits = () =>
  document.querySelector(".palette input").value !== globalThis.typedBefore &&
  document.querySelector(".palette-hits").ariaBusy === "false";

/** @param {Wicket} wicket @param {string} query */
async function type(wicket, query) {
  const palette = dialog(wicket, "Search everything");
  await wicket.press("Control+k");
  await palette.byCss("input:focus").waitFor();
  await settle();
  const times = [];
  for (const [index, key] of [...query].entries()) {
    await wicket.evaluate((typedBefore) => void Object.assign(globalThis, { typedBefore }), query.slice(0, index));
    // A space starts no search.
    if (key === " ") await wicket.type(key);
    else times.push(await timeToPaint(wicket, "keydown", () => wicket.type(key), hasHits));
    await sleep(KEY_GAP_MS);
  }
  assert.match(await palette.byRole("option").nth(0).text(), new RegExp(`^${query.replaceAll(" ", "_")}`));
  await wicket.screenshot("bench-search");
  await wicket.press("Escape");
  await palette.waitForGone();
  return times;
}

/** The first Ctrl+K builds the index, which a key that follows at once must wait for. @param {Wicket} wicket */
async function firstKey(wicket) {
  const palette = dialog(wicket, "Search everything");
  await wicket.evaluate(() => void Object.assign(globalThis, { typedBefore: "" }));
  await wicket.press("Control+k");
  await palette.byCss("input:focus").waitFor();
  const ms = await timeToPaint(wicket, "keydown", () => wicket.type("l"), hasHits);
  await wicket.press("Escape");
  await palette.waitForGone();
  return ms;
}

export async function* measure() {
  const [first, ...times] = await using(Wicket, { servers: SERVERS, tools: 200 }, async (wicket) => {
    // A search lists every server once, so that the window finds their tools in the store.
    await wicket.cli("search", "list");
    await wicket.start();
    const listed = serverItem(wicket, "server-\\d+", "Asleep");
    await until("every server to be shown", async () => (await listed.count()) === SERVERS);
    await settle();
    const times = [await firstKey(wicket)];
    for (const query of QUERIES) times.push(...(await type(wicket, query)));
    return times;
  });
  yield alone("Keystroke to paint, 10,000 tools on 50 servers", "ms", median(times), 50);
  yield alone("The same, 95th percentile", "ms", quantile(times, 0.95));
  yield alone("The first key after a start, while the index is built", "ms", first);
}
