// Lists the apps found on this computer, each with a button that connects or disconnects it.

import { type ReactElement, type ReactNode, useState } from "react";
import type { FoundApp } from "../../api";
import { Badge } from "../../components/Badge";
import { Button } from "../../components/Button";
import { ErrorNotice, ErrorText } from "../../components/Notice";
import { Section } from "../../components/Section";
import { VisibleText } from "../../components/VisibleText";
import { pluralize } from "../../lib/format";
import { useCore } from "../../state/core";
import { useReply } from "../../state/useReply";
import { ConnectDialog } from "./ConnectDialog";
import { DisconnectDialog } from "./DisconnectDialog";

export function FoundApps(): ReactNode {
  // A command that connects an app also changes the gateway's state, so the files are read again then.
  const gateway = useCore((core) => core.gateway);
  const { reply: apps = [], error, retry } = useReply("found_apps", {}, gateway);
  if (apps.length === 0) return <ErrorNotice error={error} onRetry={retry} />;
  return (
    <Section title="On this computer" about="Connecting moves an app's servers to Wicket. You see the change first.">
      <ul className="card" aria-label="Apps on this computer">
        {apps.map((app) => (
          <Row key={app.name} app={app} onChanged={retry} />
        ))}
      </ul>
    </Section>
  );
}

function summaryOf({ connected, ownServers }: FoundApp): string {
  if (ownServers.length === 0) return connected ? "All its servers pass through Wicket." : "It has no server yet.";
  return `It runs ${pluralize(ownServers.length, "server")} itself: ${ownServers.join(", ")}.`;
}

function Row({ app, onChanged }: { app: FoundApp; onChanged: () => void }): ReactElement {
  const { name, title, connected, canDisconnect, ownServers, problem } = app;
  const [dialog, setDialog] = useState<"connect" | "disconnect">();
  function close(): void {
    setDialog(undefined);
    onChanged();
  }
  const id = `found-${name}`;
  return (
    <li className="card-row" aria-label={title}>
      <div id={id} className="fill">
        <p>
          <strong>{title}</strong> {connected && <Badge tone="accent">Connected</Badge>}
          {problem && <Badge tone="danger">Unreadable</Badge>}
        </p>
        <div className="field-description">
          {problem ? <ErrorText error={problem} /> : <VisibleText text={summaryOf(app)} />}
        </div>
      </div>
      <span className="row row-end">
        {canDisconnect && (
          <Button variant="quiet" aria-describedby={id} onPress={() => setDialog("disconnect")}>
            Disconnect…
          </Button>
        )}
        {(!connected || ownServers.length > 0) && (
          <Button aria-describedby={id} onPress={() => setDialog("connect")}>
            {connected ? "Move servers…" : "Connect…"}
          </Button>
        )}
      </span>
      {dialog === "connect" && <ConnectDialog app={app} onClose={close} />}
      {dialog === "disconnect" && <DisconnectDialog app={app} onClose={close} />}
    </li>
  );
}
