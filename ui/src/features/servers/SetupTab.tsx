// Edits, renames and removes a server.

import { type ReactElement, useState } from "react";
import { rpc, type ServerEntry, type ServerView } from "../../api";
import { Button } from "../../components/Button";
import { Dialog } from "../../components/Dialog";
import { ErrorNotice, Notice } from "../../components/Notice";
import { Column } from "../../components/Page";
import { VisibleText } from "../../components/VisibleText";
import { useCore } from "../../state/core";
import { openServer } from "../../state/navigation";
import { useAction } from "../../state/requests";
import { useUnsaved } from "../../state/unsaved";
import { EntryForm } from "./EntryForm";
import { type EntryFields, toFields } from "./entryFields";

export function SetupTab({ server }: { server: ServerView }): ReactElement {
  const { name, entry } = server;
  const configPath = useCore((core) => core.configPath);
  const [edited, setEdited] = useUnsaved<EntryFields>(`setup:${name}`);
  const [removing, setRemoving] = useState(false);

  async function save(newName: string, saved: ServerEntry): Promise<void> {
    await rpc("update_server", {
      name,
      newName,
      entry: { ...saved, disabled: entry?.disabled ?? false },
      secrets: null,
    });
    setEdited(undefined);
    // The Tools tab is where a start is seen to succeed or fail.
    openServer(newName);
  }

  async function remove(): Promise<void> {
    await rpc("remove_server", { name });
    setEdited(undefined);
  }

  return (
    <div className="split narrow">
      <Column>
        {!entry && (
          <Notice tone="attention">
            This server's entry cannot be read. Correct it in mcp.json, or replace it here.
          </Notice>
        )}
        <EntryForm
          fields={edited ?? toFields(name, entry)}
          onChange={setEdited}
          onSubmit={save}
          submitLabel="Save"
          unchanged={!edited}
          beside={edited && <Button onPress={() => setEdited(undefined)}>Discard changes</Button>}
        />
        <div className="row draft">
          <p className="fill dim prose">
            <span>
              Kept in <VisibleText className="mono" text={configPath} />
            </span>
          </p>
          <Button className="remove-server" onPress={() => setRemoving(true)}>
            Remove server
          </Button>
        </div>
        {removing && <Removal name={name} onRemove={remove} onKeep={() => setRemoving(false)} />}
      </Column>
    </div>
  );
}

type RemovalProps = { name: string; onRemove: () => Promise<void>; onKeep: () => void };

function Removal({ name, onRemove, onKeep }: RemovalProps): ReactElement {
  const removing = useAction();
  return (
    <Dialog
      role="alertdialog"
      title={
        <>
          Remove <VisibleText text={name} />?
        </>
      }
      subtitle="Wicket stops it, takes it out of mcp.json and deletes its allow rules. Its calls stay in Activity."
      onEscape={onKeep}
      footer={
        <>
          <Button autoFocus shortcut="Esc" onPress={onKeep}>
            Keep it
          </Button>
          <Button variant="danger" isPending={removing.busy} onPress={() => removing.run(onRemove)}>
            Remove
          </Button>
        </>
      }
    >
      {removing.error && <ErrorNotice error={removing.error} />}
    </Dialog>
  );
}
