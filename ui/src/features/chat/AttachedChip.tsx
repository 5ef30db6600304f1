// Shows an attached file, resource or prompt as a chip, which opens a preview of its content.

import { FileText, ImageIcon, ScrollText, X } from "lucide-react";
import { type ReactElement, type ReactNode, useMemo } from "react";
import { Dialog, DialogTrigger, Popover } from "react-aria-components";
import type { Attachment, AttachmentView } from "../../api";
import { Button } from "../../components/Button";
import { Pending } from "../../components/Notice";
import { ResultView } from "../../components/result";
import { VisibleText, visible } from "../../components/VisibleText";
import { formatBytes } from "../../lib/format";
import { type Attached, asResult } from "../../state/chat/attached";
import { send } from "../../state/toasts";
import { useReply } from "../../state/useReply";

type Props = Pick<AttachmentView, "kind" | "server" | "name" | "size"> & {
  isImage?: boolean;
  onRemove?: () => void;
  children: ReactNode;
};

function Chip({ kind, server, name, size, isImage, onRemove, children }: Props): ReactElement {
  return (
    <li className="attached">
      <DialogTrigger>
        <Button variant="quiet" size="small" icon={kind === "prompt" ? ScrollText : isImage ? ImageIcon : FileText}>
          <VisibleText className="truncate" text={name} /> {formatBytes(size)}
        </Button>
        <Popover className="popover" placement="top end" offset={6}>
          <Dialog aria-label={visible(name)} className="stack attached-preview">
            <p className="field-description">
              A {kind} from {server === null ? "your computer" : <VisibleText text={server} />}.{" "}
              {kind === "prompt" ? "Its messages count as part of the chat." : "It reaches the model marked as data."}
            </p>
            {children}
          </Dialog>
        </Popover>
      </DialogTrigger>
      {onRemove && (
        <Button variant="quiet" size="small" icon={X} aria-label={`Remove ${visible(name)}`} onPress={onRemove} />
      )}
    </li>
  );
}

export function AttachedChip({ item, onRemove }: { item: Attached; onRemove: () => void }): ReactElement {
  const { attachment, name, size } = item;
  return (
    <Chip kind={attachment.kind} server={attachment.server} name={name} size={size} onRemove={onRemove}>
      <Contents attachment={attachment} />
    </Chip>
  );
}

function Contents({ attachment }: { attachment: Attachment }): ReactElement {
  return (
    <ResultView
      result={useMemo(() => asResult(attachment), [attachment])}
      onSave={(suggestedName, base64) => send("save_file", { suggestedName, base64 })}
      onOpenLink={(url) => send("open_link", { url })}
    />
  );
}

type StoredProps = { chat: number | null; attachment: AttachmentView; onRemove?: () => void };

/** Shows an attachment that the core holds: one that was sent, or a file that is about to be. */
export function StoredChip({ chat, attachment, onRemove }: StoredProps): ReactElement {
  const { id, kind, name, mimeType, preview } = attachment;
  const isImage = mimeType?.startsWith("image/");
  return (
    <Chip
      {...attachment}
      name={(kind === "resource" && name.split("/").at(-1)) || name}
      isImage={isImage}
      onRemove={onRemove}
    >
      {kind === "resource" && <VisibleText className="mono prose dim" text={name} />}
      {isImage && <Picture chat={chat} id={id} name={name} />}
      {preview && (
        <pre className="code-block">
          <VisibleText text={preview} />
        </pre>
      )}
      {attachment.shortened && <p className="field-description">The model got its start, and can ask for more.</p>}
    </Chip>
  );
}

function Picture({ chat, id, name }: { chat: number | null; id: string; name: string }): ReactElement {
  const { reply, error, retry } = useReply("attached_image", { chat, id });
  return reply ? <img src={reply} alt={visible(name)} /> : <Pending what="the image" error={error} retry={retry} />;
}
