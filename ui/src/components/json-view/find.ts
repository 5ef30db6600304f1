// Finds a phrase in a long text, and the rows that hold its matches.

import type { Span } from "./pieces";

export const MAX_MATCHES = 100_000;

export interface Matches {
  spans: Span[];
  /** The match to show. A new object asks for it to be scrolled into view. */
  current: Span | undefined;
}

export const NO_MATCHES: Matches = { spans: [], current: undefined };

/** The first MAX_MATCHES places where `phrase` stands, in either case. */
export function findAll(text: string, phrase: string): Span[] {
  const spans: Span[] = [];
  if (phrase === "") return spans;
  // Lower-casing the text instead would shift offsets: "İ" becomes two characters.
  const pattern = new RegExp(phrase.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "gi");
  for (const match of text.matchAll(pattern)) {
    if (spans.push({ start: match.index, end: match.index + match[0].length }) === MAX_MATCHES) break;
  }
  return spans;
}

type List<Item> = { length: number; at: (index: number) => Item | undefined };

/** The index of the first item that passes `test`, where all later ones pass too; the length if none does. */
export function firstIndex<Item>(items: List<Item>, test: (item: Item) => boolean): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (test(items.at(middle) as Item)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** The index of the first span that ends after `offset`. */
export const spanAt = (spans: List<Span>, offset: number): number => firstIndex(spans, ({ end }) => end > offset);
