// Plays the person at the window, who answers every dialog with its most lasting choice and counts them.

import { setTimeout as sleep } from "node:timers/promises";
import { until } from "../window/harness/index.mjs";
import { button, chip } from "../window/steps.mjs";

/** Runs in the page. It marks the dialog on screen, and returns nothing for one that has been marked before. */
function takeNewDialog() {
  const shown = document.querySelector("[role=dialog]");
  if (!shown || shown.dataset.seen) return null;
  shown.dataset.seen = "true";
  return { title: shown.querySelector("h2").textContent, choices: shown.querySelectorAll("[type=radio]").length };
}

/** Opens a question that waits in a corner, as it does while a text box has the focus. */
export function openWaiting(app) {
  return chip(app)
    .count()
    .then((count) => count > 0 && app.press("Control+1"));
}

/**
 * Answers dialogs until `work` is done, and returns a line for each.
 * @param {Promise<unknown>} work
 * @param {() => boolean} isOnce Whether to allow the call in hand only this time.
 * @returns {Promise<{ words: string, isOnce: boolean }[]>}
 */
export async function answerDuring(app, work, isOnce) {
  const answered = [];
  let isDone = false;
  const ended = work.finally(() => {
    isDone = true;
  });
  ended.catch(() => {});
  while (!isDone) {
    await openWaiting(app);
    const shown = await app.evaluate(takeNewDialog);
    if (!shown) {
      await sleep(100);
      continue;
    }
    const question = app.page.byCss("[role=dialog][data-seen]");
    const allow = button(question, /^(Allow|Allow routine work)$/);
    // The last answer may have made a rule for this call too. Its dialog then closes before it takes any input.
    const takesInput = () => app.evaluate(() => !document.querySelector("[data-seen] footer button:disabled"));
    await until("the dialog to take input or close", takesInput);
    if ((await question.count()) === 0) continue;
    const once = isOnce();
    await app.screenshot(`agents-dialog-${answered.length + 1}-${shown.title}`.slice(0, 60));
    let words = shown.title;
    if (shown.choices > 1 && !once) {
      const choice = question.byRole("radio").nth(-1);
      await choice.click();
      words += ` (${await choice.evaluate((input) => input.closest("label").textContent)})`;
    }
    await allow.click();
    await until("the dialog to close", async () => (await question.count()) === 0);
    answered.push({ words, isOnce: once });
  }
  await ended;
  return answered;
}
