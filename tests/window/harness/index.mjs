// What window tests import.

import { test } from "node:test";
import { App } from "./app.mjs";

export { REPOSITORY } from "./app.mjs";
export { until } from "./wait.mjs";

/**
 * Opens the app, runs `use` and cleans up. A failure is reported with a screenshot and the app's output.
 * @param {string} name @param {import("./app.mjs").Options} options @param {(app: App) => Promise<void>} use
 */
export async function withApp(name, options, use) {
  const app = new App();
  try {
    await app.open(options);
    await use(app);
  } catch (error) {
    const picture = await app.screenshot(`failed-${name}`).catch((cause) => `none (${cause.message})`);
    console.error(`${name}\nScreenshot: ${picture}\nThe app printed:\n${app.output}`);
    throw error;
  } finally {
    await app.close();
  }
}

/**
 * Declares a test with an app of its own.
 * @param {string} name @param {(app: App) => Promise<void>} body @param {import("./app.mjs").Options} [options]
 */
export function windowTest(name, body, options = {}) {
  test(name, () => withApp(name, options, body));
}
