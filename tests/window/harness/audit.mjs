// Runs axe-core in the page.

import { readFileSync } from "node:fs";

const AXE = new URL("../../../ui/node_modules/axe-core/axe.min.js", import.meta.url);

/** The rules whose outcome depends on the theme. */
export const COLOUR_RULES = ["color-contrast", "link-in-text-block"];

/**
 * One line for each element with a serious or critical fault.
 * @param {import("./app.mjs").App} app @param {string[]} [rules] Every rule that axe has on by default, unless given.
 * @returns {Promise<string[]>}
 */
export async function seriousFaults(app, rules) {
  if (!(await app.evaluate(() => "axe" in window))) {
    await app.session.send("POST", "/execute/sync", { script: readFileSync(AXE, "utf8"), args: [] });
  }
  return app.evaluate(async (rules) => {
    // A colour that is still fading would be judged halfway.
    for (const each of document.getAnimations()) {
      if (each.effect?.getComputedTiming().endTime !== Infinity) each.finish();
    }
    const options = { resultTypes: ["violations"], iframes: false, preload: false, ...(rules && { runOnly: rules }) };
    const { violations } = await window.axe.run(document, options);
    return violations.flatMap(({ id, nodes }) =>
      nodes
        .filter(({ impact }) => impact === "serious" || impact === "critical")
        .map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`.replace(/\s+/g, " ")),
    );
  }, rules ?? null);
}
