// Shows why a server is not ready, and what the user can do about it.

import { type ReactElement, type ReactNode, useEffect, useState } from "react";
import type { Failure, ServerView, Step } from "../../api";
import { Button } from "../../components/Button";
import { Notice } from "../../components/Notice";
import { VisibleText, visible } from "../../components/VisibleText";
import { openServer } from "../../state/navigation";
import { send } from "../../state/toasts";
import { RetryKeychain } from "../secret/RetryKeychain";
import { needsProject, useChosenInstance, windowInstance } from "./instances";
import { MissingSecrets, useMissingSecrets } from "./MissingSecrets";
import { RunUnconfined } from "./RunUnconfined";
import { SignInCard } from "./SignInCard";
import { StartSteps } from "./StartSteps";
import { StateCardFrame } from "./StateCardFrame";
import { Stderr } from "./Stderr";
import { useLog } from "./useLog";

const LIVE_LINES = 8;

type Props = {
  server: ServerView;
  /** Routine states are shown as one line, so that they do not push a tool's form out of view. */
  brief?: boolean;
  /** What the tab lists is not known until the window's instance runs. */
  isUnlisted?: boolean;
};

export function StateCard({ server, brief, isUnlisted }: Props): ReactNode {
  const { name, state } = server;
  const start = (label: string): ReactElement => (
    <Button variant={brief ? "plain" : "primary"} onPress={() => send("start_server", { name })}>
      {label}
    </Button>
  );
  switch (state.kind) {
    case "ready":
    case "asleep":
      if (needsProject(server)) return <NeedsProject server={server} />;
      return isUnlisted || (state.kind === "asleep" && server.toolCount === null) ? (
        <StateCardFrame
          tone="neutral"
          badge="Asleep"
          title={`${visible(name)} is asleep`}
          footer={start("Start server")}
        >
          <p className="dim">It starts when it is first used, and Wicket then lists what it offers.</p>
        </StateCardFrame>
      ) : null;
    case "off":
      return brief ? (
        <Notice actions={start("Start server")}>This server is off. What it offers is shown as last listed.</Notice>
      ) : (
        <StateCardFrame tone="neutral" badge="Off" title={`${visible(name)} is off`} footer={start("Start server")}>
          <p className="dim">It stays off, also when Wicket opens, until you start it.</p>
        </StateCardFrame>
      );
    case "needs_consent":
      return (
        <StateCardFrame
          tone="attention"
          badge="Not started"
          title={`${visible(name)} needs your consent`}
          footer={start("Review and start")}
        >
          <p className="dim">
            Its launch settings were added or changed outside Wicket. Nothing runs until you have seen them.
          </p>
        </StateCardFrame>
      );
    case "sign_in":
      return <SignInCard name={name} />;
    case "starting":
      return <Starting server={server} step={state.step} brief={brief} />;
    case "restarting":
      return <Failed server={server} failure={state.failure} retryAt={state.retryAt} />;
    case "failed":
      return <Failed server={server} failure={state.failure} />;
  }
}

function NeedsProject({ server: { name, toolCount } }: { server: ServerView }): ReactElement {
  const words = "This server follows the project. To use it here, choose a project at the top of this page.";
  return toolCount !== null ? (
    <Notice>{words}</Notice>
  ) : (
    <StateCardFrame tone="neutral" badge="Asleep" title={`${visible(name)} has not run yet`}>
      <p className="dim">{words}</p>
      <p className="dim">Its tools also appear once an app or a chat has used it in a project.</p>
    </StateCardFrame>
  );
}

function FullLog({ server }: { server: ServerView }): ReactElement {
  const [, choose] = useChosenInstance(server);
  function open(): void {
    choose(undefined);
    openServer(server.name, "log");
  }
  return (
    <Button variant="quiet" onPress={open}>
      Full log
    </Button>
  );
}

function Starting({ server, step, brief }: { server: ServerView; step: Step; brief?: boolean }): ReactElement {
  const { name } = server;
  const { lines = [] } = useLog(name, server.leadingInstance);
  const stderr = lines
    .filter((line) => line.source === "stderr")
    .slice(-LIVE_LINES)
    .map((line) => line.text);
  // Cancelling a start switches the server off, unless that would take it from a session.
  const isShared = server.instances.some((instance) => instance !== windowInstance(server) && !instance.hasEnded);
  const stop = (): void =>
    isShared
      ? send("stop_instance", { server: name, instance: server.leadingInstance })
      : send("stop_server", { name });
  const cancel = <Button onPress={stop}>Cancel</Button>;
  if (brief) {
    return (
      <Notice busy actions={cancel}>
        <p className="truncate">
          Starting… <VisibleText className="mono dim" text={stderr.at(-1) ?? ""} />
        </p>
      </Notice>
    );
  }
  const footer = (
    <>
      <FullLog server={server} />
      {cancel}
    </>
  );
  return (
    <StateCardFrame tone="accent" badge="Starting" title={`Starting ${visible(name)}…`} footer={footer}>
      <StartSteps server={server} at={step} />
      <Stderr lines={stderr} />
    </StateCardFrame>
  );
}

function Countdown({ to }: { to: number }): ReactElement {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 250);
    return () => clearInterval(timer);
  }, []);
  return <p className="dim">Wicket starts it again in {Math.max(1, Math.ceil((to - now) / 1000))} s.</p>;
}

function Failed({
  server,
  failure,
  retryAt,
}: {
  server: ServerView;
  failure: Failure;
  retryAt?: number;
}): ReactElement {
  const { name } = server;
  const { step, error, exitCode, stderr } = failure;
  const missing = useMissingSecrets(server);
  const lacksSecrets = step === "setup" && missing.some((secret) => error.message.includes(secret.name));
  const hasFailed = server.instances.some(({ id }) => id === server.leadingInstance);
  const tryAgain = (): void =>
    hasFailed
      ? send("restart_instance", { server: name, instance: server.leadingInstance })
      : send("restart_server", { name });
  const ran = step === "run";
  const what = exitCode !== null ? `exited with code ${exitCode}` : ran ? "stopped answering" : "could not start";
  const footer = (
    <>
      <FullLog server={server} />
      {error.code === "confinement" && <RunUnconfined server={server} />}
      {error.code === "keychain" ? <RetryKeychain /> : <Button onPress={tryAgain}>Try again</Button>}
      <Button variant={lacksSecrets ? "plain" : "primary"} onPress={() => openServer(name, "setup")}>
        Edit setup
      </Button>
    </>
  );
  return (
    <StateCardFrame
      tone={retryAt === undefined ? "danger" : "attention"}
      badge={ran ? "Failed while running" : "Failed while starting"}
      title={`${visible(name)} ${what}`}
      footer={footer}
    >
      {!ran && <StartSteps server={server} at={step} failed />}
      {error.message !== `The server ${what}.` && <VisibleText className="prose" text={error.message} />}
      {lacksSecrets && <MissingSecrets missing={missing} />}
      <Stderr lines={stderr} />
      {error.hint && !lacksSecrets && (
        <p className="prose">
          <strong>Next step:</strong> <VisibleText text={error.hint} />
        </p>
      )}
      {retryAt !== undefined && <Countdown to={retryAt} />}
    </StateCardFrame>
  );
}
