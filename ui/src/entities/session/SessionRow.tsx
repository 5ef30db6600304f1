// Shows a session in two lines: who works where, and what they have done or wait for.

import type { ReactElement } from "react";
import type { OpenCall, SessionSummary } from "../../api";
import { Badge } from "../../components/Badge";
import { PhraseText } from "../../components/PhraseText";
import { VisibleText } from "../../components/VisibleText";
import { formatMinute, pluralize } from "../../lib/format";
import { useCore } from "../../state/core";
import { isPaused, listedAt, namesOf } from "./labels";

function waitedFor({ startedAt }: OpenCall): string {
  const minutes = Math.floor((Date.now() - startedAt) / 60_000);
  return minutes < 1 ? "Waiting" : `Waiting ${minutes} min`;
}

export function SessionRow({ session }: { session: SessionSummary }): ReactElement {
  const { who, which } = namesOf(session);
  const { openCall } = session;
  return (
    <>
      <div className="row session-names">
        <strong className="truncate">
          <VisibleText text={who} />
        </strong>
        <VisibleText className="truncate" text={which} />
        <span className="row push row-end">
          {isPaused(session) ? (
            <Badge tone="attention">Paused</Badge>
          ) : openCall?.outcome === "waiting" ? (
            <Badge tone="attention">{waitedFor(openCall)}</Badge>
          ) : (
            <time className="dim">{formatMinute(listedAt(session))}</time>
          )}
        </span>
      </div>
      <p className="dim truncate session-doing">
        {openCall ? <Doing call={openCall} /> : <Counts session={session} />}
      </p>
    </>
  );
}

function Doing({ call }: { call: OpenCall }): ReactElement {
  const ask = useCore(
    ({ questions }) => questions.find(({ ask }) => ask.kind === "approval" && ask.call === call.id)?.ask,
  );
  if (ask?.kind === "approval" && ask.preview?.action.length) {
    return (
      <>
        Wants to <PhraseText phrase={ask.preview.action} />
      </>
    );
  }
  const verb = call.outcome === "running" ? "Running" : call.origin === "server" ? "A question during" : "Wants to run";
  return <VisibleText text={`${verb} ${call.tool || call.server} ${call.summary}`} />;
}

function Counts({ session: { calls, denied, refused, changes } }: { session: SessionSummary }): ReactElement {
  return (
    <>
      {calls === 0 ? "No calls yet" : pluralize(calls, "call")}
      {changes && ` · ${pluralize(changes.files, "file")} changed${changes.undone === changes.files ? ", undone" : ""}`}
      {denied > 0 && (
        <>
          {" · "}
          <span className="session-stopped">{denied} denied</span>
        </>
      )}
      {refused > 0 && ` · ${refused} refused`}
    </>
  );
}
