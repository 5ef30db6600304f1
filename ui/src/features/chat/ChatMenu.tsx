// Shows the menu that renames, exports or deletes a chat, or opens its instructions.

import { Ellipsis } from "lucide-react";
import { type ReactElement, useState } from "react";
import { Menu, MenuItem, MenuTrigger, Popover } from "react-aria-components";
import { type Chat, rpc } from "../../api";
import { Button } from "../../components/Button";
import { Confirm } from "../../components/Confirm";
import { EditDialog } from "../../components/EditDialog";
import { TextField } from "../../components/TextField";
import { visible } from "../../components/VisibleText";
import { textToBase64 } from "../../lib/bytes";
import { showError } from "../../state/toasts";
import { InstructionsDialog } from "./InstructionsDialog";

async function exportChat({ id, title }: Chat): Promise<void> {
  const base64 = textToBase64(await rpc("export_chat", { chat: id }));
  await rpc("save_file", { suggestedName: `${title.slice(0, 80).replace(/[/\\]/g, " ")}.md`, base64 });
}

export function ChatMenu({ chat }: { chat: Chat }): ReactElement {
  const [dialog, setDialog] = useState<"rename" | "instructions" | "delete">();
  const close = (): void => setDialog(undefined);
  return (
    <>
      <MenuTrigger>
        <Button variant="quiet" icon={Ellipsis} aria-label="More for this chat" />
        <Popover className="popover" placement="bottom end" offset={4}>
          <Menu className="chat-menu">
            <MenuItem className="popover-item" onAction={() => setDialog("rename")}>
              Rename…
            </MenuItem>
            <MenuItem className="popover-item" onAction={() => setDialog("instructions")}>
              {chat.instructions ? "Edit the instructions…" : "Add instructions…"}
            </MenuItem>
            <MenuItem className="popover-item" onAction={() => exportChat(chat).catch(showError)}>
              Export as Markdown…
            </MenuItem>
            <MenuItem className="popover-item chat-delete" onAction={() => setDialog("delete")}>
              Delete…
            </MenuItem>
          </Menu>
        </Popover>
      </MenuTrigger>
      {dialog === "rename" && <RenameDialog chat={chat} onClose={close} />}
      {dialog === "instructions" && <InstructionsDialog chat={chat} onClose={close} />}
      {dialog === "delete" && (
        <Confirm
          title={`Delete “${visible(chat.title)}”?`}
          verb="Delete"
          onConfirm={() => rpc("delete_chat", { chat: chat.id })}
          onClose={close}
        >
          Its messages and files go, and so does whatever you allowed for this chat. Its calls stay in Activity.
        </Confirm>
      )}
    </>
  );
}

function RenameDialog({ chat, onClose }: { chat: Chat; onClose: () => void }): ReactElement {
  const [title, setTitle] = useState(chat.title);
  return (
    <EditDialog title="Rename this chat" onSave={() => rpc("rename_chat", { chat: chat.id, title })} onClose={onClose}>
      <TextField
        autoFocus
        aria-label="Title"
        value={title}
        onChange={setTitle}
        onFocus={({ target }) => target.select()}
      />
    </EditDialog>
  );
}
