// One decision under a routine rule, with 1,000 rules, 1,000 typed messages and 50,000 results behind it.

import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { alone } from "../figures.mjs";
import { BINARIES } from "../wicket.mjs";

export async function* measure() {
  const times = JSON.parse(execFileSync(join(BINARIES, "wicket-routine"), ["time"], { encoding: "utf8" }));
  for (const [call, microseconds] of Object.entries(times)) {
    yield alone(`Deciding ${call}, with 1,000 rules and a long session`, "ms", microseconds / 1000, 0.1);
  }
}
