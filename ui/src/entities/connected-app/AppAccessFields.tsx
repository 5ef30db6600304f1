// Shows the fields that set which servers an app sees, and whether it uses search mode.

import type { ReactElement } from "react";
import type { ConnectedApp } from "../../api";
import { Checkbox } from "../../components/Checkbox";
import { ServerChoice } from "../../components/ServerChoice";

export type AppAccess = Pick<ConnectedApp, "servers" | "search">;

export const FULL_ACCESS: AppAccess = { servers: null, search: false };

export function AppAccessFields({
  value,
  onChange,
}: {
  value: AppAccess;
  onChange: (value: AppAccess) => void;
}): ReactElement {
  const { servers, search } = value;
  return (
    <>
      <ServerChoice
        label="Servers that it sees"
        servers={servers}
        onChange={(servers) => onChange({ servers, search })}
      />
      <div className="field">
        <Checkbox isSelected={search} onChange={(search) => onChange({ servers, search })}>
          Search mode
        </Checkbox>
        <p className="field-description choice-description">
          It gets one tool that searches and one that calls, in place of every definition. With many tools, this leaves
          its model more room.
        </p>
      </div>
    </>
  );
}
