// A description of an element. It is looked up afresh, with waiting, each time that it is used.

import { query } from "./query.mjs";
import { until } from "./wait.mjs";
import { ELEMENT, WebDriverError } from "./webdriver.mjs";

/** @typedef {string | RegExp} Match A string must be the whole text; a pattern may match a part. */

// The page changed between finding and acting.
const PASSING_ERRORS = ["stale element reference", "element click intercepted", "element not interactable"];

/** @param {Match | undefined} match */
const pattern = (match) => (match instanceof RegExp ? { source: match.source, flags: match.flags } : match);

/** Runs in the page. A menu is placed after it appears, and a click aimed before then would miss. @param {Element} element */
async function comeToRest(element) {
  const place = () => JSON.stringify(element.getBoundingClientRect());
  // A window that is not shown draws no frames.
  const frame = () => Promise.race([new Promise(requestAnimationFrame), new Promise((go) => setTimeout(go, 100))]);
  let before;
  do {
    before = place();
    await frame();
    await frame();
  } while (place() !== before);
}

export class Locator {
  #app;
  #steps;

  /** @param {import("./app.mjs").App} app @param {import("./query.mjs").Step[]} steps */
  constructor(app, steps) {
    this.#app = app;
    this.#steps = steps;
  }

  /** @param {string} role @param {Match} [name] */
  byRole(role, name) {
    return this.#and({ role, name: pattern(name) });
  }

  /** @param {Match} label */
  byLabel(label) {
    return this.#and({ label: pattern(label) });
  }

  /** The innermost element with this text. @param {Match} text */
  byText(text) {
    return this.#and({ text: pattern(text) });
  }

  /** @param {string} css */
  byCss(css) {
    return this.#and({ css });
  }

  /** Keeps the matches whose text fits. @param {Match} text */
  having(text) {
    return this.#and({ having: pattern(text) });
  }

  /** @param {number} nth From 0, or from -1 for the last. */
  nth(nth) {
    return this.#and({ nth });
  }

  toString() {
    return this.#steps.map((step) => JSON.stringify(step)).join(" > ");
  }

  /** How many match now, without waiting. */
  async count() {
    try {
      return (await this.#find()).length;
    } catch (error) {
      if (!(error instanceof WebDriverError && PASSING_ERRORS.includes(error.code))) throw error;
      return this.count();
    }
  }

  async waitFor() {
    await until(`${this} to appear`, () => this.count());
  }

  async waitForGone() {
    await until(`${this} to go`, async () => (await this.count()) === 0);
  }

  /** Runs a function in the page on the one match. @param {(element: any, ...args: any[]) => unknown} inPage @param {...unknown} args */
  evaluate(inPage, ...args) {
    return this.#withMatch((element) => this.#app.evaluate(inPage, element, ...args));
  }

  /** @returns {Promise<string>} */
  text() {
    // biome-ignore lint/performance/useDomNodeTextContent: only the text that is shown counts.
    return this.evaluate((element) => element.innerText);
  }

  /** @returns {Promise<string>} */
  value() {
    return this.evaluate((element) => element.value);
  }

  /** @param {string} name @returns {Promise<string | null>} */
  attribute(name) {
    return this.evaluate((element, name) => element.getAttribute(name), name);
  }

  /** @returns {Promise<boolean>} */
  isFocused() {
    return this.evaluate((element) => element === document.activeElement);
  }

  /** Waits until the element is enabled and at rest, and nothing covers it. */
  async click() {
    await this.#withEnabled(async (element) => {
      // A styled checkbox or radio button is hidden inside its label.
      const target = await this.#app.evaluate(
        (element) => (element.matches("[type=checkbox], [type=radio]") && element.closest("label")) || element,
        element,
      );
      await this.#app.evaluate(comeToRest, target);
      await this.#app.session.send("POST", `/element/${target[ELEMENT]}/click`, {});
    });
  }

  async focus() {
    await this.#withEnabled((element) => this.#app.evaluate((element) => element.focus(), element));
  }

  /** Types key by key at the caret. @param {string} text */
  async type(text) {
    await this.focus();
    await this.#app.type(text);
  }

  /** Replaces the contents in one edit. @param {string} text */
  async fill(text) {
    await this.press("Control+a");
    if (text === "") await this.#app.press("Backspace");
    else await this.#app.evaluate((text) => document.execCommand("insertText", false, text), text);
  }

  /** Puts the text on the desktop's clipboard and presses Ctrl+V here. @param {string} text */
  async paste(text) {
    await this.focus();
    await this.#app.paste(text);
  }

  /** @param {...string} chords */
  async press(...chords) {
    await this.focus();
    await this.#app.press(...chords);
  }

  /** Runs `use` with the driver inside this frame. @template T @param {() => Promise<T>} use @returns {Promise<T>} */
  async within(use) {
    await this.#withMatch((id) => this.#app.session.send("POST", "/frame", { id }));
    try {
      return await use();
    } finally {
      await this.#app.session.send("POST", "/frame", { id: null });
    }
  }

  /** @param {import("./query.mjs").Step} step */
  #and(step) {
    return new Locator(this.#app, [...this.#steps, step]);
  }

  /** @returns {Promise<object[]>} */
  #find() {
    return this.#app.evaluate(query, this.#steps);
  }

  /** @param {(element: object) => Promise<unknown>} act */
  #withEnabled(act) {
    return this.#withMatch(async (element) => {
      const disabled = await this.#app.evaluate(
        (element) => element.matches(":disabled, [aria-disabled=true]"),
        element,
      );
      if (disabled) throw new WebDriverError("element not interactable", "it is disabled");
      await act(element);
    });
  }

  /** Waits for exactly one match, and for `act` to work on it. @param {(element: object) => Promise<any>} act */
  async #withMatch(act) {
    let obstacle = "";
    const { result } = await until(
      () => `${this} (${obstacle})`,
      async () => {
        try {
          const found = await this.#find();
          obstacle = `${found.length} match`;
          return found.length === 1 ? { result: await act(found[0]) } : undefined;
        } catch (error) {
          if (!(error instanceof WebDriverError && PASSING_ERRORS.includes(error.code))) throw error;
          obstacle = error.message;
          return undefined;
        }
      },
    );
    return result;
  }
}
