// Tracks which parts of an unsent message were pasted, since the gate trusts only what the user wrote.

import type { TextRange } from "../../api";
import { recalled, remember, useRemembered } from "../remembered";

/** The id of the message that is being edited, or `"new"` for the message box. */
type Field = number | "new";
type Stored = Partial<Record<Field, TextRange[]>>;

export const pastedKey = (chat: number | null): string => `chat-pasted:${chat}`;

/** Undo counts as well, because it may bring a pasted passage back. */
const NOT_TYPED = /^(insertFrom(Paste|Drop|Yank)|history)/;

/** Returns the ranges as they are after an edit. `caret` is where the new text ends, if that is known. */
export function afterEdit(ranges: TextRange[], before: string, after: string, isPaste = false, caret = 0): TextRange[] {
  const shorter = Math.min(before.length, after.length);
  let suffix = 0;
  while (suffix < Math.min(shorter, after.length - caret) && before.at(-1 - suffix) === after.at(-1 - suffix)) suffix++;
  let from = 0;
  while (from < shorter - suffix && before[from] === after[from]) from++;
  const oldEnd = before.length - suffix;
  const newEnd = after.length - suffix;
  const moved = ranges.map(({ start, end }) => ({
    start: start < from ? start : Math.max(start - oldEnd, 0) + newEnd,
    end: end > oldEnd ? Math.min(end, before.length) - oldEnd + newEnd : Math.min(end, from),
  }));
  return [...moved, ...(isPaste ? [{ start: from, end: newEnd }] : [])].filter(({ start, end }) => start < end);
}

const stored = (chat: number | null): Stored => JSON.parse(recalled(pastedKey(chat)) ?? "{}");

export function pastedIn(chat: number | null, field: Field): TextRange[] {
  return stored(chat)[field] ?? [];
}

export function setPasted(chat: number | null, field: Field, ranges: TextRange[]): void {
  const next = JSON.stringify({ ...stored(chat), [field]: ranges.length > 0 ? ranges : undefined });
  if (next !== (recalled(pastedKey(chat)) ?? "{}")) remember(pastedKey(chat), next === "{}" ? null : next);
}

/** Returns the handler for the `input` event of a text field that holds `text`. */
export function usePasteTracking(chat: number | null, field: Field, text: string): (event: Event) => void {
  useRemembered(pastedKey(chat));
  return (event) => {
    const { value, selectionEnd } = event.target as HTMLTextAreaElement;
    const isPaste = NOT_TYPED.test((event as InputEvent).inputType ?? "");
    setPasted(chat, field, afterEdit(pastedIn(chat, field), text, value, isPaste, selectionEnd));
  };
}
