// Edits a server's shared folders, and the confinement of a local server.

import { FolderOpen } from "lucide-react";
import type { ReactElement } from "react";
import { rpc } from "../../api";
import { Button } from "../../components/Button";
import { Checkbox } from "../../components/Checkbox";
import { showError } from "../../state/toasts";
import type { EntryFields } from "./entryFields";
import { RowsField } from "./RowsField";

export function AccessFields({
  fields,
  asksByDefault,
  onChange,
}: {
  fields: EntryFields;
  /** Whether saving gives a new server an empty list of hosts, though the form has none. */
  asksByDefault: boolean;
  onChange: (fields: EntryFields) => void;
}): ReactElement {
  const { roots, offline, unconfined } = fields;
  const hosts = fields.network ?? (asksByDefault ? [] : null);
  const isLocal = fields.transport === "stdio";
  async function pick(): Promise<void> {
    const folder = await rpc("pick_folder", {}).catch(showError);
    if (folder) onChange({ ...fields, roots: [...roots.filter(([root]) => root && root !== folder), [folder]] });
  }
  return (
    <>
      <RowsField
        label="Shared folders"
        note={isLocal ? "its roots; on Linux it is confined to them" : "its roots; it is only told their paths"}
        noun="folder"
        columns={[""]}
        value={roots}
        onChange={(roots) => onChange({ ...fields, roots })}
        action={
          <Button variant="link" size="small" icon={FolderOpen} onPress={pick}>
            Choose…
          </Button>
        }
      />
      {isLocal && (
        <div className="choices">
          <Checkbox
            isSelected={hosts !== null && !offline}
            onChange={(on) =>
              onChange({
                ...fields,
                network: on ? (hosts ?? []) : null,
                choices: { ...fields.choices, keepsNetwork: true },
                offline: offline && !on,
                unconfined: unconfined && !on,
              })
            }
          >
            Ask before it reaches a host <span className="dim">(it is then confined, even with no folders)</span>
          </Checkbox>
          <Checkbox
            isSelected={offline}
            onChange={(on) => onChange({ ...fields, offline: on, unconfined: unconfined && !on })}
          >
            Switch its network off <span className="dim">(npx and uvx then use only what they have downloaded)</span>
          </Checkbox>
          <Checkbox
            isSelected={unconfined}
            onChange={(on) =>
              onChange({ ...fields, unconfined: on, offline: offline && !on, network: on ? null : fields.network })
            }
          >
            Run it unconfined <span className="dim">(its folders are then only advice)</span>
          </Checkbox>
        </div>
      )}
      {isLocal && hosts !== null && !offline && (
        <RowsField
          label="Allowed hosts"
          note="such as api.example.com, *.example.org:5432 or localhost:8080"
          noun="host"
          columns={[""]}
          value={hosts}
          onChange={(network) => onChange({ ...fields, network })}
        />
      )}
    </>
  );
}
