// Every feature through the command line, the gateway and the window, at the usual size and at ten times that.

import { using } from "../contender.mjs";
import { commands } from "../features/commands.mjs";
import { gateway } from "../features/gateway.mjs";
import { Home } from "../features/home.mjs";
import { pages } from "../features/pages.mjs";
import { compared } from "../figures.mjs";

/** No cost may grow faster than the job. The rest is room for noise. */
const MOST_GROWTH = 15;

/** @param {number} scale */
function costsAt(scale) {
  return using(Home, { servers: 0, keyring: true }, async (home) => {
    await home.fill(scale);
    /** @type {Map<string, import("../features/home.mjs").Cost>} */
    const costs = new Map();
    for (const features of [commands, gateway, pages]) {
      for await (const [name, cost] of features(home)) costs.set(name, cost);
    }
    return costs;
  });
}

export async function* measure() {
  const [usual, tenfold] = [await costsAt(1), await costsAt(10)];
  for (const [name, large] of tenfold) {
    const small = usual.get(name) ?? large;
    const row = compared(name, "ms", large.ms, ["A tenth of the size", small.ms], MOST_GROWTH);
    const cpu = (/** @type {{ cpuMs: number }} */ { cpuMs }) => ` (CPU: ${Math.round(cpuMs).toLocaleString("en")})`;
    yield { ...row, ours: row.ours + cpu(large), theirs: row.theirs + cpu(small) };
  }
}
