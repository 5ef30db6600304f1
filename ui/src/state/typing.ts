// Tracks the user's input in the page and in views, to tell whether a dialog would interrupt their typing.

/**
 * The relevant parts of an input event. A view reports the same fields through a script that the core adds to its
 * frame.
 */
export type Input = { type: string; key?: string; inField: boolean; inEditor: boolean; isChord: boolean };

/** A user who pressed a key this recently counts as still typing. */
const PAUSE_MS = 2000;
const MODIFIERS = ["Shift", "Control", "Alt", "Meta"];

let last: { time: number; isCommand: boolean } | undefined;
/** This is the field or frame with unsent text. The user counts as typing for as long as it has the focus. */
let writingIn: Element | null = null;

export function isField(target: EventTarget | null): boolean {
  const typed = "textarea, input:not([type=checkbox], [type=radio], [type=button], [type=submit], [type=range])";
  return target instanceof HTMLElement && (target.isContentEditable || target.matches(typed));
}

export function noteInput({ type, key = "", inField, inEditor, isChord }: Input): void {
  if (MODIFIERS.includes(key)) return;
  // The code editor applies edits itself, and fires no input event.
  const isEdit = type === "input" || (inEditor && !isChord && (key.length === 1 || key === "Enter"));
  const isPress = type === "pointerdown" || key === " " ? !inField : key === "Enter" || key === "Escape";
  const isCommand = isPress && !isEdit;
  last = { time: performance.now(), isCommand };
  if (isEdit) writingIn = document.activeElement;
  else if (isCommand) writingIn = null;
}

function noteOwn(event: Event): void {
  // Checkboxes also fire input events, which are not typing.
  if (event.type === "input" && !isField(event.target)) return;
  const { key, ctrlKey, metaKey, isComposing } = event as KeyboardEvent;
  const target = event.composedPath()[0] ?? null;
  const inEditor = target instanceof HTMLElement && target.isContentEditable === true;
  noteInput({
    type: isComposing ? "input" : event.type,
    key,
    inField: isField(target),
    inEditor,
    isChord: ctrlKey || metaKey,
  });
  // An answer gives the focus back to a field, and must not then look like an Enter that was typed there.
  if (last?.isCommand && target instanceof Element && target.closest("[role$=dialog]")) last = undefined;
}

export function watchTyping(ending: AbortSignal): void {
  last = undefined;
  writingIn = null;
  for (const type of ["keydown", "input", "pointerdown"]) {
    addEventListener(type, noteOwn, { capture: true, signal: ending });
  }
}

/**
 * Whether the user is typing. If their last input may have caused the dialog, an Enter or a click counts as the end of
 * typing. Otherwise an Enter in a field counts as an ordinary key.
 */
export function isTyping(mayBeCaused: boolean): boolean {
  if (!last || !document.hasFocus()) return false;
  const focused = document.activeElement;
  if (writingIn === focused) return true;
  if (performance.now() - last.time > PAUSE_MS) return false;
  return !last.isCommand || (!mayBeCaused && (isField(focused) || focused instanceof HTMLIFrameElement));
}
