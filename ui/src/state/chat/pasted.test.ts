import { expect, test } from "vitest";
import { afterEdit } from "./pasted";

/** Applies an edit to a text whose pasted part is in brackets. `|` marks the caret afterwards. */
function pastedAfter(marked: string, edited: string, isPaste = false): string[] {
  const ranges = marked.includes("[") ? [{ start: marked.indexOf("["), end: marked.indexOf("]") - 1 }] : [];
  const after = edited.replace("|", "");
  const moved = afterEdit(ranges, marked.replace(/[[\]]/g, ""), after, isPaste, edited.indexOf("|"));
  return moved.map(({ start, end }) => after.slice(start, end));
}

test("a paste is marked exactly, even beside the same letters", () => {
  expect(pastedAfter("to a", "to a a|a", true)).toEqual(["a a"]);
});

test("typing beside a passage leaves it as it is", () => {
  expect(pastedAfter("[one two]", "o|one two")).toEqual(["one two"]);
  expect(pastedAfter("[one two]", "one twoo|")).toEqual(["one two"]);
});

test("a passage that is edited inside stays a passage", () => {
  expect(pastedAfter("a [one two] b", "a one, |two b")).toEqual(["one, two"]);
  expect(pastedAfter("a [one two] b", "a one| b")).toEqual(["one"]);
  expect(pastedAfter("a [one two] b", "|two b")).toEqual(["two"]);
});

test("a passage that is typed over is gone", () => {
  expect(pastedAfter("a [one two] b", "x|")).toEqual([]);
});
