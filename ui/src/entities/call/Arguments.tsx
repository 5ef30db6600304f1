// Shows a call's arguments in full, with every name, every character and each value's type.

import { type ReactElement, type ReactNode, useMemo } from "react";
import type { Destination } from "../../api";
import { Badge } from "../../components/Badge";
import { VirtualLines } from "../../components/VirtualLines";
import { VisibleText } from "../../components/VisibleText";
import { pluralize } from "../../lib/format";
import { type Json, JsonNumber, parseJson, writeJson } from "../../lib/json/value";
import { pieces } from "../../lib/pieces";

/** Longer arguments are shown as raw JSON in a virtual list, not as a table. */
const TABLE_LIMIT = 30_000;

function membersOf(json: string): [string, Json][] | undefined {
  if (json.length > TABLE_LIMIT) return undefined;
  // A table cannot show both values of a repeated name, so such arguments are shown as raw JSON.
  const value = parseJson(json, { refusesRepeatedNames: true });
  return value instanceof Map ? [...value] : undefined;
}

type Props = { json: string; action?: ReactNode; heading?: string; destinations?: Destination[] };

export function Arguments({ json, action, heading = "Arguments", destinations = [] }: Props): ReactElement {
  const members = useMemo(() => membersOf(json), [json]);
  const spans = useMemo(() => (members ? [] : pieces(json)), [json, members]);
  return (
    <section className="card arguments" aria-label={heading}>
      <div className="card-header">
        <h3>{heading}</h3>
        <span className="dim push">
          {members
            ? members.length > 0 && pluralize(members.length, "value")
            : `${pluralize(json.length, "character")} of JSON`}
        </span>
        {action && <span className="row row-end">{action}</span>}
      </div>
      {!members ? (
        <VirtualLines lines={spans} label="Arguments as JSON" className="arguments-json prose">
          {({ start, end }) => <VisibleText text={json.slice(start, end)} />}
        </VirtualLines>
      ) : members.length === 0 ? (
        <p className="dim call-body">None.</p>
      ) : (
        <table className="mono">
          <tbody>
            {members.map(([name, value]) => (
              <tr key={name}>
                <th scope="row" className="prose">
                  <VisibleText text={name} />
                </th>
                <td className="prose">
                  {typeof value === "string" ? (
                    <VisibleText className="argument-text" text={value} />
                  ) : (
                    <Value value={value} indent="" />
                  )}
                </td>
                <td className="argument-type">{standingOf(name, destinations) ?? typeOf(value)}</td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
    </section>
  );
}

/** Returns a badge for an argument that holds destinations. One new destination among them decides it. */
function standingOf(name: string, destinations: Destination[]): ReactElement | undefined {
  const own = destinations.filter(({ key }) => key === name || key.startsWith(`${name}.`));
  if (own.length === 0) return undefined;
  if (own.some(({ standing }) => standing === "new")) return <Badge tone="attention">New</Badge>;
  return (
    <Badge tone="accent">{own.every(({ standing }) => standing === "typed") ? "You typed it" : "Remembered"}</Badge>
  );
}

function typeOf(value: Json): string {
  if (value === null) return "null";
  if (value instanceof JsonNumber) return "number";
  if (Array.isArray(value)) return "list";
  return typeof value === "string" ? "text" : typeof value;
}

function Value({ value, indent }: { value: Json; indent: string }): ReactNode {
  if (typeof value === "string") return <VisibleText text={JSON.stringify(value)} />;
  if (!Array.isArray(value) && !(value instanceof Map)) {
    return <span className="argument-literal">{writeJson(value)}</span>;
  }
  const list = Array.isArray(value);
  const members = Array.from<[string | number, Json]>(value.entries());
  return (
    <>
      {list ? "[" : "{"}
      {members.map(([name, member], index) => (
        <span key={name}>
          {`${index > 0 ? "," : ""}\n${indent}  `}
          {!list && <VisibleText className="argument-name" text={`${JSON.stringify(name)}: `} />}
          <Value value={member} indent={`${indent}  `} />
        </span>
      ))}
      {members.length > 0 && `\n${indent}`}
      {list ? "]" : "}"}
    </>
  );
}
