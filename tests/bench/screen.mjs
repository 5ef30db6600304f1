// Times a start by the display's own pixels, since a driver would slow it down.

import assert from "node:assert/strict";
import { closeSync, openSync, readSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { SCREEN, serverName, settle } from "./contender.mjs";

/** @typedef {{ x: number, y: number, width: number, height: number }} Box */

const PIXEL_BYTES = 4;
/** How far a shade may differ between two drawings of one text. */
const ROUNDING = 8;
const POLL_MS = 4;
const DEADLINE_MS = 60_000;

/** The file is an XWD image: a header, colours of 12 bytes, then rows. @param {string} framebuffer @param {Box} box */
function pixels(framebuffer, { x, y, width, height }) {
  const file = openSync(framebuffer);
  const read = (/** @type {number} */ at, /** @type {number} */ length) => {
    const bytes = Buffer.alloc(length);
    readSync(file, bytes, 0, length, at);
    return bytes;
  };
  const header = read(0, 80);
  const first = header.readUInt32BE(0) + 12 * header.readUInt32BE(76);
  const row = (/** @type {number} */ down) =>
    read(first + ((y + down) * SCREEN[0] + x) * PIXEL_BYTES, width * PIXEL_BYTES);
  const all = Buffer.concat(Array.from({ length: height }, (_, down) => row(down)));
  closeSync(file);
  return all;
}

/** Runs in the page. @param {Element} element @returns {Box} */
function placeOnScreen(element) {
  const { x, y, width, height } = element.getBoundingClientRect();
  const top = screenY + outerHeight - innerHeight;
  return { x: Math.ceil(screenX + x), y: Math.ceil(top + y), width: Math.floor(width), height: Math.floor(height) };
}

/**
 * Opens the window once with a driver, to see that it lists every server and how it then draws the second one's name.
 * `start` then opens it with none, and tells how many milliseconds passed until it drew just that.
 * @param {import("./wicket.mjs").Wicket | import("./inspector.mjs").Inspector} contender @param {number} servers
 */
export async function rehearseStart(contender, servers) {
  await contender.start();
  await contender.page.byText(serverName(servers - 1)).waitFor();
  await settle();
  await contender.screenshot(`bench-start-${contender.constructor.name}`);
  const box = await contender.page.byText(serverName(1)).evaluate(placeOnScreen);
  const name = sight(contender, box);
  await contender.quit();
  return { start: () => name.time(() => contender.launch()), showsServers: name.shows };
}

/**
 * Notes what a part of the screen shows now. `time` then tells how many milliseconds pass from `cause` until it shows
 * that again.
 * @param {import("./contender.mjs").Contender} contender @param {Box} box
 */
export function sight(contender, box) {
  const drawn = () => pixels(contender.framebuffer, box);
  const noted = drawn();
  assert.ok(new Set(noted).size > 16, `There is no text at ${JSON.stringify(box)}.`);
  const shows = () => drawn().every((byte, index) => Math.abs(byte - noted[index]) <= ROUNDING);

  /** @param {() => unknown} cause */
  async function time(cause) {
    assert.ok(!shows(), "The window before this one is still on the screen.");
    const began = performance.now();
    await cause();
    while (!shows()) {
      assert.ok(performance.now() - began < DEADLINE_MS, `${contender.constructor.name} never drew it again.`);
      await sleep(POLL_MS);
    }
    return performance.now() - began;
  }
  return { shows, time };
}
