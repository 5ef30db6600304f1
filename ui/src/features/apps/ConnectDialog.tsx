// Shows what connecting an app would do, takes the consent to its servers, and says how it went.

import { type ReactElement, type ReactNode, useState } from "react";
import { type ConnectChoices, type Connected, type FoundApp, type LeftServer, rpc } from "../../api";
import { SafeButton } from "../../components/Button";
import { Checkbox } from "../../components/Checkbox";
import { Dialog } from "../../components/Dialog";
import { GuardedButton } from "../../components/GuardedButton";
import { ErrorNotice, Notice, Pending } from "../../components/Notice";
import { VisibleText } from "../../components/VisibleText";
import { pluralize } from "../../lib/format";
import { useAction } from "../../state/useAction";
import { useReply } from "../../state/useReply";
import { FileDifferences } from "./FileDifferences";
import { MovableServerCard } from "./MovableServerCard";

type Props = { app: FoundApp; onClose: () => void };

export function ConnectDialog({ app, onClose }: Props): ReactElement {
  const [connected, setConnected] = useState<Connected>();
  if (!connected) return <ReviewDialog app={app} onConnected={setConnected} onClose={onClose} />;
  const { moved, left, whoAsks } = connected;
  return (
    <Dialog
      title={`${app.title} is connected`}
      subtitle={`Restart ${app.title} to use Wicket.`}
      onEscape={onClose}
      footer={<SafeButton onPress={onClose}>Done</SafeButton>}
    >
      {moved.length > 0 && (
        <p>
          {pluralize(moved.length, "server")} started in Wicket and moved here: <VisibleText text={moved.join(", ")} />.
        </p>
      )}
      <VisibleText className="prose" text={whoAsks} />
      <Left title={app.title} left={left} />
    </Dialog>
  );
}

function withName(names: string[], name: string, isIn: boolean): string[] {
  return names.filter((other) => other !== name).concat(isIn ? name : []);
}

function ReviewDialog({ app, onConnected, onClose }: Props & { onConnected: (done: Connected) => void }): ReactElement {
  const [choices, setChoices] = useState<ConnectChoices>({ keep: [], followProject: [], allowRules: false });
  const { reply, latest: review, error, retry } = useReply("review_connect", { app: app.name, choices });
  const action = useAction();
  const moving = review?.servers.filter(({ name }) => !choices.keep.includes(name)) ?? [];
  const choose = (change: Partial<ConnectChoices>): void =>
    setChoices(action.busy ? choices : { ...choices, ...change });

  async function connect(stamp: string): Promise<void> {
    try {
      onConnected(await rpc("connect_app", { app: app.name, choices, stamp }));
    } catch (cause) {
      // The app's file may have changed, or some servers may be saved by now.
      retry();
      throw cause;
    }
  }

  return (
    <Dialog
      wide
      title={`Connect ${app.title}?`}
      subtitle="Wicket takes the place of its servers. One that does not start here stays in the app."
      onEscape={() => !action.busy && onClose()}
      footer={
        <>
          <div className="dialog-error">
            <ErrorNotice error={action.error} />
            {action.busy && moving.length > 0 && <Notice busy>Starting {pluralize(moving.length, "server")}…</Notice>}
          </div>
          <SafeButton isDisabled={action.busy} onPress={onClose}>
            Cancel
          </SafeButton>
          <GuardedButton
            key={review?.stamp}
            isDisabled={!reply}
            isPending={action.busy}
            onPress={() => reply && action.run(() => connect(reply.stamp))}
          >
            {moving.length > 0 ? `Start ${pluralize(moving.length, "server")} and connect` : "Connect"}
          </GuardedButton>
        </>
      }
    >
      {review ? (
        <>
          <Notice>
            <VisibleText text={review.whoAsks} />
          </Notice>
          {review.servers.map((server) => (
            <MovableServerCard
              key={server.name}
              server={server}
              moves={!choices.keep.includes(server.name)}
              follows={choices.followProject.includes(server.name)}
              allowRules={choices.allowRules}
              onMoves={(moves) => choose({ keep: withName(choices.keep, server.name, !moves) })}
              onFollows={(follows) => choose({ followProject: withName(choices.followProject, server.name, follows) })}
            />
          ))}
          {moving.some(({ candidate }) => candidate.offers.some(({ kind }) => kind === "rule")) && (
            <Checkbox isSelected={choices.allowRules} onChange={(allowRules) => choose({ allowRules })}>
              Bring its allow rules too, for all your apps and chats
            </Checkbox>
          )}
          <Left title={app.title} left={review.left} />
          <FileDifferences files={review.files} />
        </>
      ) : (
        <Pending what="the change" error={error} retry={retry} />
      )}
    </Dialog>
  );
}

function Left({ title, left }: { title: string; left: LeftServer[] }): ReactNode {
  return (
    left.length > 0 && (
      <Notice tone="attention">
        {left.map(({ name, reason }) => (
          <p key={`${name} ${reason}`}>
            <strong>
              <VisibleText text={name} />
            </strong>{" "}
            stays in {title}. <VisibleText text={reason} />
          </p>
        ))}
      </Notice>
    )
  );
}
