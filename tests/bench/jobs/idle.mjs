// What an open window with 20 servers costs while nobody uses it.

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { using } from "../contender.mjs";
import { compared, under } from "../figures.mjs";
import { Inspector } from "../inspector.mjs";
import { memoryMib, watchCpu } from "../processes.mjs";
import { rehearseStart } from "../screen.mjs";
import { Wicket } from "../wicket.mjs";

const SERVERS = 20;
const CALMING_MS = 15_000;
const WATCHED_MS = 10_000;

/** @param {typeof Wicket | typeof Inspector} Kind */
function idle(Kind) {
  return using(Kind, { servers: SERVERS }, async (contender) => {
    const { start, showsServers } = await rehearseStart(contender, SERVERS);
    await start();
    await sleep(CALMING_MS);
    const cpuMs = watchCpu(contender.processes());
    await sleep(WATCHED_MS);
    const figures = { percent: (100 * cpuMs()) / WATCHED_MS, mib: memoryMib(contender.processes()) };
    assert.ok(showsServers(), `${Kind.name} no longer shows its servers.`);
    assert.equal(contender.runningServers(), 0);
    return figures;
  });
}

export async function* measure() {
  const [ours, theirs] = [await idle(Wicket), await idle(Inspector)];
  yield compared("Idle memory", "MiB", ours.mib, ["Inspector", theirs.mib], 0.6);
  const cpu = "Idle CPU, of one core";
  yield { ...compared(cpu, "%", ours.percent, ["Inspector", theirs.percent]), ...under(0.1, "%", ours.percent) };
}
