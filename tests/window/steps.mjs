// The servers that window tests start, and the steps that several of them take.

import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { REPOSITORY } from "./harness/index.mjs";

/** @param {string} name */
export const published = (name) =>
  join(REPOSITORY, "tests/servers/node_modules/@modelcontextprotocol", name, "dist/index.js");

export const FILESYSTEM = published("server-filesystem");
export const EVERYTHING = published("server-everything");
export const MODERN = join(REPOSITORY, "tests/servers/modern.mjs");
export const MIRROR = join(REPOSITORY, "tests/window/mirror.mjs");

/** Options for a test whose window opens with this Node script as a trusted server. */
export function withServer(name, script, ...flags) {
  return { prepare: (app) => app.cli("add", name, ...flags, "--", process.execPath, script) };
}

export const button = (scope, name) => scope.byRole("button", name);
export const dialog = (app, name) => app.page.byRole("dialog", name);
export const chip = (app) => app.page.byRole("region", "A question is waiting");
export const tab = (app, name) => app.page.byRole("tab", new RegExp(`^${name}( \\d+)?$`));
export const outcome = (app) => app.page.byRole("region", "Outcome");
export const serverItem = (app, name, state) =>
  app.page.byRole("navigation", "Servers").byRole("button", new RegExp(`^${name} ?, ${state}`));

/** Opens the page of a server that has been listed before, and starts the window's instance of it. */
export async function wake(app, name) {
  await serverItem(app, name, "Asleep").click();
  await button(app.page, "Wake").click();
}

export async function pasteServer(app, text) {
  await button(app.page, "Add a server").click();
  await app.page.byRole("textbox", "Paste a server").paste(text);
}

/** Clicks the tool in the list, and waits for its form to take the focus. */
export async function openTool(app, name) {
  await app.page.byRole("combobox", "Filter tools").fill(name);
  await app.page.byRole("option", name).click();
  await app.page.byRole("region", `Tool ${name}`).byCss(":focus").waitFor();
}

export async function runTool(app, name) {
  await openTool(app, name);
  await button(app.page, "Run").click();
}

export const configOf = (app) => join(app.home, "mcp.json");

/** Writes a server of the test's own, and returns its path. */
export function script(app, source) {
  const path = join(app.desktop.folder("scripts"), "server.mjs");
  writeFileSync(path, source);
  return path;
}

/** Returns the files in Wicket's home that hold the text. */
export function filesHolding(app, text) {
  const files = readdirSync(app.home, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return files.map((file) => join(file.parentPath, file.name)).filter((path) => readFileSync(path).includes(text));
}

export const isStored = (app, text) => filesHolding(app, text).length > 0;
