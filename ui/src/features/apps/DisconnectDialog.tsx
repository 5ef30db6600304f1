// Shows what disconnecting an app puts back in its files, and does it.

import type { ReactElement } from "react";
import { type FoundApp, rpc } from "../../api";
import { Button, SafeButton } from "../../components/Button";
import { Dialog } from "../../components/Dialog";
import { ErrorNotice, Notice, Pending } from "../../components/Notice";
import { showNotice } from "../../state/toasts";
import { useAction } from "../../state/useAction";
import { useReply } from "../../state/useReply";
import { FileDifferences } from "./FileDifferences";

export function DisconnectDialog({ app, onClose }: { app: FoundApp; onClose: () => void }): ReactElement {
  const { reply, error, retry } = useReply("review_disconnect", { app: app.name });
  const { files, warning } = reply ?? {};
  const action = useAction();
  async function disconnect(): Promise<void> {
    await rpc("disconnect_app", { app: app.name });
    showNotice(`Disconnected ${app.title}. Restart it.`);
    onClose();
  }
  return (
    <Dialog
      wide
      title={`Disconnect ${app.title}?`}
      subtitle={
        !warning &&
        "It gets back its own servers and its own questions, and keeps your edits since. The servers stay in Wicket too."
      }
      onEscape={onClose}
      footer={
        <>
          <div className="dialog-error">
            <ErrorNotice error={action.error} />
          </div>
          <SafeButton onPress={onClose}>Cancel</SafeButton>
          <Button
            singleClick
            variant="primary"
            isDisabled={!files}
            isPending={action.busy}
            onPress={() => action.run(disconnect)}
          >
            Disconnect
          </Button>
        </>
      }
    >
      {warning && <Notice tone="attention">{warning}</Notice>}
      {files ? <FileDifferences files={files} /> : <Pending what="the change" error={error} retry={retry} />}
      {files?.length === 0 && !warning && (
        <p className="dim">Its files are already as they were. Wicket only forgets its copy.</p>
      )}
    </Dialog>
  );
}
