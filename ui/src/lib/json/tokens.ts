// Tokenises JSON text, so that it can be read without JavaScript rounding its numbers. Every function except
// `syntaxProblem` and `hasTooManyValues` expects valid JSON.

/** Returns the syntax error in `text`, or `undefined` if it is valid JSON. */
export function syntaxProblem(text: string): string | undefined {
  try {
    JSON.parse(text);
    return undefined;
  } catch (error) {
    return error instanceof Error ? error.message : String(error);
  }
}

export const opens = (character: string | undefined): boolean => character === "{" || character === "[";
export const closes = (character: string | undefined): boolean => character === "}" || character === "]";

const COMMA = 44;
const COLON = 58;
const SPACE = 32;
const QUOTE = 34;
const OPEN_BRACKET = 91;
const OPEN_BRACE = 123;
const isSeparator = (code: number): boolean => code <= SPACE || code === COMMA || code === COLON;

/** Returns where the next token starts, skipping white space, commas and colons. */
export function tokenStart(text: string, from: number): number {
  let at = from;
  while (at < text.length && isSeparator(text.charCodeAt(at))) at++;
  return at;
}

/** Returns where the token that begins at `start` ends. */
export function tokenEnd(text: string, start: number): number {
  const first = text[start];
  if (opens(first) || closes(first)) return start + 1;
  if (first === '"') {
    let quote = text.indexOf('"', start + 1);
    while (isEscaped(text, quote)) quote = text.indexOf('"', quote + 1);
    return quote < 0 ? text.length : quote + 1;
  }
  let at = start + 1;
  while (at < text.length && !isSeparator(text.charCodeAt(at)) && !closes(text[at])) at++;
  return at;
}

function isEscaped(text: string, at: number): boolean {
  let backslashes = 0;
  while (text[at - backslashes - 1] === "\\") backslashes++;
  return backslashes % 2 === 1;
}

/** Values are limited because each takes many times the memory of its text once it is decoded. */
const MAX_VALUES = 2_000_000;

/** Whether the text has too many values to decode. The check allocates no memory. */
export function hasTooManyValues(text: string): boolean {
  if (text.length <= MAX_VALUES) return false;
  let count = 0;
  for (let at = 0; at < text.length && count <= MAX_VALUES; ) {
    const code = text.charCodeAt(at);
    if (code === COMMA || code === OPEN_BRACE || code === OPEN_BRACKET) count++;
    at = code === QUOTE ? tokenEnd(text, at) : at + 1;
  }
  return count > MAX_VALUES;
}
