// Tests the order of a table's rows, and their CSV.

import { expect, test } from "vitest";
import type { Table } from "../../api";
import { filtered, sorted, toCsv } from "./rows";

const column = (name: string, ...cells: (string | null)[]): Table => ({
  name: "",
  columns: [{ name, isNumeric: false }],
  rows: cells.map((cell) => [cell]),
});
const inOrder = (table: Table, isDescending = false): unknown[] =>
  sorted(table, { column: 0, isDescending }).map((index) => table.rows[index]?.[0]);

test("numbers sort by their exact value, and empty cells come last", () => {
  const table = column("n", "9007199254740993", null, "9007199254740992", "-2", "1e3", "1.5");
  expect(inOrder(table)).toEqual(["-2", "1.5", "1e3", "9007199254740992", "9007199254740993", null]);
  expect(inOrder(table, true)).toEqual(["9007199254740993", "9007199254740992", "1e3", "1.5", "-2", null]);
});

test("text sorts as a person would sort it", () => {
  expect(inOrder(column("n", "Zoe", "file 10", "Émile", "file 9"))).toEqual(["Émile", "file 9", "file 10", "Zoe"]);
});

test("a filter takes words in any order and case", () => {
  expect(filtered(column("n", "Red shoe", "red hat", null), [2, 1, 0], " SHOE red")).toEqual([0]);
});

test("no cell or heading of the CSV is a formula, and numbers keep their digits", () => {
  const table = column("=h", "=1+1", " @a", "-1+2", "\t=b", "＝c", 'x;=d,"e"', "-5", "12345678901234567890", null);
  expect(toCsv(table, sorted(table, undefined)).split("\r\n")).toEqual([
    ...["'=h", "'=1+1", "' @a", "'-1+2", `"'\t'=b"`, "'＝c", `"x;'=d,""e"""`],
    ...["-5", "12345678901234567890", '""', ""],
  ]);
});
