// Runs the jobs named, or all, and prints their table. It exits with 1 if one fails or misses a target.

import { cpus } from "node:os";
import { HEADING, markdown } from "./figures.mjs";

const JOBS = [
  "start",
  "idle",
  "result",
  "views",
  "call",
  "search",
  "stream",
  "growth",
  "features",
  "gateway",
  "undo",
  "sessions",
  "tray",
  "network",
  "decision",
  "trust",
  "authors",
  "package",
];

console.log(`${cpus().length} cores, ${cpus()[0].model}\n\n${HEADING}`);
for (const name of process.argv.length > 2 ? process.argv.slice(2) : JOBS) {
  try {
    const { measure } = await import(`./jobs/${name}.mjs`);
    for await (const row of measure()) {
      console.log(markdown(row));
      if (!row.isMet) process.exitCode = 1;
    }
  } catch (error) {
    console.error(`The benchmark ${name} failed.`, error);
    process.exitCode = 1;
  }
}
