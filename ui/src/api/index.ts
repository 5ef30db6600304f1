// Connects the page to the core. No other file imports Tauri.

import { Channel, invoke } from "@tauri-apps/api/core";
import type { ApiError, Commands, Event, Snapshot } from "./generated";

export type * from "./generated";
export { APP_TITLES } from "./generated";
export type Command = keyof Commands;
export type Args<Name extends Command> = Commands[Name]["args"];
export type Reply<Name extends Command> = Commands[Name]["reply"];

let requestCount = 0;

/**
 * Runs a command in the core. A large reply arrives as a window event, before or after an empty response, and is
 * matched by a ticket that is unique across reloads.
 */
export async function rpc<Name extends Command>(command: Name, args: Args<Name>): Promise<Reply<Name>> {
  const ticket = `${performance.timeOrigin}:${++requestCount}`;
  let stopWatching = (): void => {};
  const large = new Promise<string>((resolve) => {
    stopWatching = watchWindow<[string, string]>("wicket-reply", ([owner, json]) => owner === ticket && resolve(json));
  });
  try {
    const reply = await invoke("rpc", { command, args: JSON.stringify(args), ticket });
    return reply instanceof ArrayBuffer ? JSON.parse(await large) : (reply as Reply<Name>);
  } finally {
    stopWatching();
  }
}

/** Subscribes to the core's events and returns a snapshot of its state. Events may arrive before the snapshot does. */
export function subscribe(onEvent: (event: Event) => void): Promise<Snapshot> {
  return invoke("subscribe", { events: new Channel<Event>(onEvent) });
}

/**
 * Copies text through the desktop process. The browser's clipboard API needs a click, which a native menu item does not
 * give.
 */
export function copyText(text: string): Promise<void> {
  return invoke("copy", { text });
}

/** Returns the paths of the files on the clipboard, where the paste event leaves them out. */
export function copiedFiles(): Promise<string[]> {
  return invoke("copied_files");
}

/** The state that the previous page left: unsaved drafts as JSON text, and the calls whose views were running. */
type RecoveredState = {
  drafts: Record<string, string>;
  views: number[];
  wasReloaded: boolean;
  /** The question for which the window was opened from the tray. */
  question?: number | null;
};

/** Returns what the previous page left. After this call, the window reloads the page if it crashes or hangs. */
export function resume(): Promise<RecoveredState> {
  return invoke("resume");
}

/** Keeps a draft in the desktop process's memory, so that it survives a reload. A `null` value deletes it. */
export function keepDraft(key: string, value: string | null): Promise<void> {
  return invoke("keep_draft", { key, value });
}

export function setRunningViews(calls: number[]): Promise<void> {
  return invoke("set_running_views", { calls });
}

/**
 * Converts any failure to an `ApiError`. The core rejects with one already, but Tauri and the page's own code do not.
 */
export function asApiError(cause: unknown): ApiError {
  if (typeof cause === "object" && cause !== null && "code" in cause && "hint" in cause) return cause as ApiError;
  return { code: "other", message: String(cause), hint: null };
}

/** `x` is the pointer's distance from the page's left edge. */
type Drag = { phase: "enter" | "over" | "drop" | "leave"; paths: string[]; x: number };

/**
 * Listens for files dragged over the window. The desktop process reports them, because a web page cannot see their
 * paths.
 */
export function watchDrags(onDrag: (drag: Drag) => void): () => void {
  return watchWindow("wicket-drag", onDrag);
}

/** Listens for the native menu items that the desktop process leaves to the page. */
export function watchMenu(onChoice: (id: string) => void): () => void {
  return watchWindow("wicket-menu", onChoice);
}

function watchWindow<Detail>(name: string, onDetail: (detail: Detail) => void): () => void {
  const listener = (event: globalThis.Event): void => onDetail((event as CustomEvent<Detail>).detail);
  window.addEventListener(name, listener);
  return () => window.removeEventListener(name, listener);
}
