// Shows one host of a server: whether it is allowed, and what has passed between them.

import { type ReactElement, useId } from "react";
import type { HostAccess, HostRow } from "../../api";
import { Badge, type Tone } from "../../components/Badge";
import { Button } from "../../components/Button";
import { VisibleText } from "../../components/VisibleText";
import { formatBytes, formatTimestamp, pluralize } from "../../lib/format";

const ACCESS: Record<HostAccess, { word: string; tone: Tone }> = {
  always: { word: "Always", tone: "accent" },
  until_stop: { word: "Until it stops", tone: "accent" },
  not_agreed: { word: "Added outside Wicket", tone: "attention" },
  not_allowed: { word: "Not allowed", tone: "neutral" },
};

function summary({ connections, refused, sent, received, lastAt }: HostRow): string {
  if (lastAt === null) return "Not used yet";
  const reached = [
    pluralize(connections, "connection"),
    `${formatBytes(sent)} sent`,
    `${formatBytes(received)} received`,
  ];
  const refusals = refused > 0 ? [`refused ${pluralize(refused, "time")}`] : [];
  return [...(connections > 0 ? reached : ["Never reached"]), ...refusals, formatTimestamp(lastAt)].join(" · ");
}

type Props = { row: HostRow; onAllow: () => void; onRemove: () => void };

export function HostItem({ row, onAllow, onRemove }: Props): ReactElement {
  const id = useId();
  const { host, access, entry } = row;
  return (
    <li className="card-row">
      <div id={id}>
        <p className="row">
          <VisibleText className="mono" text={host} />
          <Badge tone={ACCESS[access].tone}>
            {ACCESS[access].word}
            {entry !== null && `, as ${entry}`}
          </Badge>
        </p>
        <p className="field-description">{summary(row)}</p>
      </div>
      <span className="row row-end">
        {access !== "always" && (
          <Button singleClick aria-describedby={id} onPress={onAllow}>
            {access === "until_stop" ? "Allow always" : "Allow"}
          </Button>
        )}
        {access !== "not_allowed" && (
          <Button singleClick aria-describedby={id} onPress={onRemove}>
            Take away
          </Button>
        )}
      </span>
    </li>
  );
}
