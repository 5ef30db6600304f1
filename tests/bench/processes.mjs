// What processes cost, as Linux reports it.

import { readdirSync, readFileSync } from "node:fs";

/** Empty for a process that has gone. @param {number | string} pid @param {string} name */
function read(pid, name) {
  try {
    return readFileSync(`/proc/${pid}/${name}`, "utf8");
  } catch {
    return "";
  }
}

/** @param {string} text @param {string} name */
const field = (text, name) => Number(new RegExp(`^${name}:\\s+(\\d+)`, "m").exec(text)?.[1] ?? 0);

/** @param {number[]} numbers */
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/** @param {number} pid */
export const isAlive = (pid) => /^State:\s+[^ZX\s]/m.test(read(pid, "status"));

/** These processes and all below them. @param {number[]} roots */
export function descendants(roots) {
  const all = readdirSync("/proc").map(Number).filter(Boolean);
  const parents = new Map(all.map((pid) => [pid, field(read(pid, "status"), "PPid")]));
  const found = new Set(roots);
  for (const pid of found) for (const other of all) if (parents.get(other) === pid) found.add(other);
  return [...found].map((pid) => ({ pid, command: read(pid, "cmdline").replaceAll("\0", " ") }));
}

/** Their proportional set size, which counts a shared page once. @param {number[]} pids */
export const memoryMib = (pids) => sum(pids.map((pid) => field(read(pid, "smaps_rollup"), "Pss"))) / 1024;

/** The part of that which no file backs, so that the system cannot simply drop it. @param {number[]} pids */
export const anonymousMib = (pids) => sum(pids.map((pid) => field(read(pid, "smaps_rollup"), "Pss_Anon"))) / 1024;

/** The most that it has had resident, shared pages included. @param {number} pid */
export const peakMib = (pid) => field(read(pid, "status"), "VmHWM") / 1024;

/** Returns a function that tells how many milliseconds their threads have run since now. @param {number[]} pids */
export function watchCpu(pids) {
  const threads = () => pids.filter(isAlive).flatMap((pid) => readdirSync(`/proc/${pid}/task`));
  const ranMs = (/** @type {string} */ id) => Number(read(id, `task/${id}/schedstat`).split(" ")[0]) / 1e6;
  const before = new Map(threads().map((id) => [id, ranMs(id)]));
  return () => sum(threads().map((id) => Math.max(0, ranMs(id) - (before.get(id) ?? 0))));
}
