// Tests the page's parsers with seeded properties. WICKET_SEED picks other cases, and WICKET_LONG runs 100 times as
// many.

import fc from "fast-check";
import { expect, test } from "vitest";
import { syntaxProblem } from "../lib/json/tokens";
import { parseJson, typedNumber, writeJson } from "../lib/json/value";
import { MAX_CHARACTERS, pieces } from "../lib/pieces";
import { sections } from "./markdown/sections";

const { WICKET_SEED, WICKET_LONG } = process.env;

function forAll<T>(name: string, inputs: fc.Arbitrary<T>, check: (input: T) => void): void {
  const settings = { seed: Number(WICKET_SEED ?? 1), numRuns: WICKET_LONG ? 20_000 : 200 };
  test(name, { timeout: 600_000 }, () => fc.assert(fc.property(inputs, check), settings));
}

const spelled = (most: number, ...units: string[]): fc.Arbitrary<string> =>
  fc.array(fc.constantFrom(...units), { maxLength: most }).map((chosen) => chosen.join(""));

/** Generates one JSON value as text, both with and without white space. */
interface Written {
  compact: string;
  spaced: string;
}

const space = spelled(2, " ", "\n", "\r", "\t");
const quoted = spelled(4, "a", '"', "\\", ":", ",", "{", "]", " ", "\n", "é", "😀", "__proto__").map((text) =>
  JSON.stringify(text),
);
const scalar = fc
  .oneof(quoted, fc.constantFrom("true", "false", "null", "-0", "1.10", "1E+400", "9007199254740993"))
  .map((text): Written => ({ compact: text, spaced: text }));

function enclosed(open: string, items: Written[], close: string, gap: string): Written {
  return {
    compact: `${open}${items.map((item) => item.compact).join(",")}${close}`,
    spaced: `${open}${gap}${items.map((item) => item.spaced).join(`${gap},${gap}`)}${gap}${close}`,
  };
}

function objectOf(entries: [string, Written][], gap: string): Written {
  const member = ([key, value]: [string, Written]): Written => ({
    compact: `${key}:${value.compact}`,
    spaced: `${key}${gap}:${gap}${value.spaced}`,
  });
  return enclosed("{", entries.map(member), "}", gap);
}

const entriesOf = (value: fc.Arbitrary<Written>): fc.Arbitrary<[string, Written][]> =>
  fc.uniqueArray(fc.tuple(quoted, value), { maxLength: 3, selector: ([key]) => key });

const { json } = fc.letrec<{ json: Written }>((tie) => ({
  json: fc.oneof(
    { maxDepth: 4 },
    scalar,
    fc.tuple(fc.array(tie("json"), { maxLength: 3 }), space).map(([items, gap]) => enclosed("[", items, "]", gap)),
    fc.tuple(entriesOf(tie("json")), space).map(([entries, gap]) => objectOf(entries, gap)),
  ),
}));

function rewritten(text: string): string | undefined {
  const value = parseJson(text);
  return value === undefined ? undefined : writeJson(value);
}

forAll("a form's value is written as it was read, to the digit", json, ({ compact, spaced }) => {
  expect(rewritten(spaced)).toBe(compact);
});

const runs = fc.array(fc.tuple(fc.constantFrom("a", " ", "\n", "😀", "word "), fc.nat(3000)), { maxLength: 6 });

forAll("pieces cover a text, stay short and split no character", runs, (chosen) => {
  const text = chosen.map(([unit, times]) => unit.repeat(times)).join("");
  const cut = pieces(text).map(({ start, end }) => text.slice(start, end));
  expect(cut.join("")).toBe(text);
  expect(cut.filter((piece) => piece === "" || piece.length > MAX_CHARACTERS || /\p{Cs}/u.test(piece))).toEqual([]);
});

const markdown = spelled(12, "a", "\n", "\n\n", "```", "````", "~~~", "- ", "  ", "`");

forAll("sections cover a text, and more text moves no earlier cut", fc.tuple(markdown, markdown), ([text, more]) => {
  const [before, after] = [sections(text), sections(text + more)];
  expect(after.join("")).toBe(text + more);
  expect(after.slice(0, before.length - 1)).toEqual(before.slice(0, -1));
});

forAll("a typed number becomes JSON of the same value", spelled(6, "0", "7", ".", "-", "+", "e", " "), (typed) => {
  const digits = typedNumber(typed)?.digits;
  expect(digits === undefined).toBe(typed.trim() === "" || Number.isNaN(Number(typed)));
  if (digits !== undefined) expect([syntaxProblem(digits), Number(digits)]).toEqual([undefined, Number(typed)]);
});
