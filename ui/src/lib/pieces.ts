// Splits a line of a difference, or long arguments, into pieces that are each quick to lay out.

interface Span {
  start: number;
  end: number;
}

export const MAX_CHARACTERS = 4000;
const MAX_LINES = 40;

/** Returns spans that cover all of `text`. Each ends at a line break if possible, and never inside a character. */
export function pieces(text: string): Span[] {
  const found: Span[] = [];
  for (let start = 0; start < text.length; ) {
    const ahead = text.slice(start, start + MAX_CHARACTERS);
    let length = 0;
    let lines = 0;
    for (let next = ahead.indexOf("\n"); next >= 0 && lines < MAX_LINES; next = ahead.indexOf("\n", length)) {
      length = next + 1;
      lines++;
    }
    if (lines < MAX_LINES && start + ahead.length === text.length && length < ahead.length) {
      length = ahead.length;
    } else if (lines === 0) {
      const afterSpace = ahead.lastIndexOf(" ") + 1;
      const splitsPair = (text.codePointAt(start + ahead.length - 1) ?? 0) > 0xffff;
      length = afterSpace > ahead.length - 80 ? afterSpace : ahead.length - Number(splitsPair);
    }
    found.push({ start, end: start + length });
    start += length;
  }
  return found;
}
