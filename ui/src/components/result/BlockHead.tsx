// Shows the header of a result block that is not plain text: its kind, its buttons and its image or audio.

import { Braces, Download, ExternalLink, File, FileText, Image, Link, type LucideIcon, Volume2 } from "lucide-react";
import { type ReactElement, type ReactNode, useState } from "react";
import type { BlockHead as Block } from "../../api";
import { essence, fileName } from "../../lib/files";
import { formatBytes } from "../../lib/format";
import { send } from "../../state/toasts";
import { useReply } from "../../state/useReply";
import { Button } from "../Button";
import { ErrorText } from "../Notice";
import { VisibleText } from "../VisibleText";

export interface Handlers {
  onSave: (name: string, base64: string) => void;
  onOpenLink: (url: string) => void;
  /** Opens a resource link through the server that returned it. */
  onOpenResource?: (uri: string) => void;
}

const HEADINGS: Record<Block["kind"], [LucideIcon, string]> = {
  text: [FileText, "Empty text"],
  text_resource: [FileText, "Resource"],
  blob: [File, "Resource"],
  image: [Image, "Image"],
  audio: [Volume2, "Audio"],
  link: [Link, "Link"],
  unreadable: [Braces, "Content that Wicket cannot read, as it was sent"],
};
const MAX_NAME_LENGTH = 300;

/** Suggests the name under which a block's contents are saved. */
export function fileNameOf({ kind, mimeType, uri }: Block): string {
  return kind === "text_resource"
    ? fileName("resource", mimeType ?? "text/plain", uri ?? "")
    : fileName(kind, mimeType ?? "", uri ?? "");
}

/** `result` is the id of the open result. */
type Props = Handlers & { result: number; block: Block; address: ReactNode };

export function BlockHead({ result, block, address, onOpenLink, onOpenResource }: Props): ReactElement {
  const { kind, uri, url } = block;
  const [Icon, heading] = HEADINGS[kind];
  const save = () => send("save_result_block", { id: result, block: block.number, suggestedName: fileNameOf(block) });
  return (
    <div className="result-head">
      <div className="row">
        <Icon size={14} className="dim" aria-hidden />
        <span className="result-kind">{heading}</span>
        <VisibleText className="dim truncate" text={detailsOf(block)} />
        {kind === "link" && uri !== null && onOpenResource && (
          <Button variant="link" size="small" className="push" icon={FileText} onPress={() => onOpenResource(uri)}>
            Open resource
          </Button>
        )}
        {url && (
          <Button variant="link" size="small" className="push" icon={ExternalLink} onPress={() => onOpenLink(url)}>
            Open in browser
          </Button>
        )}
        {block.bytes !== null && (
          <Button variant="link" size="small" className="push" icon={Download} onPress={save}>
            {kind === "image" || kind === "audio" ? `Save ${kind}` : "Save resource"}
          </Button>
        )}
      </div>
      {address && <div className="mono prose result-address">{address}</div>}
      {(kind === "image" || kind === "audio") && <Media result={result} block={block} />}
    </div>
  );
}

function detailsOf({ name, mimeType, bytes }: Block): string {
  return [name, mimeType, bytes !== null && formatBytes(bytes)]
    .flatMap((detail) => (detail ? [detail.slice(0, MAX_NAME_LENGTH)] : []))
    .join(" · ");
}

function Media({ result, block: { kind, number, mimeType } }: { result: number; block: Block }): ReactNode {
  const [failed, setFailed] = useState(false);
  const { reply: base64, error } = useReply("result_block", { id: result, block: number });
  if (base64 === undefined) return error && <ErrorText error={error} />;
  // A data: URL cannot refer to anything else, and an SVG in an img element runs no script and loads nothing.
  const source = `data:${essence(mimeType ?? "")};base64,${base64}`;
  if (failed) {
    return (
      <p className="dim">This {kind} is damaged, or this computer cannot decode it. Save it to try another app.</p>
    );
  }
  if (kind === "image") {
    return <img className="result-image" src={source} alt="Sent by the server" onError={() => setFailed(true)} />;
  }
  // biome-ignore lint/a11y/useMediaCaption: the protocol carries no captions
  return <audio className="result-audio" src={source} controls preload="auto" onError={() => setFailed(true)} />;
}
