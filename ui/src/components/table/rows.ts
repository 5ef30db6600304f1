// Sorts and filters a table's rows, and writes them as CSV. Rows are named by their indexes, and never copied.

import type { Table } from "../../api";

export interface Sorting {
  column: number;
  isDescending: boolean;
}

const NUMBER = /^-?\d+(\.\d+)?([eE][+-]?\d+)?$/;
const INTEGER = /^-?\d+$/;

/** Returns text that orders without regard to case or accents, with "file 9" before "file 10". */
function textKey(text: string): string {
  const plain = /[^ -~]/.test(text) ? text.normalize("NFD").replace(/\p{M}/gu, "") : text;
  return plain.toLowerCase().replace(/\d+/g, (digits) => `0${String.fromCharCode(digits.length)}${digits}`);
}

/** An integer that a double would round is kept whole. JavaScript compares the two kinds exactly. */
const numberKey = (text: string): number | bigint =>
  text.length > 15 && INTEGER.test(text) ? BigInt(text) : Number(text);

/** Empty cells come last in both directions, and equal cells keep the server's order. */
export function sorted({ rows }: Table, sorting: Sorting | undefined): number[] {
  const indexes = rows.map((_, index) => index);
  if (!sorting) return indexes;
  const cells = rows.map((row) => row[sorting.column] ?? "");
  // Keys are made once, since a collator takes seconds for the comparisons of a large table.
  const keys = cells.map<string | number | bigint>(
    cells.every((cell) => !cell || NUMBER.test(cell)) ? numberKey : textKey,
  );
  const after = sorting.isDescending ? -1 : 1;
  const compare = (a: number, b: number): number => {
    const first = keys[a] as number;
    const second = keys[b] as number;
    return first < second ? -after : first > second ? after : 0;
  };
  const filled = indexes.filter((index) => cells[index]).sort(compare);
  return filled.concat(indexes.filter((index) => !cells[index]));
}

/** Keeps the rows that hold every word of `phrase`, in any of their cells. */
export function filtered({ rows }: Table, order: number[], phrase: string): number[] {
  const words = phrase.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length === 0) return order;
  return order.filter((index) =>
    words.every((word) => rows[index]?.some((cell) => cell?.toLowerCase().includes(word))),
  );
}

/** A spreadsheet runs a cell that starts with one of these signs, also in their full-width forms. */
const FORMULA = /^(?=[\t\r\n]|[\s\p{Cc}\p{Cf}]*[=+\-@＝＋－＠])/u;
/** A spreadsheet that splits at semicolons or tabs starts a new cell inside ours, whatever our quotes say. */
const INNER_FORMULA = /([;\t\r\n])(?=[ "]*[=+\-@＝＋－＠])/g;

function csvCell(cell: string | null): string {
  if (cell === null || NUMBER.test(cell)) return cell ?? "";
  const text = cell.replace(FORMULA, "'").replace(INNER_FORMULA, "$1'");
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** Writes the rows in `order`. An apostrophe goes before anything that a spreadsheet would take for a formula. */
export function toCsv({ columns, rows }: Table, order: number[]): string {
  const lines = [columns.map(({ name }) => name), ...order.map((index) => rows[index] ?? [])];
  return lines.map((cells) => `${cells.map(csvCell).join(",") || '""'}\r\n`).join("");
}
