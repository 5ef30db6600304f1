// Shows one protocol message with its reply and its HTTP headers.

import { Repeat } from "lucide-react";
import { type ReactElement, useState } from "react";
import type { HttpDetail, TrafficFrame } from "../../api";
import { Badge } from "../../components/Badge";
import { Button } from "../../components/Button";
import { CopyButton } from "../../components/CopyButton";
import { JsonView } from "../../components/json-view";
import { Pending } from "../../components/Notice";
import { VisibleText } from "../../components/VisibleText";
import { clipped } from "../../lib/clip";
import { formatBytes, formatClock } from "../../lib/format";
import { useReply } from "../../state/useReply";
import { measuresOf, STATES, titleOf } from "./labels";
import { Replay } from "./Replay";

type Props = { id: number; revision: unknown; onReplayed: (row: number) => void };

export function Exchange({ id, revision, onReplayed }: Props): ReactElement {
  const { reply: detail, error, retry } = useReply("traffic_detail", { row: id }, revision);
  const [isEditing, setEditing] = useState(false);
  if (!detail) return <Pending what="the message" error={error} retry={retry} />;
  const { row, message, reply, http } = detail;
  const [asker, answerer] = row.direction === "sent" ? ["Wicket", "the server"] : ["the server", "Wicket"];
  const noun = row.kind === "request" ? "Request" : row.kind === "notification" ? "Notification" : "Message";
  return (
    <section className="stack exchange" aria-label="Exchange">
      <header className="tool-heading">
        <div className="tool-names">
          <h2>
            <VisibleText text={clipped(titleOf(row))} />
          </h2>
          {row.subject !== null && <VisibleText className="mono dim" text={clipped(row.subject)} />}
          <Badge tone={STATES[row.state].tone}>{STATES[row.state].word}</Badge>
        </div>
        {row.canReplay && !isEditing && (
          <Button icon={Repeat} onPress={() => setEditing(true)}>
            Edit and replay
          </Button>
        )}
        <p className="dim tool-description">{[formatClock(row.at), measuresOf(row)].filter(Boolean).join(" · ")}</p>
      </header>
      {message && isEditing ? (
        <Replay row={row} original={message.text} onSent={onReplayed} onClose={() => setEditing(false)} />
      ) : (
        <>
          {message && <Frame title={noun} sender={asker} frame={message} />}
          {reply && <Frame title="Reply" sender={answerer} frame={reply} />}
          {http && <Http {...http} />}
        </>
      )}
    </section>
  );
}

function Frame({ title, sender, frame }: { title: string; sender: string; frame: TrafficFrame }): ReactElement {
  return (
    <section className="card" aria-label={title}>
      <header className="card-header">
        <h3>{title}</h3>
        <span className="dim truncate">
          from {sender} · {formatBytes(frame.bytes)}
        </span>
        {frame.isCut && <Badge tone="attention">Only its start was kept</Badge>}
        <span className="row push">
          <CopyButton text={frame.text} />
        </span>
      </header>
      <JsonView text={frame.text} label={title} />
    </section>
  );
}

function Http({ method, url, requestHeaders, status, responseHeaders }: HttpDetail): ReactElement {
  const lines = (headers: [string, string][]): string => headers.map((pair) => `\n${pair.join(": ")}`).join("");
  const [asked, answered] = [`${method} ${url}`, status === null ? "No response" : `HTTP ${status}`];
  return (
    <section className="card" aria-label="HTTP">
      <header className="card-header">
        <h3>HTTP</h3>
        <span className="row push">
          <CopyButton text={`${asked}${lines(requestHeaders)}\n\n${answered}${lines(responseHeaders)}`} />
        </span>
      </header>
      <Headers first={asked} headers={requestHeaders} />
      <Headers first={answered} headers={responseHeaders} />
    </section>
  );
}

function Headers({ first, headers }: { first: string; headers: [string, string][] }): ReactElement {
  return (
    <div className="mono prose http-headers">
      <strong>
        <VisibleText text={first} />
      </strong>
      {headers.map(([name, value], index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a header may come twice
        <p key={index}>
          <VisibleText className="part-key" text={name} />: <VisibleText text={value} />
        </p>
      ))}
    </div>
  );
}
