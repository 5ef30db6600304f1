// Edits the instructions of one chat, which need not have started.

import { type ReactElement, useState } from "react";
import { type Chat, rpc } from "../../api";
import { EditDialog } from "../../components/EditDialog";
import { TextArea } from "../../components/TextField";
import { NEW_INSTRUCTIONS_KEY } from "../../state/chat/drafts";
import { recalled, remember } from "../../state/remembered";

export function InstructionsDialog({ chat, onClose }: { chat?: Chat; onClose: () => void }): ReactElement {
  const [text, setText] = useState(chat?.instructions ?? recalled(NEW_INSTRUCTIONS_KEY) ?? "");
  async function save(): Promise<void> {
    if (chat) await rpc("set_chat_instructions", { chat: chat.id, text });
    else remember(NEW_INSTRUCTIONS_KEY, text.trim() || null);
  }
  return (
    <EditDialog title="Instructions for this chat" onSave={save} onClose={onClose}>
      <TextArea
        autoFocus
        aria-label="Instructions"
        rows={7}
        placeholder="For example: You are reviewing a contract. Quote the clause behind each answer."
        description="The model gets them with every message, after those in Settings and those of the chat's project."
        value={text}
        onChange={setText}
      />
    </EditDialog>
  );
}
