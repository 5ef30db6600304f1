// Edits, renames and removes a server.

import { type ReactElement, useState } from "react";
import { rpc, type ServerEntry, type ServerView, type Slot } from "../../api";
import { Button } from "../../components/Button";
import { Confirm } from "../../components/Confirm";
import { CopyButton } from "../../components/CopyButton";
import { Notice } from "../../components/Notice";
import { Column } from "../../components/Page";
import { VisibleText } from "../../components/VisibleText";
import { useCore } from "../../state/core";
import { openServer } from "../../state/navigation";
import { useUnsaved } from "../../state/unsaved";
import { choicesForSaved } from "./choices";
import { EntryForm } from "./EntryForm";
import { type EntryFields, toFields } from "./entryFields";
import { forgetSignInFailure, useSignInAttempt } from "./SignIn";

export function SetupTab({ server }: { server: ServerView }): ReactElement {
  const { name, entry, review } = server;
  const configPath = useCore((core) => core.configPath);
  const [edited, setEdited] = useUnsaved<EntryFields>(`setup:${name}`);
  const [removing, setRemoving] = useState(false);
  const { error } = useSignInAttempt(name);
  const hasKeychain = useCore((core) => core.secrets.keychainProblem === null);
  // A folder that was left unshared when the server was added stays so.
  const choices = review && { ...choicesForSaved(review, hasKeychain), unshared: review.offeredFolders };
  const hasCredentialsToMove = hasKeychain && Boolean(review?.credentials.length);

  async function save(newName: string, saved: ServerEntry, secrets: Slot[]): Promise<void> {
    await rpc("update_server", {
      name,
      newName,
      entry: { ...saved, disabled: entry?.disabled ?? false },
      secrets,
    });
    setEdited(undefined);
    forgetSignInFailure(name);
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
          fields={edited ?? { ...toFields(name, entry), ...(choices && { choices }) }}
          onChange={setEdited}
          onSubmit={save}
          submitLabel="Save"
          unchanged={!edited && !hasCredentialsToMove}
          clientWanted={error?.code === "client_needed" ? error : undefined}
          beside={edited && <Button onPress={() => setEdited(undefined)}>Discard changes</Button>}
        />
        <div className="row draft">
          <p className="fill dim prose">
            <span>
              Kept in <VisibleText className="mono" text={configPath} />
            </span>
          </p>
          <CopyButton
            variant="plain"
            size="normal"
            label="Copy as snippet"
            text={() => rpc("export_servers", { names: [name] })}
          />
          <Button className="remove-server" onPress={() => setRemoving(true)}>
            Remove server
          </Button>
        </div>
        {removing && (
          <Confirm
            title={
              <>
                Remove <VisibleText text={name} />?
              </>
            }
            verb="Remove"
            onConfirm={remove}
            onClose={() => setRemoving(false)}
          >
            Wicket stops it, takes it out of mcp.json, and deletes its allow rules, its login and the secrets that only
            it used. Its calls stay in Activity.
          </Confirm>
        )}
      </Column>
    </div>
  );
}
