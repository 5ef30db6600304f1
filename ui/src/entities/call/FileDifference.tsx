// Shows one changed file: its name with what happened to it, and its difference.

import type { ReactElement } from "react";
import type { FileChange } from "../../api";
import { Badge } from "../../components/Badge";
import { Diff, DiffCounts } from "../../components/Diff";
import { Pending } from "../../components/Notice";
import { VisibleText, visible } from "../../components/VisibleText";
import { useReply } from "../../state/useReply";
import type { Changes } from "./useChanges";

const KINDS = { file: undefined, repository: undefined, folder: "Folder", link: "Link", database: "Database" };

export function FileName({ file }: { file: FileChange }): ReactElement {
  const { name, kind, change, added, removed } = file;
  return (
    <span className="row changed-name">
      <VisibleText className={kind === "repository" ? "prose" : "mono prose"} text={name} />{" "}
      {KINDS[kind] && <span className="dim">{KINDS[kind]} </span>}
      {change === "added" && <Badge tone="accent">New</Badge>}
      {change === "removed" && <Badge tone="danger">Removed</Badge>}{" "}
      <DiffCounts added={added ?? 0} removed={removed ?? 0} />{" "}
      {!file.undone && file.uncertain && <Badge tone="attention">Uncertain</Badge>}{" "}
      {!file.undone && file.editedSince && <Badge tone="attention">Edited since</Badge>}
      {!file.copied && <Badge tone="attention">No copy</Badge>}
    </span>
  );
}

type Props = {
  changes: Changes;
  file: FileChange;
  /** Shows what has changed since, in place of what the call or the session did. */
  since?: boolean;
};

export function FileDifference({ changes, file: { path, name }, since = false }: Props): ReactElement {
  const { reply, error, retry } = useReply("file_difference", { of: changes.of, path, since }, changes.revision);
  if (!reply) return <Pending what="the difference" error={error} retry={retry} />;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, and WebKit gives scrollers no focus of their own
    <div className="changed-lines" tabIndex={0}>
      <Diff lines={reply.lines} file={name} label={`${since ? "Later edits" : "Changes"} to ${visible(name)}`} />
    </div>
  );
}
