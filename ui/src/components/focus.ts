// Where the focus goes when its control has gone, so that the keyboard does not start again from the top.

/** Every page has one, and it can hold the focus. */
export const PAGE_TITLE = "main h1";

/** Moves a lost focus to the first of these that the page has. */
export function rescueFocus(...selectors: string[]): void {
  if (document.activeElement !== document.body) return;
  const found = selectors.flatMap((selector) => document.querySelector<HTMLElement>(selector) ?? []);
  found[0]?.focus({ preventScroll: true });
}
