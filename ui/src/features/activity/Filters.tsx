// Shows the filters of the Activity page.

import type { ReactElement } from "react";
import type { ActivityFilter, CallKind, Origin } from "../../api";
import { Select } from "../../components/Select";
import { visible } from "../../components/VisibleText";
import { OUTCOMES, VERDICTS } from "../../entities/call/labels";
import { useCore } from "../../state/core";

const KINDS: Record<CallKind, string> = {
  call: "Tool calls",
  sampling: "Model requests",
  elicitation: "Questions",
  read: "Resource reads",
  prompt: "Prompts",
  undo: "Undos",
};
const CALLERS: Record<Origin, string> = {
  person: "You",
  chat: "The chat",
  app: "An app",
  view: "A view",
  server: "A server",
};

export function isNarrowed(filter: ActivityFilter): boolean {
  return Object.values(filter).some((value) => value !== undefined && value !== "");
}

type Props = { filter: ActivityFilter; onChange: (filter: ActivityFilter) => void };
type Key = "kind" | "server" | "origin" | "app" | "verdict" | "outcome";

export function Filters({ filter, onChange }: Props): ReactElement {
  const servers = useCore((core) => core.servers).map(({ name }) => name);
  const apps = [...new Set([...useCore((core) => core.gateway.apps).map(({ name }) => name), filter.app ?? []].flat())];

  function choice(key: Key, name: string, options: [string, string][]): ReactElement {
    return (
      <Select
        aria-label={`Filter by ${name}`}
        className={filter[key] === undefined ? "" : "filter-set"}
        // The prefix distinguishes a server named "any" from the option that filters nothing.
        value={filter[key] === undefined ? "any" : `=${filter[key]}`}
        onChange={(id) => onChange({ ...filter, [key]: id === "any" ? undefined : id.slice(1) })}
        options={[{ id: "any", label: `Any ${name}` }, ...options.map(([id, label]) => ({ id: `=${id}`, label }))]}
      />
    );
  }

  return (
    <div className="row activity-filters">
      {choice("kind", "kind", Object.entries(KINDS))}
      {choice(
        "server",
        "server",
        [...new Set([...servers, filter.server ?? []].flat())].map((name) => [name, visible(name)]),
      )}
      {choice("origin", "caller", Object.entries(CALLERS))}
      {apps.length > 0 &&
        choice(
          "app",
          "app",
          apps.map((name) => [name, name]),
        )}
      {choice("verdict", "verdict", Object.entries(VERDICTS))}
      {choice(
        "outcome",
        "outcome",
        Object.entries(OUTCOMES).map(([id, { word }]) => [id, word]),
      )}
    </div>
  );
}
