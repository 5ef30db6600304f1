// Lists the remembered destinations of each server, and adds and forgets them.

import { Plus, X } from "lucide-react";
import { type ReactElement, useState } from "react";
import { rpc } from "../../api";
import { Button } from "../../components/Button";
import { EditDialog } from "../../components/EditDialog";
import { Section } from "../../components/Section";
import { Select } from "../../components/Select";
import { TextField } from "../../components/TextField";
import { VisibleText, visible } from "../../components/VisibleText";
import { useCore } from "../../state/core";
import { send } from "../../state/toasts";

export function Destinations(): ReactElement {
  const destinations = useCore((core) => core.safeguards.destinations);
  const servers = [...new Set(destinations.map(({ server }) => server))];
  const [isAdding, setIsAdding] = useState(false);
  return (
    <Section
      title="Places you know"
      about="Routine work may send to these, and to what you type in a chat."
      action={
        <Button icon={Plus} onPress={() => setIsAdding(true)}>
          Add destination
        </Button>
      }
    >
      {servers.length === 0 ? (
        <div className="card-none">
          <h3>No destinations yet</h3>
          <p>Remember an address, a host, a channel or a repository here, or when you are asked about one.</p>
        </div>
      ) : (
        <ul className="card" aria-label="Destinations">
          {servers.map((server) => (
            <li key={server} className="card-row destinations-row">
              <strong>
                <VisibleText text={server} />
              </strong>
              <div className="destination-chips">
                {destinations
                  .filter((destination) => destination.server === server)
                  .map(({ value }) => (
                    <span key={value} className="destination-chip">
                      <VisibleText className="mono" text={value} />
                      <Button
                        variant="quiet"
                        size="small"
                        icon={X}
                        aria-label={`Forget ${visible(value)}`}
                        onPress={() => send("remove_destination", { server, value })}
                      />
                    </span>
                  ))}
              </div>
            </li>
          ))}
        </ul>
      )}
      {isAdding && <DestinationDialog onClose={() => setIsAdding(false)} />}
    </Section>
  );
}

function DestinationDialog({ onClose }: { onClose: () => void }): ReactElement {
  const names = useCore((core) => core.servers).map(({ name }) => name);
  const [server, setServer] = useState<string | null>(names.length === 1 ? (names[0] ?? null) : null);
  const [value, setValue] = useState("");
  return (
    <EditDialog
      title="Remember a destination"
      incomplete={server === null || !value.trim()}
      onSave={() => rpc("add_destination", { server: server ?? "", value })}
      onClose={onClose}
    >
      <Select
        autoFocus
        label="Server"
        value={server}
        onChange={setServer}
        options={names.map((id) => ({ id, label: visible(id) }))}
      />
      <TextField
        mono
        label="Destination"
        description="One mail address, phone number, host, channel, user, or owner/repo."
        value={value}
        onChange={setValue}
      />
    </EditDialog>
  );
}
