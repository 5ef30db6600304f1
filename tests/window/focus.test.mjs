// The focus stays in its place when the control that has it goes away or is disabled.

import assert from "node:assert/strict";
import { chatTest, messages, say } from "./chatting.mjs";
import { until, windowTest } from "./harness/index.mjs";
import { button, MIRROR, outcome, runTool, tab, withServer } from "./steps.mjs";

/** Waits for the focus to be in `place`, on something that a second Enter would not press. */
const staysIn = (place) =>
  until(`the focus to stay in ${place}`, () =>
    place.evaluate((place) => place.contains(document.activeElement) && !document.activeElement.matches("button")),
  );

windowTest(
  "the focus stays in place after Cancel, Clear all and Revoke",
  async (app) => {
    const { page } = app;
    await runTool(app, "stall");
    await button(outcome(app), "Cancel").press("Enter");
    await outcome(app)
      .having(/^Cancelled/)
      .waitFor();
    await staysIn(outcome(app));

    await tab(app, "Traffic").click();
    await button(page, "Clear all").press("Enter");
    await until("Clear all to be disabled", () => button(page, "Clear all").evaluate((button) => button.disabled));
    await staysIn(page.byRole("tabpanel"));

    // Rules for different callers each get a row of their own.
    for (const origin of ["person", "chat", "app"]) await app.cli("rule", "allow", "local/mirror", "--origin", origin);
    await button(page, "Rules").click();
    const rows = page.byRole("listitem").having(/^Allow/);
    await until("three rules", async () => (await rows.count()) === 3);
    await button(rows.nth(1), "Edit").press("Tab", "Enter");
    await until("two rules", async () => (await rows.count()) === 2);
    await staysIn(rows.nth(1));
    assert.equal(await rows.nth(1).evaluate((row) => getComputedStyle(row).outlineStyle), "solid");
    await app.screenshot("focus-after-revoke");
    await app.press("Enter", "Tab");
    assert.ok(await button(rows.nth(1), "Edit").isFocused());
    assert.equal(await rows.count(), 2);
  },
  withServer("local", MIRROR),
);

chatTest("the focus stays in the chat after Retry", async (app, provider) => {
  provider.script.push({ status: 401, message: "Incorrect API key" }, ["All of it."]);
  await say(app, "Tell me");
  await button(messages(app).byRole("alert"), "Retry").press("Enter");
  await messages(app).byText("All of it.").waitFor();
  await staysIn(messages(app));
});
