// The main path with no mouse: nothing here is clicked, and no control is focused but by a key.

import assert from "node:assert/strict";
import { box, chatTest, messages } from "./chatting.mjs";
import { until } from "./harness/index.mjs";
import { call } from "./provider.mjs";
import { button, dialog, outcome, serverItem, tab } from "./steps.mjs";

const focusOn = (control) => until(`the focus on ${control}`, () => control.isFocused());

/** Presses the key until the control has the focus, which must show. More presses than `most` are a fault. */
async function reach(app, control, most, key = "Tab") {
  await until(`${control} to be enabled`, () => control.evaluate((element) => !element.disabled));
  for (let presses = 0; !(await control.isFocused()); presses++) {
    assert.ok(presses < most, `${control} is more than ${most} presses of ${key} away.`);
    await app.press(key);
  }
  await until(`a ring on ${control}`, () =>
    control.evaluate((element) => getComputedStyle(element).outlineStyle !== "none"),
  );
}

async function search(app, words) {
  await app.press("Control+k");
  await focusOn(app.page.byRole("combobox", "Search everything"));
  await app.type(`${words}\n`);
}

chatTest(
  "the keyboard alone starts the sample, runs a tool, chats, allows a call and clears the record",
  async (app, provider) => {
    const { page } = app;
    await focusOn(page.byRole("textbox", "Paste a server"));
    await reach(app, button(page, "Try the sample"), 2, "Shift+Tab");
    await app.press("Enter");
    await reach(app, button(dialog(app, "Start todo?"), "Start"), 1);
    await app.press("Enter");

    await focusOn(page.byRole("combobox", "Filter tools"));
    await app.type("add_todo\n");
    await focusOn(page.byRole("textbox", "title"));
    await app.type("Milk\n");
    await outcome(app)
      .having(/"Milk"/)
      .waitFor();

    provider.script.push([call("todo__delete_todo", { id: 1 })], ["It is gone."]);
    await app.press("F6");
    await focusOn(box(app));
    await app.type("Delete the milk\n");
    await reach(app, button(dialog(app, "Run delete_todo on todo?"), "Allow"), 1);
    await app.press("Space");
    await messages(app).byText("It is gone.").waitFor();
    assert.doesNotMatch(await app.cli("call", "todo", "list_todos"), /Milk/);
    await focusOn(box(app));

    await app.press("F6");
    await focusOn(serverItem(app, "todo", "Ready"));
    await app.press("F6");
    await focusOn(page.byRole("textbox", "title"));
    await reach(app, tab(app, "Tools"), 8, "Shift+Tab");
    await app.press("ArrowRight");
    await page.byRole("listbox", "Resources").waitFor();

    await app.press("Control+k");
    await page.byRole("option", "Activity").waitFor();
    await app.audit("Ctrl+K");
    await app.press("Escape");
    await focusOn(tab(app, "Resources"));
    await search(app, "activity");
    await focusOn(page.byRole("combobox", "Search activity"));
    await reach(app, button(page, "Delete all…"), 6, "Shift+Tab");
    await app.press("Enter");
    await reach(app, button(page.byRole("alertdialog"), "Delete"), 1);
    await app.press("Enter");
    // The button that opened the dialog went with the record.
    await focusOn(page.byRole("heading", "Activity"));
  },
);
