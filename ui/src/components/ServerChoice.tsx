// Lets the user choose every server, or tick some.

import type { ReactElement } from "react";
import { useCore } from "../state/core";
import { Checkbox } from "./Checkbox";
import { RadioGroup } from "./RadioGroup";
import { VisibleText } from "./VisibleText";

type Props = {
  label: string;
  /** `null` stands for every server. */
  servers: string[] | null;
  onChange: (servers: string[] | null) => void;
};

export function ServerChoice({ label, servers, onChange }: Props): ReactElement {
  const known = useCore((core) => core.servers).map(({ name }) => name);
  return (
    <div className="choices">
      <RadioGroup
        aria-label={label}
        value={servers === null ? "all" : "some"}
        onChange={(id) => onChange(id === "all" ? null : known)}
        options={[
          { id: "all", label: "Every server, also those that I add later" },
          { id: "some", label: "Only the servers that I tick" },
        ]}
      />
      {servers !== null && (
        <div className="choices server-choice">
          {[...new Set([...known, ...servers])].map((server) => (
            <Checkbox
              key={server}
              isSelected={servers.includes(server)}
              onChange={(on) => onChange(servers.filter((other) => other !== server).concat(on ? server : []))}
            >
              <VisibleText text={server} />
            </Checkbox>
          ))}
          {known.length === 0 && <p className="dim">You have no servers yet.</p>}
        </div>
      )}
    </div>
  );
}
