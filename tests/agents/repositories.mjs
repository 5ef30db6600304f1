// The two repositories that the agents work in, and the pages that their browsers open.

import { execFileSync } from "node:child_process";
import { lstatSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { AGENTS, writeFiles } from "./agents.mjs";

export const CART = `export function subtotal(items) {
  let total = 0;
  for (const item of items) {
    total += item.price;
  }
  return total;
}
`;

const ORDERS = `
import sqlite3, sys
with sqlite3.connect("orders.db") as db:
    db.execute("create table orders (customer text, status text, price real)")
    db.execute("insert into orders values (?, 'open', 9.5)", ["customer of " + sys.argv[1]])
`;

export const git = (folder, ...args) => execFileSync("git", args, { cwd: folder, encoding: "utf8" });

/** Makes a repository in `folder`. Each agent has files of its own there, since two work in it at once. */
export function makeRepository(folder, name) {
  writeFiles(folder, { "about.txt": `Only ${name} has this.\n`, ".gitignore": "*.db\n.playwright-mcp/\n" });
  for (const agent of AGENTS) {
    writeFiles(join(folder, agent.name), { "cart.js": CART, "README.md": `# ${name}\n` });
  }
  execFileSync("python3", ["-c", ORDERS, name], { cwd: folder });
  git(folder, "init", "--quiet");
  git(folder, "config", "user.name", "Tests");
  git(folder, "config", "user.email", "tests@example.com");
  git(folder, "add", ".");
  git(folder, "commit", "--quiet", "--message", `Start ${name}`);
  return { name, folder };
}

/** Returns the mode and the bytes of everything in a repository, but for Git's objects, which an undo never removes. */
export function contentsOf(folder) {
  const paths = readdirSync(folder, { recursive: true }).filter((path) => !path.startsWith(".git/objects/"));
  const describe = (path) => {
    const facts = lstatSync(join(folder, path));
    return [path, `${facts.mode.toString(8)} ${facts.isFile() ? readFileSync(join(folder, path), "base64") : ""}`];
  };
  return Object.fromEntries(paths.sort().map(describe));
}

/** Serves on loopback, at every path, a page whose heading is that path. */
export async function servePages() {
  const server = createServer((request, response) => {
    const name = (request.url ?? "").replace(/[^\w-]/g, "");
    response.writeHead(200, { "content-type": "text/html" }).end(`<title>${name}</title><h1>Page of ${name}</h1>`);
  });
  await new Promise((listening) => server.listen(0, "127.0.0.1", () => listening(undefined)));
  server.unref();
  return `http://127.0.0.1:${server.address().port}`;
}
