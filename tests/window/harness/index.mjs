// What window tests import.

import { test } from "node:test";
import { App } from "./app.mjs";
import { Browser } from "./browser.mjs";

export { REPOSITORY } from "./app.mjs";
export { until } from "./wait.mjs";

/** A run uses one engine: the real window's WebKit, or Chromium, which draws the window on Windows. */
const ENGINE = process.env.WICKET_ENGINE ?? "webkit";
const Driver = { webkit: App, chromium: Browser }[ENGINE];
if (!Driver) throw new Error(`WICKET_ENGINE is ${ENGINE}. Use webkit or chromium.`);

/**
 * Opens the app, runs `use` and cleans up. A failure is reported with a screenshot and the app's output.
 * @param {string} name @param {import("./app.mjs").Options} options @param {(app: App) => Promise<void>} use
 */
export async function withApp(name, options, use) {
  const app = new Driver();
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
 * Returns a function that declares a test with an app of its own, in a run on one of these engines.
 * @param {...string} engines
 * @returns {(name: string, body: (app: App) => Promise<void>, options?: import("./app.mjs").Options) => void}
 */
function testIn(...engines) {
  return (name, body, options = {}) => {
    if (engines.includes(ENGINE)) test(name, () => withApp(name, options, body));
  };
}

export const windowTest = testIn("webkit");
export const browserTest = testIn("chromium");
/** A main flow runs in both engines, so it cannot use the native menu, the tray or a file dialog. */
export const flowTest = testIn("webkit", "chromium");
