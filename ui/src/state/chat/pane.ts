// Which chat is open, and how much of the window it has. Both are remembered.

import { useSyncExternalStore } from "react";
import { create } from "zustand";
import { FULL_CHAT_KEY, setFullView } from "../navigation";
import { recalled, remember, useRemembered } from "../remembered";

export const OPEN_CHAT_KEY = "chat";
const PANE_KEY = "pane:chat";

/** In a window this narrow, the chat and a server's page do not fit side by side. */
const narrowWindow = (): MediaQueryList => matchMedia("(max-width: 1119px)");

function watchWidth(onChange: () => void): () => void {
  const query = narrowWindow();
  query.addEventListener("change", onChange);
  return () => query.removeEventListener("change", onChange);
}

export function useNarrowWindow(): boolean {
  return useSyncExternalStore(watchWidth, () => narrowWindow().matches);
}

/** `null` for a chat that has not begun; `undefined` while it is being read. */
export function useOpenChat(): number | null | undefined {
  const stored = useRemembered(OPEN_CHAT_KEY);
  return stored === undefined ? undefined : openChatId();
}

export function openChatId(): number | null {
  return JSON.parse(recalled(OPEN_CHAT_KEY) ?? "null");
}

export function setFullChat(full: boolean): void {
  remember(FULL_CHAT_KEY, full ? "true" : null);
}

/** Set while the message box is to take the focus as soon as it is drawn. */
export const useComposerFocus = create<{ wanted: boolean }>(() => ({ wanted: false }));

export function focusComposer(): void {
  useComposerFocus.setState({ wanted: true });
}

/** Brings the chat into view, ready for typing. */
export function showChat(): void {
  setFullView();
  const layout = JSON.parse(recalled(PANE_KEY) ?? "{}");
  if (narrowWindow().matches) setFullChat(true);
  else if (layout.collapsed) remember(PANE_KEY, JSON.stringify({ ...layout, collapsed: false }));
  focusComposer();
}

/** `null` opens a new chat. */
export function openChat(chat: number | null): void {
  remember(OPEN_CHAT_KEY, JSON.stringify(chat));
  showChat();
}
