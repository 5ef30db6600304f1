// Takes the guide's pictures from the real window.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { REPOSITORY } from "../window/harness/index.mjs";

export const IMAGES = join(REPOSITORY, "docs/images");

/** Runs in the page. It returns the text of an element, and its place with a margin around it. */
function measure(element, margin) {
  const { left, bottom, width, height } = element.getBoundingClientRect();
  const part = { left: left - margin, bottom: innerHeight - bottom - margin };
  Object.assign(part, { width: width + 2 * margin, height: height + 2 * margin });
  for (const key of Object.keys(part)) part[key] = Math.round(part[key]);
  const values = [...element.querySelectorAll("input, textarea")].map(({ value }) => value);
  // biome-ignore lint/performance/useDomNodeTextContent: only the text that is shown counts.
  return { part, text: [element.innerText, ...values].join("\n") };
}

/** Runs in the page. Dialogs are outside its root. */
function setPageOpacity(opacity) {
  document.querySelector("#root").style.opacity = opacity;
}

export class Camera {
  /** @type {Set<string>} */
  taken = new Set();
  #app;

  /** @param {import("../window/harness/app.mjs").App} app */
  constructor(app) {
    this.#app = app;
  }

  /**
   * Takes the page, or one of its dialogs. The picture replaces the guide's if WICKET_WRITE_PICTURES is set.
   * @param {string} name @param {import("../window/harness/locator.mjs").Locator} [dialog]
   */
  async take(name, dialog) {
    const { desktop, page, binary } = this.#app;
    // Around a dialog, bits of the page behind it would only distract.
    if (dialog) await this.#app.evaluate(setPageOpacity, "0");
    await this.#app.screenshot(`guide-${name}`);
    const { part, text } = await (dialog ?? page.byCss("body")).evaluate(measure, dialog ? 16 : 0);
    for (const local of [basename(desktop.root), REPOSITORY, binary, "127.0.0.1"]) {
      assert.ok(!text.includes(local), `The picture ${name} would show ${local}:\n${text}`);
    }
    this.taken.add(name);
    if (process.env.WICKET_WRITE_PICTURES) {
      writeFileSync(join(IMAGES, `${name}.png`), await desktop.picture(await this.#app.windowId(), part));
    }
    await this.#app.evaluate(setPageOpacity, "");
  }
}
