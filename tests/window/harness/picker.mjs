// Answers GTK's file dialog, which WebDriver cannot see.

import { until } from "./wait.mjs";

/** @param {import("./desktop.mjs").Desktop} desktop @param {number} pid The app's. @param {string} path */
export async function answerPicker(desktop, pid, path) {
  /** @param {string} program @param {...string} args */
  const attempt = async (program, ...args) => (await desktop.run(program, args).catch(() => "")).trim();
  /** @param {string} selection */
  const held = (selection) => attempt("xclip", "-out", "-selection", selection);
  /** @param {...string} keys */
  const press = (...keys) => desktop.run("xdotool", ["key", ...keys]);
  const find = () =>
    attempt("xdotool", "search", "--all", "--onlyvisible", "--pid", `${pid}`, "--name", "^(Open|Save|Select) ");

  const picker = await until("the file dialog", find);
  desktop.spawn("xclip", ["-quiet", "-selection", "clipboard"]).stdin?.end(path);
  await until("the clipboard to hold the path", async () => (await held("clipboard")) === path);
  await desktop.run("xdotool", ["windowfocus", "--sync", picker]);
  // It opens on "Recent", where no folder can be chosen. A slash brings up the field for a path.
  await press("alt+Home", "slash");
  await until("the path to be in the dialog", async () => {
    // Selected text is offered to other programs, and that shows what the field holds.
    await press("ctrl+a");
    if ((await held("primary")).replace(/\/$/, "") === path) return true;
    await press("ctrl+v");
  });
  // Once the dialog has gone, keys reach whatever is under the pointer, and that must not be the app.
  await desktop.run("xdotool", ["mousemove", "0", "0"]);
  // Its button is enabled only a moment after the last edit.
  await until("the file dialog to close", async () => {
    await press("Return");
    return !(await find());
  });
}
