// Holds each chat's unsent message. A draft survives errors, switching chats and a restart.

import { useMemo } from "react";
import { type Attachment, type ResourceContents, rpc, type Switches } from "../../api";
import { useConnection } from "../core";
import { recall, recalled, remember, reread, useRemembered } from "../remembered";
import { type Attached, sizeOf } from "./attached";
import { refreshFiles } from "./files";
import { OPEN_CHAT_KEY, openChatId, showChat } from "./pane";
import { afterEdit, pastedIn, pastedKey, setPasted } from "./pasted";
import { newChatProject } from "./project";

export const textKey = (chat: number | null): string => `chat-text:${chat}`;
export const editKey = (chat: number): string => `chat-edit:${chat}`;
// Attachments have their own key, so that a keystroke does not write a large resource again.
const attachedKey = (chat: number | null): string => `chat-attached:${chat}`;
const NEW_SWITCHES_KEY = "chat-switches";
/** The instructions for a chat that has not started yet. */
export const NEW_INSTRUCTIONS_KEY = "chat-instructions";

const parseAttached = (stored: string | null | undefined): Attached[] => JSON.parse(stored ?? "[]");

export function useAttached(chat: number | null): Attached[] {
  const stored = useRemembered(attachedKey(chat));
  return useMemo(() => parseAttached(stored), [stored]);
}

export function setAttached(chat: number | null, attached: Attached[]): void {
  remember(attachedKey(chat), attached.length > 0 ? JSON.stringify(attached) : null);
}

const identity = ({ attachment }: Attached): string =>
  JSON.stringify([attachment.server, attachment.kind === "resource" ? attachment.uri : attachment.result]);

/** Adds an attachment, replacing any with the same source. If `isKept` is false, it only removes the earlier one. */
export async function attach(item: Attached, chat: number | null, isKept = true): Promise<void> {
  await recall(attachedKey(chat));
  const others = parseAttached(recalled(attachedKey(chat))).filter((other) => identity(other) !== identity(item));
  setAttached(chat, isKept ? [...others, item] : others);
}

export function attachResource(
  server: string,
  uri: string,
  { result, size }: ResourceContents,
  name = uri,
  chat = openChatId(),
): void {
  attach({ attachment: { kind: "resource", server, uri, result }, name, size }, chat).then(showChat);
}

export function attachPrompt(server: string, prompt: string, result: string, chat = openChatId()): void {
  const attachment: Attachment = { kind: "prompt", server, prompt, result };
  attach({ attachment, name: prompt, size: sizeOf(attachment) }, chat).then(showChat);
}

const parseSwitches = (stored: string | null | undefined): Switches => ({
  serversOff: [],
  toolsOff: [],
  ...JSON.parse(stored ?? "{}"),
});

export async function newSwitches(): Promise<Switches> {
  await recall(NEW_SWITCHES_KEY);
  return parseSwitches(recalled(NEW_SWITCHES_KEY));
}

// The core rewrites the stored switches when a server is renamed or removed. In both cases a name leaves the list of
// servers.
useConnection.subscribe(({ core }, { core: before }) => {
  if (!core || !before || core.servers === before.servers) return;
  const names = new Set(core.servers.map(({ name }) => name));
  if (before.servers.some(({ name }) => !names.has(name))) reread(NEW_SWITCHES_KEY);
});

/** Returns the tool switches for a chat that has not started yet, and their setter. */
export function useNewSwitches(): [Switches, (switches: Switches) => void] {
  const stored = useRemembered(NEW_SWITCHES_KEY);
  const switches = useMemo(() => parseSwitches(stored), [stored]);
  return [switches, (next) => remember(NEW_SWITCHES_KEY, JSON.stringify(next))];
}

/** Sends the draft, and clears it only once the core has stored it. Anything that the user added meanwhile is kept. */
export async function sendDraft(chat: number | null, model: string | null, switches: Switches): Promise<void> {
  const text = recalled(textKey(chat)) ?? "";
  const attached = parseAttached(recalled(attachedKey(chat)));
  const draft = {
    text,
    attachments: attached.map(({ attachment }) => attachment),
    pasted: pastedIn(chat, "new"),
    draftFiles: (await rpc("draft_files", { chat })).map(({ id }) => id),
    instructions: chat === null ? (recalled(NEW_INSTRUCTIONS_KEY) ?? null) : null,
    project: newChatProject() ?? undefined,
  };
  let begun = chat;
  if (chat === null) begun = (await rpc("start_chat", { model, switches, draft })).id;
  else await rpc("send_message", { chat, draft });
  refreshFiles();

  const typed = recalled(textKey(chat)) ?? "";
  const rest = typed.startsWith(text) ? typed.slice(text.length) : typed;
  const pasted = afterEdit(pastedIn(chat, "new"), typed, rest);
  const sent = new Set(attached.map(identity));
  const unsent = parseAttached(recalled(attachedKey(chat))).filter((item) => !sent.has(identity(item)));
  if (chat === null) {
    for (const key of [textKey(null), attachedKey(null), pastedKey(null), NEW_SWITCHES_KEY, NEW_INSTRUCTIONS_KEY])
      remember(key, null);
    if (openChatId() === null) remember(OPEN_CHAT_KEY, JSON.stringify(begun));
  }
  remember(textKey(begun), rest || null);
  setPasted(begun, "new", pasted);
  setAttached(begun, unsent);
}

export function forgetChat(chat: number): void {
  for (const key of [textKey(chat), attachedKey(chat), editKey(chat), pastedKey(chat)]) remember(key, null);
  if (openChatId() === chat) remember(OPEN_CHAT_KEY, null);
}
