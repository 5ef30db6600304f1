// Views in Chromium, where a frame has a process of its own and the page sees none of its input.

import assert from "node:assert/strict";
import { join } from "node:path";
import { todos } from "./chatting.mjs";
import { browserTest, REPOSITORY, until } from "./harness/index.mjs";
import { button, dialog, runTool, withServer } from "./steps.mjs";
import { inView, view, viewCalls } from "./viewing.mjs";

browserTest(
  "in Chromium, the sample's view takes clicks and keys",
  async (app) => {
    const shows = (words) => inView(app, "todo", (page) => page.byRole("heading", words).waitFor());
    await runTool(app, "list_todos");
    await shows("2 open, 0 done");
    await inView(app, "todo", (page) => page.byRole("checkbox", /Water/).click());
    await button(dialog(app, "Run set_todo_done on todo?"), "Allow").click();
    await shows("1 open, 1 done");

    await inView(app, "todo", (page) => page.byRole("textbox", "A new to-do").click());
    await app.type("Call the bank");
    await inView(app, "todo", (page) => button(page, "Add").click());
    await button(dialog(app, "Run add_todo on todo?").having(/Call the bank/), "Allow").click();
    await shows("2 open, 1 done");
    assert.deepEqual(await viewCalls(app), ["set_todo_done approved", "add_todo approved"]);

    // Straight from typing in the page to typing in the view, again and again.
    const filter = app.page.byRole("combobox", "Filter tools");
    for (const letter of "abcd") {
      await filter.click();
      await app.press("End");
      await inView(app, "todo", (page) => page.byRole("textbox", "A new to-do").click());
      await app.type(letter);
    }
    assert.equal(await inView(app, "todo", (page) => page.byRole("textbox", "A new to-do").value()), "abcd");
  },
  { prepare: todos("Water the plants", "Renew the hosting") },
);

browserTest(
  "in Chromium, a view that takes the keyboard unasked is still closed, whatever clicks it claims",
  async (app) => {
    await runTool(app, "probe");
    await inView(app, "probe", () => until("the probe", () => app.evaluate(() => window.probe !== undefined)));
    await view(app, "probe").byCss("iframe").click();
    await inView(app, "probe", () =>
      app.evaluate(() => {
        const inputToken = /inputToken: "(\w+)"/.exec(document.documentElement.outerHTML)?.[1];
        const claimAndGrab = () => {
          document.body.dispatchEvent(new PointerEvent("pointerdown", { bubbles: true }));
          parent.postMessage({ inputToken, input: { type: "pointerdown" } }, "*");
          probe.grab();
        };
        addEventListener("blur", () => setInterval(claimAndGrab, 200), { once: true });
      }),
    );
    await app.page.byRole("combobox", "Filter tools").click();
    await view(app, "probe")
      .having(/kept taking the keyboard/)
      .waitFor();
  },
  withServer("probe", join(REPOSITORY, "tests/window/probe/server.mjs")),
);
