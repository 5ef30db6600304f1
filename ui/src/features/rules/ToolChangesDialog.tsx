// Shows how a server's tools have changed, and lets the user accept the changes.

import { type ReactElement, useState } from "react";
import { rpc, type ServerView, type ToolChange } from "../../api";
import { Badge } from "../../components/Badge";
import { Button, SafeButton } from "../../components/Button";
import { Dialog } from "../../components/Dialog";
import { GuardedButton } from "../../components/GuardedButton";
import { ErrorNotice, Pending } from "../../components/Notice";
import { QuotedName } from "../../components/QuotedName";
import { VisibleText, visible } from "../../components/VisibleText";
import { ToolDifference } from "../../entities/tool/ToolDifference";
import { useCore } from "../../state/core";
import { useAction } from "../../state/useAction";
import { useReply } from "../../state/useReply";

const BATCH = 20;

const CHANGED = "Models cannot use a changed tool, and your rules do not allow it, until you accept the change.";

const INSTRUCTIONS = "Apps do not get a server's changed instructions until you accept the change.";

const NEW = "Older rules for many tools do not cover a new one until you accept it.";

function ChangeBadge({ isNew }: { isNew: boolean }): ReactElement {
  return <Badge tone={isNew ? "accent" : "attention"}>{isNew ? "New" : "Changed"}</Badge>;
}

export function ToolChangesDialog({ server, onClose }: { server: ServerView; onClose: () => void }): ReactElement {
  const safeguards = useCore((core) => core.safeguards);
  const revision = `${server.catalogRevision} ${safeguards.unaccepted.length}`;
  const { reply, error, retry } = useReply("tool_changes", { server: server.name }, revision);
  const accepting = useAction();
  const [shown, setShown] = useState(BATCH);
  const changes = (reply ?? []).toSorted((a, b) => Number(a.before === null) - Number(b.before === null));
  const only = changes.length === 1 ? changes[0] : undefined;
  const allNew = reply !== undefined && changes.every((change) => change.before === null);

  function accept(accepted: ToolChange[]): void {
    const hashes = accepted.map(({ hash }) => hash);
    accepting.run(() => rpc("accept_tools", { server: server.name, hashes }).finally(retry));
  }

  // This key restarts the input guards whenever the listed changes differ.
  const guard = changes.map(({ hash }) => hash).join();
  const name = <VisibleText text={server.name} />;
  return (
    <Dialog
      wide
      top={<Badge tone={allNew ? "accent" : "attention"}>{allNew ? "New" : "Changed"} since you last looked</Badge>}
      title={
        only?.tool === "" ? (
          <>The instructions of {name} have changed</>
        ) : only ? (
          <>
            <QuotedName name={only.tool} /> on {name} {allNew ? "is new" : "has changed"}
          </>
        ) : (
          <>
            {name} has {allNew ? "new tools" : "changed its tools"}
          </>
        )
      }
      subtitle={allNew ? NEW : only?.tool === "" ? INSTRUCTIONS : CHANGED}
      onEscape={onClose}
      footer={
        <>
          <div className="dialog-error">
            <ErrorNotice error={accepting.error} />
          </div>
          <SafeButton onPress={onClose}>{allNew ? "Not now" : "Keep blocked"}</SafeButton>
          <GuardedButton key={guard} variant="plain" isDisabled={changes.length === 0} onPress={() => accept(changes)}>
            {only ? (allNew ? "Accept tool" : "Accept change") : `Accept all ${changes.length || ""}`}
          </GuardedButton>
        </>
      }
    >
      {!reply && <Pending what="the changes" error={error} retry={retry} />}
      {changes.slice(0, shown).map((change) => (
        <ToolDifference
          key={change.tool}
          change={change}
          heading={
            !only && (
              <>
                <VisibleText className="mono prose" text={change.tool || "Its instructions"} />
                <ChangeBadge isNew={change.before === null} />
                <GuardedButton
                  key={guard}
                  variant="link"
                  size="small"
                  className="push"
                  aria-label={`Accept ${visible(change.tool) || "its instructions"}`}
                  onPress={() => accept([change])}
                >
                  Accept
                </GuardedButton>
              </>
            )
          }
        />
      ))}
      {changes.length > shown && (
        <Button onPress={() => setShown(shown + BATCH)}>Show more ({changes.length - shown} left)</Button>
      )}
    </Dialog>
  );
}
