// What the guide's reader does outside the terminal: in the window, and in the browser.

import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { signIn } from "../servers/oidc/browser.mjs";
import { messages, say } from "../window/chatting.mjs";
import { until } from "../window/harness/index.mjs";
import { call } from "../window/provider.mjs";
import { button, dialog, openTool, outcome, serverItem } from "../window/steps.mjs";

/**
 * @typedef {object} Scene
 * @property {import("../window/harness/app.mjs").App} app
 * @property {import("./terminal.mjs").Terminal} terminal
 * @property {import("./pictures.mjs").Camera} camera
 * @property {import("../window/provider.mjs").Provider} provider
 *
 * @typedef {(scene: Scene) => Promise<unknown>} Action
 */

/** Answers a dialog, after taking its picture if it has a name. @param {Scene} scene */
async function answer({ app, camera }, title, choice, picture) {
  const question = dialog(app, title);
  const chosen = button(question, choice);
  await until("the dialog to take input", () => chosen.evaluate((element) => !element.disabled));
  if (picture) await camera.take(picture, question);
  await chosen.click();
  await question.waitForGone();
}

/** @type {Action} */
export const confirm = (scene) => answer(scene, "Run this command?", "Run it");

/** What happens before a command, by a part of that command. @type {Record<string, Action>} */
export const BEFORE = {
  "wicket chat": async ({ provider }) =>
    provider.script.push([call("todo__count_open", {})], ["You have two open to-dos."]),
  async "sed -i"({ app }) {
    await serverItem(app, "prices", "").click();
    await openTool(app, "total");
    await app.type("4");
    await app.page.byRole("textbox", "quantity").type("3\n");
    await outcome(app)
      .having(/"total": ?7/)
      .waitFor();
  },
};

/** What happens while a command runs, by a part of that command. @type {Record<string, Action>} */
export const DURING = {
  async "wicket login"({ app }) {
    await signIn(await until("the browser", () => app.desktop.openedLinks()[0]), "me");
  },
  "wicket provider add": ({ terminal }) => terminal.answer(":", "a-key-for-the-guide"),
  async "Add a comment"(scene) {
    await answer(scene, /read_text_file/, "Allow");
    await answer(scene, /^Edit cart\.js/, "Allow", "edit");
  },
  "ignores quantities": (scene) => answer(scene, /^Create AGENTS\.md/, "Deny"),
  "path=.env": (scene) => answer(scene, /^Create \.env/, "Deny", "protected"),
};

/** What leads to each of the other pictures, and follows it. @type {Record<string, Action>} */
export const AT_PICTURE = {
  async welcome({ app, camera }) {
    await app.page.byRole("heading", "Welcome to Wicket").waitFor();
    await camera.take("welcome");
    await button(app.page, "Connect an app").click();
    await app.page.byRole("listitem", "Claude Code").waitFor();
  },
  async tool({ app, camera }) {
    await serverItem(app, "todo", "").click();
    await openTool(app, "add_todo");
    await app.type("Buy tea\n");
    await outcome(app)
      .having(/Buy tea/)
      .waitFor();
    await app.page.byRole("combobox", "Filter tools").fill("");
    await app.page.byRole("option", "count_open").waitFor();
    await camera.take("tool");
  },
  async chat(scene) {
    const { app, camera, provider } = scene;
    provider.script.push([call("todo__set_todo_done", { id: 2, done: true })], [call("todo__list_todos", {})]);
    provider.script.push(["I ticked off **Buy tea**. That leaves one open to-do, **Try Wicket**."]);
    await app.press("Control+n");
    await say(app, "Tick off to-do 2, and show my list.");
    await answer(scene, /set_todo_done/, "Allow");
    await answer(scene, /list_todos/, "Allow");
    await messages(app)
      .having(/That leaves one/)
      .waitFor();
    const view = messages(app).byCss("iframe");
    await until("the server's view", () => view.evaluate((frame) => frame.offsetHeight > 100));
    await camera.take("chat");
    await button(app.page, "Hide the chat").click();
  },
  async session({ app, camera }) {
    const { page } = app;
    await button(page, "Activity").click();
    await page
      .byRole("listbox", "Sessions")
      .byRole("option")
      .having(/Claude Code.*5 calls/s)
      .click();
    await page
      .byRole("region", "Changed files")
      .byCss("ins")
      .having(/quantity/)
      .waitFor();
    await camera.take("session");
  },
  async undo(scene) {
    const { app, terminal } = scene;
    const changed = app.page.byRole("region", "Changed files");
    const cart = () => readFileSync(join(terminal.folder, "cart.js"), "utf8");
    await button(app.page, "Undo all…").click();
    const question = app.page.byRole("alertdialog");
    await button(question, "Undo 2 changes").waitFor();
    await scene.camera.take("undo", question);
    await button(question, "Undo 2 changes").click();
    await changed.having(/Undid 2 changes/).waitFor();
    assert.deepEqual([cart().includes("quantity"), existsSync(join(terminal.folder, "cart.test.js"))], [false, false]);
    await button(changed, "Redo").click();
    await button(changed, "Undo cart.js").waitFor();
    assert.match(cart(), /quantity/);
  },
  async restart({ app, camera }) {
    await app.page
      .byRole("region", "Restart on edit")
      .having(/Restarted at.*same/s)
      .waitFor();
    await app.press("F5");
    await outcome(app)
      .having(/"total": ?12/)
      .waitFor();
    await camera.take("restart");
  },
};
