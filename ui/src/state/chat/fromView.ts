// Adds a view's message or context to a chat. Both are sent as attachments, so that the chat knows which server the
// data came from.

import { type Attachment, rpc } from "../../api";
import { textBytes } from "../../lib/bytes";
import { useConnection } from "../core";
import { showError } from "../toasts";
import { attach, newSwitches } from "./drafts";
import { openChat, openChatId } from "./pane";
import { newChatProject } from "./project";

/** The context is limited because it is stored with the draft each time that the view changes it. */
const MAX_CONTEXT_BYTES = 64 * 1024;

/**
 * Sends a view's message that the user has approved. If sending fails, the message is attached to the draft instead.
 */
export async function postFromView(server: string, ownChat: number | null, text: string): Promise<void> {
  const chat = ownChat ?? openChatId();
  const result = JSON.stringify({ messages: [{ role: "user", content: { type: "text", text } }] });
  const attachment: Attachment = { kind: "prompt", server, prompt: text, result };
  const draft = {
    text: "",
    attachments: [attachment],
    pasted: [],
    draftFiles: [],
    instructions: null,
    project: newChatProject() ?? undefined,
  };
  try {
    const model = useConnection.getState().core?.chat.defaultModel ?? null;
    if (chat === null) return openChat((await rpc("start_chat", { model, switches: await newSwitches(), draft })).id);
    await rpc("send_message", { chat, draft });
  } catch (cause) {
    showError(cause);
    await attach({ attachment, name: text, size: textBytes(text) }, chat);
  }
  openChat(chat);
}

/**
 * Attaches a view's context to the draft, replacing its earlier context. It is sent only with the user's next message.
 */
export async function attachFromView(server: string, tool: string, chat: number, text: string): Promise<void> {
  const size = textBytes(text);
  if (size > MAX_CONTEXT_BYTES) throw `The context is over the limit of ${MAX_CONTEXT_BYTES} bytes.`;
  const uri = `The view of ${tool}`;
  const result = JSON.stringify({ contents: [{ uri, text }] });
  await attach({ attachment: { kind: "resource", server, uri, result }, name: uri, size }, chat, size > 0);
}
