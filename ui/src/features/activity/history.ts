// The part of the record of calls that has been read so far, newest first.

import type { Call } from "../../api";

export type History = { calls: Call[]; complete: boolean };

export const PAGE_SIZE = 100;

/** Takes in a fresh first page. Older rows stay only if that page reaches them, so the list never has a hole. */
export function withNewest(history: History | undefined, page: Call[]): History {
  const oldest = page.at(-1);
  if (!oldest || page.length < PAGE_SIZE) return { calls: page, complete: true };
  if (!history?.calls.some(({ id }) => id === oldest.id)) return { calls: page, complete: false };
  return { ...history, calls: page.concat(history.calls.filter(({ id }) => id < oldest.id)) };
}

/** Takes in the page that was asked for with `before`, unless the list no longer ends there. */
export function withOlder(history: History, before: number, page: Call[]): History {
  if (history.calls.at(-1)?.id !== before) return history;
  return { calls: history.calls.concat(page), complete: page.length < PAGE_SIZE };
}
