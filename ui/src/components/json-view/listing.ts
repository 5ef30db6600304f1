// Lays JSON text out as indented rows. Numbers, key order and repeated keys stay as they were written.

import { visible } from "../VisibleText";
import { MAX_CHARACTERS, pieces, type Span } from "./pieces";
import { closes, opens, tokenEnd, tokenStart } from "./tokens";

export type ValueKind = "string" | "number" | "literal" | "bracket";

/** A span of the listing's text: a key up to `valueStart`, a value up to `valueEnd`, then perhaps a comma. */
export interface JsonRow extends Span {
  valueStart: number;
  valueEnd: number;
  kind: ValueKind;
  depth: number;
  /** The row that opens the enclosing object or array, or -1. */
  parent: number;
  /** For a row that opens an object or array, the row that closes it; otherwise -1. */
  closer: number;
  children: number;
}

export interface Listing {
  /** What the rows show, without indentation. Find searches it. */
  text: string;
  rows: JsonRow[];
}

const MAY_NEED_RESPELLING = /\\[u/]|[^ -~]/;

/** A string token with its letters unescaped, and with what cannot be seen escaped. */
function readable(token: string): string {
  if (!MAY_NEED_RESPELLING.test(token)) return token;
  return visible(JSON.stringify(JSON.parse(token)));
}

function kindOf(first: string): ValueKind {
  if (first === '"') return "string";
  if (opens(first) || closes(first)) return "bracket";
  return first >= "a" ? "literal" : "number";
}

/** `source` holds valid JSON: one value, or several with white space between them. */
export function listJson(source: string): Listing {
  const rows: JsonRow[] = [];
  const lines: string[] = [];
  const inObject: boolean[] = [];
  let length = 0;
  let parent = -1;
  let key = "";

  function addLine(value: string, comma: string): void {
    const line = `${key}${value}${comma}\n`;
    const valueStart = length + key.length;
    const valueEnd = valueStart + value.length;
    const kind = kindOf(value.charAt(0));
    const depth = inObject.length;
    const end = length + line.length;
    const row = { start: length, end, valueStart, valueEnd, kind, depth, parent, closer: -1, children: 0 };
    if (line.length <= MAX_CHARACTERS) rows.push(row);
    else for (const piece of pieces(line)) rows.push({ ...row, start: length + piece.start, end: length + piece.end });
    lines.push(line);
    length += line.length;
    key = "";
  }

  for (let at = tokenStart(source, 0); at < source.length; ) {
    const first = source[at];
    const end = tokenEnd(source, at);
    let token = first === '"' ? readable(source.slice(at, end)) : source.slice(at, end);
    at = tokenStart(source, end);
    if (key === "" && first === '"' && inObject.at(-1)) {
      key = `${token}: `;
      continue;
    }
    if (opens(first) && closes(source[at])) {
      token += source[at];
      at = tokenStart(source, at + 1);
    }
    const enclosing = rows[parent];
    if (closes(first)) inObject.pop();
    else if (enclosing) enclosing.children++;
    addLine(token, !opens(token) && inObject.length > 0 && !closes(source[at]) ? "," : "");
    if (opens(token)) {
      inObject.push(first === "{");
      parent = rows.length - 1;
    } else if (closes(first) && enclosing) {
      enclosing.closer = rows.length - 1;
      parent = enclosing.parent;
    }
  }
  return { text: lines.join(""), rows };
}

/** The indexes of the rows that no fold hides. */
export function unfoldedRows(rows: JsonRow[], folded: ReadonlySet<number>): number[] {
  const shown: number[] = [];
  for (let index = 0; index < rows.length; index++) {
    shown.push(index);
    if (folded.has(index)) index = Math.max(index, rows[index]?.closer ?? index);
  }
  return shown;
}

/** The rows that enclose a row, innermost first. */
export function ancestorsOf(rows: JsonRow[], index: number): number[] {
  const found: number[] = [];
  for (let at = rows[index]?.parent ?? -1; at >= 0; at = rows[at]?.parent ?? -1) found.push(at);
  return found;
}

/** A listing for text that turned out not to be JSON. */
export function listPlain(source: string): Listing {
  const text = visible(source);
  const plain = {
    valueStart: 0,
    valueEnd: text.length,
    kind: "string",
    depth: 0,
    parent: -1,
    closer: -1,
    children: 0,
  } as const;
  return { text, rows: pieces(text).map(({ start, end }) => ({ start, end, ...plain })) };
}
