// Tracks the open page, server and tab, which are stored across restarts.

import { useMemo } from "react";
import { create } from "zustand";
import type { ItemId } from "../api";
import { recalled, remember, serverId, useRemembered } from "./remembered";

export type Page =
  "server" | "add" | "import" | "registry" | "waiting" | "activity" | "rules" | "apps" | "settings" | "project";
export type ServerTab =
  "tools" | "resources" | "prompts" | "instances" | "traffic" | "network" | "log" | "checks" | "about" | "setup";
export type ActivityView = "sessions" | "calls";
type Place = { page: Page; server: string | null; tab: ServerTab; project?: number; activity?: ActivityView };

export const PLACE_KEY = "place";
/** This key is set while the chat has the full width. Any navigation clears it. */
export const FULL_CHAT_KEY = "chat-full";

function parse(stored: string | null | undefined): Place {
  return { page: "server", server: null, tab: "tools", ...JSON.parse(stored ?? "{}") };
}

export function usePlace(): Place {
  const stored = useRemembered(PLACE_KEY);
  return useMemo(() => parse(stored), [stored]);
}

/** Holds the id of the view that fills the window. Any navigation clears it. */
export const useFullView = create<{ view?: string }>(() => ({}));

export function setFullView(view?: string): void {
  useFullView.setState({ view });
}

function go(change: Partial<Place>): void {
  setFullView();
  if (recalled(FULL_CHAT_KEY)) remember(FULL_CHAT_KEY, null);
  remember(PLACE_KEY, JSON.stringify({ ...parse(recalled(PLACE_KEY)), ...change }));
}

export function openPage(page: Page): void {
  go({ page });
}

export function openServer(server: string, tab: ServerTab = "tools"): void {
  go({ page: "server", server, tab });
}

export function openProject(project: number): void {
  go({ page: "project", project });
}

export function showActivityAs(activity: ActivityView): void {
  go({ page: "activity", activity });
}

/** Holds the id of the session that the Activity page shows. */
export const useChosenSession = create<{ id?: number }>(() => ({}));

export function chooseSession(id: number): void {
  useChosenSession.setState({ id });
}

export function openSession(id: number): void {
  chooseSession(id);
  showActivityAs("sessions");
}

/** Holds the call that the Traffic tab is filtered to. */
export const useTrafficCall = create<{ server?: string; call?: number }>(() => ({}));

export function openTraffic(server: string, call: number): void {
  useTrafficCall.setState({ server, call });
  openServer(server, "traffic");
}

export function useChosenTool(server: string): string | null | undefined {
  return useRemembered(`tool:${serverId(server)}`);
}

export function chooseTool(server: string, tool: string): void {
  remember(`tool:${serverId(server)}`, tool);
}

/** `wanted` is true while the chosen item's form should take the focus as soon as it renders. */
export const useFormFocus = create<{ wanted: boolean }>(() => ({ wanted: false }));

export function draftKey(server: string, tool: string): string {
  return `draft:${JSON.stringify([serverId(server), tool])}`;
}

/** Opens a tool and replaces the draft in its form with `json`. */
export function openToolWith(server: string, tool: string, json: string): void {
  remember(draftKey(server, tool), json);
  openTool(server, tool);
}

/** Opens a tool and focuses its form. */
export function openTool(server: string, tool: string): void {
  chooseTool(server, tool);
  openServer(server);
  useFormFocus.setState({ wanted: true });
}

type CatalogTab = "resources" | "prompts";

const tabOf = ({ kind }: ItemId): CatalogTab => (kind === "prompt" ? "prompts" : "resources");

/** Returns the chosen item of a tab, or `undefined` while it is loading. */
export function useChosenItem(server: string, tab: CatalogTab): ItemId | null | undefined {
  const stored = useRemembered(`${tab}:${serverId(server)}`);
  return stored === undefined ? undefined : JSON.parse(stored ?? "null");
}

/** Chooses a resource, a template or a prompt in its tab. */
export function chooseItem(server: string, item: ItemId): void {
  remember(`${tabOf(item)}:${serverId(server)}`, JSON.stringify(item));
}

/** Opens a tool, a resource, a template or a prompt, and focuses its form if it has one. */
export function openItem(server: string, item: ItemId): void {
  if (item.kind === "tool") {
    openTool(server, item.key);
    return;
  }
  chooseItem(server, item);
  openServer(server, tabOf(item));
  useFormFocus.setState({ wanted: item.kind !== "resource" });
}
