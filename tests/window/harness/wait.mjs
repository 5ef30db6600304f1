// Waiting for a condition, with a deadline that suits a loaded machine.

import { setTimeout as sleep } from "node:timers/promises";

const DEADLINE_MS = Number(process.env.WICKET_TEST_DEADLINE_SECONDS ?? 60) * 1000;

/**
 * Polls until `check` gives something truthy, and returns that. An error from `check` ends the wait.
 * @template T
 * @param {string | (() => string)} what Completes "Gave up waiting for".
 * @param {() => T | Promise<T>} check
 * @returns {Promise<NonNullable<T>>}
 */
export async function until(what, check) {
  const deadline = Date.now() + DEADLINE_MS;
  for (let pause = 20; ; pause = Math.min(pause * 1.5, 250)) {
    const value = await check();
    if (value) return value;
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${typeof what === "string" ? what : what()}.`);
    await sleep(pause);
  }
}
