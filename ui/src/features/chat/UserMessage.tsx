// Shows a message that the user sent, and the editor that changes and resends it.

import { Pencil } from "lucide-react";
import type { ReactElement } from "react";
import { type Message, rpc } from "../../api";
import { Button } from "../../components/Button";
import { CopyButton } from "../../components/CopyButton";
import { ErrorNotice } from "../../components/Notice";
import { TextArea } from "../../components/TextField";
import { useAutosize } from "../../components/useAutosize";
import { editKey } from "../../state/chat/drafts";
import { focusComposer } from "../../state/chat/pane";
import { pastedIn, setPasted, usePasteTracking } from "../../state/chat/pasted";
import { useTranscript } from "../../state/chat/transcript";
import { remember, useRemembered } from "../../state/remembered";
import { useAction } from "../../state/useAction";
import { StoredChip } from "./AttachedChip";
import { sendsMessage } from "./sendKey";

export function textOf({ blocks }: Message): string {
  return blocks.flatMap((block) => (block.kind === "text" && block.text ? [block.text] : [])).join("\n\n");
}

type Props = { chat: number; message: Message; canEdit: boolean };

export function UserMessage({ chat, message, canEdit }: Props): ReactElement {
  const edits: Record<number, string> = JSON.parse(useRemembered(editKey(chat)) ?? "{}");
  const isSetAside = useTranscript((transcript) => transcript.chat?.setAside.includes(message.id));
  const edited = edits[message.id];
  const edit = (text?: string): void => remember(editKey(chat), JSON.stringify({ ...edits, [message.id]: text }));
  const text = textOf(message);
  const attached = message.blocks.flatMap((block) => (block.kind === "attachment" ? [block.attachment] : []));
  return (
    <article aria-label="You" className="message question">
      {attached.length > 0 && (
        <ul aria-label="Attached" className="attached-list">
          {attached.map((attachment, index) => (
            // biome-ignore lint/suspicious/noArrayIndexKey: a block never changes its index
            <StoredChip key={index} chat={chat} attachment={attachment} />
          ))}
        </ul>
      )}
      {edited !== undefined ? (
        <Editor chat={chat} message={message} text={edited} onChange={edit} />
      ) : (
        <>
          {text && <p className="prose bubble">{text}</p>}
          <footer className="row message-footer on-hover">
            {text && <CopyButton text={text} />}
            <Button
              variant="quiet"
              size="small"
              icon={Pencil}
              isDisabled={!canEdit || isSetAside}
              onPress={() => {
                setPasted(chat, message.id, message.passages);
                edit(text);
              }}
            >
              Edit
            </Button>
          </footer>
        </>
      )}
    </article>
  );
}

type EditorProps = { chat: number; message: Message; text: string; onChange: (text?: string) => void };

function Editor({ chat, message, text, onChange }: EditorProps): ReactElement {
  const area = useAutosize(text);
  const trackPaste = usePasteTracking(chat, message.id, text);
  const { busy, error, run } = useAction();
  function close(): void {
    onChange(undefined);
    setPasted(chat, message.id, []);
    focusComposer();
  }
  function resend(): void {
    const draft = { text, attachments: [], pasted: pastedIn(chat, message.id), draftFiles: [], instructions: null };
    run(() => rpc("resend_message", { chat, message: message.id, draft }).then(close));
  }
  return (
    <div className="stack message-editor">
      <TextArea
        ref={area}
        // An editor that was left open must not take the focus each time that it scrolls into view.
        autoFocus={text === textOf(message)}
        aria-label="Your message"
        rows={2}
        value={text}
        onChange={onChange}
        onInput={({ nativeEvent }) => trackPaste(nativeEvent)}
        onFocus={({ target }) => target.setSelectionRange(text.length, text.length)}
        onKeyDown={(event) => {
          if (event.key === "Escape" && !event.nativeEvent.isComposing && text === textOf(message)) close();
          if (!sendsMessage(event)) return;
          event.preventDefault();
          resend();
        }}
        description="Later messages are removed once the new answer is whole. What their tools did is not undone."
      />
      <ErrorNotice error={error} />
      <div className="row">
        <Button className="push" onPress={close}>
          Cancel
        </Button>
        <Button variant="primary" isPending={busy} onPress={resend}>
          Send again
        </Button>
      </div>
    </div>
  );
}
