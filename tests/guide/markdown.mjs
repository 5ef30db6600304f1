// Reads what the guide asks of its reader: commands to run, files to save and pictures to see.

/**
 * @typedef {{ kind: "command", line: number, command: string, shown: string }} Command
 * @typedef {{ kind: "file", line: number, path: string, text: string }} File
 * @typedef {{ kind: "picture", line: number, name: string }} Picture
 * @typedef {Command | File | Picture} Step
 */

const PARTS = /^```(\w*)\n(.*?)^```$|^!\[[^\]]*\]\(images\/([\w-]+)\.png\)/gms;
const NOT_RUN = /<!-- Not run: [^>]+ -->\n+$/;
const SAVE_AS = /Save\sthis\sas\s`([^`]+)`:\n+$/;

/**
 * Returns the steps in order. Every code block must be a console block, follow the words "Save this as `PATH`:", or
 * follow a comment that begins with "Not run:" and gives the reason.
 * @param {string} markdown
 * @returns {Step[]}
 */
export function stepsOf(markdown) {
  return [...markdown.matchAll(PARTS)].flatMap(({ 1: language, 2: text, 3: picture, index }) => {
    const before = markdown.slice(0, index);
    const line = before.split("\n").length;
    if (picture) return [{ kind: "picture", line, name: picture }];
    if (NOT_RUN.test(before)) return [];
    const path = SAVE_AS.exec(before)?.[1];
    if (path) return [{ kind: "file", line, path, text }];
    if (language !== "console" || !text.startsWith("$ "))
      throw new Error(`Nothing would check the block at line ${line}.`);
    return [...text.matchAll(/^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)/gm)].map(({ 1: command, 2: shown, index }) => {
      return { kind: "command", line: line + text.slice(0, index).split("\n").length, command, shown };
    });
  });
}

/**
 * Takes out what depends on the clock: times, durations, the padding of columns, and what a slow start prints.
 * @param {string} text
 */
const levelled = (text) =>
  text
    .replace(/^\S+ is still starting\..*\n(\S+ │.*\n)*/gm, "")
    .replace(/\d{4}-\d\d-\d\d \d\d:\d\d:\d\d/g, "TIME")
    .replace(/\b\d+(\.\d+)? m?s\b/g, "DURATION")
    .replace(/[ \t]+/g, " ")
    .replace(/ $/gm, "")
    .trim();

/**
 * Whether a command printed what the guide shows. There, `...` stands for any part of a line, and on a line of its
 * own for any number of lines.
 * @param {string} shown @param {string} printed
 */
export function isShown(shown, printed) {
  const literal = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const lines = levelled(shown)
    .split("\n")
    .map((line) => (line.trim() === "..." ? "(?:.*\n)*" : `${line.split("...").map(literal).join(".*")}\n`));
  return new RegExp(`^${lines.join("")}$`).test(`${levelled(printed)}\n`);
}
