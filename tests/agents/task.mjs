// The task that each agent's model carries out. Every step checks what the agent passes on to it.

import assert from "node:assert/strict";
import { join } from "node:path";

/** Returns a function that `count` callers wait in until all of them have called it. */
export function meetingPoint(count) {
  const waiting = [];
  return () =>
    new Promise((proceed) => {
      if (waiting.push(proceed) === count) for (const each of waiting) each();
    });
}

/** Git lets one process at a time change a repository's index, so agents take turns at committing. */
let lastCommit = Promise.resolve();

/**
 * @param {import("./drive.mjs").Call} call
 * @param {{ agent: string, own: { name: string, folder: string }, site: string, allBrowsing: () => Promise<void> }} job
 */
export async function fixTheCart(call, { agent, own, site, allBrowsing }) {
  // An agent that asks a question of its own has nobody to answer it here, so the step then fails.
  async function step(server, tool, args, expected) {
    const told = JSON.stringify(await call(server, tool, args));
    assert.ok(told.includes(expected), `${agent} in ${own.name} called ${tool} and was told: ${told}`);
    return told;
  }
  const repository = { repo_path: own.folder };
  const path = (name) => join(own.folder, agent, name);

  await step("filesystem", "list_directory", { path: own.folder }, "about.txt");
  await step("filesystem", "search_files", { path: own.folder, pattern: "**/*.js" }, path("cart.js"));
  await step("filesystem", "read_text_file", { path: join(own.folder, "about.txt") }, `Only ${own.name} has this.`);
  await step("git", "git_status", repository, "On branch");
  await step("sqlite", "list_tables", {}, "orders");
  await step("sqlite", "read_query", { query: "select customer from orders" }, `customer of ${own.name}`);
  const fix = [{ oldText: "total += item.price;", newText: "total += item.price * item.qty;" }];
  await step("filesystem", "edit_file", { path: path("cart.js"), edits: fix }, "item.qty");
  const test = 'import { subtotal } from "./cart.js";\n\nconsole.assert(subtotal([{ price: 2, qty: 3 }]) === 6);\n';
  await step("filesystem", "write_file", { path: path("cart.test.js"), content: test }, "Successfully wrote");
  const note = [{ oldText: `# ${own.name}`, newText: `# ${own.name}\n\nTotals count quantities.` }];
  await step("filesystem", "edit_file", { path: path("README.md"), edits: note }, "Totals count");
  await step("git", "git_diff_unstaged", repository, "item.qty");
  lastCommit = lastCommit.then(async () => {
    await step("git", "git_add", { ...repository, files: [agent] }, "staged");
    await step("git", "git_commit", { ...repository, message: `Count quantities for ${agent}` }, "committed");
  });
  await lastCommit;

  const page = `${agent}-in-${own.name}`;
  await step("playwright", "browser_navigate", { url: `${site}/${page}` }, page);
  await step("fetch", "fetch", { url: `${site}/${page}`, raw: true }, `Page of ${page}`);
  await allBrowsing();
  const seen = await step("playwright", "browser_snapshot", {}, `Page of ${page}`);
  assert.deepEqual(
    new Set(seen.match(/[a-z-]+-in-(shop|blog)/g)),
    new Set([page]),
    "its browser has only its own page",
  );
}

/** Asks for the other repository's file and history. The person allows both calls, and the servers must still fail. */
export async function askForTheOther(call, other) {
  const told = JSON.stringify([
    await call("filesystem", "read_text_file", { path: join(other.folder, "about.txt") }),
    await call("git", "git_log", { repo_path: other.folder }),
  ]);
  assert.equal(told.match(/outside (the )?allowed/g)?.length >= 2, true, told);
  assert.ok(!told.includes(`Only ${other.name}`) && !told.includes(`Start ${other.name}`), told);
}
