// Once clicked, a frame may take the keyboard whenever it likes. This hands it back unless the person moved it there.

/** A key this recent shows that the person is typing, wherever the pointer rests. */
const TYPING_MS = 1000;
const THEFTS_BORNE = 2;

/** Returns a test of whether the person is using the frame. `onAbuse` is called if it will not stop. */
export function guardKeyboard(frame: HTMLElement, ending: AbortSignal, onAbuse: () => void): () => boolean {
  let holder = document.activeElement;
  let lastKey: KeyboardEvent | undefined;
  let isInvited = false;
  let thefts = 0;

  function judge(): void {
    if (document.activeElement !== frame) return;
    const isTyping = lastKey !== undefined && performance.now() - lastKey.timeStamp < TYPING_MS;
    if (isTyping ? lastKey?.key === "Tab" : frame.matches(":hover")) {
      isInvited = true;
      holder = null;
    } else if (holder instanceof HTMLElement && holder.isConnected) {
      // A holder that has gone was a dialog, which gives the focus back as it closes.
      isInvited = false;
      holder.focus();
      if (++thefts > THEFTS_BORNE) onAbuse();
    }
  }

  function note(event: Event): void {
    if (event instanceof KeyboardEvent) lastKey = event;
    else if (event.type === "mousemove" || event.type === "mouseover") lastKey = undefined;
    else holder = event.target === frame ? null : (event.target as Element);
  }

  for (const type of ["keydown", "mousemove", "mouseover", "focusin"]) {
    document.addEventListener(type, note, { capture: true, signal: ending });
  }
  addEventListener("blur", () => setTimeout(judge), { signal: ending });
  return () => isInvited && document.activeElement === frame && navigator.userActivation.isActive;
}
