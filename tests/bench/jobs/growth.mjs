// What ten times the tools, the history or the result costs.

import assert from "node:assert/strict";
import { serverName, using } from "../contender.mjs";
import { compared, inTurns, timed } from "../figures.mjs";
import { showResult } from "../showing.mjs";
import { Wicket } from "../wicket.mjs";

const ROUNDS = 3;

/** A server's first listing, which is also pinned and stored. @param {number} tools */
const listTools = (tools) =>
  using(Wicket, { tools }, (wicket) =>
    timed(async () => {
      const count = ["-c", `"$0" tools ${serverName(0)} | grep -c read-only`, wicket.command];
      assert.equal(Number(await wicket.desktop.run("sh", count, wicket.env)), tools);
    }),
  );

/** A search that must read every row, since only the oldest matches. @param {number} calls */
const searchHistory = (calls) =>
  using(Wicket, {}, async (wicket) => {
    await wicket.echo("hi");
    wicket.multiply("calls", calls);
    wicket.sql(`UPDATE calls SET arguments = '{"message":"needle"}' WHERE id = 1`);
    return timed(async () => assert.equal(JSON.parse(await wicket.cli("activity", "needle", "--json")).length, 1));
  });

/** @param {number} megabytes */
const showJson = async (megabytes) => (await showResult(Wicket, "json", megabytes)).ms;

export async function* measure() {
  for (const [work, smaller, time, size] of [
    ["List 10,000 tools", "1,000", listTools, 1000],
    ["Search 100,000 recorded calls", "10,000", searchHistory, 10_000],
    ["Show 10 MB of structured JSON", "1 MB", showJson, 1],
  ]) {
    const [large, small] = await inTurns(ROUNDS, [() => time(10 * size), () => time(size)]);
    yield compared(work, "ms", large, [smaller, small], 12);
  }
}
