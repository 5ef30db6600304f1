// Launch settings in full, as a person must see them before consenting.

import type { ReactElement, ReactNode } from "react";
import type { Launch, LaunchReview } from "../../api";
import { Badge } from "../../components/Badge";
import { Checkbox } from "../../components/Checkbox";
import { VisibleText } from "../../components/VisibleText";

export function LaunchBadge({ launch }: { launch: Launch }): ReactElement {
  return (
    <Badge tone="attention">
      {launch.transport === "stdio" ? "Runs a program on this computer" : "Connects to a URL"}
    </Badge>
  );
}

export function ReadOnlyChoice(props: { isSelected: boolean; onChange: (allow: boolean) => void }): ReactElement {
  return <Checkbox {...props}>Let its read-only tools run without asking</Checkbox>;
}

function Setting({ label, values, note }: { label: string; values: string[]; note?: string }): ReactNode {
  return (
    values.length > 0 && (
      <div>
        <dt className="dim">{label}</dt>
        {values.map((value) => (
          <dd key={value} className="prose">
            <VisibleText className="mono" text={value} />
            {note && <span className="dim"> {note}</span>}
          </dd>
        ))}
      </div>
    )
  );
}

function joined(pairs: Record<string, string>, separator: string): string[] {
  return Object.entries(pairs).map((pair) => pair.join(separator));
}

export function LaunchDetails({ review }: { review: LaunchReview }): ReactElement {
  const { launch, line, variables, secrets } = review;
  return (
    <dl className="card launch">
      {launch.transport === "stdio" ? (
        <>
          <Setting label="Command" values={[line]} />
          <Setting label="Environment" values={joined(launch.env, "=")} />
          <div>
            <dt className="dim">Folder</dt>
            <dd className="prose">
              {launch.cwd === null ? "Your home folder" : <VisibleText className="mono" text={launch.cwd} />}
            </dd>
          </div>
        </>
      ) : (
        <>
          <Setting label="URL" values={[line]} />
          <Setting label="Headers" values={joined(launch.headers, ": ")} />
        </>
      )}
      <Setting label="Receives" values={variables} note="from your environment" />
      <Setting label="Receives" values={secrets} note="from your secrets" />
    </dl>
  );
}
