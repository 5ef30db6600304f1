// Lets the user run a server unconfined when its confinement cannot be set up.

import { type ReactElement, type ReactNode, useState } from "react";
import { type Launch, rpc, type ServerView } from "../../api";
import { Button, SafeButton } from "../../components/Button";
import { Dialog } from "../../components/Dialog";
import { GuardedButton } from "../../components/GuardedButton";
import { ErrorNotice, Pending } from "../../components/Notice";
import { VisibleText } from "../../components/VisibleText";
import { useAction } from "../../state/useAction";
import { useReply } from "../../state/useReply";
import { LaunchBadge } from "../launch/LaunchBadge";
import { LaunchDetails } from "../launch/LaunchDetails";

export function RunUnconfined({ server }: { server: ServerView }): ReactElement {
  const [asking, setAsking] = useState(false);
  return (
    <>
      <Button onPress={() => setAsking(true)}>Run unconfined…</Button>
      {asking && (
        <UnconfinedDialog key={JSON.stringify(server.entry)} server={server} onClose={() => setAsking(false)} />
      )}
    </>
  );
}

function UnconfinedDialog({
  server: { name, entry },
  onClose,
}: {
  server: ServerView;
  onClose: () => void;
}): ReactNode {
  const program = entry?.launch.transport === "stdio" ? entry.launch : undefined;
  const launch: Launch | undefined = program && { ...program, unconfined: true, offline: false, network: null };
  const review = useReply("review_launch", launch ? { launch } : null);
  const saving = useAction();
  if (!entry || !launch) return null;
  const save = (): Promise<unknown> =>
    rpc("update_server", { name, newName: name, entry: { ...entry, launch }, secrets: [], seen: entry }).then(onClose);
  return (
    <Dialog
      top={<LaunchBadge launch={launch} />}
      title={
        <>
          Run <VisibleText text={name} /> unconfined?
        </>
      }
      subtitle={`Wicket will not limit what it sees${program?.offline || program?.network ? ", and it will get the network" : ""}. Setup can undo that.`}
      onEscape={onClose}
      footer={
        <>
          <SafeButton onPress={onClose}>Not now</SafeButton>
          <GuardedButton
            variant="danger"
            isDisabled={!review.reply}
            isPending={saving.busy}
            onPress={() => saving.run(save)}
          >
            Run unconfined
          </GuardedButton>
        </>
      }
    >
      {review.reply ? <LaunchDetails review={review.reply} /> : <Pending what="the settings" {...review} />}
      <ErrorNotice error={saving.error} />
    </Dialog>
  );
}
